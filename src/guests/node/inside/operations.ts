// Calls that finish later, such as a read from a pipe or the wait for a child.
import type { OperationArguments, OperationName, OperationResult } from '../worker/operations.ts';
import { bound } from './async-context.ts';
import type { CodedError } from './errors.ts';
import { defer, sources } from './loop.ts';
import { sys } from './natives.ts';

type Callback<Result> = (error: CodedError | undefined, result: Result) => void;

interface Pending {
  readonly callback: Callback<never>;
  /** Whether the program should stay alive for it. */
  readonly isAwaited: () => boolean;
}

const pending = new Map<number, Pending>();
let nextId = 1;

function take(id: number): () => void {
  const { callback } = pending.get(id) as Pending;
  pending.delete(id);
  try {
    const result = sys('takeOperation', id);
    return () => callback(undefined, result as never);
  } catch (error) {
    return () => callback(error as CodedError, undefined as never);
  }
}

sources.add({
  isAwaited: () => [...pending.values()].some(({ isAwaited }) => isAwaited()),
  poll() {
    if (pending.size > 0) for (const id of sys('finishedOperations')) defer(take(id));
  },
});

/**
 * Starts an operation, whose callback runs in a later turn. Gives a function that runs it now if the result has come.
 */
export function startOperation<Name extends OperationName>(
  name: Name,
  args: OperationArguments<Name>,
  callback: Callback<OperationResult<Name>>,
  isAwaited = (): boolean => true,
): () => void {
  const id = nextId++;
  pending.set(id, { callback: bound(callback), isAwaited });
  sys('startOperation', id, name, ...args);
  return () => {
    if (sys('finishedOperations').includes(id)) take(id)();
  };
}
