import type { Step, Task } from '../../../kernel/index.ts';
import { memoize } from '../../../text/cache.ts';
import { ArithmeticError, FatalError, IndexError } from '../../state/errors.ts';
import { placeIn, readPlace, resolveName, type VariablePlace, writePlace } from '../../state/places.ts';
import { isAssociative, isReference } from '../../state/read.ts';
import type { ShellState } from '../../state/shell.ts';
import { tryStore } from '../../state/write.ts';
import { ArithmeticCompiler, type ArithmeticOperand, type Calculation } from './compile.ts';
import { type Int, plainNumber } from './operators.ts';

const MAX_RECURSION = 200;

/**
 * Thrown when a subscript inside a variable's value holds a command substitution, which cannot run in the middle of an
 * evaluation.
 */
class MustWait extends ArithmeticError {
  readonly subscript: string;
  readonly task: Task<string>;

  constructor(subscript: string, task: Task<string>) {
    super(`${subscript}: a command substitution cannot run at this point of an expression`);
    this.subscript = subscript;
    this.task = task;
  }
}

// Evaluation never pauses, so this state belongs to whichever expression is running.
let recursion = 0;
let writes = 0;
let awaitedSubscripts: Map<string, string> | undefined;

export const compileExpression = (source: string, slots?: readonly number[]): Calculation =>
  new ArithmeticCompiler(source, operandFor, slots).compile();

const cached = memoize((source) => compileExpression(source), 2000);

export function calculateNow(sh: ShellState, source: string): Int {
  const plain = plainNumber(source);
  if (plain >= 0) return plain;
  if (recursion >= MAX_RECURSION)
    throw new ArithmeticError(`${source}: expression recursion level exceeded (error token is "${source}")`);
  recursion++;
  try {
    return cached(source)(sh);
  } finally {
    recursion--;
  }
}

export function calculate(sh: ShellState, source: string): Step<Int> {
  const plain = plainNumber(source);
  return plain >= 0 ? plain : runCalculation(sh, cached(source));
}

/** Evaluates. Where a subscript must run a command and nothing has been changed yet, it does so and starts again. */
export function runCalculation(sh: ShellState, calculation: Calculation, awaited?: Map<string, string>): Step<Int> {
  const writesBefore = writes;
  awaitedSubscripts = awaited;
  try {
    return calculation(sh);
  } catch (error) {
    if (!(error instanceof MustWait) || writes !== writesBefore) throw error;
    return retry(sh, calculation, error, awaited ?? new Map());
  } finally {
    awaitedSubscripts = undefined;
  }
}

function* retry(
  sh: ShellState,
  calculation: Calculation,
  { subscript, task }: MustWait,
  awaited: Map<string, string>,
): Task<Int> {
  awaited.set(subscript, yield* task);
  const result = runCalculation(sh, calculation, awaited);
  return typeof result === 'object' ? yield* result : result;
}

function locateNow(sh: ShellState, written: string, writtenSubscript: string | undefined): VariablePlace {
  const { name, subscript } = resolveName(sh, written, writtenSubscript);
  if (subscript === undefined) return { name, key: undefined };
  const associative = isAssociative(sh, name);
  const text = awaitedSubscripts?.get(subscript) ?? sh.callbacks.expandSubscript(sh, subscript, associative);
  if (typeof text !== 'string') throw new MustWait(subscript, text);
  return placeIn(sh, name, associative ? text : indexFrom(sh, text));
}

export function indexFrom(sh: ShellState, text: string): number {
  try {
    const index = calculateNow(sh, text);
    if (typeof index === 'number') return index;
    throw new ArithmeticError(`${text}: array index is too large`);
  } catch (error) {
    throw error instanceof ArithmeticError && !(error instanceof MustWait) ? new IndexError(error.message) : error;
  }
}

function operandFor(name: string, subscript: string | undefined): ArithmeticOperand<VariablePlace | undefined> {
  return {
    locate: (sh) => (subscript !== undefined || isReference(sh, name) ? locateNow(sh, name, subscript) : undefined),
    read(sh, place) {
      const stored = place ? undefined : sh.variables.get(name)?.value;
      if (typeof stored === 'number') return stored;
      const text = typeof stored === 'string' ? stored : readPlace(sh, place ?? { name, key: undefined });
      if (text !== undefined) return calculateNow(sh, text);
      const isMissing = subscript === undefined || !sh.variables.get(place?.name ?? name);
      if (sh.options.nounset && isMissing) throw new FatalError(`${name}: unbound variable`);
      return 0;
    },
    write(sh, place, value) {
      writes++;
      if (place || typeof value !== 'number' || !tryStore(sh, name, value)) {
        writePlace(sh, place ?? { name, key: undefined }, String(value));
      }
    },
  };
}
