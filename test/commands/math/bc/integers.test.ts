import { expect, test } from 'vitest';
import { division, integerRoot, power, product, readDigits, spell } from '../../../../src/commands/math/bc/integers.ts';
import { withPauses } from '../../../support/pauses.ts';

const a = 7n ** 400_001n;
const b = 3n ** 350_000n + 1n;

// A failed `toBe` would print a million digits.
test('long integers come out as in the engine', () => {
  expect(withPauses(power(7n, 400_001)) === a).toBe(true);
  expect(withPauses(product(-a, b)) === -a * b).toBe(true);
  expect(withPauses(integerRoot(b * b - 1n)) === b - 1n).toBe(true);
  for (const [dividend, divisor] of [
    [a, b],
    [a * b - 1n, a],
    [a * b, b],
    [a, 10n ** 200n],
  ]) {
    const [quotient, remainder] = withPauses(division(dividend, divisor));
    expect([quotient === dividend / divisor, remainder === dividend % divisor]).toEqual([true, true]);
  }
});

test.each([10, 16])('long integers are spelled and read in base %d', (base) => {
  const digits = withPauses(spell(b, base, 0));
  expect(digits === b.toString(base).toUpperCase()).toBe(true);
  expect(withPauses(readDigits(digits, base)) === b).toBe(true);
});
