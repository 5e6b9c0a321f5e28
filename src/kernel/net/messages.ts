// Requests and responses, and how they cross from one thread to another.
import { compactBytes } from '../../text/bytes.ts';
import { NetworkError, type NetworkFault } from './rules.ts';

export type HeaderList = [name: string, value: string][];

export interface HttpRequest {
  readonly url: string;
  readonly method: string;
  readonly headers: HeaderList;
  readonly body?: Uint8Array;
}

export interface ResponseHead {
  readonly url: string;
  /** Such as `HTTP/1.1`. */
  readonly version: string;
  readonly status: number;
  readonly statusText: string;
  /** In the server's own order and spelling, where those are known. */
  readonly headerList: HeaderList;
}

export interface HttpResponse extends ResponseHead {
  readonly ok: boolean;
  readonly headers: Headers;
  /** The body's next block, or `null` at its end. */
  read(): Promise<Uint8Array | null>;
}

/** Makes one request. Aborting ends the connection, and makes what is pending reject with the signal's reason. */
export type Fetcher = (request: HttpRequest, signal: AbortSignal) => Promise<HttpResponse>;

export const createResponse = (head: ResponseHead, read: HttpResponse['read']): HttpResponse => ({
  ...head,
  ok: head.status >= 200 && head.status < 300,
  headers: new Headers(head.headerList),
  read,
});

/** The answer to a request is its head, and the answer to each `read` after it is a block. */
type Reply = { value: ResponseHead | Uint8Array | null } | { fault: NetworkFault; message: string };

/** Serves the one request that comes over a port. Gives the function that cuts it off. */
export function serveRequest(port: MessagePort, fetcher: Fetcher): () => void {
  const controller = new AbortController();
  let response: HttpResponse;
  async function answer(message: HttpRequest | 'read'): Promise<ResponseHead | Uint8Array | null> {
    if (message === 'read') return response.read().then((block) => block && compactBytes(block));
    response = await fetcher(message, controller.signal);
    const { url, version, status, statusText, headerList } = response;
    return { url, version, status, statusText, headerList };
  }
  function stop(): void {
    controller.abort();
    port.close();
  }
  const reply = (message: Reply): void => port.postMessage(message);
  port.onmessage = ({ data }: MessageEvent<HttpRequest | 'read' | 'stop'>) => {
    if (data === 'stop') stop();
    else {
      answer(data).then(
        (value) => reply({ value }),
        (error) => reply({ fault: error instanceof NetworkError ? error.fault : 'connection', message: error.message }),
      );
    }
  };
  return stop;
}

/** The other end of `serveRequest`. */
export async function requestOver(port: MessagePort, request: HttpRequest, signal: AbortSignal): Promise<HttpResponse> {
  let rejectPending = (_reason: unknown): void => {};
  function stop(): void {
    rejectPending(signal.reason);
    port.postMessage('stop');
    port.close();
  }
  const ask = <Value>(message: HttpRequest | 'read'): Promise<Value> =>
    new Promise((resolve, reject) => {
      signal.throwIfAborted();
      rejectPending = reject;
      port.onmessage = ({ data }: MessageEvent<Reply>) =>
        'value' in data ? resolve(data.value as Value) : reject(new NetworkError(data.fault, data.message));
      port.postMessage(message);
    });
  if (signal.aborted) stop();
  signal.addEventListener('abort', stop);
  const head = await ask<ResponseHead>({ ...request, body: request.body && compactBytes(request.body) });
  return createResponse(head, () => ask('read'));
}
