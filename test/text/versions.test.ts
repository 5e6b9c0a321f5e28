import { expect, test } from 'vitest';
import { compareVersions } from '../../src/text/versions.ts';

test('names sort as GNU sort -V has them', () => {
  const sorted = ['', '.', '..', '.a', '1~rc', '1', '1.9', '1.10', '1.10a', 'a.tar.gz', 'a1.tar', 'a-1', 'b'];
  expect(sorted.toReversed().sort(compareVersions)).toEqual(sorted);
});
