import type { Step } from '../../kernel/task.ts';
import { mapPieces, nextCharacter, toLower, toUpper } from '../../text/characters.ts';
import { resolveEscapes } from '../../text/escapes.ts';
import { attributeLetters, describeVariable, quoteKey } from '../state/describe.ts';
import type { ShellState } from '../state/shell.ts';
import { quoteAlways, quoteForDeclare } from '../syntax/quote.ts';
import { withLocaleCase } from './locale.ts';
import { type Expansion, mapExpansion, type Subject } from './subject.ts';

const ON_TEXT: Record<string, (text: string) => string> = {
  Q: quoteAlways,
  K: quoteAlways,
  k: quoteAlways,
  E: (text) => resolveEscapes(text, 'ansi-c').text.split('\0', 1)[0],
  U: (text) => mapPieces(text, toUpper),
  L: (text) => mapPieces(text, toLower),
  u: (text) => toUpper(text.slice(0, nextCharacter(text, 0))) + text.slice(nextCharacter(text, 0)),
};

/** `${x@Q}` and its kin, but for `@P`, which expands. */
export function transform(sh: ShellState, { value, place }: Subject, letter: string): Step<Expansion> {
  const variable = place && sh.variables.get(place.name);
  const attributes = attributeLetters(variable?.flags ?? 0);
  const isList = typeof value === 'object';
  if (letter === 'a') return isList && (value.length > 0 || !attributes) ? value.map(() => attributes) : attributes;
  if (letter === 'A') {
    if (!place || !variable) return isList && value.length > 0 ? ['set', '--', ...value.map(quoteAlways)] : undefined;
    if (isList)
      return describeVariable(sh, place.name, variable)
        .match(/^(\S+) (\S+) (.*)/s)
        ?.slice(1);
    const assignment = value === undefined ? place.name : `${place.name}=${quoteAlways(value)}`;
    return attributes ? `declare -${attributes} ${assignment}` : value === undefined ? undefined : assignment;
  }
  if ((letter === 'K' || letter === 'k') && isList && typeof variable?.value === 'object') {
    const keys = variable.value.keys();
    if (letter === 'k') return keys.flatMap((key, i) => [String(key), value[i]]);
    const pairs = keys.map((key, i) => `${quoteKey(key)} ${quoteForDeclare(value[i])}`).join(' ');
    return attributes.includes('A') && pairs ? `${pairs} ` : pairs;
  }
  const map = ON_TEXT[letter];
  return mapExpansion(sh, value, 'ULu'.includes(letter) ? (text) => withLocaleCase(sh, text, map) : map);
}
