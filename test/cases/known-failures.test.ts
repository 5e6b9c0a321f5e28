import { expect, test } from 'vitest';
import { caseFilesIn, casesIn } from '../support/cases.ts';
import knownFailures from './known-failures.json';

test('every known failure names a case', () => {
  const cases = ['agent', 'recorded'].flatMap(caseFilesIn).flatMap(casesIn);
  expect(Object.keys(knownFailures).filter((known) => !cases.some(({ id }) => id === known))).toEqual([]);
});
