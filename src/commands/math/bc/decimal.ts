// Decimal numbers of any size, with bc's rules for how many places a result keeps. Digits are cut off, never rounded.

/** The number `units` / 10^`scale`. */
export interface Decimal {
  readonly units: bigint;
  readonly scale: number;
}

/** Ends the line that is running. */
export class MathError extends Error {}

/** The longest number. One step on it takes about a second, and nothing can interrupt that step. */
const MAX_DIGITS = 5_000_000;

export const integer = (value: number | boolean): Decimal => ({ units: BigInt(value), scale: 0 });
export const ZERO = integer(0);
export const ONE = integer(1);

const magnitude = (units: bigint): bigint => (units < 0n ? -units : units);

const LONG_DIGITS = 2000;
const LONG = 10n ** BigInt(LONG_DIGITS);

/** Whether one step on it takes long enough to look at the clock afterwards. */
export const isLong = ({ units, scale }: Decimal): boolean => scale > LONG_DIGITS || magnitude(units) > LONG;

function checkDigits(digits: number): void {
  if (digits > MAX_DIGITS) throw new MathError(`number too long (limit ${MAX_DIGITS} digits)`);
}

/** About how many digits it has. */
export function sizeOf(units: bigint): number {
  const approximate = Math.abs(Number(units));
  return Number.isFinite(approximate) ? Math.log10(approximate || 1) : units.toString(16).length * Math.log10(16);
}

function powerOfTen(exponent: number): bigint {
  checkDigits(exponent);
  return 10n ** BigInt(exponent);
}

export function unitsAt({ units, scale }: Decimal, wanted: number): bigint {
  if (wanted === scale) return units;
  return wanted > scale ? units * powerOfTen(wanted - scale) : units / powerOfTen(scale - wanted);
}

const rescale = (number: Decimal, scale: number): Decimal => ({ units: unitsAt(number, scale), scale });

export const negate = ({ units, scale }: Decimal): Decimal => ({ units: -units, scale });

export function add(a: Decimal, b: Decimal): Decimal {
  const scale = Math.max(a.scale, b.scale);
  return { units: unitsAt(a, scale) + unitsAt(b, scale), scale };
}

export const subtract = (a: Decimal, b: Decimal): Decimal => add(a, negate(b));

export function multiply(a: Decimal, b: Decimal, scale: number): Decimal {
  checkDigits(sizeOf(a.units) + sizeOf(b.units));
  const exact = { units: a.units * b.units, scale: a.scale + b.scale };
  return rescale(exact, Math.min(exact.scale, Math.max(scale, a.scale, b.scale)));
}

export function divide(a: Decimal, b: Decimal, scale: number): Decimal {
  if (b.units === 0n) throw new MathError('Divide by zero');
  return { units: unitsAt(a, scale + b.scale) / b.units, scale };
}

export function remainder(a: Decimal, b: Decimal, scale: number): Decimal {
  if (b.units === 0n) throw new MathError('Modulo by zero');
  return subtract(a, multiply(divide(a, b, scale), b, scale + b.scale));
}

/** Squares its way up, and pauses before each long multiplication. */
function* power(base: bigint, exponent: bigint): Generator<undefined, bigint> {
  let result = 1n;
  for (const bit of exponent.toString(2)) {
    if (magnitude(result) > LONG) yield;
    result *= result;
    if (bit === '1') result *= base;
  }
  return result;
}

export function* raise(base: Decimal, exponent: Decimal, scale: number): Generator<undefined, Decimal> {
  const whole = unitsAt(exponent, 0);
  const times = magnitude(whole);
  if (times >= 2n ** 63n) throw new MathError('exponent too large in raise');
  checkDigits(sizeOf(base.units) * Number(times));
  const exact = { units: yield* power(base.units, times), scale: base.scale * Number(times) };
  return whole < 0n ? divide(ONE, exact, scale) : rescale(exact, Math.min(exact.scale, Math.max(scale, base.scale)));
}

function integerRoot(square: bigint): bigint {
  if (square < 2n ** 52n) return BigInt(Math.floor(Math.sqrt(Number(square))));
  // The root of the upper half is so close that Newton's method ends in a few steps.
  const shift = BigInt(square.toString(16).length);
  for (let root = (integerRoot(square >> (shift * 2n)) + 1n) << shift; ; ) {
    const next = (root + square / root) >> 1n;
    if (next >= root) return root;
    root = next;
  }
}

export function squareRoot(number: Decimal, least: number): Decimal {
  if (number.units < 0n) throw new MathError('Square root of a negative number');
  if (number.units === 0n || subtract(number, ONE).units === 0n) return rescale(number, 0);
  const scale = Math.max(least, number.scale);
  return { units: integerRoot(unitsAt(number, scale * 2)), scale };
}

export const digitCount = ({ units, scale }: Decimal): number => Math.max(magnitude(units).toString().length, scale);

/** A digit too large for the base counts as the largest, unless it stands alone. */
export function parseDecimal(text: string, base: number): Decimal {
  if (text.length === 1) return integer(Number.parseInt(text, 36) || 0);
  const [whole, fraction = ''] = text.split('.');
  const scale = fraction.length;
  const digits = whole + fraction;
  if (base === 10) return { units: BigInt(digits.replace(/[A-Z]/g, '9')), scale };
  let units = 0n;
  for (const digit of digits) units = units * BigInt(base) + BigInt(Math.min(Number.parseInt(digit, 36), base - 1));
  return { units: (units * powerOfTen(scale)) / BigInt(base) ** BigInt(scale), scale };
}

const PIECE_DIGITS = 100_000;

/** Spells a long number in halves, with a pause before each. */
function* spellPlain(value: bigint, base: number, least: number): Generator<undefined, string> {
  const half = value > LONG ? Math.floor(sizeOf(value) / Math.log10(base) / 2) : 0;
  if (half < PIECE_DIGITS) return (value === 0n ? '' : value.toString(base).toUpperCase()).padStart(least, '0');
  const divisor = yield* power(BigInt(base), BigInt(half));
  yield;
  const upper = value / divisor;
  yield;
  const lower = value - upper * divisor;
  return (yield* spellPlain(upper, base, least - half)) + (yield* spellPlain(lower, base, half));
}

/** Above base 16, a digit is a decimal number after a blank. */
function* spell(value: bigint, base: number, least: number): Generator<undefined, string> {
  if (base <= 16) return yield* spellPlain(value, base, least);
  const radix = BigInt(base);
  const digits: string[] = [];
  for (let rest = value; rest > 0n || digits.length < least; rest /= radix) {
    digits.push(` ${String(rest % radix).padStart(String(base - 1).length, '0')}`);
    if (rest > LONG && digits.length % 64 === 0) yield;
  }
  return digits.reverse().join('');
}

export function* formatDecimal({ units, scale }: Decimal, base: number): Generator<undefined, string> {
  if (units === 0n) return '0';
  const one = powerOfTen(scale);
  const radix = BigInt(base);
  const whole = (units < 0n ? '-' : '') + (yield* spell(magnitude(units) / one, base, 0));
  if (scale === 0) return whole;
  let places = Math.floor(scale / Math.log10(base));
  while (radix ** BigInt(places) < one) places++;
  const fraction = ((magnitude(units) % one) * radix ** BigInt(places)) / one;
  return `${whole}.${(yield* spell(fraction, base, places)).trimStart()}`;
}
