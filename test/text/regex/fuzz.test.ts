import fc from 'fast-check';
import { expectNoBug, piecesOf } from '../../support/fuzz.ts';
import { property, soupOf } from '../../support/property.ts';

const REGEX = piecesOf(
  String.raw`a b . * + ? | ( ) \( \) [ ] [^ - ^ $ { } \{ \} 1 , 99 \1 \b \< \w \ [:alpha:] [[. (? (?: (?= (?<n> (?i) \K \p{L} \x é`,
);
property(
  'a regex gives a result or its own error',
  [fc.constantFrom('-G', '-E', '-P'), fc.constantFrom('-o', '-ic', '-w'), soupOf(REGEX, 12)],
  (dialect, flag, pattern) => expectNoBug(['grep', dialect, flag, '-e', pattern, 'f']),
  1000,
);
