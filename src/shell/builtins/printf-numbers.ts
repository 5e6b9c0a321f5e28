// Numbers as printf reads them from its arguments.
import { isRawByte } from '../../text/codec.ts';
import { type LongDouble, toLongDouble } from '../../text/printf.ts';
import { plainNumber } from '../expand/arithmetic/operators.ts';

/** A value, and what was wrong with the text if anything was. */
export interface ParsedNumber<Value> {
  readonly value: Value;
  readonly fault?: string;
}

const MAX = 2n ** 63n - 1n;

const outOfRange = (text: string): string => `warning: ${text}: Numerical result out of range`;

function characterCode(text: string): number | undefined {
  if (text[0] !== "'" && text[0] !== '"') return undefined;
  const point = text.codePointAt(1) ?? 0;
  return isRawByte(point) ? point & 0xff : point;
}

export function readInteger(text: string, unsigned: boolean): ParsedNumber<bigint | number> {
  const simple = characterCode(text) ?? plainNumber(text);
  if (simple >= 0 || text === '') return { value: Math.max(simple, 0) };
  const [read = '', sign, digits = '0'] = /^\s*([-+]?)(0[xX][\da-fA-F]+|0[0-7]*|\d+)/.exec(text) ?? [];
  const size = BigInt(digits.replace(/^0(?=\d)/, '0o'));
  const value = sign === '-' ? -size : size;
  const kind = /^0\d/.test(text) ? 'octal ' : /^0x/.test(text) ? 'hex ' : '';
  if (read.length < text.length) return { value, fault: `${text}: invalid ${kind}number` };
  const limit = unsigned ? 2n * MAX + 1n : sign === '-' ? MAX + 1n : MAX;
  if (size <= limit) return { value };
  return {
    value: sign === '-' && !unsigned ? -limit : limit,
    fault: outOfRange(text),
  };
}

const FLOAT =
  /^\s*([-+]?)(?:0x(?=\.?[\da-f])([\da-f]*)\.?([\da-f]*)(?:p([-+]?\d+))?|(?=\.?\d)(\d*)\.?(\d*)(?:e([-+]?\d+))?|(inf(?:inity)?|nan))/i;
/** A long double lies between 2 to the power of these. */
const LEAST_POWER = -16_445;
const MOST_POWER = 16_384;

export function readFloat(text: string): ParsedNumber<number | LongDouble> {
  const code = characterCode(text);
  if (code !== undefined || text === '') return readFloat(String(code ?? 0));
  const [read = '', sign, hex, hexPlaces, twos = 0, whole = '', places = '', tens = 0, word] = FLOAT.exec(text) ?? [];
  const fault = read.length < text.length ? `${text}: invalid number` : undefined;
  const unit = sign === '-' ? -1 : 1;
  if (word) return { value: /^i/i.test(word) ? unit * Infinity : Number.NaN, fault };
  const [digits, base, power] =
    hex === undefined
      ? [BigInt(whole + places), 10, Number(tens) - places.length]
      : [BigInt(`0x${hex}${hexPlaces}`), 2, Number(twos) - 4 * hexPlaces.length];
  if (digits === 0n) return { value: unit * 0, fault };
  const size = digits.toString(2).length + power * Math.log2(base);
  if (size < LEAST_POWER || size > MOST_POWER) {
    return { value: unit * (size > 0 ? Infinity : 0), fault: fault ?? outOfRange(text) };
  }
  const factor = BigInt(base) ** BigInt(Math.abs(power));
  return { value: toLongDouble(unit < 0, power > 0 ? digits * factor : digits, power > 0 ? 1n : factor), fault };
}
