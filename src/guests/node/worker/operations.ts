// Operations: worker calls that a program starts now and whose result it takes later, and the event loop's wait for
// them.
import type { SocketAddress } from '../../../kernel/net/socket.ts';
import type { DescriptorFacts } from '../../../kernel/syscalls/descriptor-facts.ts';
import type { ChildPlan } from '../../system/children.ts';
import { startChild, waitForChild } from '../../system/children.ts';
import type { GuestProcess } from '../../system/process.ts';
import { restarting, type Steps } from '../../system/steps.ts';
import { copyOf } from './files.ts';

/** A `ChildPlan` as JSON can carry it. */
export interface ChildRequest extends Omit<ChildPlan, 'env'> {
  readonly env: Readonly<Record<string, string>>;
}

export const planOf = (request: ChildRequest): ChildPlan => ({ ...request, env: new Map(Object.entries(request.env)) });

/** Runs a call that opens one descriptor. Gives its number, with what the kernel says of it. */
function* opening<Result extends DescriptorFacts>(
  { fds }: GuestProcess,
  call: (fd: number) => Steps<Result>,
): Steps<Result & { fd: number }> {
  let result: Result | undefined;
  const [fd] = yield* fds.create(1, function* (number) {
    result = yield* restarting(() => call(number));
    return result;
  });
  return { ...(result as Result), fd };
}

const OPERATIONS = {
  *read({ fds }: GuestProcess, fd: number, max: number): Steps<Uint8Array> {
    return copyOf(yield* restarting(() => fds.read(fd, max)));
  },
  /** Waits for the answer, which is how the program learns that the reader is behind or gone. */
  write: ({ kernel }: GuestProcess, fd: number, bytes: Uint8Array) => kernel.call('write', fd, copyOf(bytes), true),
  endWriting: ({ kernel }: GuestProcess, fd: number) => kernel.call('shutDown', fd, 'write'),
  setRawMode: ({ kernel }: GuestProcess, fd: number, isRaw: boolean) =>
    kernel.call('terminal', fd, { echo: !isRaw, byLine: !isRaw }),
  openServer: (proc: GuestProcess, address: SocketAddress) =>
    opening(proc, (fd) => proc.kernel.call('openServer', fd, address)),
  connect: (proc: GuestProcess, address: SocketAddress) =>
    opening(proc, (fd) => proc.kernel.call('openConnection', fd, address)),
  accept: (proc: GuestProcess, server: number) => opening(proc, (fd) => proc.kernel.call('accept', server, fd, true)),
  spawn: (proc: GuestProcess, request: ChildRequest) => startChild(proc, planOf(request)),
  wait: waitForChild,
  kill: ({ kernel }: GuestProcess, pid: number, signal: number) => kernel.call('kill', pid, signal),
  /** Never ends. It keeps a call pending in the kernel, whose answer can bring a signal. */
  listen: (proc: GuestProcess) => restarting(() => proc.sleep(Infinity)),
};

type Table = typeof OPERATIONS;
export type OperationName = keyof Table;
export type OperationArguments<Name extends OperationName> = Table[Name] extends (
  proc: never,
  ...rest: infer Rest
) => unknown
  ? Rest
  : never;
export type OperationResult<Name extends OperationName> =
  ReturnType<Table[Name]> extends Steps<infer Result> ? Result : never;

/** These take no time in the kernel, so where the thread can wait their results are there at once. */
const IMMEDIATE: readonly OperationName[] = ['spawn', 'kill'];

type Outcome = { value: unknown } | { error: unknown };

export class Operations {
  /** Descriptors whose posted writes are known to have failed, and why. */
  readonly brokenOutputs = new Map<number, unknown>();
  /** The standard descriptors that were written to since the last pause. */
  readonly usedOutputs = new Set<number>();
  readonly #proc: GuestProcess;
  readonly #finished = new Map<number, Outcome>();
  /** With a view: results that have come. They move to `#finished` once the view has been refreshed. */
  readonly #arrived = new Map<number, Outcome>();
  #endPause = (): void => {};
  #hasLentInput = false;

  constructor(proc: GuestProcess) {
    this.#proc = proc;
    proc.kernel.onSignals = () => this.wake();
  }

  wake(): void {
    this.#endPause();
  }

  get finished(): number[] {
    return [...this.#finished.keys()];
  }

  start(id: number, name: OperationName, args: readonly unknown[]): void {
    const { kernel } = this.#proc;
    const finish = (outcome: Outcome): void => {
      (kernel.view ? this.#arrived : this.#finished).set(id, outcome);
      this.wake();
    };
    const work = OPERATIONS[name] as (proc: GuestProcess, ...args: readonly unknown[]) => Steps<unknown>;
    const steps = work(this.#proc, ...args);
    if (name === 'spawn') this.#hasLentInput ||= (args[0] as ChildRequest).stdio.includes(0);
    if (kernel.view || !IMMEDIATE.includes(name)) {
      kernel.later(steps).then(
        async (value) => {
          // What a child has left of the program's input must be here again for `readFileSync(0)`.
          if (name === 'wait' && this.#hasLentInput) await kernel.view?.readAhead(0);
          finish({ value });
        },
        (error) => finish({ error }),
      );
      return;
    }
    try {
      finish({ value: kernel.now(steps) });
    } catch (error) {
      finish({ error });
    }
  }

  /** Gives the result of a finished operation, or throws its error. */
  take(id: number): unknown {
    const outcome = this.#finished.get(id);
    this.#finished.delete(id);
    if (outcome && 'error' in outcome) throw outcome.error;
    return outcome?.value;
  }

  /** Waits until an operation has finished or a signal has come, but no longer than `ms` unless that is null. */
  async pause(ms: number | null): Promise<void> {
    const { kernel } = this.#proc;
    if (ms !== 0 && this.#finished.size + this.#arrived.size === 0 && !kernel.hasSignals) {
      kernel.flush();
      let timer: ReturnType<typeof setTimeout> | undefined;
      await new Promise<void>((resolve) => {
        this.#endPause = resolve;
        if (ms !== null) timer = setTimeout(resolve, ms);
      });
      clearTimeout(timer);
    }
    // A program that is never idle must still hear of signals, of its children and of other processes' files.
    if (!kernel.isCurrent) await this.#catchUp();
    const arrived = [...this.#arrived];
    this.#arrived.clear();
    await this.#proc.refreshView();
    for (const [id, outcome] of arrived) this.#finished.set(id, outcome);
  }

  async #catchUp(): Promise<void> {
    const { kernel } = this.#proc;
    const confirmations = [...this.usedOutputs].map((fd) =>
      kernel.later(kernel.call('confirmWrites', fd)).catch((error) => this.brokenOutputs.set(fd, error)),
    );
    this.usedOutputs.clear();
    await Promise.all([...confirmations, kernel.later(kernel.call('catchUp'))]);
  }
}
