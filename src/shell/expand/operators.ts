// The operators of `${…}` that trim a text or change its case.
import { mapPieces, toLower, toUpper } from '../../text/characters.ts';
import type { Glob } from '../../text/glob/index.ts';

export function trim(text: string, operator: string, glob: Glob): string {
  const longest = operator.length === 2;
  if (operator[0] === '#') return text.slice(Math.max(0, glob.matchEnd(text, 0, longest)));
  const start = glob.suffixStart(text, longest);
  return start < 0 ? text : text.slice(0, start);
}

const toggleCase = (text: string): string =>
  text.replace(/[a-z]+|[A-Z]+|[^\0-\x7f]/gu, (run) => (toUpper(run) === run ? toLower(run) : toUpper(run)));

export function changeCase(text: string, operator: string, glob: Glob): string {
  const convert = operator[0] === '^' ? toUpper : operator[0] === ',' ? toLower : toggleCase;
  const ifMatching = (char: string): string => (glob.literal === '' || glob.matches(char) ? convert(char) : char);
  if (operator.length === 1) return text.replace(/^./su, ifMatching);
  return mapPieces(text, glob.literal === '' ? convert : (piece) => piece.replace(/./gsu, ifMatching));
}
