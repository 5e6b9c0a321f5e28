// The one way to the network. Every request, and every redirect, is checked against the sandbox's `network` option.
import type { NetworkOptions } from './host.ts';
import type { Process } from './process.ts';
import type { Task } from './task.ts';

export type NetworkFault = 'off' | 'refused' | 'url' | 'redirects' | 'connection' | 'timeout';

export class NetworkError extends Error {
  readonly fault: NetworkFault;

  constructor(fault: NetworkFault, message: string) {
    super(message);
    this.fault = fault;
  }
}

export interface NetworkRequest {
  readonly url: string;
  readonly method?: string;
  readonly headers?: HeadersInit;
  readonly body?: Uint8Array;
  /** How many redirects to follow. Without it, a redirect is the response. */
  readonly maxRedirects?: number;
  /** Hears of each redirect that is followed. */
  onRedirect?(response: Response): void;
}

const DEFAULT_METHODS = ['GET', 'HEAD'];
const REDIRECTS = [301, 302, 303, 307, 308];
/** Some servers take the method from these. */
const METHOD_HEADERS = ['x-http-method-override', 'x-http-method', 'x-method-override'];
/** A `..` that a server might act on after it has decoded the path. */
const HIDDEN_PARENT = /(\/|%2f|%5c)(\.|%2e){2}(\/|%2f|%5c|;|$)/i;

function parseUrl(text: string, base?: URL): URL {
  if (!URL.canParse(text, base)) throw new NetworkError('url', `not a valid URL: ${text}`);
  const url = new URL(text, base);
  if (!/^https?:$/.test(url.protocol)) throw new NetworkError('url', `only http and https are supported: ${text}`);
  return url;
}

/** A prefix ends at a slash: `/api` covers `/api/v1`, but not `/api-admin`. */
function covers(prefix: string, url: URL): boolean {
  if (!URL.canParse(prefix)) return false;
  const { origin, pathname, search } = new URL(prefix);
  if (origin !== url.origin) return false;
  if (search) return pathname === url.pathname && `${url.search}&`.startsWith(`${search}&`);
  const directory = pathname.replace(/\/?$/, '/');
  return (
    pathname === '/' ||
    pathname === url.pathname ||
    (url.pathname.startsWith(directory) && !HIDDEN_PARENT.test(url.pathname))
  );
}

function checkAllowed(network: NetworkOptions | undefined, url: URL, method: string, headers: Headers): void {
  if (!network) throw new NetworkError('off', `cannot reach ${url.host}: the network is off in this sandbox`);
  if (!network.allow.some((prefix) => covers(prefix, url))) {
    throw new NetworkError('refused', `${url.origin}${url.pathname} is not among the URLs that this sandbox allows`);
  }
  const allowed = (network.methods ?? DEFAULT_METHODS).map((one) => one.toUpperCase());
  const refused = [method, ...METHOD_HEADERS.map((name) => headers.get(name))].find(
    (one) => one !== null && !allowed.includes(one.toUpperCase()),
  );
  if (refused !== undefined)
    throw new NetworkError('refused', `this sandbox allows the methods ${allowed.join(', ')}, but not ${refused}`);
}

function asNetworkError(error: unknown, host: string): NetworkError {
  if (!(error instanceof Error)) throw error;
  if (error instanceof NetworkError) return error;
  // Node gives the cause. A browser hides it, and there it is most often CORS.
  const reason =
    error.cause instanceof Error ? error.cause.message : `${error.message} (in a browser, the server must allow CORS)`;
  return new NetworkError('connection', `Failed to connect to ${host}: ${reason}`);
}

/** `fetch` within what `network` allows, and without the page's cookies or address. Rejects with `NetworkError`. */
async function guardedFetch(
  network: NetworkOptions | undefined,
  request: NetworkRequest,
  signal?: AbortSignal,
): Promise<Response> {
  let url = parseUrl(request.url);
  let { method = 'GET', body } = request;
  const headers = new Headers(request.headers);
  for (let followed = 0; ; followed++) {
    checkAllowed(network, url, method, headers);
    const init = { method, headers, body: body?.slice(), signal };
    const response = await fetch(url, {
      ...init,
      credentials: 'omit',
      referrerPolicy: 'no-referrer',
      redirect: 'manual',
    }).catch((error) => {
      throw asNetworkError(error, url.host);
    });
    if (response.type === 'opaqueredirect') {
      throw new NetworkError(
        'refused',
        `${url.href} redirects, and a browser hides where to, so it cannot be checked: ask for the final URL`,
      );
    }
    const location = REDIRECTS.includes(response.status) ? response.headers.get('location') : null;
    if (location === null || request.maxRedirects === undefined) return response;
    await response.body?.cancel();
    if (followed >= request.maxRedirects)
      throw new NetworkError('redirects', `Maximum (${followed}) redirects followed`);
    request.onRedirect?.(response);
    const next = parseUrl(location, url);
    if (next.origin !== url.origin) for (const name of ['authorization', 'cookie']) headers.delete(name);
    if (response.status === 303 ? method !== 'HEAD' : response.status < 303 && method === 'POST') {
      [method, body] = ['GET', undefined];
      headers.delete('content-type');
    }
    url = next;
  }
}

/** One request of a process. Call `close` in a `finally`, so that a kill ends the connection too. */
export class Transfer {
  readonly #proc: Process;
  readonly #controller = new AbortController();
  readonly #timer: ReturnType<typeof setTimeout> | undefined;
  #reader: ReadableStreamDefaultReader<Uint8Array> | undefined;
  #host = '';

  /** `timeoutMs` is for the whole transfer. */
  constructor(proc: Process, timeoutMs = 0) {
    this.#proc = proc;
    const expire = (): void =>
      this.#controller.abort(new NetworkError('timeout', `Operation timed out after ${timeoutMs} milliseconds`));
    this.#timer = timeoutMs > 0 && timeoutMs < 2 ** 31 ? setTimeout(expire, timeoutMs) : undefined;
  }

  *start(request: NetworkRequest): Task<Response> {
    const response = yield* this.#proc.await(guardedFetch(this.#proc.kernel.network, request, this.#controller.signal));
    this.#reader = response.body?.getReader();
    this.#host = new URL(request.url).host;
    return response;
  }

  /** The body's next block, or `null` at its end. */
  *read(): Task<Uint8Array | null> {
    if (!this.#reader) return null;
    const next = this.#reader.read().catch((error) => {
      throw asNetworkError(error, this.#host);
    });
    return (yield* this.#proc.await(next)).value ?? null;
  }

  close(): void {
    clearTimeout(this.#timer);
    this.#controller.abort();
  }
}
