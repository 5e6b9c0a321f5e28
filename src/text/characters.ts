// Counting, slicing and ordering by character as C.UTF-8 does, where JavaScript goes by UTF-16 unit.
import { encode } from './codec.ts';

const SURROGATE = /[\ud800-\udfff]/;
const PIECE_LENGTH = 32_768;

export const hasSurrogates = (text: string): boolean => SURROGATE.test(text);

export function characterCount(text: string): number {
  if (!hasSurrogates(text)) return text.length;
  let count = text.length;
  for (let at = 1; at < text.length; at++) {
    if ((text.charCodeAt(at) & 0xfc00) === 0xdc00 && (text.charCodeAt(at - 1) & 0xfc00) === 0xd800) count--;
  }
  return count;
}

/** The index that lies `count` characters after `from`, or the end. */
export function skipCharacters(text: string, from: number, count: number): number {
  let at = from;
  for (let left = count; left > 0 && at < text.length; left--) at = nextCharacter(text, at);
  return at;
}

export function sliceCharacters(text: string, start: number, end = Infinity): string {
  const from = skipCharacters(text, 0, start);
  return text.slice(from, end < text.length ? skipCharacters(text, from, end - start) : undefined);
}

/** A text in pieces of whole characters, each short enough for one step of work. */
export function* piecesOf(text: string): Generator<string> {
  for (let start = 0, end = 0; start < text.length; start = end) {
    end = nextCharacter(text, start + PIECE_LENGTH);
    yield text.slice(start, end);
  }
}

/** Rewrites a text a piece at a time. A native `replace` with millions of matches takes gigabytes, or the engine down. */
export function mapPieces(text: string, map: (piece: string) => string): string {
  return text.length <= PIECE_LENGTH ? map(text) : Array.from(piecesOf(text), map).join('');
}

/** The index just after the character that starts at `at`. */
export const nextCharacter = (text: string, at: number): number => at + ((text.codePointAt(at) ?? 0) > 0xffff ? 2 : 1);

/** The index of the character that ends at `end`. */
export const previousCharacter = (text: string, end: number): number =>
  end - (end >= 2 && (text.codePointAt(end - 2) ?? 0) > 0xffff ? 2 : 1);

/** Orders texts by their bytes. */
export function compareText(a: string, b: string): number {
  const shared = Math.min(a.length, b.length);
  for (let i = 0; i < shared; i++) {
    const x = a.charCodeAt(i);
    const y = b.charCodeAt(i);
    if (x !== y) return x < 0xd800 && y < 0xd800 ? x - y : compareBytes(encode(a), encode(b));
  }
  return a.length - b.length;
}

export function compareBytes(a: Uint8Array, b: Uint8Array): number {
  const shared = Math.min(a.length, b.length);
  for (let i = 0; i < shared; i++) if (a[i] !== b[i]) return a[i] - b[i];
  return a.length - b.length;
}

/** Sorts in place by bytes. */
export const sortTexts = (texts: string[]): string[] =>
  texts.some(hasSurrogates) ? texts.sort(compareText) : texts.sort();

/** Changes case one character at a time, as the C library does: `ß` stays `ß`. */
function mapCase(text: string, convert: (text: string) => string): string {
  const whole = convert(text);
  // Only a sigma's case depends on its neighbours.
  if (whole.length === text.length && !text.includes('Σ')) return whole;
  return text.replace(/[a-zA-Z]+|[^\0-\x7f]/gu, (run) => {
    const converted = convert(run);
    return converted.length === run.length ? converted : run;
  });
}

export const toUpper = (text: string): string => mapCase(text, (run) => run.toUpperCase());
export const toLower = (text: string): string => mapCase(text, (run) => run.toLowerCase());

/** The POSIX classes in C.UTF-8, each as the inside of a RegExp bracket with the `u` flag. */
export const CHARACTER_CLASSES: ReadonlyMap<string, string> = new Map([
  ['alpha', '\\p{Alphabetic}'],
  ['digit', '0-9'],
  ['alnum', '\\p{Alphabetic}\\p{Nd}'],
  ['word', '\\p{Alphabetic}\\p{Nd}_'],
  ['upper', '\\p{Uppercase}'],
  ['lower', '\\p{Lowercase}'],
  ['space', ' \\t-\\r\\u1680\\u2000-\\u2006\\u2008-\\u200a\\u2028\\u2029\\u205f\\u3000'],
  ['blank', ' \\t\\u1680\\u2000-\\u2006\\u2008-\\u200a\\u205f\\u3000'],
  ['punct', '\\p{P}\\p{S}\\p{Cf}\\xa0'],
  ['cntrl', '\\p{Cc}'],
  ['graph', '\\p{L}\\p{M}\\p{N}\\p{P}\\p{S}\\p{Cf}\\xa0'],
  ['print', '\\p{L}\\p{M}\\p{N}\\p{P}\\p{S}\\p{Cf}\\p{Zs}'],
  ['xdigit', '0-9A-Fa-f'],
  ['ascii', '\\0-\\x7f'],
]);
