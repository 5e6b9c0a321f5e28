// `fetch` between two frames, with streamed bodies. It does not use comlink, which would let the asking frame reach
// more than `fetch`.

export type Send = (url: string, init: RequestInit) => Promise<Response>;

/** Comes with a port of its own, on which the asker then posts `more` for each block, or `abort`. */
export interface PlainRequest {
  readonly url: string;
  readonly method: string;
  readonly headers: [string, string][];
  readonly body?: ArrayBuffer;
}

interface Reply {
  readonly head?: ResponseInit & { readonly url: string; readonly hasBody: boolean };
  readonly block?: Uint8Array;
  readonly error?: string;
}

export async function flattenRequest(request: Request): Promise<PlainRequest> {
  const { url, method, headers } = request;
  return {
    url,
    method,
    headers: [...headers],
    body: /^(GET|HEAD)$/.test(method) ? undefined : await request.arrayBuffer(),
  };
}

async function answer({ url, method, headers, body }: PlainRequest, replyPort: MessagePort, send: Send): Promise<void> {
  const controller = new AbortController();
  const post = (reply: Reply): void => replyPort.postMessage(reply);
  const fail = (error: unknown): void => post({ error: error instanceof Error ? error.message : String(error) });
  let reader: ReadableStreamDefaultReader<Uint8Array> | undefined;
  replyPort.onmessage = ({ data }) => {
    if (data === 'abort') controller.abort();
    else reader?.read().then(({ value }) => post({ block: value }), fail);
  };
  try {
    const response = await send(url, { method, headers: new Headers(headers), body, signal: controller.signal });
    const { status, statusText } = response;
    reader = response.body?.getReader();
    const hasBody = reader !== undefined && ![204, 205, 304].includes(status);
    post({ head: { status, statusText, headers: [...response.headers], url: response.url || url, hasBody } });
  } catch (error) {
    fail(error);
  }
}

export function serveFetch(port: MessagePort, send: Send): void {
  port.onmessage = ({ data, ports: [replyPort] }) => void answer(data, replyPort, send);
}

export const fetchOver =
  (port: MessagePort): typeof fetch =>
  async (input, init) => {
    const request = new Request(input, init);
    const { signal } = request;
    const plain = await flattenRequest(request);
    signal.throwIfAborted();
    const { port1: replyPort, port2 } = new MessageChannel();
    const hangUp = (): void => replyPort.postMessage('abort');
    let rejectPending: (reason: unknown) => void;
    signal.addEventListener('abort', () => {
      hangUp();
      // The listener must hold on to the request, or else the signal could be collected with it.
      rejectPending(request.signal.reason);
    });
    const nextReply = (): Promise<Reply> =>
      new Promise((resolve, reject) => {
        signal.throwIfAborted();
        rejectPending = reject;
        replyPort.onmessage = ({ data }: MessageEvent<Reply>) =>
          data.error === undefined ? resolve(data) : reject(new TypeError(data.error));
      });

    port.postMessage(plain, [port2]);
    const { head } = await nextReply();
    const body = new ReadableStream<Uint8Array>({
      async pull(controller) {
        if (!head?.hasBody) return controller.close();
        replyPort.postMessage('more');
        const { block } = await nextReply();
        if (block) return controller.enqueue(block);
        controller.close();
        replyPort.close();
      },
      cancel: hangUp,
    });
    return Object.defineProperties(new Response(head?.hasBody ? body : null, head), {
      url: { value: head?.url },
      redirected: { value: head?.url.split('#')[0] !== plain.url.split('#')[0] },
    });
  };
