import { AwkError } from '../execution/values.ts';

type Operand = () => number;

function divisor(number: number, operator = ''): number {
  if (number === 0) throw new AwkError(`division by zero attempted${operator && ` in \`${operator}'`}`);
  return number;
}

/** A whole exponent is computed by repeated squaring, which keeps `10^15` exact on every JavaScript engine. */
function power(base: number, exponent: number): number {
  if (!Number.isSafeInteger(exponent)) return base ** exponent;
  let result = 1;
  for (let left = Math.abs(exponent), square = base; left > 0; left = Math.floor(left / 2), square *= square) {
    if (left % 2 === 1) result *= square;
  }
  return exponent < 0 ? 1 / result : result;
}

export const OPERATIONS: Readonly<Record<string, (a: number, b: number) => number>> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / divisor(b),
  '%': (a, b) => a % divisor(b, '%'),
  '^': power,
};

/** `OPERATIONS` on closures. With one closure for each operator, the JavaScript engine keeps the numbers unboxed. */
export const ARITHMETIC: Readonly<Record<string, (a: Operand, b: Operand) => Operand>> = {
  '+': (a, b) => () => a() + b(),
  '-': (a, b) => () => a() - b(),
  '*': (a, b) => () => a() * b(),
  '/': (a, b) => () => a() / divisor(b()),
  '%': (a, b) => () => a() % divisor(b(), '%'),
  '^': (a, b) => () => power(a(), b()),
};

export const COMPARISONS: Readonly<Record<string, (a: number, b: number) => boolean>> = {
  '<': (a, b) => a < b,
  '<=': (a, b) => a <= b,
  '==': (a, b) => a === b,
  '!=': (a, b) => a !== b,
  '>=': (a, b) => a >= b,
  '>': (a, b) => a > b,
};
