// RSA's arithmetic and its paddings, after RFC 8017. None of it runs in constant time.
import { invert, pow } from '@noble/curves/abstract/modular.js';
import { bitLen, bytesToNumberBE, numberToBytesBE } from '@noble/curves/utils.js';
import type { CHash } from '@noble/hashes/utils.js';
import { concatBytes, equalBytes, NO_BYTES } from '../../../../text/bytes.ts';
import { randomBytes } from './hashes.ts';

/** In the order in which PKCS #1 stores them. A public key has the first two. */
export const RSA_FIELDS = ['n', 'e', 'd', 'p', 'q', 'dp', 'dq', 'qi'] as const;
export type RsaNumbers = Record<(typeof RSA_FIELDS)[number], bigint>;

const WITNESSES = 8;
const PSS_TRAILER = 0xbc;
const SMALL_ODD_NUMBERS = Array.from({ length: 1000 }, (_, index) => BigInt(2 * index + 3));

const randomNumber = (bits: number): bigint => BigInt.asUintN(bits, bytesToNumberBE(randomBytes(Math.ceil(bits / 8))));

/** Miller and Rabin's test, for a number that is 3 more than a multiple of 4. */
const isProbablePrime = (number: bigint, bits: number): boolean =>
  SMALL_ODD_NUMBERS.every((divisor) => number % divisor !== 0n) &&
  Array.from({ length: WITNESSES }).every(() =>
    [1n, number - 1n].includes(pow(randomNumber(bits - 1) + 2n, number >> 1n, number)),
  );

function randomPrime(bits: number, exponent: bigint): bigint {
  for (;;) {
    const number = randomNumber(bits) | (3n << BigInt(bits - 2)) | 3n;
    if (number % exponent !== 1n && isProbablePrime(number, bits)) return number;
  }
}

export function generateRsaNumbers(bits: number, e: bigint): bigint[] {
  if (!(bits >= 512)) throw new RangeError('An RSA key needs a modulusLength of at least 512.');
  const [p, q] = [Math.ceil(bits / 2), Math.floor(bits / 2)].map((size) => randomPrime(size, e));
  const d = invert(e, (p - 1n) * (q - 1n));
  return [p * q, e, d, p, q, d % (p - 1n), d % (q - 1n), invert(q, p)];
}

export const sizeOf = ({ n }: RsaNumbers): number => Math.ceil(bitLen(n) / 8);

export const applyPublic = (key: RsaNumbers, block: Uint8Array): Uint8Array =>
  numberToBytesBE(pow(bytesToNumberBE(block), key.e, key.n), sizeOf(key));

export function applyPrivate(key: RsaNumbers, block: Uint8Array): Uint8Array {
  const { p, q, dp, dq, qi } = key;
  const number = bytesToNumberBE(block);
  const [first, second] = [pow(number % p, dp, p), pow(number % q, dq, q)];
  return numberToBytesBE(second + q * ((qi * (first + p - (second % p))) % p), sizeOf(key));
}

/** XORs `bytes` with MGF1 of `seed`. */
function mask(hash: CHash, seed: Uint8Array, bytes: Uint8Array): Uint8Array {
  const blocks = Array.from({ length: Math.ceil(bytes.length / hash.outputLen) }, (_, counter) =>
    hash(concatBytes([seed, numberToBytesBE(counter, 4)])),
  );
  const stream = concatBytes(blocks);
  return bytes.map((byte, index) => byte ^ stream[index]);
}

/** So many bytes that are all `value`. */
function filling(count: number, value = 0): Uint8Array {
  if (count < 0) throw new Error('The data is too large for the size of the key.');
  return new Uint8Array(count).fill(value);
}

export const padPkcs1 = (key: RsaNumbers, digestInfo: Uint8Array): Uint8Array =>
  concatBytes([Uint8Array.of(0, 1), filling(sizeOf(key) - digestInfo.length - 3, 0xff), Uint8Array.of(0), digestInfo]);

/** How many bits the part before the digest has, in PSS. */
const pssBits = ({ n }: RsaNumbers, hash: CHash): number => bitLen(n) - 1 - 8 * (hash.outputLen + 1);

const lowBits = (bits: number, bytes: Uint8Array): Uint8Array =>
  numberToBytesBE(BigInt.asUintN(bits, bytesToNumberBE(bytes)), Math.ceil(bits / 8));

export const longestSalt = (key: RsaNumbers, hash: CHash): number => Math.ceil(pssBits(key, hash) / 8) - 1;

export function padPss(key: RsaNumbers, hash: CHash, digest: Uint8Array, salt: Uint8Array): Uint8Array {
  const seed = hash(concatBytes([filling(8), digest, salt]));
  const block = concatBytes([filling(longestSalt(key, hash) - salt.length), Uint8Array.of(1), salt]);
  return concatBytes([lowBits(pssBits(key, hash), mask(hash, seed, block)), seed, Uint8Array.of(PSS_TRAILER)]);
}

/** Extracts the salt from a block with PSS padding. To check the block, compare it with `padPss` for that salt. */
export function saltIn(key: RsaNumbers, hash: CHash, padded: Uint8Array): Uint8Array {
  const end = padded.length - hash.outputLen - 1;
  const masked = padded.subarray(end - longestSalt(key, hash) - 1, end);
  const block = lowBits(pssBits(key, hash), mask(hash, padded.subarray(end, -1), masked));
  return block.subarray(Math.max(block.indexOf(1), 0) + 1);
}

export function padOaep(key: RsaNumbers, hash: CHash, message: Uint8Array): Uint8Array {
  const gap = filling(sizeOf(key) - message.length - 2 * hash.outputLen - 2);
  const seed = randomBytes(hash.outputLen);
  const masked = mask(hash, seed, concatBytes([hash(NO_BYTES), gap, Uint8Array.of(1), message]));
  return concatBytes([Uint8Array.of(0), mask(hash, masked, seed), masked]);
}

export function unpadOaep(hash: CHash, padded: Uint8Array): Uint8Array {
  const { outputLen } = hash;
  const masked = padded.subarray(1 + outputLen);
  const block = mask(hash, mask(hash, masked, padded.subarray(1, 1 + outputLen)), masked);
  const start = block.findIndex((byte, index) => index >= outputLen && byte !== 0);
  if (padded[0] !== 0 || block[start] !== 1 || !equalBytes(block.subarray(0, outputLen), hash(NO_BYTES)))
    throw new Error('oaep decoding error');
  return block.slice(start + 1);
}
