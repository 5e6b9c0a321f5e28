import type { ScryptOptions } from 'node:crypto';
import * as constants from 'unenv/node/internal/crypto/constants';
import { asBuffer, bytesOf } from '../builtins/buffer.ts';
import { codedError, withMissing } from '../errors.ts';
import { withCallback } from '../loop.ts';
import { sys } from '../natives.ts';
import { CIPHERS, Cipher } from './ciphers.ts';
import { type CryptoEncoding, type CryptoInput, inputOf, MessageCollector, outputOf } from './data.ts';
import {
  CURVES,
  createPrivateKey,
  createPublicKey,
  createSecretKey,
  generateKeyPairSync,
  jwkOf,
  KeyObject,
  secretOf,
} from './keys.ts';
import { privateDecrypt, publicEncrypt, Signer, sign, verify } from './signatures.ts';
import { webCrypto } from './web.ts';

type CipherArguments = [
  algorithm: string,
  key: CryptoInput | KeyObject,
  iv: CryptoInput | null,
  options?: { authTagLength?: number },
];

/** As a stream, it gives the digest once its input has ended. */
class Hash extends MessageCollector {
  readonly #finish: (message: Uint8Array) => Uint8Array;

  constructor(finish: (message: Uint8Array) => Uint8Array) {
    super();
    this.#finish = finish;
    // An unknown algorithm fails here, as in Node.
    finish(new Uint8Array());
  }

  copy(): Hash {
    return new Hash(this.#finish).update(this.message);
  }

  digest(encoding?: CryptoEncoding): string | Buffer {
    return outputOf(this.#finish(this.message), encoding);
  }

  override _flush(done: (error: null, digest: unknown) => void): void {
    done(null, this.digest());
  }
}

/** Works at once, or with a callback after its other arguments. */
const eitherWay =
  (operation: (...args: never[]) => unknown) =>
  (...args: unknown[]): unknown =>
    typeof args.at(-1) === 'function' ? withCallback(operation)(...args) : operation(...(args as never[]));

const randomBytes = (count: number): Buffer => asBuffer(sys('randomBytes', count));

function randomInt(first: number, second?: number): number {
  const [min, max] = second === undefined ? [0, first] : [first, second];
  if (!(max > min)) throw codedError('ERR_OUT_OF_RANGE', 'The value of "max" is out of range.', RangeError);
  return min + Number(BigInt(`0x${randomBytes(16).toString('hex')}`) % BigInt(max - min));
}

function randomFillSync<View extends ArrayBufferView>(view: View, offset = 0, size?: number): View {
  const unit = 'BYTES_PER_ELEMENT' in view ? Number(view.BYTES_PER_ELEMENT) : 1;
  webCrypto.getRandomValues(bytesOf(view).subarray(offset * unit, size === undefined ? size : (offset + size) * unit));
  return view;
}

function timingSafeEqual(a: ArrayBufferView, b: ArrayBufferView): boolean {
  const [left, right] = [bytesOf(a), bytesOf(b)];
  if (left.length !== right.length)
    throw codedError('ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH', 'Input buffers must have the same byte length', RangeError);
  return left.reduce((difference, byte, i) => difference | (byte ^ right[i]), 0) === 0;
}

/** Each of these has a form with a callback, and one that ends in `Sync`. */
const SLOW = {
  pbkdf2: (password: CryptoInput, salt: CryptoInput, rounds: number, length: number, digest: string): Buffer =>
    asBuffer(sys('pbkdf2', digest, inputOf(password), inputOf(salt), rounds, length)),
  scrypt(password: CryptoInput, salt: CryptoInput, dkLen: number, options: ScryptOptions = {}): Buffer {
    const { cost = 16_384, blockSize = 8, parallelization = 1, N = cost, r = blockSize, p = parallelization } = options;
    return asBuffer(sys('scrypt', inputOf(password), inputOf(salt), { N, r, p, dkLen }));
  },
  hkdf: (
    digest: string,
    key: CryptoInput | KeyObject,
    salt: CryptoInput,
    info: CryptoInput,
    length: number,
  ): ArrayBufferLike => new Uint8Array(sys('hkdf', digest, secretOf(key), inputOf(salt), inputOf(info), length)).buffer,
  generateKey: (_type: string, { length }: { length: number }): KeyObject => createSecretKey(randomBytes(length >> 3)),
  randomFill: randomFillSync,
};

function generateKeyPair(...args: unknown[]): void {
  const callback = args.pop() as (error: Error | null, ...keys: unknown[]) => void;
  withCallback(generateKeyPairSync)(...args, (error: Error | null, pair?: ReturnType<typeof generateKeyPairSync>) =>
    callback(error, pair?.publicKey, pair?.privateKey),
  );
}

export const crypto = withMissing(
  'crypto',
  {
    ...webCrypto,
    ...Object.fromEntries(
      Object.entries(SLOW).flatMap(([name, operation]) => [
        [name, withCallback(operation)],
        [`${name}Sync`, operation],
      ]),
    ),
    webcrypto: webCrypto,
    constants: { ...constants },
    randomBytes: eitherWay(randomBytes),
    pseudoRandomBytes: eitherWay(randomBytes),
    randomInt: eitherWay(randomInt),
    timingSafeEqual,
    Hash,
    Hmac: Hash,
    getHashes: (): string[] => sys('listHashes'),
    createHash: (name: string): Hash => new Hash((message) => sys('hash', name, message)),
    hash: (name: string, data: CryptoInput, encoding: CryptoEncoding = 'hex') =>
      outputOf(sys('hash', name, inputOf(data)), encoding),
    createHmac(name: string, secret: CryptoInput | KeyObject): Hash {
      const key = new Uint8Array(secretOf(secret));
      return new Hash((message) => sys('hmac', name, key, message));
    },
    getCiphers: (): string[] => [...CIPHERS],
    createCipheriv: (...args: CipherArguments): Cipher => new Cipher(false, ...args),
    createDecipheriv: (...args: CipherArguments): Cipher => new Cipher(true, ...args),
    KeyObject,
    getCurves: (): string[] => [...CURVES],
    getFips: (): number => 0,
    createSecretKey,
    createPublicKey,
    createPrivateKey,
    generateKeyPairSync,
    generateKeyPair: Object.assign(generateKeyPair, {
      [Symbol.for('nodejs.util.promisify.custom')]: async (kind: string, options?: object) =>
        generateKeyPairSync(kind, options),
    }),
    diffieHellman: ({ privateKey, publicKey }: Record<string, KeyObject>): Buffer =>
      asBuffer(sys('sharedSecret', jwkOf(privateKey, 'private'), jwkOf(publicKey, 'public'))),
    createSign: (hash: string): Signer => new Signer(hash),
    createVerify: (hash: string): Signer => new Signer(hash),
    sign: eitherWay(sign),
    verify: eitherWay(verify),
    publicEncrypt,
    privateDecrypt,
  },
  `Certificate X509Certificate ECDH DiffieHellman createECDH createDiffieHellman createDiffieHellmanGroup getDiffieHellman
  checkPrime checkPrimeSync generatePrime generatePrimeSync getCipherInfo privateEncrypt publicDecrypt createCipher createDecipher`,
);
