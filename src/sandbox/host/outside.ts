// The host's side of the gateway: the only place where the sandbox's requests meet `fetch` and the secret headers.
import type { NetworkOptions } from '../../kernel/host.ts';
import {
  createResponse,
  type HeaderList,
  type HttpRequest,
  type HttpResponse,
  serveRequest,
} from '../../kernel/net/messages.ts';
import { checkAllowed, covers, NetworkError } from '../../kernel/net/rules.ts';
import type { SandboxHost } from './sandbox-host.ts';
import { SecretMask } from './secrets.ts';

function describeFailure(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  // Node gives the cause. A browser hides it, and there it is most often CORS.
  if (error.cause instanceof Error) return error.cause.message;
  return error instanceof TypeError ? `${error.message} (in a browser, the server must allow CORS)` : error.message;
}

/** The host's headers for a URL. Those of a longer prefix come later, and so win. */
const hostHeadersFor = (url: URL, byPrefix: NetworkOptions['headers'] = {}): HeaderList =>
  Object.entries(byPrefix)
    .filter(([prefix]) => covers(prefix, url))
    .sort(([a], [b]) => a.length - b.length)
    .flatMap(([, headers]) => Object.entries(headers));

/** Makes one request, without the page's cookies or address. It follows no redirect: the kernel checks each. */
async function fetchOutside(
  network: NetworkOptions | undefined,
  request: HttpRequest,
  signal: AbortSignal,
): Promise<HttpResponse> {
  const url = new URL(request.url);
  const headers = new Headers(request.headers);
  checkAllowed(network, url, request.method, headers);
  const hostHeaders = hostHeadersFor(url, network?.headers);
  for (const [name, value] of hostHeaders) headers.set(name, value);
  const mask = new SecretMask(hostHeaders);
  const fail = (error: unknown): never => {
    throw new NetworkError('connection', mask.hideIn(`Failed to connect to ${url.host}: ${describeFailure(error)}`));
  };
  const send = network?.fetch ?? fetch;
  const init = { method: request.method, headers, body: request.body?.slice(), signal };
  const response = await Promise.resolve()
    .then(() => send(url.href, { ...init, credentials: 'omit', referrerPolicy: 'no-referrer', redirect: 'manual' }))
    .catch(fail);
  if (response.type === 'opaqueredirect') {
    const problem = 'redirects, and a browser hides where to, so it cannot be checked: ask for the final URL';
    throw new NetworkError('refused', `${url.href} ${problem}`);
  }
  const reader = response.body?.getReader();
  const head = {
    url: url.href,
    version: 'HTTP/1.1',
    status: response.status,
    statusText: mask.hideIn(response.statusText),
    headerList: [...response.headers].map(([name, value]): [string, string] => [name, mask.hideIn(value)]),
  };
  return createResponse(
    head,
    mask.hideInStream(async () => (await reader?.read().catch(fail))?.value ?? null),
  );
}

/** Serves one request from the engine. Gives the function that aborts it. */
export const serveOutside = (host: SandboxHost, port: MessagePort): (() => void) =>
  serveRequest(port, (request, signal) => fetchOutside(host.network, request, signal));
