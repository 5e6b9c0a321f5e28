import { assert, expect, test } from 'vitest';
import { compileRegex } from '../../../src/text/regex/index.ts';
import { replaceMatches } from '../../../src/text/regex/replace.ts';
import { withPauses } from '../../support/pauses.ts';

test('a long replacement counts its matches across pauses', () => {
  const rewrite = { first: 700, last: 1500, expand: () => 'xy', checkLength: () => {} };
  const replacement = replaceMatches(compileRegex('a', { dialect: 'basic' }), 'a-'.repeat(2000), rewrite);
  assert(!('count' in replacement));
  const { text, count } = withPauses(replacement);
  expect({ text, count }).toEqual({ text: 'a-'.repeat(699) + 'xy-'.repeat(801) + 'a-'.repeat(500), count: 801 });
});
