// RSA, elliptic-curve and Ed25519 keys. They travel as JSON Web Keys.
import { ed25519 } from '@noble/curves/ed25519.js';
import { p256, p384, p521 } from '@noble/curves/nist.js';
import { secp256k1 } from '@noble/curves/secp256k1.js';
import { bytesToNumberBE, numberToVarBytesBE } from '@noble/curves/utils.js';
import { concatBytes } from '../../../../text/bytes.ts';
import {
  bitString,
  type DerElement,
  element,
  identifier,
  idOf,
  integer,
  readElements,
  readSequence,
  sequence,
  TAGS,
} from './der.ts';
import { generateRsaNumbers, RSA_FIELDS, type RsaNumbers } from './rsa.ts';

export type Jwk = Readonly<Record<string, string>>;
export type KeyFormat = 'spki' | 'pkcs8' | 'pkcs1' | 'sec1';

const IDS = { rsa: '2a864886f70d010101', ec: '2a8648ce3d0201', ed25519: '2b6570' };
const CURVES = {
  'P-256': [p256, '2a8648ce3d030107'],
  'P-384': [p384, '2b81040022'],
  'P-521': [p521, '2b81040023'],
  secp256k1: [secp256k1, '2b8104000a'],
} as const;
const UNKNOWN = 'Only RSA, Ed25519, P-256, P-384, P-521 and secp256k1 keys without a passphrase are supported.';

const toText = (bytes: Uint8Array): string =>
  btoa(String.fromCharCode(...bytes))
    .replaceAll('+', '-')
    .replaceAll('/', '_')
    .replace(/=+$/, '');

export const toBytes = (text: string): Uint8Array =>
  Uint8Array.from(atob(text.replaceAll('-', '+').replaceAll('_', '/')), (character) => character.charCodeAt(0));

function curveNamed(name: string) {
  if (!Object.hasOwn(CURVES, name)) throw new Error(UNKNOWN);
  return CURVES[name as keyof typeof CURVES];
}

export const curveOf = ({ crv }: Jwk) => curveNamed(crv)[0];

export const pointOf = ({ x, y }: Jwk): Uint8Array => concatBytes([Uint8Array.of(4), toBytes(x), toBytes(y)]);

export const numbersOf = (key: Jwk): RsaNumbers =>
  Object.fromEntries(
    RSA_FIELDS.flatMap((name) => (key[name] ? [[name, bytesToNumberBE(toBytes(key[name]))]] : [])),
  ) as RsaNumbers;

const rsaKey = (numbers: readonly bigint[]): Jwk => ({
  kty: 'RSA',
  ...Object.fromEntries(numbers.map((number, index) => [RSA_FIELDS[index], toText(numberToVarBytesBE(number))])),
});

const readRsa = (fields: DerElement[]): Jwk =>
  rsaKey(fields.slice(fields.length > 2 ? 1 : 0).map(({ content }) => bytesToNumberBE(content)));

function ecKey(crv: string, point: Uint8Array | undefined, secret?: Uint8Array): Jwk {
  const [curve] = curveNamed(crv);
  const whole = curve.Point.fromBytes(point ?? curve.getPublicKey(secret as Uint8Array)).toBytes(false);
  const half = (whole.length + 1) / 2;
  return {
    kty: 'EC',
    x: toText(whole.subarray(1, half)),
    y: toText(whole.subarray(half)),
    crv,
    ...(secret && { d: toText(secret) }),
  };
}

const edKey = (secret: Uint8Array): Jwk => ({
  crv: 'Ed25519',
  d: toText(secret),
  x: toText(ed25519.getPublicKey(secret)),
  kty: 'OKP',
});

const curveWithId = (id: DerElement): string =>
  Object.entries(CURVES).find(([, [, hex]]) => hex === idOf(id))?.[0] ?? '';

/** Tells the four formats apart by their shapes. */
function readKey(der: Uint8Array): Jwk {
  const fields = readSequence(der);
  const isPublic = fields[0].tag === TAGS.sequence;
  if (!isPublic && fields[1].tag === TAGS.integer) return readRsa(fields);
  if (!isPublic && fields[1].tag === TAGS.octets)
    return ecKey(curveWithId(readElements(fields[2].content)[0]), undefined, fields[1].content);
  const [kind, parameter] = readElements(fields[isPublic ? 0 : 1].content);
  const body = isPublic ? fields[1].content.subarray(1) : fields[2].content;
  if (idOf(kind) === IDS.rsa) return readRsa(readSequence(body));
  if (idOf(kind) === IDS.ed25519)
    return isPublic ? { crv: 'Ed25519', x: toText(body), kty: 'OKP' } : edKey(readElements(body)[0].content);
  if (idOf(kind) !== IDS.ec) throw new Error(UNKNOWN);
  const crv = curveWithId(parameter);
  return isPublic ? ecKey(crv, body) : ecKey(crv, undefined, readSequence(body)[1].content);
}

function algorithmOf({ kty, crv }: Jwk): Uint8Array {
  if (kty === 'RSA') return sequence(identifier(IDS.rsa), element(TAGS.null));
  return kty === 'EC'
    ? sequence(identifier(IDS.ec), identifier(curveNamed(crv)[1]))
    : sequence(identifier(IDS.ed25519));
}

/** The key without the name of its algorithm. */
function bodyOf(key: Jwk, namesCurve: boolean): Uint8Array {
  if (key.kty === 'RSA') return sequence(...[...(key.d ? [0n] : []), ...Object.values(numbersOf(key))].map(integer));
  if (!key.d) return key.kty === 'EC' ? pointOf(key) : toBytes(key.x);
  const secret = element(TAGS.octets, toBytes(key.d));
  if (key.kty !== 'EC') return secret;
  const curve = namesCurve ? [element(TAGS.first, identifier(curveNamed(key.crv)[1]))] : [];
  return sequence(integer(1n), secret, ...curve, element(TAGS.second, bitString(pointOf(key))));
}

export const KEY_CALLS = {
  readKey,
  writeKey(key: Jwk, format: KeyFormat): Uint8Array {
    if (format === 'spki') return sequence(algorithmOf(key), bitString(bodyOf(key, false)));
    if (format === 'pkcs8') return sequence(integer(0n), algorithmOf(key), element(TAGS.octets, bodyOf(key, false)));
    return bodyOf(key, true);
  },
  generateRsaKey: (bits: number, exponent: number): Jwk => rsaKey(generateRsaNumbers(bits, BigInt(exponent))),
  generateCurveKey: (crv: string): Jwk =>
    crv === 'Ed25519'
      ? edKey(ed25519.utils.randomSecretKey())
      : ecKey(crv, undefined, curveNamed(crv)[0].utils.randomSecretKey()),
  sharedSecret: (own: Jwk, other: Jwk): Uint8Array =>
    curveOf(own).getSharedSecret(toBytes(own.d), pointOf(other)).slice(1),
};
