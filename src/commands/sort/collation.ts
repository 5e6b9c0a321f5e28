// Turns a line's keys into bytes whose plain order is the order asked for, so that one byte sort serves every option.
// No key's bytes are the start of another's. So keys can be joined, and inverting the bytes reverses their order.
import { ByteBuffer } from '../../text/byte-buffer.ts';
import { decode, encode } from '../../text/codec.ts';
import { writeVersionKey } from '../../text/versions.ts';
import { isBlank, locate, type SortKey } from './keys.ts';

/** Appends to `out` the sort key of the bytes from `start` to `end`. */
export type Collator = (out: ByteBuffer, data: Uint8Array, start: number, end: number) => void;

const MINUS = 45;
const DOT = 46;
const ZERO = 48;
const MONTHS = ['JAN', 'FEB', 'MAR', 'APR', 'MAY', 'JUN', 'JUL', 'AUG', 'SEP', 'OCT', 'NOV', 'DEC'];
const FLOAT =
  /^[ \t-\r]*([-+]?)(?:(inf)|(nan)|0x([\da-f]+)(?:\.([\da-f]*))?(?:p([-+]?\d+))?|(?=\.?\d)(\d*)\.?(\d*)(?:e([-+]?\d+))?)/i;
const HUGE_EXPONENT = 2 ** 30;
/** The first byte of the key for 0. A negative number starts with the byte below, and a positive one with that above. */
const ZERO_MARK = 3;

const isDigit = (byte: number): boolean => byte >= ZERO && byte <= 57;

export function createCollator(keys: readonly SortKey[], separator: number | undefined, seed: number): Collator {
  const parts = keys.map(({ start, end, letters }) => ({
    from: start,
    to: end,
    write: withFilter(letters, orderOf(letters, seed)),
    reverse: letters.includes('r'),
  }));
  return (out, data, start, end) => {
    for (const { from, to, write, reverse } of parts) {
      const first = locate(data, start, end, from, false, separator);
      const mark = out.length;
      write(out, data, first, to ? Math.max(first, locate(data, start, end, to, true, separator)) : end);
      if (reverse) invert(out, mark);
    }
  };
}

function orderOf(letters: string, seed: number): Collator {
  if (letters.includes('n')) return writeNumber;
  if (letters.includes('h')) return writeSize;
  if (letters.includes('g')) return writeFloat;
  if (letters.includes('M')) return writeMonth;
  if (letters.includes('R')) return (out, data, start, end) => writeShuffled(out, data, start, end, seed);
  if (letters.includes('V')) return (out, data, start, end) => writeVersionKey(out, data.subarray(start, end));
  return writeText;
}

function keptCharacters(letters: string): RegExp {
  if (letters.includes('d')) return /[a-zA-Z\d \t\n]/;
  return letters.includes('i') ? /[ -~]/ : /./s;
}

/** Applies -d, -i and -f before the key is written. */
function withFilter(letters: string, write: Collator): Collator {
  if (!/[dif]/.test(letters)) return write;
  const kept = keptCharacters(letters);
  const table = Int16Array.from({ length: 256 }, (_, byte) => {
    if (!kept.test(String.fromCharCode(byte))) return -1;
    return letters.includes('f') && byte >= 97 && byte <= 122 ? byte - 32 : byte;
  });
  const filtered = new ByteBuffer();
  return (out, data, start, end) => {
    filtered.length = 0;
    for (let at = start; at < end; at++) if (table[data[at]] >= 0) filtered.push(table[data[at]]);
    write(out, filtered.bytes, 0, filtered.length);
  };
}

function invert({ bytes, length }: ByteBuffer, start: number): void {
  for (let at = start; at < length; at++) bytes[at] ^= 255;
}

function writeInteger(out: ByteBuffer, value: number): void {
  for (let shift = 24; shift >= 0; shift -= 8) out.push(value >>> shift);
}

