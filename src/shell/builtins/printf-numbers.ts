// Numbers as printf reads them from its arguments.
import { isRawByte } from '../../text/codec.ts';
import { type Conversion, formatFloat } from '../../text/printf.ts';
import { plainNumber } from '../expand/arithmetic/operators.ts';

/** A value, and what was wrong with the text if anything was. */
export interface Reading<Value> {
  readonly value: Value;
  readonly fault?: string;
}

const MAX = 2n ** 63n - 1n;

function characterCode(text: string): number | undefined {
  if (text[0] !== "'" && text[0] !== '"') return undefined;
  const point = text.codePointAt(1) ?? 0;
  return isRawByte(point) ? point & 0xff : point;
}

export function readInteger(text: string, unsigned: boolean): Reading<bigint | number> {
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
    fault: `warning: ${text}: Numerical result out of range`,
  };
}

export function readFloat(text: string): Reading<number> {
  const code = characterCode(text);
  if (code !== undefined || text === '') return { value: code ?? 0 };
  const [read = '', sign, body = '0'] =
    /^\s*([-+]?)(0x[\da-f]+|(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|inf(?:inity)?|nan)/i.exec(text) ?? [];
  const size = /^inf/i.test(body) ? Infinity : Number(body);
  return {
    value: sign === '-' ? -size : size,
    fault: read.length < text.length ? `${text}: invalid number` : undefined,
  };
}

function divideToEven(dividend: bigint, divisor: bigint): bigint {
  const quotient = dividend / divisor;
  const twice = 2n * (dividend % divisor);
  return twice > divisor || (twice === divisor && quotient % 2n === 1n) ? quotient + 1n : quotient;
}

/** `%f` of a plain decimal by way of a long double, as bash does it: 2.675 and 1.005 round otherwise in a double. */
export function formatFixed(conversion: Conversion, text: string, value: number): string {
  const [, whole, fraction = ''] = /^[-+]?(\d{0,40})(?:\.(\d{0,40}))?$/.exec(text) ?? [];
  const { precision = 6 } = conversion;
  if (whole === undefined || value === 0 || precision > 100) return formatFloat(conversion, value);
  const exact = BigInt(whole + fraction) << 400n;
  const denominator = 10n ** BigInt(fraction.length);
  const dropped = BigInt((exact / denominator).toString(2).length - 64);
  const stored = divideToEven(exact, denominator << dropped) << dropped;
  const digits = String(divideToEven(stored * 10n ** BigInt(precision), 1n << 400n)).padStart(precision + 1, '0');
  const point = digits.length - precision;
  const number =
    digits.slice(0, point) + (precision > 0 || conversion.flags.includes('#') ? '.' : '') + digits.slice(point);
  const { flags, width = 0 } = conversion;
  const sign = value < 0 ? '-' : flags.includes('+') ? '+' : flags.includes(' ') ? ' ' : '';
  if (flags.includes('-')) return (sign + number).padEnd(width);
  return flags.includes('0') ? sign + number.padStart(width - sign.length, '0') : (sign + number).padStart(width);
}
