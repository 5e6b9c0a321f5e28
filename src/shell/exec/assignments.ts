import { andThen, type Step, settle, type Task } from '../../kernel/task.ts';
import { expandElements, storeElements } from '../expand/array-values.ts';
import { locate } from '../expand/locate.ts';
import { compileText } from '../expand/words.ts';
import { AssignmentError } from '../state/errors.ts';
import { resolveName, writePlace } from '../state/places.ts';
import { getText, isAssociative } from '../state/read.ts';
import type { ShellState } from '../state/shell.ts';
import { EXPORTED, READONLY, TEMPORARY } from '../state/variables.ts';
import { setFlags, tryStore } from '../state/write.ts';
import { quoteForTrace } from '../syntax/quote.ts';
import type { Assignment } from '../syntax/tree.ts';
import { trace } from './trace.ts';

export type Assign = (sh: ShellState) => Step<void>;

/** Expands the value, shows it for `set -x`, and hands it to `use`. */
function withValue(assignment: Assignment, use: (sh: ShellState, value: string) => Step<void>): Assign {
  const { value, raw } = assignment;
  const text = value.elements ? () => value.raw : compileText(value.parts, undefined, 'value');
  function* traced(sh: ShellState): Task {
    const expanded = yield* settle(text(sh));
    yield* trace(sh, raw.slice(0, raw.length - value.raw.length) + (expanded && quoteForTrace(expanded)));
    yield* settle(use(sh, expanded));
  }
  return (sh) => {
    if (sh.options.xtrace) return traced(sh);
    const step = text(sh);
    return typeof step === 'string' ? use(sh, step) : andThen(step, (expanded) => use(sh, expanded));
  };
}

export function compileAssignment(assignment: Assignment): Assign {
  const { name, subscript, append = false, value, raw } = assignment;
  const { elements } = value;
  if (elements) {
    return function* (sh) {
      const target = resolveName(sh, name, subscript);
      if (target.subscript !== undefined)
        throw new AssignmentError(`${name}[${target.subscript}]: cannot assign list to array member`);
      if (sh.options.xtrace) yield* trace(sh, raw);
      yield* storeElements(
        sh,
        target.name,
        yield* expandElements(sh, elements, isAssociative(sh, target.name)),
        append,
      );
    };
  }
  const isPlain = subscript === undefined && !append;
  return withValue(assignment, (sh, text) => {
    if (subscript === '') throw new AssignmentError(`${name}[]: bad array subscript`);
    if (isPlain && tryStore(sh, name, text)) return;
    return andThen(locate(sh, name, subscript), (place) => writePlace(sh, place, text, append));
  });
}

/**
 * Compiles the `x=1` of `x=1 command`. The variable goes into the innermost scope, which the caller must open first.
 */
export function compileBinding(assignment: Assignment): Assign {
  return withValue(assignment, (sh, text) => {
    const { name } = resolveName(sh, assignment.name);
    if (assignment.subscript !== undefined)
      return sh.report(`\`${name}[${assignment.subscript}]': not a valid identifier`);
    if ((sh.variables.get(name)?.flags ?? 0) & READONLY) return sh.report(`${name}: readonly variable`);
    const value = assignment.append ? (getText(sh, name) ?? '') + text : text;
    const variable = sh.variables.declare(name, sh.variables.depth);
    variable.value = value;
    setFlags(sh, variable, EXPORTED | TEMPORARY);
  });
}