function writeText(out: ByteBuffer, data: Uint8Array, start: number, end: number): void {
  for (let at = start; at < end; at++) {
    // 0 ends the key, so 0 and 1 take two bytes.
    if (data[at] <= 1) out.push(1);
    out.push(data[at] <= 1 ? data[at] + 1 : data[at]);
  }
  out.push(0);
}

/** Writes digits with at most one point, times ten to `scale`. Their number has no limit. */
function writeDecimal(
  out: ByteBuffer,
  negative: boolean,
  data: Uint8Array,
  start: number,
  end: number,
  scale = 0,
): void {
  let point = start;
  while (point < end && data[point] !== DOT) point++;
  while (start < end && data[start] <= ZERO) start++;
  while (start < end && data[end - 1] <= ZERO) end--;
  if (start === end) {
    out.push(ZERO_MARK);
    return;
  }
  out.push(negative ? ZERO_MARK - 1 : ZERO_MARK + 1);
  const mark = out.length;
  writeInteger(out, 2 ** 31 + scale + point - start + (start > point ? 1 : 0));
  for (let at = start; at < end; at++) if (at !== point) out.push(data[at]);
  out.push(0);
  if (negative) invert(out, mark);
}

/** Gives the place where the number ends. */
function writeNumber(out: ByteBuffer, data: Uint8Array, start: number, end: number): number {
  while (start < end && isBlank(data[start])) start++;
  const negative = start < end && data[start] === MINUS;
  const digitsStart = negative ? start + 1 : start;
  let at = digitsStart;
  while (at < end && isDigit(data[at])) at++;
  if (at < end && data[at] === DOT) for (at++; at < end && isDigit(data[at]); ) at++;
  writeDecimal(out, negative, data, digitsStart, at);
  return at;
}

function writeSize(out: ByteBuffer, data: Uint8Array, start: number, end: number): void {
  const mark = out.length;
  out.push(0);
  const after = writeNumber(out, data, start, end);
  const unit = after < end ? String.fromCharCode(data[after]).replace('k', 'K') : ' ';
  const sign = out.bytes[mark + 1] - ZERO_MARK;
  out.bytes[mark] = 128 + sign * ('KMGTPEZY'.indexOf(unit) + 1);
}

/** For -g. Text that is not a number sorts first, then NaN, then the numbers. */
function writeFloat(out: ByteBuffer, data: Uint8Array, start: number, end: number): void {
  const match = FLOAT.exec(decode(data.subarray(start, end)));
  if (!match || match[3]) {
    out.push(match ? 1 : 0);
    return;
  }
  const [, sign, infinity, , hex, hexFraction = '', power = '0', whole, fraction, exponent = '0'] = match;
  let [digits, scale] = infinity ? ['1', HUGE_EXPONENT] : [`${whole}.${fraction}`, exponent];
  if (hex) {
    const value = Number.parseInt(hex + hexFraction, 16) * 2 ** (Number(power) - 4 * hexFraction.length);
    [digits, scale] = Math.min(value, Number.MAX_VALUE).toExponential().split('e');
  }
  const bounded = Math.max(-HUGE_EXPONENT, Math.min(Number(scale), HUGE_EXPONENT));
  writeDecimal(out, sign === '-', encode(digits), 0, digits.length, bounded);
}

function writeMonth(out: ByteBuffer, data: Uint8Array, start: number, end: number): void {
  while (start < end && isBlank(data[start])) start++;
  out.push(MONTHS.indexOf(decode(data.subarray(start, Math.min(end, start + 3))).toUpperCase()) + 1);
}

export function hashBytes(data: Uint8Array, start: number, end: number, seed: number): number {
  let hash = seed;
  for (let at = start; at < end + 2; at++) {
    hash = Math.imul(hash ^ (at < end ? data[at] + 1 : seed), 0x9e3779b1);
    hash ^= hash >>> 15;
  }
  return hash;
}

function writeShuffled(out: ByteBuffer, data: Uint8Array, start: number, end: number, seed: number): void {
  writeInteger(out, hashBytes(data, start, end, seed));
  writeText(out, data, start, end);
}
