import type { ScryptOptions } from 'node:crypto';
import stream from 'readable-stream';
import { codedError, withMissing } from '../errors.ts';
import { sys } from '../host.ts';
import { defer, withCallback } from '../loop.ts';
import { asBuffer, Buffer, bytesOf } from './buffer.ts';

type Data = string | ArrayBufferView;

/** As a stream, it gives the digest once its input has ended. */
class Hash extends stream.Transform {
  readonly #finish: (message: Uint8Array) => Uint8Array;
  readonly #blocks: Uint8Array[] = [];

  constructor(finish: (message: Uint8Array) => Uint8Array) {
    super();
    this.#finish = finish;
    // An unknown algorithm fails here, as in Node.
    finish(new Uint8Array());
  }

  update(data: Data, encoding?: BufferEncoding): this {
    this.#blocks.push(Buffer.from(bytesOf(data, encoding)));
    return this;
  }

  override _transform(block: Buffer, _encoding: unknown, done: () => void): void {
    this.update(block);
    done();
  }

  override _flush(done: (error: null, digest: unknown) => void): void {
    done(null, this.digest());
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

const pbkdf2Sync = (password: Data, salt: Data, rounds: number, length: number, digest: string): Buffer =>
  asBuffer(sys('pbkdf2', digest, [...bytesOf(password)], [...bytesOf(salt)], rounds, length));

function scryptSync(password: Data, salt: Data, dkLen: number, options: ScryptOptions = {}): Buffer {
  const { cost = 16_384, blockSize = 8, parallelization = 1, N = cost, r = blockSize, p = parallelization } = options;
  return asBuffer(sys('scrypt', [...bytesOf(password)], [...bytesOf(salt)], { N, r, p, dkLen }));
}

const digest = async (algorithm: string | { name: string }, data: ArrayBufferView | ArrayBuffer) =>
  sys('hash', typeof algorithm === 'string' ? algorithm : algorithm.name, bytesOf(data)).buffer;

export const webCrypto = {
  subtle: withMissing(
    'crypto.subtle',
    { digest },
    'importKey generateKey deriveBits deriveKey sign verify encrypt decrypt',
  ),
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
    pbkdf2Sync,
    pbkdf2: withCallback(pbkdf2Sync),
    scryptSync,
    scrypt: withCallback(scryptSync),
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
  'createCipheriv createDecipheriv createSign createVerify generateKeyPair generateKeyPairSync',
);
