// Arithmetic on long integers. Nothing can interrupt one BigInt operation, so a long one is done as many short ones,
// with pauses between them.

export type PausingCalculation<Result> = Generator<undefined, Result>;

/** BigInt multiplies, divides or prints a number of this many bits in some hundredths of a second. */
const STEP_BITS = 2 ** 19;
/** With one operand below this, a BigInt operation takes linear time. */
const SHORT = 1n << 512n;
/** With this many more bits of a divisor than the quotient has, an estimate is at most one too high. */
const GUARD_BITS = 64;

export const magnitude = (value: bigint): bigint => (value < 0n ? -value : value);

/**
 * The number of bits in a number that is not negative. It searches by shifts, since one that gives 0 copies nothing.
 */
export function bitLength(value: bigint): number {
  let length = 0;
  for (let rest = value, step = value < SHORT ? 512 : 2 ** 28; rest > 0n; step = Math.max(step >> 1, 1)) {
    const upper = rest >> BigInt(step);
    if (upper === 0n && step > 1) continue;
    rest = upper;
    length += step;
  }
  return length;
}

const halves = (value: bigint, bits: number): [upper: bigint, lower: bigint] => [
  value >> BigInt(bits),
  BigInt.asUintN(bits, value),
];

/** Karatsuba's way: three products of half the length. */
export function* product(a: bigint, b: bigint): PausingCalculation<bigint> {
  if (magnitude(a) < SHORT || magnitude(b) < SHORT) return a * b;
  const bits = Math.max(bitLength(magnitude(a)), bitLength(magnitude(b)));
  yield;
  if (bits <= STEP_BITS) return a * b;
  const half = bits >> 1;
  const [[a1, a0], [b1, b0]] = [halves(a, half), halves(b, half)];
  const upper = yield* product(a1, b1);
  const lower = yield* product(a0, b0);
  const middle = (yield* product(a1 + a0, b1 + b0)) - upper - lower;
  return (((upper << BigInt(half)) + middle) << BigInt(half)) + lower;
}

/** The quotient and the remainder of numbers that are not negative. */
export function* division(a: bigint, b: bigint): PausingCalculation<[quotient: bigint, remainder: bigint]> {
  if (a < b) return [0n, a];
  if (b < SHORT) return [a / b, a % b];
  const [bitsOfA, bitsOfB] = [bitLength(a), bitLength(b)];
  yield;
  const surplus = 2 * bitsOfB - bitsOfA - GUARD_BITS;
  if (bitsOfA <= STEP_BITS || surplus > 0) {
    const estimate = bitsOfA <= STEP_BITS ? a / b : (yield* division(a >> BigInt(surplus), b >> BigInt(surplus)))[0];
    const rest = a - (yield* product(estimate, b));
    return rest < 0n ? [estimate - 1n, rest + b] : [estimate, rest];
  }
  const half = (bitsOfA - bitsOfB) >> 1;
  const [a1, a0] = halves(a, half);
  const [upper, carried] = yield* division(a1, b);
  const [lower, rest] = yield* division((carried << BigInt(half)) + a0, b);
  return [(upper << BigInt(half)) + lower, rest];
}

/** Rounds towards zero. */
export function* quotient(a: bigint, b: bigint): PausingCalculation<bigint> {
  if (magnitude(b) < SHORT) return a / b;
  const [size] = yield* division(magnitude(a), magnitude(b));
  return a < 0n === b < 0n ? size : -size;
}

export function* power(base: bigint, exponent: number | bigint): PausingCalculation<bigint> {
  if (exponent < 256 && magnitude(base) < SHORT) return base ** BigInt(exponent);
  let result = 1n;
  for (const bit of exponent.toString(2)) {
    result = yield* product(result, result);
    if (bit === '1') result = yield* product(result, base);
  }
  return result;
}

export function* integerRoot(square: bigint): PausingCalculation<bigint> {
  if (square < 2n ** 52n) return BigInt(Math.floor(Math.sqrt(Number(square))));
  // The root of the upper half is so close that Newton's method ends in a few steps.
  const shift = BigInt(bitLength(square) >> 2);
  for (let root = ((yield* integerRoot(square >> (shift * 2n))) + 1n) << shift; ; ) {
    const next = (root + (yield* quotient(square, root))) >> 1n;
    if (next >= root) return root;
    root = next;
  }
}

/**
 * Writes a number in at least `least` digits; 0 itself needs none. Above base 16, a digit is a blank and a decimal
 * number.
 */
export function* spell(value: bigint, base: number, least: number): PausingCalculation<string> {
  if (base <= 16 && (value < SHORT || bitLength(value) <= STEP_BITS / 4)) {
    return (value === 0n ? '' : value.toString(base).toUpperCase()).padStart(least, '0');
  }
  if (value < base) {
    const digit = (number: bigint): string => ` ${String(number).padStart(String(base - 1).length, '0')}`;
    return value === 0n
      ? digit(0n).repeat(Math.max(least, 0))
      : digit(0n).repeat(Math.max(least - 1, 0)) + digit(value);
  }
  const half = Math.max(Math.floor(bitLength(value) / Math.log2(base) / 2), 1);
  const [upper, lower] = yield* division(value, yield* power(BigInt(base), half));
  return (yield* spell(upper, base, least - half)) + (yield* spell(lower, base, half));
}

/** A digit too large for the base counts as the largest. */
export function* readDigits(digits: string, base: number): PausingCalculation<bigint> {
  if (base === 10 && digits.length <= STEP_BITS / 16) return BigInt(digits.replace(/[A-Z]/g, '9'));
  if (digits.length <= 1) return BigInt(Math.min(Number.parseInt(digits || '0', 36), base - 1));
  const half = digits.length >> 1;
  const upper = yield* product(yield* readDigits(digits.slice(0, -half), base), yield* power(BigInt(base), half));
  return upper + (yield* readDigits(digits.slice(-half), base));
}
