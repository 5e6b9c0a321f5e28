// The global `crypto`. Its `subtle` works with secret keys; a sandboxed frame has none of the browser's own.
import { equalBytes } from '../../../../text/bytes.ts';
import { asBuffer, Buffer, bytesOf } from '../builtins/buffer.ts';
import { unavailable, withMissing } from '../errors.ts';
import { sys } from '../natives.ts';
import { Cipher } from './ciphers.ts';

type Bytes = ArrayBufferView | ArrayBuffer;
type Named = string | { readonly name: string };
type Algorithm = { readonly name: string; readonly hash?: Named; readonly length?: number } & Partial<
  Record<'iv' | 'counter' | 'salt' | 'info' | 'additionalData', Bytes> & Record<'iterations' | 'tagLength', number>
>;

const nameOf = (named: Named | undefined): string =>
  (typeof named === 'object' ? named.name : String(named)).toUpperCase();
const bufferOf = (bytes: Uint8Array): ArrayBufferLike => new Uint8Array(bytes).buffer;
const secrets = new WeakMap<CryptoKey, Uint8Array>();

export class CryptoKey {
  readonly type = 'secret';
  declare readonly algorithm: Algorithm;
  declare readonly extractable: boolean;
  declare readonly usages: readonly string[];

  get [Symbol.toStringTag](): string {
    return 'CryptoKey';
  }
}

function keyOf(secret: Uint8Array, given: Algorithm | string, extractable: boolean, usages: string[]): CryptoKey {
  const name = nameOf(given);
  if (!/^(HMAC|PBKDF2|HKDF|AES-(GCM|CBC|CTR))$/.test(name))
    throw unavailable(`${name} in crypto.subtle, unlike in node:crypto,`);
  const hash = name === 'HMAC' && { hash: { name: nameOf((given as Algorithm).hash) } };
  const key = Object.assign(new CryptoKey(), {
    algorithm: { name, ...hash, length: secret.length * 8 },
    extractable,
    usages,
  });
  secrets.set(key, new Uint8Array(secret));
  return key;
}

function secretFor(key: CryptoKey, ...usages: string[]): Uint8Array {
  if (usages.some((usage) => key.usages.includes(usage))) return secrets.get(key) as Uint8Array;
  throw new DOMException('The requested operation is not valid for the provided key', 'InvalidAccessError');
}

const bitsFor = ({ length, hash }: Algorithm): number => length ?? (/384|512/.test(nameOf(hash)) ? 1024 : 512);

function derive({ name, hash, salt, info, iterations = 0 }: Algorithm, secret: Uint8Array, bits: number): Uint8Array {
  return nameOf(name) === 'HKDF'
    ? sys('hkdf', nameOf(hash), secret, bytesOf(salt as Bytes), bytesOf(info as Bytes), bits / 8)
    : sys('pbkdf2', nameOf(hash), secret, bytesOf(salt as Bytes), iterations, bits / 8);
}

function crypt(decrypts: boolean, algorithm: Algorithm, key: CryptoKey, data: Bytes): ArrayBufferLike {
  const { iv, counter, additionalData = '', tagLength = 128 } = algorithm;
  const [secret, mode, bytes] = [
    secretFor(key, decrypts ? 'decrypt' : 'encrypt'),
    nameOf(algorithm).slice(4),
    bytesOf(data),
  ];
  const cipher = new Cipher(decrypts, `aes-${secret.length * 8}-${mode}`, secret, (iv ?? counter) as Bytes, {
    authTagLength: tagLength / 8,
  });
  const end = decrypts && mode === 'GCM' ? bytes.length - tagLength / 8 : bytes.length;
  try {
    if (end < bytes.length) cipher.setAuthTag(bytes.subarray(end));
    const parts = [cipher.setAAD(additionalData).update(bytes.subarray(0, end)), cipher.final()] as Buffer[];
    return bufferOf(Buffer.concat(mode === 'GCM' && !decrypts ? [...parts, cipher.getAuthTag()] : parts));
  } catch {
    throw new DOMException('The operation failed for an operation-specific reason', 'OperationError');
  }
}

const mac = (key: CryptoKey, usage: string, data: Bytes): Uint8Array =>
  sys('hmac', nameOf(key.algorithm.hash), secretFor(key, usage), bytesOf(data));

const subtle = {
  digest: async (algorithm: Named, data: Bytes) => bufferOf(sys('hash', nameOf(algorithm), bytesOf(data))),
  importKey: async (format: string, data: Bytes & { k?: string }, ...rest: [Algorithm, boolean, string[]]) =>
    keyOf(format === 'jwk' ? Buffer.from(data.k ?? '', 'base64url') : bytesOf(data), ...rest),
  async exportKey(format: string, key: CryptoKey) {
    if (!key.extractable) throw new DOMException('key is not extractable', 'InvalidAccessError');
    const secret = secrets.get(key) as Uint8Array;
    return format === 'jwk'
      ? { key_ops: key.usages, ext: true, kty: 'oct', k: asBuffer(secret).toString('base64url') }
      : bufferOf(secret);
  },
  generateKey: async (algorithm: Algorithm, ...rest: [boolean, string[]]) =>
    keyOf(sys('randomBytes', bitsFor(algorithm) / 8), algorithm, ...rest),
  deriveBits: async (algorithm: Algorithm, key: CryptoKey, bits: number) =>
    bufferOf(derive(algorithm, secretFor(key, 'deriveBits'), bits)),
  deriveKey: async (algorithm: Algorithm, key: CryptoKey, wanted: Algorithm, ...rest: [boolean, string[]]) =>
    keyOf(derive(algorithm, secretFor(key, 'deriveKey'), bitsFor(wanted)), wanted, ...rest),
  sign: async (_algorithm: Named, key: CryptoKey, data: Bytes) => bufferOf(mac(key, 'sign', data)),
  verify: async (_algorithm: Named, key: CryptoKey, signature: Bytes, data: Bytes) =>
    equalBytes(mac(key, 'verify', data), bytesOf(signature)),
  encrypt: async (algorithm: Algorithm, key: CryptoKey, data: Bytes) => crypt(false, algorithm, key, data),
  decrypt: async (algorithm: Algorithm, key: CryptoKey, data: Bytes) => crypt(true, algorithm, key, data),
};

export const webCrypto = {
  subtle: withMissing('crypto.subtle', subtle, 'wrapKey unwrapKey'),
  randomUUID(): string {
    const bytes = asBuffer(sys('randomBytes', 16));
    bytes[6] = (bytes[6] & 0x0f) | 0x40;
    bytes[8] = (bytes[8] & 0x3f) | 0x80;
    return bytes.toString('hex').replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
  },
  getRandomValues<View extends ArrayBufferView>(view: View): View {
    bytesOf(view).set(sys('randomBytes', view.byteLength));
    return view;
  },
};
