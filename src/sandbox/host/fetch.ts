import { requestOver } from '../../kernel/net/messages.ts';
import { NetworkError } from '../../kernel/net/rules.ts';
import type { SandboxHost } from './sandbox-host.ts';

/** By the request's `redirect`. Without a number, a redirect is itself the answer. */
const MAX_REDIRECTS = { follow: 20, error: 0, manual: undefined };
const NULL_BODY_STATUSES = [204, 205, 304];

/** `fetch` from inside the sandbox: `localhost` means its servers, and any other host is subject to `network`. */
export async function fetchFromSandbox(
  host: SandboxHost,
  input: RequestInfo | URL,
  init?: RequestInit,
): Promise<Response> {
  const request = new Request(input, init);
  const { url, method, signal, redirect } = request;
  // In a page, a Request drops headers such as Cookie, which a server in the sandbox may need.
  const headers = new Headers([...request.headers]);
  for (const [name, value] of new Headers(init?.headers)) headers.set(name, value);
  const body = /^(GET|HEAD)$/.test(method) ? undefined : new Uint8Array(await request.arrayBuffer());
  signal.throwIfAborted();

  const exchange = new AbortController();
  const abort = (): void => exchange.abort(signal.reason);
  signal.addEventListener('abort', abort);
  const onEngineLost = (): void => exchange.abort(new TypeError("fetch failed: the sandbox's worker has ended"));
  const stopListening = [
    host.on('restart', onEngineLost),
    host.on('dispose', onEngineLost),
    () => signal.removeEventListener('abort', abort),
  ];
  exchange.signal.addEventListener('abort', () => {
    for (const stop of stopListening) stop();
  });
  const fail = (error: unknown): never => {
    exchange.abort();
    throw error instanceof NetworkError ? new TypeError(`fetch failed: ${error.message}`, { cause: error }) : error;
  };

  const { port1, port2 } = new MessageChannel();
  await host.ask('fetch', port2, MAX_REDIRECTS[redirect]);
  const answer = await requestOver(port1, { url, method, headers: [...headers], body }, exchange.signal).catch(fail);
  const { status, statusText } = answer;
  if (status < 200 || status > 599) fail(new TypeError(`fetch failed: a Response cannot have the status ${status}`));
  const stream = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const block = await answer.read().catch(fail);
      if (block) return controller.enqueue(block);
      controller.close();
      exchange.abort();
    },
    cancel: () => exchange.abort(),
  });
  const hasBody = method !== 'HEAD' && !NULL_BODY_STATUSES.includes(status);
  const response = new Response(hasBody ? stream : null, { status, statusText, headers: answer.headers });
  return Object.defineProperties(response, {
    url: { value: answer.url },
    redirected: { value: answer.url !== url },
    // A page's Response would hide Set-Cookie.
    headers: { value: answer.headers },
  });
}
