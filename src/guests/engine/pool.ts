import { Channel } from '../../kernel/channel.ts';
import { PARK, type Process, type Task } from '../../kernel/index.ts';
import type { Kernel } from '../../kernel/kernel.ts';
import { WaitQueue } from '../../kernel/task.ts';
import { type FromGuest, guestService, type ToGuest } from '../protocol.ts';
import type { Mirror } from './mirror.ts';

/** Workers of one guest at a time. Further calls wait for one to end. */
const MAX_BUSY = 12;
const MAX_IDLE = 3;

export interface GuestWorker {
  readonly channel: Channel<FromGuest, ToGuest>;
  mirror?: Mirror;
}

const pools = new WeakMap<Kernel, Map<string, Pool>>();

/** The workers of one guest in one sandbox. */
export class Pool {
  readonly #name: string;
  readonly #idle: GuestWorker[] = [];
  readonly #freed = new WaitQueue();
  #busy = 0;

  private constructor(name: string) {
    this.#name = name;
  }

  static of(kernel: Kernel, name: string): Pool {
    const byName = pools.get(kernel) ?? new Map<string, Pool>();
    const pool = byName.get(name) ?? new Pool(name);
    pools.set(kernel, byName.set(name, pool));
    return pool;
  }

  /** The caller must `release` the worker, in a `finally`. */
  *take(proc: Process): Task<GuestWorker> {
    for (; this.#busy >= MAX_BUSY; yield PARK) this.#freed.add(proc);
    this.#busy++;
    let worker = this.#idle.pop();
    try {
      for (; worker?.channel.failed; worker = this.#idle.pop()) discard(worker);
      worker ??= { channel: yield* Channel.open<FromGuest, ToGuest>(proc, guestService(this.#name)) };
      worker.channel.hold(true);
      return worker;
    } finally {
      if (!worker) this.#free();
    }
  }

  /** A worker that has not finished is ended by force. */
  release(worker: GuestWorker, finished: boolean): void {
    worker.channel.hold(false);
    if (finished && this.#idle.length < MAX_IDLE) this.#idle.push(worker);
    else discard(worker);
    this.#free();
  }

  #free(): void {
    this.#busy--;
    this.#freed.wakeAll();
  }
}

function discard({ channel, mirror }: GuestWorker): void {
  channel.close();
  mirror?.stop();
}
