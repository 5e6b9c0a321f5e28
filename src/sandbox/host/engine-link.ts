import { transfer, wrap } from 'comlink';
import { unflattenChanges } from '../../fs/flat.ts';
import type { Engine } from '../engine/engine.ts';
import type { Method } from '../engine/server.ts';
import type { EngineBootRequest, EngineEvent, WorkerMessage } from '../protocol.ts';
import { EngineWorker, type WorkerSeat } from './engine-worker.ts';

/** The engine stopped before it answered. */
export class EngineLost extends Error {}

interface Transport {
  boot(request: EngineBootRequest): unknown;
  invoke(method: Method, args: readonly unknown[]): unknown;
}

/**
 * The host's connection to one engine. When that engine is gone, all pending and later requests reject with
 * `EngineLost`.
 */
export class EngineLink {
  readonly #ready: Promise<Transport>;
  readonly #pending = new Set<(error: Error) => void>();
  readonly #onLost: (cause: string) => void;
  #seat: WorkerSeat | undefined;
  #transport: Transport | undefined;
  #lost: EngineLost | undefined;

  constructor(
    /** `true` starts a worker, `false` runs the engine in this thread, and a link shares that link's worker. */
    place: boolean | EngineLink,
    boot: EngineBootRequest,
    onEvent: (event: EngineEvent) => void,
    onLost: (cause: string) => void,
  ) {
    this.#onLost = onLost;
    const listen = (event: EngineEvent): void => {
      if (!this.#lost) onEvent(event);
    };
    const parentSeat = place instanceof EngineLink ? place.#seat : undefined;
    const connecting = place
      ? this.#takeSeat(parentSeat, listen)
      : import('../engine/server.ts').then(({ createServer }) => createServer(listen));
    this.#ready = connecting.then(async (transport) => {
      await transport.boot(boot);
      this.#transport = transport;
      return transport;
    });
  }

  request<Name extends Method>(
    method: Name,
    ...args: Parameters<Engine[Name]>
  ): Promise<Awaited<ReturnType<Engine[Name]>>> {
    return new Promise((resolve, reject) => {
      if (this.#lost) throw this.#lost;
      if (this.#pending.add(reject).size === 1) this.#seat?.hold(true);
      const ports = args.filter((arg) => arg instanceof MessagePort);
      const send = async (transport: Transport): Promise<unknown> =>
        transport.invoke(method, ports.length > 0 ? transfer(args, ports) : args);
      (this.#transport ? send(this.#transport) : this.#ready.then(send))
        .finally(() => {
          if (this.#pending.delete(reject) && this.#pending.size === 0) this.#seat?.hold(false);
        })
        .then((value) => resolve(value as Awaited<ReturnType<Engine[Name]>>), reject);
    });
  }

  /** Makes a request without waiting for its answer, and ignores a failure. */
  notify<Name extends Method>(method: Name, ...args: Parameters<Engine[Name]>): void {
    this.request(method, ...args).catch(() => {});
  }

  /** Replaces the worker unless `answer` settles in time. */
  watch(answer: Promise<unknown>, ms: number): void {
    const worker = this.#seat?.worker;
    if (!worker) return;
    let answered = false;
    // After a busy spell on this thread, the answer may be waiting right behind the timer.
    const timer = setTimeout(() => setTimeout(() => answered || worker.fail('it stopped answering'), 20), ms);
    const stop = (): void => {
      answered = true;
      clearTimeout(timer);
    };
    answer.then(stop, stop);
  }

  /** Gives the engine up, and ends its worker unless a fork still uses it. */
  end(cause: string): void {
    if (this.#lost) return;
    this.#lost = new EngineLost(`The sandbox's worker ${this.#transport ? 'was ended' : 'did not start'}: ${cause}.`);
    this.#seat?.leave();
    this.#onLost(cause);
    for (const reject of this.#pending) reject(this.#lost);
    this.#pending.clear();
  }

  #takeSeat(beside: WorkerSeat | undefined, onEvent: (event: EngineEvent) => void): Promise<Transport> {
    return new Promise((resolve) => {
      const onFailure = (cause: string): void => this.end(cause);
      this.#seat = beside?.worker.addSeat(beside, onFailure) ?? new EngineWorker().firstSeat(onFailure);
      const { endpoint } = this.#seat;
      const remote = wrap<Transport>(endpoint);
      endpoint.addEventListener('message', (message) => {
        const { data } = message as MessageEvent<WorkerMessage>;
        if (data.event) onEvent(data.event);
        else if (data.changes) onEvent({ type: 'changes', changes: unflattenChanges(data.changes), ...data.notes });
        else if (data.ready) resolve({ boot: remote.boot, invoke: remote.invoke });
      });
    });
  }
}
