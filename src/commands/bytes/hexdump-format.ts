// The format strings of `hexdump -e`.
import { CommandError } from '../../kernel/index.ts';
import { byteToText, decode } from '../../text/codec.ts';
import { type Conversion, formatFloat, formatInteger, pad } from '../../text/printf.ts';
import { floatAt, integerAt } from '../shared/binary-numbers.ts';
import { asciiName, characterOrDot, characterOrEscape } from './rows.ts';

/** Text, then perhaps a conversion that takes `size` bytes. */
interface Piece {
  readonly text: string;
  readonly conversion?: Conversion;
  readonly size: number;
}

export interface FormatUnit {
  /** Without a count of its own, a format's last unit repeats to fill the row. */
  readonly count: number | undefined;
  readonly pieces: readonly Piece[];
}

const UNIT = /\s*(?:(\d+)\s*)?(?:\/\s*(\d+)\s*)?"((?:[^"\\]|\\.)*)"\s*/gy;
const PIECE = /((?:[^%]|%%)*)(?:%([-+ #0]*)(\d{0,4})(?:\.(\d{1,4}))?(_[aA][dox]|_[cpu]|.?))?/gs;

export function parseFormat(format: string): FormatUnit[] {
  const matches = [...format.matchAll(UNIT)];
  if (matches.map(([whole]) => whole).join('') !== format) throw new CommandError(`bad format {${format}}`);
  return matches.map(([, count, size, quoted]) => {
    const text = quoted.replace(/\\(.)/g, (_, letter) => '\0\x07\b\t\n\v\f\r'['0abtnvfr'.indexOf(letter)] ?? letter);
    const pieces = [...text.matchAll(PIECE)]
      .filter(([whole]) => whole)
      .map(([, literal, flags, width, digits, letter]): Piece => {
        const precision = digits === undefined ? undefined : Number(digits);
        const conversion = letter === undefined ? undefined : { flags, width: Number(width), precision, letter };
        return { text: literal.replaceAll('%%', '%'), conversion, size: conversion ? sizeOf(conversion, size) : 0 };
      });
    if (size && pieces.filter((piece) => piece.size > 0).length > 1)
      throw new CommandError('byte count with multiple conversion characters');
    return { count: count ? Number(count) : undefined, pieces };
  });
}

/** The byte counts that a conversion accepts. The first is its default. */
function sizesFor(letter: string): number[] {
  if (/^[diouxX]$/.test(letter)) return [4, 1, 2, 8];
  if (/^[eEfgG]$/.test(letter)) return [8, 4];
  return /^(c|_[cpu])$/.test(letter) ? [1] : [];
}

function sizeOf({ letter, precision }: Conversion, given: string | undefined): number {
  if (/^_[aA]/.test(letter)) return 0;
  if (letter === 's' && (given ?? precision)) return Number(given ?? precision);
  const sizes = sizesFor(letter);
  if (sizes.length === 0) throw new CommandError(`bad conversion character %${letter}`);
  if (given && !sizes.includes(Number(given)))
    throw new CommandError(`bad byte count for conversion character ${letter}`);
  return given ? Number(given) : sizes[0];
}

const unitSize = ({ pieces }: FormatUnit): number => pieces.reduce((sum, { size }) => sum + size, 0);

export const formatSize = (units: readonly FormatUnit[]): number =>
  units.reduce((sum, unit) => sum + (unit.count ?? 1) * unitSize(unit), 0);

/** Whether it is printed only once, after all input. */
export const isClosing = ({ pieces }: FormatUnit): boolean =>
  pieces.some(({ conversion }) => conversion?.letter.startsWith('_A'));

/** `row` may be shorter than `width` at the end of the input. */
export function applyFormat(units: readonly FormatUnit[], row: Uint8Array, offset: number, width: number): string {
  let line = '';
  let at = 0;
  for (const unit of units) {
    const fills = unit === units.at(-1) && unitSize(unit) > 0;
    const count = unit.count ?? (fills ? Math.floor((width - at) / unitSize(unit)) : 1);
    for (let turn = 1; turn <= count; turn++) {
      for (const piece of unit.pieces) {
        const { text, conversion, size } = piece;
        const endsRepeat = count > 1 && turn === count && !conversion;
        line += endsRepeat ? text.replace(/\s$/, '') : text;
        if (conversion)
          line += at < row.length || width === 0 ? convert(conversion, row, at, size, offset) : pad(conversion, '');
        at += size;
      }
    }
  }
  return line;
}

/** For `%_u`, which names two characters otherwise than od does. */
function nameOfByte(byte: number): string {
  if (byte > 127) return byte.toString(16);
  if (byte === 10) return 'lf';
  return byte === 32 ? ' ' : asciiName(byte);
}

function convert(conversion: Conversion, row: Uint8Array, at: number, size: number, offset: number): string {
  const { letter } = conversion;
  const byte = row[at];
  if (size === 0) return formatInteger({ ...conversion, letter: letter[2] }, offset + at);
  if ('diouxX'.includes(letter)) return formatInteger(conversion, integerAt(row, at, size, 'di'.includes(letter)));
  if (letter === '_p') return pad(conversion, characterOrDot(byte));
  if (letter === '_c') return pad(conversion, characterOrEscape(byte));
  if (letter === '_u') return pad(conversion, nameOfByte(byte));
  if (letter === 'c') return pad(conversion, byteToText(byte));
  if (letter === 's') return pad(conversion, decode(row.subarray(at, at + size)).split('\0')[0]);
  return formatFloat(conversion, floatAt(row, at, size));
}
