// Reads and writes numbers with suffixes such as K and Mi, in exact fractions.
import { quoteArgument } from '../../text/quote.ts';

export type Scale = 'none' | 'auto' | 'si' | 'iec' | 'iec-i';
export type Rounding = 'up' | 'down' | 'from-zero' | 'towards-zero' | 'nearest';

export interface Amount {
  readonly numerator: bigint;
  readonly denominator: bigint;
  /** The decimals that it was written with. */
  readonly places: number;
}

const SUFFIXES = 'KMGTPEZY';

const SMALL_POWERS = [1n, 10n, 100n, 1000n];

const powerOfTen = (exponent: number): bigint => SMALL_POWERS[exponent] ?? 10n ** BigInt(exponent);
const abs = (value: bigint): bigint => (value < 0n ? -value : value);

/** Returns an error message if the text is not a number. */
export function parseAmount(text: string, scale: Scale): Amount | string {
  if (scale !== 'iec-i' && /^\d+$/.test(text)) return { numerator: BigInt(text), denominator: 1n, places: 0 };
  const [, whole, fraction = '', rest] = /^(-?(?=\.?\d)\d*)(?:\.(\d+))?[ \t]*(.*)$/s.exec(text) ?? [];
  if (whole === undefined || (rest.startsWith('.') && !fraction)) return `invalid number: ${quoteArgument(text)}`;
  const power = rest ? SUFFIXES.indexOf(rest[0]) + 1 : 0;
  if (rest && power === 0) return `invalid suffix in input: ${quoteArgument(text)}`;
  if (rest && scale === 'none') return `rejecting suffix in input: ${quoteArgument(text)} (consider using --from)`;
  const hasI = rest[1] === 'i' && (scale === 'auto' || scale === 'iec-i');
  if (scale === 'iec-i' && !hasI) return `missing 'i' suffix in input: ${quoteArgument(text)} (e.g Ki/Mi/Gi)`;
  const extra = rest.slice(hasI ? 2 : 1);
  if (extra !== '') return `invalid suffix in input ${quoteArgument(text)}: ${quoteArgument(extra)}`;
  const factor = power === 0 ? 1n : (hasI || scale === 'iec' ? 1024n : 1000n) ** BigInt(power);
  return {
    numerator: BigInt(whole + fraction) * factor,
    denominator: powerOfTen(fraction.length),
    places: power > 0 ? 0 : fraction.length,
  };
}

function divide(numerator: bigint, denominator: bigint, rounding: Rounding): bigint {
  const rest = abs(numerator % denominator);
  const isNegative = numerator < 0n;
  const roundsAwayFromZero =
    rounding === 'nearest'
      ? rest * 2n >= denominator
      : rest > 0n && (rounding === 'from-zero' || rounding === (isNegative ? 'down' : 'up'));
  const truncated = numerator / denominator;
  if (!roundsAwayFromZero) return truncated;
  return isNegative ? truncated - 1n : truncated + 1n;
}

function spell(units: bigint, places: number, isNegative: boolean): string {
  const digits = String(abs(units)).padStart(places + 1, '0');
  return (
    (isNegative && units !== 0n ? '-' : '') +
    (places > 0 ? `${digits.slice(0, -places)}.${digits.slice(-places)}` : digits)
  );
}

/** Without a `precision`, a scaled number under 10 has one decimal. */
export function formatAmount(
  { numerator, denominator, places }: Amount,
  scale: Scale,
  rounding: Rounding,
  precision: number | undefined,
): string {
  const isNegative = numerator < 0n;
  const round = (divisor: bigint, decimals: number): bigint =>
    divide(numerator * powerOfTen(decimals), divisor, rounding);
  if (scale === 'none') return spell(round(denominator, precision ?? places), precision ?? places, isNegative);
  const base = scale === 'si' ? 1000n : 1024n;
  let power = 0;
  let divisor = denominator;
  for (; abs(numerator) >= divisor * base && power < SUFFIXES.length; power++) divisor *= base;
  const usualDecimals = abs(numerator) < divisor * 10n ? 1 : 0;
  const decimals = precision === undefined ? usualDecimals : Math.min(precision, power * 3);
  const units = round(divisor, decimals);
  let one = powerOfTen(decimals);
  if (abs(units) >= one * base && power < SUFFIXES.length) [one, power] = [one * base, power + 1];
  const shown = precision ?? (power > 0 && abs(units) < one * 10n ? 1 : 0);
  // The digit that printf drops is rounded to even.
  const scaled = units * powerOfTen(shown);
  const isEvenTie = abs(scaled % (2n * one)) * 2n === one;
  const suffix = power > 0 ? SUFFIXES[power - 1] + (scale === 'iec-i' ? 'i' : '') : '';
  return spell(divide(scaled, one, isEvenTie ? 'towards-zero' : 'nearest'), shown, isNegative) + suffix;
}
