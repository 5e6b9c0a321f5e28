import { codedError, withMissing } from '../errors.ts';
import { sys } from '../host.ts';
import { defer } from '../loop.ts';
import { asBuffer, Buffer, bytesOf } from './buffer.ts';

type Data = string | ArrayBufferView;

class Hash {
  readonly #finish: (message: Uint8Array) => Uint8Array;
  readonly #blocks: Uint8Array[] = [];

  constructor(finish: (message: Uint8Array) => Uint8Array) {
    this.#finish = finish;
    // An unknown algorithm fails here, as in Node.
    finish(new Uint8Array());
  }

  update(data: Data, encoding?: BufferEncoding): this {
    this.#blocks.push(Buffer.from(bytesOf(data, encoding)));
    return this;
  }

  digest(encoding?: BufferEncoding): string | Buffer {
    const digest = asBuffer(this.#finish(Buffer.concat(this.#blocks)));
    return encoding ? digest.toString(encoding) : digest;
  }
}

const createHash = (name: string): Hash => new Hash((message) => sys('hash', name, message));

function randomBytes(count: number, callback?: (error: null, bytes: Buffer) => void): Buffer {
  const bytes = asBuffer(sys('randomBytes', count));
  if (callback) defer(() => callback(null, bytes));
  return bytes;
}

export const webCrypto = {
  randomUUID(): string {
    const bytes = randomBytes(16);
    bytes[6] = (bytes[6] & 0x0f) | 0x40;
    bytes[8] = (bytes[8] & 0x3f) | 0x80;
    return bytes.toString('hex').replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
  },
  getRandomValues<View extends ArrayBufferView>(view: View): View {
    bytesOf(view).set(randomBytes(view.byteLength));
    return view;
  },
};

export const crypto = withMissing(
  'crypto',
  {
    ...webCrypto,
    webcrypto: webCrypto,
    randomBytes,
    createHash,
    hash: (name: string, data: Data, encoding: BufferEncoding = 'hex') =>
      createHash(name).update(data).digest(encoding),
    createHmac(name: string, secret: Data): Hash {
      const key = bytesOf(secret);
      return new Hash((message) => sys('hmac', name, key.length, Buffer.concat([key, message])));
    },
    randomInt(first: number, second?: number): number {
      const [min, max] = second === undefined ? [0, first] : [first, second];
      if (!(max > min)) throw codedError('ERR_OUT_OF_RANGE', 'The value of "max" is out of range.', RangeError);
      return min + Number(randomBytes(16).reduce((sum, byte) => sum * 256n + BigInt(byte), 0n) % BigInt(max - min));
    },
    timingSafeEqual(a: ArrayBufferView, b: ArrayBufferView): boolean {
      const [left, right] = [bytesOf(a), bytesOf(b)];
      if (left.length !== right.length)
        throw codedError(
          'ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH',
          'Input buffers must have the same byte length',
          RangeError,
        );
      return left.reduce((difference, byte, i) => difference | (byte ^ right[i]), 0) === 0;
    },
  },
  'createCipheriv createDecipheriv createSign createVerify generateKeyPair generateKeyPairSync pbkdf2 pbkdf2Sync scrypt scryptSync',
);
