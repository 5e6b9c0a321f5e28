import type { SystemError } from '../fs/errors.ts';

/** Ends a command with `name: message` on stderr. Without a status, the command's `failureStatus` applies. */
export class CommandError extends Error {
  readonly status: number | undefined;

  constructor(message: string, status?: number) {
    super(message);
    this.status = status;
  }
}

/** Why code did not load. A download that fails gives a `TypeError`, whose message says nothing of the remedy. */
export const describeLoadFailure = (error: Error): string =>
  error instanceof TypeError
    ? `${error.message}. Check the network, or reload the page if its site has been updated`
    : error.message;

/** A wrong command line. The message is followed by a pointer to `--help`. */
export class UsageError extends CommandError {}

/** Output could not be written. It is no `SystemError`, so a loop over operands does not go on after it. */
export class WriteError extends CommandError {
  readonly reason: SystemError;

  constructor(reason: SystemError) {
    super(`write error: ${reason.message}`);
    this.reason = reason;
  }
}

/** Unwinds a process that a signal has ended. It is no `Error`, and nothing but the kernel may catch it. */
export class Termination {
  readonly signal: number;

  constructor(signal: number) {
    this.signal = signal;
  }
}

/** What to tell the user about an error that nobody expected. */
export function describeUnexpected(error: unknown): string {
  const message = error instanceof Error ? error.message : String(error);
  if (/call stack|too much recursion/i.test(message)) return 'nested too deeply (limit of the engine)';
  if (/Invalid (string|(typed )?array( buffer)?) length|allocation|maximum size|too big/i.test(message)) {
    return 'out of memory (limit of the engine)';
  }
  return `internal error: ${message}`;
}
