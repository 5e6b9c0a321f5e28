import { Termination } from '../../kernel/errors.ts';
import { call, type Task } from '../../kernel/index.ts';
import { parseSignal, SIGINT, SIGNAL_NAMES } from '../../kernel/signals.ts';
import { LineInterrupted, ShellError, ShellExit } from '../state/errors.ts';
import { NO_JUMP, type ShellState, withEntry } from '../state/shell.ts';

/** The signals that an EXIT trap must see before they end the shell: HUP, INT, USR1, USR2, PIPE, ALRM and TERM. */
const ENDING_SIGNALS = [1, 2, 10, 12, 13, 14, 15];

const nameOf = (signal: number): string => SIGNAL_NAMES.get(signal) ?? '';

/** Sets a trap, or without an action resets it. */
export function setTrap(sh: ShellState, name: string, action: string | undefined): void {
  sh.traps = withEntry(sh.traps, name, action);
  sh.shownTraps = undefined;
  const named = parseSignal(name);
  // The EXIT trap must also run when a signal ends the shell, so it affects all of those signals.
  const implied = name === 'EXIT' ? ENDING_SIGNALS : [];
  for (const signal of named ? [named] : implied) {
    if (!named && sh.proc.disposition(signal) === 'ignore') continue;
    const own = sh.traps.get(nameOf(signal));
    const isCaught = own !== undefined || (sh.traps.has('EXIT') && ENDING_SIGNALS.includes(signal));
    sh.proc.setDisposition(signal, own === '' ? 'ignore' : isCaught ? 'catch' : undefined);
  }
}

function isRunning(sh: ShellState, name: string): boolean {
  for (let trap = sh.runningTrap; trap; trap = trap.outer) if (trap.name === name) return true;
  return false;
}

/** Runs a trap's action, leaving `$?` and the line number as they were. Gives the action's status. */
export function* runTrap(sh: ShellState, name: string): Task<number> {
  const action = sh.traps.get(name);
  if (!action || isRunning(sh, name)) return 0;
  const { status, pipeStatus, line, runningTrap, jump, lastArgument, tested } = sh;
  const belongsToLine = name === 'ERR' || name === 'DEBUG' || name === 'RETURN';
  sh.runningTrap = { name, status, outer: runningTrap };
  sh.jump = NO_JUMP;
  sh.tested = 0;
  try {
    const result = yield* call(
      sh.callbacks.evaluate(sh, action, name === 'EXIT' ? 'exit trap' : 'trap', belongsToLine ? line : 1),
    );
    if (sh.jump === NO_JUMP) Object.assign(sh, { status, jump });
    return result;
  } finally {
    Object.assign(sh, { pipeStatus, line, runningTrap, lastArgument, tested });
  }
}

/** Whether a signal has arrived that ends the shell once its EXIT trap has run. */
export const isDoomed = (sh: ShellState): boolean =>
  sh.proc.caughtSignals.some((signal) => !sh.traps.has(nameOf(signal)));

export function* runSignalTraps(sh: ShellState): Task {
  const { caughtSignals } = sh.proc;
  while (caughtSignals.length > 0 && !isRunning(sh, nameOf(caughtSignals[0]))) {
    const [signal] = caughtSignals.splice(0, 1);
    if (sh.traps.has(nameOf(signal))) yield* runTrap(sh, nameOf(signal));
    else if (signal === SIGINT && sh.interactive && sh.mode === 's') throw new LineInterrupted();
    else if (ENDING_SIGNALS.includes(signal)) {
      yield* runExitTrap(sh, sh.status);
      throw new Termination(signal);
    }
  }
}

/** Gives the status to exit with, which only an `exit` in the trap can change. */
export function* runExitTrap(sh: ShellState, status: number): Task<number> {
  if (!sh.traps.has('EXIT')) return status;
  sh.status = status;
  try {
    yield* runTrap(sh, 'EXIT');
    return status;
  } catch (error) {
    if (error instanceof ShellExit) return error.status;
    if (!(error instanceof ShellError)) throw error;
    sh.reportOnce(error);
    return sh.options.errexit ? 1 : status;
  } finally {
    setTrap(sh, 'EXIT', undefined);
  }
}

/** The traps that functions and subshells keep only under `set -E` or `set -T`. */
export const isInherited = (sh: ShellState, name: string): boolean =>
  name === 'ERR' ? sh.options.errtrace : (name === 'DEBUG' || name === 'RETURN') && sh.options.functrace;
