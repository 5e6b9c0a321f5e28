// Catches the errors that unwind the shell, reports them, and runs the EXIT trap.
import { SystemError } from '../../fs/errors.ts';
import { CommandError, LimitError, type Step, type Task } from '../../kernel/index.ts';
import { AssignmentError, FailureExit, FatalError, IndexError, ShellError, ShellExit } from '../state/errors.ts';
import type { ShellState } from '../state/shell.ts';
import { ParseError } from '../syntax/scanner.ts';
import { ensure, recover } from './status.ts';
import { runExitTrap } from './traps.ts';

const failsHard = (sh: ShellState, error: unknown): boolean =>
  error instanceof FatalError || (error instanceof AssignmentError && sh.options.posix);

export const isFatal = (sh: ShellState, error: unknown): boolean =>
  failsHard(sh, error) || error instanceof LimitError || (error instanceof IndexError && sh.mode === 'c');

/** Whether the error is the script's fault, and so has a message for the user. */
export const isScriptError = (error: unknown): error is Error =>
  error instanceof ShellError ||
  error instanceof ParseError ||
  error instanceof CommandError ||
  error instanceof SystemError;

/** Reports an error, and runs the EXIT trap where bash would, before a function, file or redirection is left. */
function* unwind(sh: ShellState, error: unknown): Task<number> {
  if (error instanceof ShellError || error instanceof ParseError) sh.reportOnce(error);
  if (error instanceof FatalError && sh.options.errexit && !sh.interactive)
    throw new ShellExit(yield* runExitTrap(sh, 1));
  if (sh.frame?.scope && !sh.interactive && (error instanceof FatalError || error instanceof FailureExit))
    sh.failedInFunction = true;
  if (!(error instanceof ShellExit)) throw error;
  const isCommandString = sh.subshellDepth === 0 && (sh.mode === 'c' || sh.interactive);
  if (error instanceof FailureExit) {
    if (isCommandString || sh.redirectedCalls > error.keptCalls) throw error;
    if (sh.subshellDepth === 0) dropLocals(sh);
  } else if (isCommandString && !sh.frame?.scope) throw error;
  throw new ShellExit(yield* runExitTrap(sh, error.status));
}

/** Removes all local variables. The scopes stay open, because each running function still closes its own. */
function dropLocals({ variables }: ShellState): void {
  const { depth } = variables;
  while (variables.depth > 0) variables.closeScope();
  while (variables.depth < depth) variables.openScope();
}

/** Runs the body of a function, sourced file or redirection, and then calls `leave`, even after an error. */
export const runInside = (sh: ShellState, run: () => Step<number>, leave: () => void): Step<number> =>
  ensure(() => recover(run, (error) => unwind(sh, error)), leave);

/** Runs a shell's whole script, and then its EXIT trap. Gives the exit status. */
export function* runToExit(sh: ShellState, run: () => Step<number>): Task<number> {
  let status: number;
  try {
    const step = run();
    status = typeof step === 'number' ? step : yield* step;
  } catch (error) {
    if (error instanceof ShellExit) status = error.status;
    else if (isScriptError(error)) {
      sh.reportOnce(error);
      const isWholeCommandString = sh.mode === 'c' && sh.subshellDepth === 0 && !sh.options.errexit;
      status = failsHard(sh, error) && isWholeCommandString ? 127 : 1;
    } else throw error;
  }
  return sh.traps.size > 0 ? yield* runExitTrap(sh, status) : status;
}
