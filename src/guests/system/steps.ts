import { SystemError } from '../../fs/errors.ts';
import type { CallName } from '../../kernel/syscalls/table.ts';

export interface CallRequest {
  readonly name: CallName;
  readonly args: readonly unknown[];
}

/**
 * Guest code that makes system calls. It yields each call, or a promise, and gets the result back. `GuestConnection`
 * runs it by blocking, by suspending or on a view, so the same code serves all three.
 */
export interface Steps<Result = void> extends Generator<CallRequest | Promise<unknown>, Result, unknown> {}

/** Waits for a value that is a promise only where WebAssembly suspends. */
export function* settled<Value>(value: Value | Promise<Value>): Steps<Value> {
  return value instanceof Promise ? ((yield value) as Value) : value;
}

/** Makes a call again for as long as signals interrupt it. */
export function* restarting<Result>(attempt: () => Steps<Result>): Steps<Result> {
  for (;;) {
    try {
      return yield* attempt();
    } catch (error) {
      if (!(error instanceof SystemError && error.code === 'EINTR')) throw error;
    }
  }
}
