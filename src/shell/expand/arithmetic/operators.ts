/** A 64-bit integer: a number while that is exact, a BigInt beyond. So equal values are always `===`. */
export type Int = number | bigint;

export const truthValue = (isTrue: boolean): Int => (isTrue ? 1 : 0);

const SAFE = Number.MAX_SAFE_INTEGER;

export function wrap(value: bigint): Int {
  const wrapped = BigInt.asIntN(64, value);
  return wrapped >= -SAFE && wrapped <= SAFE ? Number(wrapped) : wrapped;
}

const isSafe = (value: number): boolean => value <= SAFE && value >= -SAFE;
const isSmall = (value: Int): value is number => typeof value === 'number' && (value | 0) === value;

export function add(a: Int, b: Int): Int {
  return typeof a === 'number' && typeof b === 'number' && isSafe(a + b) ? a + b : wrap(BigInt(a) + BigInt(b));
}

export function subtract(a: Int, b: Int): Int {
  return typeof a === 'number' && typeof b === 'number' && isSafe(a - b) ? a - b : wrap(BigInt(a) - BigInt(b));
}

function multiply(a: Int, b: Int): Int {
  return typeof a === 'number' && typeof b === 'number' && isSafe(a * b) ? a * b + 0 : wrap(BigInt(a) * BigInt(b));
}

function power(base: Int, exponent: Int): Int {
  let result: Int = 1;
  let square = base;
  for (let bits = BigInt(exponent); bits > 0n; bits >>= 1n) {
    if (bits & 1n) result = multiply(result, square);
    square = multiply(square, square);
  }
  return result;
}

export interface BinaryOperator {
  readonly precedence: number;
  readonly apply: (a: Int, b: Int) => Int;
}

const BY_PRECEDENCE: Record<string, BinaryOperator['apply']>[] = [
  { '||': (_a, b) => truthValue(b !== 0) },
  { '&&': (_a, b) => truthValue(b !== 0) },
  { '|': (a, b) => (isSmall(a) && isSmall(b) ? a | b : wrap(BigInt(a) | BigInt(b))) },
  { '^': (a, b) => (isSmall(a) && isSmall(b) ? a ^ b : wrap(BigInt(a) ^ BigInt(b))) },
  { '&': (a, b) => (isSmall(a) && isSmall(b) ? a & b : wrap(BigInt(a) & BigInt(b))) },
  { '==': (a, b) => truthValue(a === b), '!=': (a, b) => truthValue(a !== b) },
  {
    '<': (a, b) => truthValue(a < b),
    '<=': (a, b) => truthValue(a <= b),
    '>': (a, b) => truthValue(a > b),
    '>=': (a, b) => truthValue(a >= b),
  },
  {
    '<<': (a, b) => (isSmall(b) && b >= 0 && b < 53 ? multiply(a, 2 ** b) : wrap(BigInt(a) << (BigInt(b) & 63n))),
    '>>': (a, b) => (isSmall(a) && isSmall(b) && b >= 0 && b < 32 ? a >> b : wrap(BigInt(a) >> (BigInt(b) & 63n))),
  },
  { '+': add, '-': subtract },
  {
    '*': multiply,
    '/': (a, b) =>
      typeof a === 'number' && typeof b === 'number' ? (a - (a % b)) / b + 0 : wrap(BigInt(a) / BigInt(b)),
    '%': (a, b) => (typeof a === 'number' && typeof b === 'number' ? (a % b) + 0 : wrap(BigInt(a) % BigInt(b))),
  },
  { '**': power },
];

export const BINARY_OPERATORS: ReadonlyMap<string, BinaryOperator> = new Map(
  BY_PRECEDENCE.flatMap((level, precedence) =>
    Object.entries(level).map(([name, apply]) => [name, { precedence, apply }] as const),
  ),
);

export const UNARY_OPERATORS: ReadonlyMap<string, (a: Int) => Int> = new Map([
  ['!', (a: Int): Int => truthValue(a === 0)],
  ['~', (a) => subtract(-1, a)],
  ['-', (a) => subtract(0, a)],
  ['+', (a) => a],
]);

/** The value of a short decimal number with no sign or leading zero; else -1. */
export function plainNumber(text: string): number {
  if (text.length === 0 || text.length > 15 || (text[0] === '0' && text.length > 1)) return -1;
  let value = 0;
  for (let i = 0; i < text.length; i++) {
    const digit = text.charCodeAt(i) - 48;
    if (digit < 0 || digit > 9) return -1;
    value = value * 10 + digit;
  }
  return value;
}

const DIGITS = '0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ@_';

/** Reads `17`, `0x11`, `021` or `2#10001`. A string is the reason why it cannot. */
export function parseConstant(text: string): Int | string {
  const plain = plainNumber(text);
  if (plain >= 0) return plain;
  const [prefix, radix] = /^([1-9]\d*)#|^0[xX]?|^/.exec(text) ?? [''];
  const base = radix ? Number(radix) : [10, 8, 16][prefix.length];
  const digits = text.slice(prefix.length);
  if (base < 2 || base > 64) return 'invalid arithmetic base';
  if (radix && !digits) return 'invalid integer constant';
  if (digits.includes('#')) return 'invalid number';
  let value = 0n;
  for (const char of base <= 36 ? digits.toLowerCase() : digits) {
    const digit = DIGITS.indexOf(char);
    if (digit >= base) return 'value too great for base';
    value = BigInt.asIntN(64, value * BigInt(base) + BigInt(digit));
  }
  return wrap(value);
}
