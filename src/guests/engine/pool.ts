import { CommandError, type Process, type Task } from '../../kernel/index.ts';
import type { Kernel } from '../../kernel/kernel.ts';
import { ProgramChannel } from '../../kernel/syscalls/channel.ts';
import { guestService } from '../protocol.ts';

/** How many workers of one guest are kept for later runs. */
const MAX_IDLE = 3;

const pools = new WeakMap<Kernel, WorkerPool>();

/** The guests' workers of one sandbox. */
export class WorkerPool {
  readonly #idle = new Map<string, ProgramChannel[]>();
  /** For each guest whose workers are single-use: the next worker, which is started ahead of need. */
  readonly #spares = new Map<string, Promise<ProgramChannel | undefined>>();
  readonly #kernel: Kernel;
  #busy = 0;

  private constructor(kernel: Kernel) {
    this.#kernel = kernel;
  }

  static of(kernel: Kernel): WorkerPool {
    const pool = pools.get(kernel) ?? new WorkerPool(kernel);
    pools.set(kernel, pool);
    return pool;
  }

  /** Gives an idle or new worker, or throws `CommandError`. The caller must `release` the worker in a `finally`. */
  *take(proc: Process, guest: string): Task<ProgramChannel> {
    const { guests } = proc.limits;
    if (this.#busy >= guests) throw new CommandError(`too many programs at once (limit guests = ${guests})`, 126);
    const idle = this.#idle.get(guest) ?? [];
    let worker = idle.pop();
    this.#busy++;
    try {
      for (; worker?.failed; worker = idle.pop()) worker.close();
      worker ??= yield* this.#takeSpare(proc, guest);
      worker ??= yield* ProgramChannel.open(proc, guestService(guest));
      worker.hold(true);
      return worker;
    } finally {
      if (!worker) this.#busy--;
    }
  }

  /** Keeps a worker for later runs if its run has `finished` and it can be reused. Otherwise ends it. */
  release(guest: string, worker: ProgramChannel, finished: boolean): void {
    const idle = this.#idle.get(guest) ?? [];
    this.#busy--;
    worker.hold(false);
    // A browser runs a page's frames in one process, so whatever ended this worker has ended the spare too.
    if (worker.failed) this.#dropSpare(guest);
    if (worker.isSingleUse) this.#startSpare(guest);
    if (finished && !worker.isSingleUse && idle.length < MAX_IDLE) this.#idle.set(guest, [...idle, worker]);
    else worker.close();
  }

  #dropSpare(guest: string): void {
    void this.#spares.get(guest)?.then((spare) => spare?.close());
    this.#spares.delete(guest);
  }

  #startSpare(guest: string): void {
    const { host, tree } = this.#kernel;
    if (this.#spares.has(guest)) return;
    const starting = host.connect(guestService(guest)).then((connection) => {
      const spare = new ProgramChannel(connection);
      spare.sendFilesAhead(tree);
      return spare;
    });
    // A failure is dropped here. The next run then starts its own worker, and reports why that fails.
    this.#spares.set(
      guest,
      starting.catch(() => undefined),
    );
  }

  *#takeSpare(proc: Process, guest: string): Task<ProgramChannel | undefined> {
    const starting = this.#spares.get(guest);
    if (!starting) return undefined;
    let taken: ProgramChannel | undefined;
    this.#spares.delete(guest);
    try {
      const spare = yield* proc.await(starting);
      taken = spare?.failed ? undefined : spare;
      if (taken) this.#startSpare(guest);
      return taken;
    } finally {
      if (!taken) void starting.then((spare) => spare?.close());
    }
  }
}
