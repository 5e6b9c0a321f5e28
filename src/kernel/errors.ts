import type { SystemError } from '../fs/errors.ts';

/** Ends a command with `name: message` on stderr. Without a status, the command's `failureStatus` applies. */
export class CommandError extends Error {
  readonly status: number | undefined;

  constructor(message: string, status?: number) {
    super(message);
    this.status = status;
  }
}

/**
 * The message for a failed lazy import. A failed download throws a `TypeError`, whose own message does not tell the
 * user what to do.
 */
export const describeLoadFailure = (error: Error): string =>
  error instanceof TypeError
    ? `${error.message}. Check the network, or reload the page if its site has been updated`
    : error.message;

/** A wrong command line. The message is followed by a pointer to `--help`. */
export class UsageError extends CommandError {}

/**
 * Output could not be written. It is deliberately not a `SystemError`, so that it ends a loop over operands and is not
 * reported once for each.
 */
export class WriteError extends CommandError {
  readonly reason: SystemError;

  constructor(reason: SystemError) {
    super(`write error: ${reason.message}`);
    this.reason = reason;
  }
}

/** Thrown to unwind a process that a signal has ended. Only the kernel may catch it, so it does not extend `Error`. */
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
