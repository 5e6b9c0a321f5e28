import { andThen, type Step } from '../../kernel/task.ts';
import { AssignmentError } from '../state/errors.ts';
import { placeIn, resolveName, type VariablePlace, writePlace } from '../state/places.ts';
import { isAssociative, isReference } from '../state/read.ts';
import type { ShellState } from '../state/shell.ts';
import { store, tryStore } from '../state/write.ts';
import { parseReference } from '../syntax/fragments.ts';
import { isName } from '../syntax/names.ts';
import { indexFrom, runCalculation } from './arithmetic/evaluate.ts';

export const meansAll = (subscript: string | undefined): boolean => subscript === '@' || subscript === '*';

/** Finds the place that a name and the source text of a subscript stand for. */
export function locate(sh: ShellState, written: string, writtenSubscript?: string): Step<VariablePlace> {
  const { name, subscript } = resolveName(sh, written, writtenSubscript);
  if (subscript === undefined) return { name, key: undefined };
  const associative = isAssociative(sh, name);
  if (!associative && meansAll(subscript)) throw new AssignmentError(`${name}[${subscript}]: bad array subscript`);
  return andThen(sh.callbacks.expandSubscript(sh, subscript, associative), (text): Step<VariablePlace> => {
    return associative
      ? { name, key: text }
      : andThen(
          runCalculation(sh, () => indexFrom(sh, text)),
          (index) => placeIn(sh, name, Number(index)),
        );
  });
}

/** Assigns to `name` or `name[subscript]`, as builtins do that are given a variable. */
export function assignTo(sh: ShellState, target: string, value: string): Step<void> {
  if (tryStore(sh, target, value)) return;
  if (isName(target) && !isReference(sh, target)) return store(sh, target, undefined, value);
  const reference = parseReference(target);
  if (reference?.rest !== '') throw new AssignmentError(`\`${target}': not a valid identifier`);
  return andThen(locate(sh, reference.name, reference.subscript), (place) => writePlace(sh, place, value));
}
