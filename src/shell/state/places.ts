import { parseReference } from '../syntax/fragments.ts';
import { type ArrayKey, IndexedArray } from './arrays.ts';
import { AssignmentError } from './errors.ts';
import { followReferences, isReference, scalarOf, valueOfVariable } from './read.ts';
import type { ShellState } from './shell.ts';

import { store, tryStore } from './write.ts';

/** A variable, or one of its elements, with namerefs followed and the subscript evaluated. */
export interface VariablePlace {
  /** Empty where a chain of namerefs is unset or circular. */
  readonly name: string;
  readonly key: ArrayKey | undefined;
}

/** Follows namerefs to the real variable. A nameref may name an element, as in `declare -n r=a[1]`. */
export function resolveName(
  sh: ShellState,
  name: string,
  subscript?: string,
): { name: string; subscript: string | undefined } {
  if (!isReference(sh, name)) return { name, subscript };
  const target = parseReference(followReferences(sh, name) ?? '');
  if (!target || (target.subscript !== undefined && subscript !== undefined)) return { name: '', subscript: undefined };
  return { name: target.name, subscript: subscript ?? target.subscript };
}

/** The place of an element. A negative index counts from the end, and stays negative where that is too far. */
export function placeIn(sh: ShellState, name: string, key: ArrayKey): VariablePlace {
  if (typeof key === 'string' || key >= 0) return { name, key };
  const value = valueOfVariable(sh, name, sh.variables.get(name));
  const index = key + (value instanceof IndexedArray ? value.end : 0);
  return { name, key: index >= 0 ? index : key };
}

export const isBadKey = (key: ArrayKey | undefined): boolean => key === '' || (typeof key === 'number' && key < 0);

export function readPlace(sh: ShellState, { name, key }: VariablePlace): string | undefined {
  const value = valueOfVariable(sh, name, sh.variables.get(name));
  if (key === undefined) return scalarOf(value);
  if (isBadKey(key)) sh.report(`${name}: bad array subscript`);
  if (typeof value !== 'object') return key === 0 ? scalarOf(value) : undefined;
  return value instanceof IndexedArray ? value.get(Number(key)) : value.get(String(key));
}

export function writePlace(
  sh: ShellState,
  { name, key }: VariablePlace,
  value: string,
  append = false,
  scope?: number,
): void {
  if (name === '') throw new AssignmentError('a name reference leads to no variable');
  if (isBadKey(key)) throw new AssignmentError(`${name}[${key}]: bad array subscript`);
  if (key !== undefined || append || scope !== undefined || !tryStore(sh, name, value))
    store(sh, name, key, value, append, scope);
}
