// The operators of `${…}` that work on one text.
import { checkStringLength } from '../../kernel/index.ts';
import { nextCharacter, toLower, toUpper } from '../../text/characters.ts';
import type { Glob } from '../../text/glob/index.ts';
import type { Shell } from '../state/shell.ts';

export function trim(text: string, operator: string, glob: Glob): string {
  const longest = operator.length === 2;
  if (operator[0] === '#') return text.slice(Math.max(0, glob.matchEnd(text, 0, longest)));
  const start = glob.suffixStart(text, longest);
  return start < 0 ? text : text.slice(0, start);
}

const toggleCase = (text: string): string =>
  text.replace(/./gsu, (char) => (toUpper(char) === char ? toLower(char) : toUpper(char)));

export function changeCase(text: string, operator: string, glob: Glob): string {
  const convert = operator[0] === '^' ? toUpper : operator[0] === ',' ? toLower : toggleCase;
  if (operator.length === 2 && glob.literal === '') return convert(text);
  const characters = operator.length === 2 ? /./gsu : /^./su;
  return text.replace(characters, (char) => (glob.literal === '' || glob.matches(char) ? convert(char) : char));
}

export const protectReplacement = (text: string): string => text.replace(/[\\&]/g, '\\$&');

/** In `replacement`, `&` stands for the match unless a backslash protects it. `scope` is `#`, `%`, `all` or `first`. */
export function replace(sh: Shell, text: string, glob: Glob, replacement: string, scope: string): string {
  const isPlain = !replacement.includes('&') && !replacement.includes('\\');
  const fill = (start: number, end: number): string =>
    isPlain
      ? replacement
      : replacement.replace(
          /\\([\\&])|&/g,
          (_all, escaped) => escaped ?? (sh.options.patsub_replacement ? text.slice(start, end) : '&'),
        );

  if (scope === '#' || scope === '%' || text === '') {
    const start = scope === '%' ? glob.suffixStart(text, true) : 0;
    const end = scope === '%' ? text.length : glob.matchEnd(text, 0, true);
    const matched = start >= 0 && end >= 0 && (scope.length === 1 || glob.literal !== '');
    return matched ? text.slice(0, start) + fill(start, end) + text.slice(end) : text;
  }
  if (glob.literal === '') return text;
  if (glob.literal !== undefined && isPlain && scope === 'all') {
    const pieces = text.split(glob.literal);
    checkStringLength(sh.proc.limits, text.length + (pieces.length - 1) * (replacement.length - glob.literal.length));
    return pieces.join(replacement);
  }
  let result = '';
  let copiedTo = 0;
  for (let start = glob.nextCandidate(text, 0); start >= 0 && start < text.length; ) {
    const end = glob.matchEnd(text, start, true);
    if (end >= 0) {
      result += text.slice(copiedTo, start) + fill(start, end);
      checkStringLength(sh.proc.limits, result.length);
      copiedTo = end;
      if (scope === 'first') break;
    }
    start = glob.nextCandidate(text, end > start ? end : nextCharacter(text, start));
  }
  return result + text.slice(copiedTo);
}
