// What differs between browsers and Node. Import `#platform`, which the build points at the right one.
import type { Endpoint } from 'comlink';

export type WorkerKind = 'engine' | 'guest';

export interface WorkerHandle {
  readonly endpoint: Endpoint;
  /** Sets whether the worker keeps a Node process from exiting. Does nothing in a browser. */
  hold(held: boolean): void;
  /** Ends the worker at once, without a call of its `onFailure`. Whoever started the worker must call this. */
  terminate(): void;
}

export interface Platform {
  /** Starts a worker. `onFailure` is called if the worker does not load or dies, possibly more than once. */
  startWorker(kind: WorkerKind, onFailure: (cause: string) => void): WorkerHandle;
  /**
   * Runs a script in a worker of a sandboxed frame, which only workers of the same `owner` share. Gives nothing outside
   * a page, or under a Content Security Policy that forbids inline scripts, `eval` or blob workers.
   */
  startInFrame?(owner: object, script: string, onFailure: (cause: string) => void): Promise<WorkerHandle | undefined>;
  /** Inside a worker: the endpoint that leads to whoever started the worker. */
  parentEndpoint(): Endpoint;
  /** Reads a file that ships with the library, and rejects if it cannot. `total` is 0 where the size is not known. */
  loadAsset(url: string, onProgress: (loaded: number, total: number) => void): Promise<Uint8Array>;
  /** Whether a guest's worker has a stack of many megabytes. A browser gives it about one. */
  readonly hasDeepStack?: boolean;
  /** Inside a worker: gives the data of the next message, if one has come, without a turn of the event loop. Browsers cannot. */
  readonly receiveNow?: (port: MessagePort) => unknown;
}
