// From expanded words to the function, builtin or program that they name.

import { SystemError } from '../../fs/errors.ts';
import { type Step, type Task, WriteError } from '../../kernel/index.ts';
import { SIGPIPE } from '../../kernel/signals.ts';
import { ArithmeticError, AssignmentError, ShellExit } from '../state/errors.ts';
import type { Builtin, ShellState } from '../state/shell.ts';
import { quoteForListing } from '../syntax/quote.ts';
import { callFunction } from './functions.ts';
import { findProgram, loadProgram, replaceShell, runProgram } from './programs.ts';
import { runSubshell } from './subshells.ts';
import { substituteFor } from './substitutes.ts';

/** Makes a builtin fail with `name: message`. */
export class BuiltinError extends Error {
  readonly status: number;

  constructor(message: string, status = 1) {
    super(message);
    this.status = status;
  }
}

/** A wrong command line. The message, which may be empty, is followed by the builtin's usage. */
export class BuiltinUsage extends BuiltinError {
  constructor(message = '') {
    super(message, 2);
  }
}

export const findBuiltin = (sh: ShellState, name: string): Builtin | undefined =>
  sh.disabledBuiltins.size > 0 && sh.disabledBuiltins.has(name) ? undefined : sh.callbacks.builtins.get(name);

export function runBuiltin(sh: ShellState, builtin: Builtin, argv: readonly string[]): Step<number> {
  try {
    const step = builtin.main(sh, argv);
    if (typeof step !== 'number') return finishBuiltin(sh, builtin, step);
    sh.proc.flush();
    return step;
  } catch (error) {
    return reportFailure(sh, builtin, error);
  }
}

function* finishBuiltin(sh: ShellState, builtin: Builtin, pending: Task<number>): Task<number> {
  try {
    const status = yield* pending;
    sh.proc.flush();
    return status;
  } catch (error) {
    return reportFailure(sh, builtin, error);
  }
}

function reportFailure(sh: ShellState, { name, usage, special }: Builtin, error: unknown): number {
  if (error instanceof AssignmentError) {
    if (error.message.endsWith('identifier')) error.message = `${name}: ${error.message}`;
    sh.reportOnce(error);
  } else if (error instanceof SystemError) sh.report(`${name}: ${error.path ? `${error.path}: ` : ''}${error.message}`);
  else if (
    error instanceof BuiltinError ||
    error instanceof WriteError ||
    (error instanceof ArithmeticError && name === 'let')
  ) {
    const isDying = sh.proc.caughtSignals.includes(SIGPIPE) && !sh.traps.has('PIPE');
    if (error.message && !isDying) sh.report(`${name}: ${error.message}`);
  } else throw error;
  if (error instanceof BuiltinUsage) sh.proc.printError(`${name}: usage: ${name} ${usage}\n`);
  const status = error instanceof BuiltinError ? error.status : 1;
  const isFatal =
    special &&
    sh.options.posix &&
    !sh.interactive &&
    sh.tested === 0 &&
    (status === 2 || error instanceof AssignmentError);
  if (isFatal) throw new ShellExit(status);
  return status;
}

/** With `isLast`, nothing follows in this process, so a program can take it over. */
export function invoke(sh: ShellState, argv: readonly string[], isLast = false): Step<number> {
  const definition = sh.functions.get(argv[0]);
  const builtin = findBuiltin(sh, argv[0]);
  if (definition && !(builtin?.special && sh.options.posix)) return callFunction(sh, definition, argv);
  return builtin ? runBuiltin(sh, builtin, argv) : invokeProgram(sh, argv, findProgram(sh, argv[0], isLast), isLast);
}

export function invokeProgram(
  sh: ShellState,
  argv: readonly string[],
  path: string | undefined,
  isLast = false,
): Step<number> {
  if (path === undefined) return sh.proc.refuses(argv) ? 126 : reportMissing(sh, argv);
  const executable = loadProgram(sh, path, argv);
  if (typeof executable === 'number') return executable;
  return isLast ? replaceShell(sh, executable) : runProgram(sh, executable);
}

function reportMissing(sh: ShellState, argv: readonly string[]): Step<number> {
  const name = 'command_not_found_handle';
  const handler = sh.functions.get(name);
  if (handler && sh.frame?.name !== name)
    return runSubshell(sh, (child) => callFunction(child, handler, [name, ...argv]));
  sh.proc.call.missingPrograms.add(argv[0]);
  sh.report(`${/\p{Cc}/u.test(argv[0]) ? quoteForListing(argv[0]) : argv[0]}: command not found`);
  const substitute = substituteFor(argv);
  if (substitute) sh.report(`instead of ${argv[0]}, type: ${substitute}`);
  return 127;
}
