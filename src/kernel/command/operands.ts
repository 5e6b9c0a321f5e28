import { asSystemError } from '../../fs/errors.ts';
import { quoteIfNeeded, quoteName } from '../../text/quote.ts';
import { CommandError } from '../errors.ts';
import type { Input } from '../input.ts';
import type { Process } from '../process.ts';
import type { Task } from '../task.ts';

/**
 * Gives the part of an error message that comes before the reason. `opened` says that the file failed in reading, not
 * in opening.
 */
export type Wording = (name: string, opened: boolean) => string;

/** `cat: x: No such file or directory` */
const PLAIN_WORDING: Wording = (name) => quoteIfNeeded(name);

/** `head: cannot open 'x' for reading: No such file or directory` */
export const VERBOSE_WORDING: Wording = (name, opened) =>
  opened ? `error reading ${quoteName(name)}` : `cannot open ${quoteName(name)} for reading`;

/** Opens each operand in turn, or standard input where there is none. A failure is reported and the rest go on. */
export function* forEachInput(
  proc: Process,
  operands: readonly string[],
  use: (input: Input) => Task,
  wording = PLAIN_WORDING,
): Task {
  for (const name of operands.length > 0 ? operands : ['-']) {
    let input: Input | undefined;
    try {
      input = yield* proc.open(name);
      yield* use(input);
    } catch (error) {
      proc.fail(`${wording(name, input !== undefined)}: ${asSystemError(error).message}`);
    } finally {
      input?.close();
    }
  }
}

/** All the text of a file, or of standard input for `-`. */
export function* readText(proc: Process, name: string): Task<string> {
  return yield* (yield* proc.open(name)).readAllText();
}

/** Makes system calls; where one fails, reports `what: reason`, marks the command as failed and gives `false`. */
export function attempt(proc: Process, what: () => string, action: () => void): boolean {
  try {
    action();
    return true;
  } catch (error) {
    proc.fail(`${what()}: ${asSystemError(error).message}`);
    return false;
  }
}

/** Runs a task that makes system calls; where one fails, the command ends with `what: reason`. */
export function* insist<Result>(what: string, task: Task<Result>, status?: number): Task<Result> {
  try {
    return yield* task;
  } catch (error) {
    throw new CommandError(`${what}: ${asSystemError(error).message}`, status);
  }
}
