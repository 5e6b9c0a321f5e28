// The ways in which GNU tools and bash show a name so that it cannot be misread.
import { memoize } from './cache.ts';
import { mapPieces } from './characters.ts';
import { encode } from './codec.ts';

const UNPRINTABLE = /[\p{Cc}\p{Cs}]/u;
const LETTER_ESCAPES = new Map([...'\x07\b\t\n\v\f\r'].map((char, i) => [char, `\\${'abtnvfr'[i]}`]));

const escapeOf = memoize(
  (char) =>
    LETTER_ESCAPES.get(char) ?? Array.from(encode(char), (byte) => `\\${byte.toString(8).padStart(3, '0')}`).join(''),
);

export const hasUnprintable = (text: string): boolean => UNPRINTABLE.test(text);

/** Spells unprintable characters as C escapes. */
export function escapeUnprintable(text: string): string {
  return mapPieces(text, (piece) => piece.replace(/[\p{Cc}\p{Cs}]/gu, escapeOf));
}

export const singleQuote = (text: string): string => `'${mapPieces(text, (piece) => piece.split("'").join("'\\''"))}'`;

/** A file name inside a sentence: `cannot remove 'a b'`. */
export function quoteName(name: string): string {
  if (!hasUnprintable(name)) return name.includes("'") && !/["$`\\!]/.test(name) ? `"${name}"` : singleQuote(name);
  const quoted = singleQuote(name).replace(/[\p{Cc}\p{Cs}]+/gu, (run) => `'$'${escapeUnprintable(run)}''`);
  return quoted.endsWith("'''") ? quoted.slice(0, -2) : quoted;
}

/** A file name before a colon, quoted only where the shell would need it: `cat: 'a b': …`. */
export function quoteIfNeeded(name: string): string {
  return /^$|^[#~]|^[{}]$|[ !"$&'()*:;<=>?[\\^`|]/.test(name) || hasUnprintable(name) ? quoteName(name) : name;
}

/** An argument inside a sentence: `invalid number: ‘x’`. */
export const quoteArgument = (text: string): string => `‘${escapeUnprintable(text.replaceAll('\\', '\\\\'))}’`;

/** A byte as `cat -v` shows it: `^A`, `M-x`. */
export function showByte(byte: number): string {
  if (byte >= 128) return `M-${showByte(byte - 128)}`;
  return byte < 32 || byte === 127 ? `^${String.fromCharCode(byte ^ 64)}` : String.fromCharCode(byte);
}
