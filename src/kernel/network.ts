// HTTP for commands: to a server in the sandbox, or through the gateway to the outside.
import { follow, type NetworkRequest } from './net/client.ts';
import type { HttpResponse } from './net/messages.ts';
import { NetworkError } from './net/rules.ts';
import type { Process } from './process.ts';
import type { Task } from './task.ts';

export { NetworkError, type NetworkFault } from './net/rules.ts';
export type { HttpResponse, NetworkRequest };

/** One request of a process. Call `close` in a `finally`, so that a kill ends the connection too. */
export class Transfer {
  readonly #proc: Process;
  readonly #controller = new AbortController();
  readonly #timer: ReturnType<typeof setTimeout> | undefined;
  #response: HttpResponse | undefined;

  /** `timeoutMs` is for the whole transfer. */
  constructor(proc: Process, timeoutMs = 0) {
    this.#proc = proc;
    const expire = (): void =>
      this.#controller.abort(new NetworkError('timeout', `Operation timed out after ${timeoutMs} milliseconds`));
    this.#timer = timeoutMs > 0 && timeoutMs < 2 ** 31 ? setTimeout(expire, timeoutMs) : undefined;
  }

  *start(request: NetworkRequest): Task<HttpResponse> {
    this.#response = yield* this.#proc.await(follow(this.#proc.kernel, request, this.#controller.signal));
    return this.#response;
  }

  /** The body's next block, or `null` at its end. */
  *read(): Task<Uint8Array | null> {
    return this.#response ? yield* this.#proc.await(this.#response.read()) : null;
  }

  close(): void {
    clearTimeout(this.#timer);
    this.#controller.abort();
  }
}
