// Assignments of the form `a=(…)`.
import { settle, type Task } from '../../kernel/index.ts';
import { AssociativeArray, IndexedArray } from '../state/arrays.ts';
import { AssignmentError } from '../state/errors.ts';
import type { ShellState } from '../state/shell.ts';
import { ASSOCIATIVE, DYNAMIC, INDEXED } from '../state/variables.ts';
import { arrayOf, editWritable, storeElement } from '../state/write.ts';
import type { ArrayElement } from '../syntax/tree.ts';
import { calculate } from './arithmetic/evaluate.ts';
import { type CompiledFields, compileFields } from './fields.ts';
import { compileText, type Text } from './words.ts';

export interface ExpandedElement {
  readonly key?: string;
  readonly append?: boolean;
  readonly value: string;
}

const compiled = new WeakMap<ArrayElement, { text: Text; fields: CompiledFields }>();

/** All of a list is expanded before any of it is stored, since it may mention the array itself. */
export function* expandElements(
  sh: ShellState,
  elements: readonly ArrayElement[],
  associative: boolean,
): Task<ExpandedElement[]> {
  const expanded: ExpandedElement[] = [];
  for (const element of elements) {
    const { subscript, append, value } = element;
    const word = compiled.get(element) ?? {
      text: compileText(value.parts, undefined, 'value'),
      fields: compileFields([value]),
    };
    compiled.set(element, word);
    if (subscript !== undefined) {
      const key = yield* settle(sh.callbacks.expandSubscript(sh, subscript, associative));
      expanded.push({ key, append, value: yield* settle(word.text(sh)) });
    } else if (associative) expanded.push({ value: yield* settle(word.text(sh)) });
    else for (const field of yield* settle(word.fields(sh))) expanded.push({ value: field });
  }
  return expanded;
}

export function* storeElements(
  sh: ShellState,
  name: string,
  elements: readonly ExpandedElement[],
  append: boolean,
  scope?: number,
): Task {
  const variable = editWritable(sh, name, scope);
  if (variable.flags & DYNAMIC) return;
  if (variable.flags & ASSOCIATIVE) {
    if (!append) variable.value = new AssociativeArray();
    arrayOf(variable);
    const arePairs = elements[0]?.key === undefined;
    for (let i = 0; i < elements.length; i++) {
      const { key, value } = elements[i];
      if (arePairs) storeElement(sh, variable, value, elements[++i]?.value ?? '', false);
      else if (key) storeElement(sh, variable, key, value, elements[i].append === true);
      else if (key === '') throw new AssignmentError(`[]=${value}: bad array subscript`);
      else sh.report(`${name}: ${value}: must use subscript when assigning associative array`);
    }
    return;
  }
  if (!append) variable.value = new IndexedArray();
  variable.flags |= INDEXED;
  const array = arrayOf(variable) as IndexedArray;
  let index = array.end;
  for (const element of elements) {
    if (element.key !== undefined) index = Number(yield* settle(calculate(sh, element.key)));
    if (index < 0) index += array.end;
    if (index < 0) throw new AssignmentError(`[${element.key}]=${element.value}: bad array subscript`);
    storeElement(sh, variable, index++, element.value, element.append === true);
    if (sh.proc.due()) yield;
  }
}
