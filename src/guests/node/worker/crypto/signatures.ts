// What is done with a key pair: signing, verifying, and RSA's encryption.
import { ed25519 } from '@noble/curves/ed25519.js';
import { bytesToNumberBE } from '@noble/curves/utils.js';
import { element, identifier, sequence, TAGS } from './der.ts';
import { hashNamed, plainName, randomBytes } from './hashes.ts';
import { curveOf, type Jwk, numbersOf, pointOf, toBytes } from './keys.ts';
import { applyPrivate, applyPublic, longestSalt, padOaep, padPkcs1, padPss, saltIn, sizeOf, unpadOaep } from './rsa.ts';

export interface SignatureScheme {
  readonly hash: string;
  readonly usesPss: boolean;
  /** For PSS: -1 for that of the digest, and -2 for the longest when signing, or any when verifying. */
  readonly saltLength: number;
  /** For a curve's signatures. */
  readonly format: 'der' | 'compact';
}

const DIGEST_IDS: Readonly<Record<string, string>> = {
  md5: '2a864886f70d0205',
  sha1: '2b0e03021a',
  sha224: '608648016503040204',
  sha256: '608648016503040201',
  sha384: '608648016503040202',
  sha512: '608648016503040203',
};

/** The block that an RSA signature stands for. `signed` is the one that is being verified. */
function paddedDigest(key: Jwk, scheme: SignatureScheme, message: Uint8Array, signed?: Uint8Array): Uint8Array {
  const [numbers, hash] = [numbersOf(key), hashNamed(scheme.hash)];
  if (!scheme.usesPss) {
    const id = DIGEST_IDS[plainName(scheme.hash)];
    if (!id) throw new Error(`RSA signatures with ${scheme.hash} are not supported.`);
    const algorithm = sequence(identifier(id), element(TAGS.null));
    return padPkcs1(numbers, sequence(algorithm, element(TAGS.octets, hash(message))));
  }
  const length = scheme.saltLength === -1 ? hash.outputLen : scheme.saltLength;
  const salt = signed ? saltIn(numbers, hash, signed) : randomBytes(length < 0 ? longestSalt(numbers, hash) : length);
  return padPss(numbers, hash, hash(message), length < 0 || salt.length === length ? salt : randomBytes(length));
}

const curveOptions = ({ format }: SignatureScheme) => ({ prehash: false, lowS: false, format });

export const SIGNATURE_CALLS = {
  sign(key: Jwk, scheme: SignatureScheme, message: Uint8Array): Uint8Array {
    if (key.kty === 'RSA') return applyPrivate(numbersOf(key), paddedDigest(key, scheme, message));
    if (key.kty !== 'EC') return ed25519.sign(message, toBytes(key.d));
    return curveOf(key).sign(hashNamed(scheme.hash)(message), toBytes(key.d), curveOptions(scheme));
  },

  verify(key: Jwk, scheme: SignatureScheme, message: Uint8Array, signature: Uint8Array): boolean {
    if (key.kty === 'OKP') return signature.length === 64 && ed25519.verify(signature, message, toBytes(key.x));
    if (key.kty === 'EC') {
      const curve = curveOf(key);
      if (scheme.format === 'compact' && signature.length !== curve.lengths.signature) return false;
      return curve.verify(signature, hashNamed(scheme.hash)(message), pointOf(key), curveOptions(scheme));
    }
    const numbers = numbersOf(key);
    if (signature.length !== sizeOf(numbers) || bytesToNumberBE(signature) >= numbers.n) return false;
    const signed = applyPublic(numbers, signature);
    return bytesToNumberBE(signed) === bytesToNumberBE(paddedDigest(key, scheme, message, signed));
  },

  encryptOaep: (key: Jwk, hash: string, message: Uint8Array): Uint8Array =>
    applyPublic(numbersOf(key), padOaep(numbersOf(key), hashNamed(hash), message)),

  decryptOaep: (key: Jwk, hash: string, sealed: Uint8Array): Uint8Array =>
    unpadOaep(hashNamed(hash), applyPrivate(numbersOf(key), sealed)),
};
