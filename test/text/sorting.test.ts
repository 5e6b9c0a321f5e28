import { expect, test } from 'vitest';
import { sortInSteps } from '../../src/text/sorting.ts';
import { withPauses } from '../support/pauses.ts';

test('a long sort is stable', () => {
  const items = Array.from({ length: 20_000 }, (_, i) => (i * 7919) % 20_011);
  const compare = (x: number, y: number): number => (x % 100) - (y % 100);
  expect(withPauses(sortInSteps([...items], compare))).toEqual(items.toSorted(compare));
});
