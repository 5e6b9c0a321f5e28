// For commands that run another command.
import { asSystemError } from '../../fs/errors.ts';
import { CommandError, FOR_READING, openFile, type Process, settle, type Task } from '../../kernel/index.ts';
import { quoteArgument } from '../../text/quote.ts';

/** The status with which such a command ends when it fails itself, before it runs the other. */
export const OWN_FAILURE = 125;

/** Calls `start`, which finds or starts a program. If that fails, the command ends with 127 (not found) or 126. */
export function launch<Result>(what: string, start: () => Result): Result {
  try {
    return start();
  } catch (error) {
    const { code, message } = asSystemError(error);
    throw new CommandError(`${what}: ${message}`, code === 'ENOENT' ? 127 : 126);
  }
}

export const failedToRun = ([name]: readonly string[]): string => `failed to run command ${quoteArgument(name)}`;

/** Runs a command in the place of this one. */
export const replaceWith = (proc: Process, argv: readonly string[], what = failedToRun(argv)): Task<number> =>
  proc.become(launch(what, () => proc.resolve(argv)));

/** Points a descriptor at a file that is opened for the purpose. */
export function* redirect(proc: Process, fd: number, path: string, options = FOR_READING): Task {
  proc.fds.set(fd, yield* settle(openFile(proc, path, options)));
}
