// What a parameter refers to, before any operator is applied to it.
import { LimitError } from '../../kernel/index.ts';
import { andThen, type Step, type Task } from '../../kernel/task.ts';
import { ShellError } from '../state/errors.ts';
import { OPTION_LETTERS } from '../state/options.ts';
import { readPlace, resolveName, type VariablePlace } from '../state/places.ts';
import { scalarOf, valueOfVariable } from '../state/read.ts';
import type { ShellState } from '../state/shell.ts';
import { NAMEREF } from '../state/variables.ts';
import { parseReference } from '../syntax/fragments.ts';
import { locate, meansAll } from './locate.ts';

export type Expansion = string | readonly string[] | undefined;

export interface Subject {
  /** The parameter's name as error messages show it. */
  readonly label: string;
  readonly value: Expansion;
  /** A list that is joined as `$*` is. */
  readonly star?: boolean;
  /** The variable or element that it is stored in. Special parameters such as `$#` have none. */
  readonly place?: VariablePlace;
}

/** Applies an operator to a text, or to each text of a list. */
export function mapExpansion(sh: ShellState, value: Expansion, map: (text: string) => Step<string>): Step<Expansion> {
  if (typeof value === 'object') return mapList(sh, value, map);
  return value === undefined ? value : map(value);
}

function* mapList(
  { proc }: ShellState,
  items: readonly string[],
  map: (text: string) => Step<string>,
): Task<Expansion> {
  const results: string[] = [];
  let size = 0;
  for (const item of items) {
    const step = map(item);
    const text = typeof step === 'string' ? step : yield* step;
    size += text.length;
    if (size > proc.limits.memoryBytes) throw new LimitError(proc.limits, 'memoryBytes');
    results.push(text);
    if (proc.due()) yield;
  }
  return results;
}

export const isSpecialParameter = (name: string): boolean => /^(?:\d+|[@*#?$!-])$/.test(name);

export function readSpecial(sh: ShellState, name: string): Expansion {
  switch (name) {
    case '@':
    case '*':
      return sh.args.all;
    case '#':
      return String(sh.args.length);
    case '?':
      return String(sh.status);
    case '$':
      return String(sh.pid);
    case '!':
      return sh.lastBackgroundPid?.toString();
    case '-': {
      const letters = [...OPTION_LETTERS].map(([letter, option]) => (sh.options[option] ? letter : '')).join('');
      return letters.replace(/^[a-h]*/, sh.interactive ? '$&i' : '$&') + sh.mode;
    }
    default:
      return Number(name) === 0 ? sh.scriptName : sh.args.at(Number(name) - 1);
  }
}

export const specialSubject = (sh: ShellState, name: string): Subject => ({
  label: name,
  value: readSpecial(sh, name),
  star: name === '*',
});

export function variableSubject(sh: ShellState, written: string, writtenSubscript: string | undefined): Step<Subject> {
  const label = writtenSubscript === undefined ? written : `${written}[${writtenSubscript}]`;
  const { name, subscript } = resolveName(sh, written, writtenSubscript);
  if (!meansAll(subscript))
    return andThen(locate(sh, name, subscript), (place) => ({ label, value: readPlace(sh, place), place }));
  const stored = valueOfVariable(sh, name, sh.variables.get(name));
  const value = typeof stored === 'object' ? stored.values() : stored === undefined ? [] : [String(stored)];
  return { label, value, star: subscript === '*', place: { name, key: undefined } };
}

/** What `${!name}` refers to, given what `${name}` does. */
export function indirectSubject(sh: ShellState, { label, value, place }: Subject): Step<Subject> {
  const own = sh.variables.get(label);
  if (own && own.flags & NAMEREF) return { label, value: scalarOf(own.value) };
  const target = typeof value === 'object' ? value.join(' ') : value;
  if (target === undefined || (typeof value === 'object' && value.length === 0)) {
    if (place && !sh.variables.get(place.name)) throw new ShellError(`${label}: invalid indirect expansion`);
    return { label: `!${label}`, value: undefined };
  }
  if (isSpecialParameter(target)) return specialSubject(sh, target);
  const reference = parseReference(target);
  if (reference?.rest !== '') throw new ShellError(`${target}: invalid variable name`);
  return andThen(variableSubject(sh, reference.name, reference.subscript), (subject) => ({
    ...subject,
    label: `!${label}`,
  }));
}
