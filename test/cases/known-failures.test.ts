import { expect, test } from 'vitest';
import knownFailures from './known-failures.json';
import { filesIn, readCases } from './run.ts';

test('every known failure names a case', () => {
  const cases = ['agent', 'recorded'].flatMap(filesIn).flatMap(readCases);
  expect(Object.keys(knownFailures).filter((known) => !cases.some(({ id }) => id === known))).toEqual([]);
});
