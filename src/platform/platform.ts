// What differs between browsers and Node. Import `#platform`, which the build points at the right one.
import type { Endpoint } from 'comlink';

export type WorkerKind = 'engine' | 'guest';

export interface WorkerHandle {
  readonly endpoint: Endpoint;
  /** Whether the worker should keep Node running. */
  hold(held: boolean): void;
  terminate(): void;
}

export interface Platform {
  /** `onFailure` hears of a worker that does not load or that dies. */
  startWorker(kind: WorkerKind, onFailure: (cause: string) => void): WorkerHandle;
  /**
   * Runs a script in a worker of a sandboxed frame, which only workers of the same `owner` share. Gives nothing outside
   * a page, or under a Content Security Policy that forbids inline scripts, `eval` or blob workers.
   */
  startInFrame?(owner: object, script: string, onFailure: (cause: string) => void): Promise<WorkerHandle | undefined>;
  /** Inside a worker: the line to whoever started it. */
  parentEndpoint(): Endpoint;
  /** Reads a file that ships with the library. `total` is 0 where it is not known. */
  loadAsset(url: string, onProgress: (loaded: number, total: number) => void): Promise<Uint8Array>;
  /** Whether a guest's worker has a stack of many megabytes. A browser gives it about one. */
  readonly hasDeepStack?: boolean;
  /** Inside a worker: gives the data of the next message, if one has come, without a turn of the event loop. Browsers cannot. */
  readonly receiveNow?: (port: MessagePort) => unknown;
}
