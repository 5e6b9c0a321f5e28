// What happens around each command that has a status of its own: traps, `set -e`, `$?` and PIPESTATUS.
import { type Step, settle, type Task } from '../../kernel/index.ts';
import { FailureExit } from '../state/errors.ts';
import { type CompiledCommand, NO_JUMP, type ShellState } from '../state/shell.ts';
import type { CommandNode } from '../syntax/tree.ts';
import { runSignalTraps, runTrap } from './traps.ts';

const negated = new WeakSet<CommandNode>();

/** Notes that a command stands after `!`, so its own status sets off neither `set -e` nor the ERR trap. */
export function markNegated(command: CommandNode): void {
  negated.add(command);
  if (command.type === 'pipeline') command.commands.forEach(markNegated);
  if (command.type === 'time') markNegated(command.body);
}

export function conclude(
  sh: ShellState,
  command: CommandNode,
  status: number,
  pipeStatus: number | readonly number[] = status,
): Step<number> {
  sh.status = status;
  sh.pipeStatus = pipeStatus;
  const failed =
    status !== 0 &&
    sh.tested === 0 &&
    sh.jump === NO_JUMP &&
    (sh.options.errexit || sh.traps.size > 0) &&
    !negated.has(command);
  return failed || sh.proc.caughtSignals.length > 0 ? react(sh, failed) : status;
}

function* react(sh: ShellState, failed: boolean): Task<number> {
  yield* runSignalTraps(sh);
  if (!failed) return sh.status;
  yield* runTrap(sh, 'ERR');
  if (sh.options.errexit && sh.jump === NO_JUMP) throw new FailureExit(sh.status, Math.max(sh.redirectedCalls - 1, 0));
  return sh.status;
}

/** Makes a command the current one, and says whether a DEBUG trap must run before it. */
export function enter(sh: ShellState, command: CommandNode, line = command.line): boolean {
  sh.line = line;
  if (!sh.runningTrap) sh.command = command;
  return sh.traps.size > 0 && sh.traps.has('DEBUG');
}

export function closeSubstitutions(sh: ShellState, keep: number): void {
  while (sh.substitutionFds.length > keep) sh.proc.fds.set(sh.substitutionFds.pop() ?? 0, undefined);
}

function finishLeaf(
  sh: ShellState,
  command: CommandNode,
  line: number,
  status: number,
  substitutions: number,
): Step<number> {
  closeSubstitutions(sh, substitutions);
  sh.line = line;
  return conclude(sh, command, status);
}

function* finishLeafLater(
  sh: ShellState,
  command: CommandNode,
  line: number,
  pending: Task<number>,
  substitutions: number,
): Task<number> {
  const step = finishLeaf(sh, command, line, yield* pending, substitutions);
  return typeof step === 'number' ? step : yield* step;
}

function* runDebugged(sh: ShellState, run: CompiledCommand): Task<number> {
  const skips = (yield* runTrap(sh, 'DEBUG')) !== 0 && sh.options.extdebug;
  return skips || sh.jump !== NO_JUMP ? sh.status : yield* settle(run(sh));
}

/** Adds the traps, `$?` and `set -e` to a simple command, `((…))` or `[[…]]`. */
export function leaf(command: CommandNode, run: CompiledCommand): CompiledCommand {
  // Read the field once here: syntax nodes have many shapes, which makes reading it on each run slow.
  const { line } = command;
  return (sh) => {
    const substitutions = sh.substitutionFds.length;
    const step = enter(sh, command, line) ? runDebugged(sh, run) : run(sh);
    return typeof step === 'number'
      ? finishLeaf(sh, command, line, step, substitutions)
      : finishLeafLater(sh, command, line, step, substitutions);
  };
}

function* finishTestLater(sh: ShellState, pending: Task<number>): Task<number> {
  const status = yield* pending;
  sh.tested--;
  return status;
}

/**
 * Runs a command whose status is tested, as by `if` or `&&`, so that `set -e` does not apply. It does not restore
 * `sh.tested` after an error: the code that catches the error must.
 */
export function tested(run: CompiledCommand): CompiledCommand {
  return (sh) => {
    sh.tested++;
    const step = run(sh);
    if (typeof step !== 'number') return finishTestLater(sh, step);
    sh.tested--;
    return step;
  };
}

/** `try` and `finally` for a step. */
export function ensure(run: () => Step<number>, cleanUp: () => void): Step<number> {
  let step: Step<number> | undefined;
  try {
    step = run();
  } finally {
    if (typeof step !== 'object') cleanUp();
  }
  return typeof step === 'number' ? step : ensureLater(step, cleanUp);
}

function* ensureLater(pending: Task<number>, cleanUp: () => void): Task<number> {
  try {
    return yield* pending;
  } finally {
    cleanUp();
  }
}

/** `try` and `catch` for a step. `handle` must throw again any error that it does not handle. */
export function recover(run: () => Step<number>, handle: (error: unknown) => Step<number>): Step<number> {
  try {
    const step = run();
    return typeof step === 'number' ? step : recoverLater(step, handle);
  } catch (error) {
    return handle(error);
  }
}

function* recoverLater(pending: Task<number>, handle: (error: unknown) => Step<number>): Task<number> {
  try {
    return yield* pending;
  } catch (error) {
    return yield* settle(handle(error));
  }
}
