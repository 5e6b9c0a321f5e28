import { assert, expect, test } from 'vitest';
import { division, integerRoot, power, product, readDigits, spell } from '../../src/commands/math/bc/integers.ts';
import { compileRegex } from '../../src/text/regex/index.ts';
import { replaceMatches } from '../../src/text/regex/replace.ts';
import { sortInSteps } from '../../src/text/sorting.ts';

/** Runs work that must pause on its way, as a time-out needs it to. */
function withPauses<Result>(work: Generator<undefined, Result>): Result {
  for (let pauses = 0; ; pauses++) {
    const step = work.next();
    if (!step.done) continue;
    expect(pauses).toBeGreaterThan(2);
    return step.value;
  }
}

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

test('a long sort is stable', () => {
  const items = Array.from({ length: 20_000 }, (_, i) => (i * 7919) % 20_011);
  const compare = (x: number, y: number): number => (x % 100) - (y % 100);
  expect(withPauses(sortInSteps([...items], compare))).toEqual(items.toSorted(compare));
});

test('a long replacement counts its matches across pauses', () => {
  const rewrite = { first: 700, last: 1500, expand: () => 'xy', checkLength: () => {} };
  const replacement = replaceMatches(compileRegex('a', { dialect: 'basic' }), 'a-'.repeat(2000), rewrite);
  assert(!('count' in replacement));
  const { text, count } = withPauses(replacement);
  expect({ text, count }).toEqual({ text: 'a-'.repeat(699) + 'xy-'.repeat(801) + 'a-'.repeat(500), count: 801 });
});
