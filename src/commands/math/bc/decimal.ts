// Decimal numbers of any size, with bc's rules for how many places a result keeps. Digits are cut off, never rounded.
import {
  bitLength,
  division,
  integerRoot,
  magnitude,
  type PausingCalculation,
  power,
  product,
  quotient,
  readDigits,
  spell,
} from './integers.ts';

/** The number `units` / 10^`scale`. */
export interface Decimal {
  readonly units: bigint;
  readonly scale: number;
}

/** Ends the line that is running. */
export class MathError extends Error {}

/** The longest number. */
const MAX_DIGITS = 5_000_000;

export const integer = (value: number | boolean): Decimal => ({ units: BigInt(value), scale: 0 });
export const ZERO = integer(0);
export const ONE = integer(1);

const LONG_DIGITS = 2000;
const LONG = 10n ** BigInt(LONG_DIGITS);

/** Whether one operation on the number takes so long that the caller should check its time slice. */
export const isLong = ({ units, scale }: Decimal): boolean => scale > LONG_DIGITS || magnitude(units) > LONG;

function checkDigits(digits: number): void {
  if (digits > MAX_DIGITS) throw new MathError(`number too long (limit ${MAX_DIGITS} digits)`);
}

/** Roughly the number of decimal digits in an integer. */
export function sizeOf(units: bigint): number {
  const approximate = Math.abs(Number(units));
  return Number.isFinite(approximate) ? Math.log10(approximate || 1) : bitLength(magnitude(units)) * Math.log10(2);
}

const POWERS_OF_TEN = Array.from({ length: 128 }, (_, exponent) => 10n ** BigInt(exponent));

function powerOfTen(exponent: number): PausingCalculation<bigint> {
  checkDigits(exponent);
  return power(10n, exponent);
}

export function* unitsAt({ units, scale }: Decimal, wanted: number): PausingCalculation<bigint> {
  if (wanted === scale) return units;
  const places = Math.abs(wanted - scale);
  if (places < POWERS_OF_TEN.length)
    return wanted > scale ? units * POWERS_OF_TEN[places] : units / POWERS_OF_TEN[places];
  const factor = yield* powerOfTen(places);
  return yield* (wanted > scale ? product : quotient)(units, factor);
}

function* rescale(number: Decimal, scale: number): PausingCalculation<Decimal> {
  return { units: yield* unitsAt(number, scale), scale };
}

export const negate = ({ units, scale }: Decimal): Decimal => ({ units: -units, scale });

export function* add(a: Decimal, b: Decimal): PausingCalculation<Decimal> {
  if (a.scale === b.scale) return { units: a.units + b.units, scale: a.scale };
  const scale = Math.max(a.scale, b.scale);
  return { units: (yield* unitsAt(a, scale)) + (yield* unitsAt(b, scale)), scale };
}

export const subtract = (a: Decimal, b: Decimal): PausingCalculation<Decimal> => add(a, negate(b));

export function* multiply(a: Decimal, b: Decimal, scale: number): PausingCalculation<Decimal> {
  checkDigits(sizeOf(a.units) + sizeOf(b.units));
  const exact = { units: yield* product(a.units, b.units), scale: a.scale + b.scale };
  return yield* rescale(exact, Math.min(exact.scale, Math.max(scale, a.scale, b.scale)));
}

export function* divide(a: Decimal, b: Decimal, scale: number): PausingCalculation<Decimal> {
  if (b.units === 0n) throw new MathError('Divide by zero');
  return { units: yield* quotient(yield* unitsAt(a, scale + b.scale), b.units), scale };
}

export function* remainder(a: Decimal, b: Decimal, scale: number): PausingCalculation<Decimal> {
  if (b.units === 0n) throw new MathError('Modulo by zero');
  return yield* subtract(a, yield* multiply(yield* divide(a, b, scale), b, scale + b.scale));
}

export function* raise(base: Decimal, exponent: Decimal, scale: number): PausingCalculation<Decimal> {
  const whole = yield* unitsAt(exponent, 0);
  const times = magnitude(whole);
  if (times >= 2n ** 63n) throw new MathError('exponent too large in raise');
  checkDigits(sizeOf(base.units) * Number(times));
  const exact = { units: yield* power(base.units, times), scale: base.scale * Number(times) };
  return yield* whole < 0n
    ? divide(ONE, exact, scale)
    : rescale(exact, Math.min(exact.scale, Math.max(scale, base.scale)));
}

export function* squareRoot(number: Decimal, least: number): PausingCalculation<Decimal> {
  if (number.units < 0n) throw new MathError('Square root of a negative number');
  if (number.units === 0n || (yield* subtract(number, ONE)).units === 0n) return yield* rescale(number, 0);
  const scale = Math.max(least, number.scale);
  return { units: yield* integerRoot(yield* unitsAt(number, scale * 2)), scale };
}

export function* digitCount({ units, scale }: Decimal): PausingCalculation<number> {
  return Math.max((yield* spell(magnitude(units), 10, 1)).length, scale);
}

/** A digit that stands alone may be too large for the base. */
export function* parseDecimal(text: string, base: number): PausingCalculation<Decimal> {
  if (text.length === 1) return integer(Number.parseInt(text, 36) || 0);
  if (base === 10 && /^\d{1,30}$/.test(text)) return { units: BigInt(text), scale: 0 };
  checkDigits(text.length);
  const [whole, fraction = ''] = text.split('.');
  const scale = fraction.length;
  const units = yield* readDigits(whole + fraction, base);
  if (base === 10) return { units, scale };
  return yield* divide({ units, scale: 0 }, { units: yield* power(BigInt(base), scale), scale: 0 }, scale);
}

export function* formatDecimal({ units, scale }: Decimal, base: number): PausingCalculation<string> {
  if (units === 0n) return '0';
  const one = yield* powerOfTen(scale);
  const [whole, fraction] = yield* division(magnitude(units), one);
  const text = (units < 0n ? '-' : '') + (yield* spell(whole, base, 0));
  if (scale === 0) return text;
  if (base === 10) return `${text}.${yield* spell(fraction, base, scale)}`;
  let places = Math.floor(scale / Math.log10(base));
  let unit = yield* power(BigInt(base), places);
  for (; unit < one; places++) unit *= BigInt(base);
  const digits = yield* quotient(yield* product(fraction, unit), one);
  return `${text}.${(yield* spell(digits, base, places)).trimStart()}`;
}
