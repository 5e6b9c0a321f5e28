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
  #busy = 0;

  static of(kernel: Kernel): WorkerPool {
    const pool = pools.get(kernel) ?? new WorkerPool();
    pools.set(kernel, pool);
    return pool;
  }

  /** The caller must `release` the worker, in a `finally`. */
  *take(proc: Process, guest: string): Task<ProgramChannel> {
    const { guests } = proc.limits;
    if (this.#busy >= guests) throw new CommandError(`too many programs at once (limit guests = ${guests})`, 126);
    const idle = this.#idle.get(guest) ?? [];
    let worker = idle.pop();
    this.#busy++;
    try {
      for (; worker?.failed; worker = idle.pop()) worker.close();
      worker ??= yield* ProgramChannel.open(proc, guestService(guest));
      worker.hold(true);
      return worker;
    } finally {
      if (!worker) this.#busy--;
    }
  }

  /** A worker that has not finished is ended by force. */
  release(guest: string, worker: ProgramChannel, finished: boolean): void {
    const idle = this.#idle.get(guest) ?? [];
    this.#busy--;
    worker.hold(false);
    if (finished && idle.length < MAX_IDLE) this.#idle.set(guest, [...idle, worker]);
    else worker.close();
  }
}
