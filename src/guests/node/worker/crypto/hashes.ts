import { hkdf } from '@noble/hashes/hkdf.js';
import { hmac } from '@noble/hashes/hmac.js';
import { md5, ripemd160, sha1 } from '@noble/hashes/legacy.js';
import { pbkdf2 } from '@noble/hashes/pbkdf2.js';
import { type ScryptOpts, scrypt } from '@noble/hashes/scrypt.js';
import { sha224, sha256, sha384, sha512, sha512_256 } from '@noble/hashes/sha2.js';
import { sha3_224, sha3_256, sha3_384, sha3_512 } from '@noble/hashes/sha3.js';
import type { CHash } from '@noble/hashes/utils.js';

const HASHES: Readonly<Record<string, CHash>> = {
  md5,
  ripemd160,
  sha1,
  sha224,
  sha256,
  sha384,
  sha512,
  'sha512-256': sha512_256,
  'sha3-224': sha3_224,
  'sha3-256': sha3_256,
  'sha3-384': sha3_384,
  'sha3-512': sha3_512,
};

/** Node's own name for a digest that may be spelt `SHA-256` or `RSA-SHA256`. */
export const plainName = (name: string): string => name.toLowerCase().replace(/^rsa-/, '').replace(/^sha-/, 'sha');

export function hashNamed(name: string): CHash {
  if (Object.hasOwn(HASHES, plainName(name))) return HASHES[plainName(name)];
  throw new Error(`Digest method not supported: ${name}`);
}

export function randomBytes(count: number): Uint8Array {
  const bytes = new Uint8Array(count);
  for (let at = 0; at < count; at += 65_536) crypto.getRandomValues(bytes.subarray(at, at + 65_536));
  return bytes;
}

export const HASH_CALLS = {
  randomBytes,
  listHashes: (): string[] => Object.keys(HASHES),
  hash: (name: string, bytes: Uint8Array): Uint8Array => hashNamed(name)(bytes),
  hmac: (name: string, key: Uint8Array, bytes: Uint8Array): Uint8Array => hmac(hashNamed(name), key, bytes),
  hkdf: (name: string, key: Uint8Array, salt: Uint8Array, info: Uint8Array, length: number): Uint8Array =>
    hkdf(hashNamed(name), key, salt, info, length),
  pbkdf2: (name: string, password: Uint8Array, salt: Uint8Array, c: number, dkLen: number): Uint8Array =>
    pbkdf2(hashNamed(name), password, salt, { c, dkLen }),
  scrypt: (password: Uint8Array, salt: Uint8Array, options: ScryptOpts): Uint8Array => scrypt(password, salt, options),
};
