// Signing, verifying, and RSA's encryption.
import * as constants from 'unenv/node/internal/crypto/constants';
import type { SignatureScheme } from '../../worker/crypto/signatures.ts';
import { asBuffer } from '../builtins/buffer.ts';
import { unavailable } from '../errors.ts';
import { sys } from '../natives.ts';
import { type CryptoEncoding, type CryptoInput, inputOf, MessageCollector, outputOf } from './data.ts';
import { jwkOf, type KeyLike } from './keys.ts';

interface KeyOptions {
  readonly padding?: number;
  readonly saltLength?: number;
  readonly dsaEncoding?: string;
  readonly oaepHash?: string;
  readonly oaepLabel?: CryptoInput;
}

function schemeOf(hash: string | null | undefined, key: KeyLike): SignatureScheme {
  const { padding, saltLength = constants.RSA_PSS_SALTLEN_AUTO, dsaEncoding } = key as KeyOptions;
  const format = dsaEncoding === 'ieee-p1363' ? 'compact' : 'der';
  return { hash: hash ?? 'sha256', usesPss: padding === constants.RSA_PKCS1_PSS_PADDING, saltLength, format };
}

export const sign = (hash: string | null, data: CryptoInput, key: KeyLike): Buffer =>
  asBuffer(sys('sign', jwkOf(key, 'private'), schemeOf(hash, key), inputOf(data)));

export const verify = (hash: string | null, data: CryptoInput, key: KeyLike, signature: CryptoInput): boolean =>
  sys('verify', jwkOf(key, 'public'), schemeOf(hash, key), inputOf(data), inputOf(signature));

/** Node's `Sign` and `Verify` in one. */
export class Signer extends MessageCollector {
  readonly #hash: string;

  constructor(hash: string) {
    super();
    this.#hash = hash;
  }

  sign(key: KeyLike, encoding?: CryptoEncoding): string | Buffer {
    return outputOf(sign(this.#hash, this.message, key), encoding);
  }

  verify(key: KeyLike, signature: CryptoInput, encoding?: CryptoEncoding): boolean {
    return verify(this.#hash, this.message, key, inputOf(signature, encoding));
  }
}

function oaepHashOf(key: KeyLike): string {
  const { padding = constants.RSA_PKCS1_OAEP_PADDING, oaepHash = 'sha1', oaepLabel } = key as KeyOptions;
  if (padding !== constants.RSA_PKCS1_OAEP_PADDING || oaepLabel)
    throw unavailable('RSA encryption other than OAEP without a label');
  return oaepHash;
}

export const publicEncrypt = (key: KeyLike, data: CryptoInput): Buffer =>
  asBuffer(sys('encryptOaep', jwkOf(key, 'public'), oaepHashOf(key), inputOf(data)));

export const privateDecrypt = (key: KeyLike, data: CryptoInput): Buffer =>
  asBuffer(sys('decryptOaep', jwkOf(key, 'private'), oaepHashOf(key), inputOf(data)));
