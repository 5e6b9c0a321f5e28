// Variables as `declare -p`, `set` and `${x@A}` show them.
import { hasUnprintable } from '../../text/quote.ts';
import { needsQuotes, quoteForDeclare } from '../syntax/quote.ts';
import { type ArrayKey, AssociativeArray, type ShellArray } from './arrays.ts';
import { valueOfVariable } from './read.ts';
import type { ShellState } from './shell.ts';
import {
  ASSOCIATIVE,
  EXPORTED,
  INDEXED,
  INTEGER,
  LOWERCASE,
  NAMEREF,
  READONLY,
  TRACED,
  UPPERCASE,
  type Variable,
} from './variables.ts';

export const ATTRIBUTES: ReadonlyMap<string, number> = new Map(
  Object.entries({
    a: INDEXED,
    A: ASSOCIATIVE,
    i: INTEGER,
    n: NAMEREF,
    r: READONLY,
    t: TRACED,
    x: EXPORTED,
    l: LOWERCASE,
    u: UPPERCASE,
  }),
);

export const attributeLetters = (flags: number): string =>
  [...ATTRIBUTES].map(([letter, flag]) => (flags & flag ? letter : '')).join('');

export function quoteKey(key: ArrayKey): string {
  const text = String(key);
  return needsQuotes(text) || hasUnprintable(text) || text === '@' ? quoteForDeclare(text) : text;
}

export function describeArray(array: ShellArray): string {
  const values = array.values();
  const items = array.keys().map((key, i) => `[${quoteKey(key)}]=${quoteForDeclare(values[i])}`);
  return `(${items.join(' ')}${array instanceof AssociativeArray && items.length > 0 ? ' ' : ''})`;
}

export function describeVariable(sh: ShellState, name: string, variable: Variable): string {
  const value = valueOfVariable(sh, name, variable);
  const head = `declare -${attributeLetters(variable.flags) || '-'} ${name}`;
  if (value === undefined) return head;
  return `${head}=${typeof value === 'object' ? describeArray(value) : quoteForDeclare(String(value))}`;
}
