// `KeyObject`, and making, reading and writing keys.
import { equalBytes } from '../../../../text/bytes.ts';
import type { Jwk, KeyFormat } from '../../worker/crypto/keys.ts';
import { asBuffer, Buffer } from '../builtins/buffer.ts';
import { codedError, unavailable } from '../errors.ts';
import { sys } from '../natives.ts';
import { type CryptoEncoding, type CryptoInput, inputOf } from './data.ts';

interface KeyEncoding {
  readonly format?: 'pem' | 'der' | 'jwk' | 'buffer';
  readonly type?: KeyFormat;
  readonly cipher?: string;
}

export type KeyLike =
  | CryptoInput
  | KeyObject
  | (KeyEncoding & { readonly key: CryptoInput | KeyObject | Jwk; readonly encoding?: CryptoEncoding });

interface PairOptions {
  readonly modulusLength?: number;
  readonly publicExponent?: number;
  readonly namedCurve?: string;
  readonly publicKeyEncoding?: KeyEncoding;
  readonly privateKeyEncoding?: KeyEncoding;
}

/** OpenSSL's names for the curves. */
const CURVE_NAMES: Readonly<Record<string, string>> = {
  'P-256': 'prime256v1',
  'P-384': 'secp384r1',
  'P-521': 'secp521r1',
  secp256k1: 'secp256k1',
};
const KINDS: Readonly<Record<string, string>> = { RSA: 'rsa', EC: 'ec', OKP: 'ed25519' };
const PEM_PREFIXES: Record<KeyFormat, string> = { spki: '', pkcs8: '', pkcs1: 'RSA ', sec1: 'EC ' };
const PRIVATE_FIELD = /^(d|p|q|dp|dq|qi)$/;

export const CURVES = Object.values(CURVE_NAMES);

const numberIn = (field: string): bigint => BigInt(`0x${Buffer.from(field, 'base64url').toString('hex')}`);

export class KeyObject {
  readonly type: 'secret' | 'public' | 'private';
  readonly #jwk: Jwk;

  constructor(jwk: Jwk) {
    this.#jwk = jwk;
    if (jwk.kty === 'oct') this.type = 'secret';
    else this.type = jwk.d ? 'private' : 'public';
  }

  get [Symbol.toStringTag](): string {
    return 'KeyObject';
  }

  get asymmetricKeyType(): string | undefined {
    return KINDS[this.#jwk.kty];
  }

  get asymmetricKeyDetails(): object | undefined {
    const { kty, n, e, crv } = this.#jwk;
    if (kty === 'RSA') return { modulusLength: numberIn(n).toString(2).length, publicExponent: numberIn(e) };
    if (kty === 'EC') return { namedCurve: CURVE_NAMES[crv] };
    return kty === 'OKP' ? {} : undefined;
  }

  get symmetricKeySize(): number | undefined {
    return this.type === 'secret' ? secretOf(this).length : undefined;
  }

  export({ format, type, cipher }: KeyEncoding = {}): Buffer | string | Jwk {
    if (format === 'jwk') return { ...this.#jwk };
    if (this.type === 'secret') return Buffer.from(this.#jwk.k, 'base64url');
    if (cipher) throw unavailable('A key with a passphrase');
    const fitting: KeyFormat[] = [this.type === 'public' ? 'spki' : 'pkcs8'];
    if (this.#jwk.kty === 'RSA') fitting.push('pkcs1');
    if (this.#jwk.kty === 'EC' && this.#jwk.d) fitting.push('sec1');
    if (!type || !fitting.includes(type))
      throw codedError(
        'ERR_INVALID_ARG_VALUE',
        `The property 'options.type' is invalid. Received '${type}'`,
        TypeError,
      );
    const der = asBuffer(sys('writeKey', this.#jwk, type));
    const label = `${PEM_PREFIXES[type]}${this.type.toUpperCase()} KEY`;
    return format === 'der'
      ? der
      : `-----BEGIN ${label}-----\n${der.toString('base64').replace(/.{1,64}/g, '$&\n')}-----END ${label}-----\n`;
  }

  equals(other: KeyObject): boolean {
    const [own, others] = [this, other].map((key) => Buffer.from(String(Object.entries(key.#jwk).sort())));
    return equalBytes(own, others);
  }
}

export const secretOf = (key: CryptoInput | KeyObject): Uint8Array =>
  key instanceof KeyObject ? (key.export() as Buffer) : inputOf(key);

export const createSecretKey = (key: CryptoInput, encoding?: CryptoEncoding): KeyObject =>
  new KeyObject({ kty: 'oct', k: asBuffer(inputOf(key, encoding)).toString('base64url') });

function decode(bytes: Buffer, format: KeyEncoding['format']): Jwk {
  const [, label, body] = /-----BEGIN ((?!EC PARAMETERS)[A-Z ]+)-----([^-]*)/.exec(String(bytes)) ?? [];
  if (format === 'der') return sys('readKey', bytes);
  if (!label) throw codedError('ERR_OSSL_UNSUPPORTED', 'error:1E08010C:DECODER routines::unsupported');
  if (/ENCRYPTED|CERTIFICATE/.test(label) || body.includes(':'))
    throw unavailable('A certificate, or a key with a passphrase,');
  return sys('readKey', Buffer.from(body, 'base64'));
}

export function jwkOf(given: KeyLike, need: 'public' | 'private'): Jwk {
  const { key, format, encoding } =
    typeof given === 'object' && 'key' in given ? given : { key: given, format: undefined, encoding: undefined };
  let jwk: Jwk;
  if (key instanceof KeyObject) jwk = key.export({ format: 'jwk' }) as Jwk;
  else if (format === 'jwk') jwk = key as Jwk;
  else jwk = decode(asBuffer(inputOf(key as CryptoInput, encoding)), format);
  if (!KINDS[jwk.kty] || (need === 'private' && !jwk.d))
    throw codedError('ERR_CRYPTO_INVALID_KEY_OBJECT_TYPE', `Invalid key object type, expected ${need}.`, TypeError);
  return need === 'private'
    ? jwk
    : Object.fromEntries(Object.entries(jwk).filter(([field]) => !PRIVATE_FIELD.test(field)));
}

export const createPublicKey = (key: KeyLike): KeyObject => new KeyObject(jwkOf(key, 'public'));
export const createPrivateKey = (key: KeyLike): KeyObject => new KeyObject(jwkOf(key, 'private'));

function generate(kind: string, { modulusLength = 0, publicExponent = 0x10001, namedCurve = '' }: PairOptions): Jwk {
  if (kind === 'rsa') return sys('generateRsaKey', modulusLength, publicExponent);
  if (kind === 'ed25519') return sys('generateCurveKey', 'Ed25519');
  if (kind !== 'ec') throw unavailable(`A key of type ${kind}`);
  return sys(
    'generateCurveKey',
    Object.keys(CURVE_NAMES).find((name) => CURVE_NAMES[name] === namedCurve) ?? namedCurve,
  );
}

export function generateKeyPairSync(kind: string, options: PairOptions = {}) {
  const privateKey = new KeyObject(generate(kind, options));
  const shown = (key: KeyObject, encoding?: KeyEncoding) => (encoding ? key.export(encoding) : key);
  return {
    publicKey: shown(createPublicKey(privateKey), options.publicKeyEncoding),
    privateKey: shown(privateKey, options.privateKeyEncoding),
  };
}
