import { transfer, wrap } from 'comlink';
import { platform } from '#platform';
import type { WorkerHandle } from '../../platform/platform.ts';

/** One engine's place in a worker. A sandbox and its forks each have a seat in the same worker. */
export interface WorkerSeat extends Pick<WorkerHandle, 'endpoint' | 'hold'> {
  readonly worker: EngineWorker;
  /** The worker ends when its last engine has left. */
  leave(): void;
}

type Forker = { serveFork(port: MessagePort): void };
/** Each proxy adds a listener to its endpoint for good, so a seat has only one. */
const forkers = new WeakMap<WorkerSeat, Forker>();

type OnFailure = (cause: string) => void;

/** A worker with one engine, or with several: a fork starts beside its parent, because only there can it share contents. */
export class EngineWorker {
  readonly #handle = platform.startWorker('engine', (cause) => this.fail(cause));
  readonly #seated = new Set<OnFailure>();

  /** The seat of the engine that the worker starts with. */
  firstSeat(onFailure: OnFailure): WorkerSeat {
    this.#seated.add(onFailure);
    const { endpoint, hold } = this.#handle;
    return { worker: this, endpoint, hold, leave: () => this.#leave(onFailure) };
  }

  /** `parent` is the seat of the engine whose contents the new one may use. */
  addSeat(parent: WorkerSeat, onFailure: OnFailure): WorkerSeat {
    const { port1, port2 } = new MessageChannel();
    const port: MessagePort & { ref?(): void; unref?(): void } = port1;
    this.#seated.add(onFailure);
    if (!forkers.has(parent)) forkers.set(parent, wrap<Forker>(parent.endpoint));
    void forkers.get(parent)?.serveFork(transfer(port2, [port2]));
    return {
      worker: this,
      endpoint: port,
      hold: (held) => port[held ? 'ref' : 'unref']?.(),
      leave: () => {
        port.close();
        this.#leave(onFailure);
      },
    };
  }

  /** Ends all engines of this worker. */
  fail(cause: string): void {
    for (const onFailure of this.#seated) onFailure(cause);
  }

  #leave(onFailure: OnFailure): void {
    if (this.#seated.delete(onFailure) && this.#seated.size === 0) this.#handle.terminate();
  }
}
