// The one way for a request to leave a process. Each request, and each redirect, is routed and checked here.
import { asSystemError } from '../../fs/errors.ts';
import type { Kernel } from '../kernel.ts';
import { HttpStream, hasNoBody, protocolError } from './http-stream.ts';
import { createResponse, type HttpRequest, type HttpResponse } from './messages.ts';
import { askOutside } from './outside.ts';
import { reported } from './report.ts';
import { addressOf, findOrigin, isLoopback, NetworkError, parseUrl } from './rules.ts';
import { connectTo, listenerAt } from './socket.ts';

export interface NetworkRequest {
  readonly url: string;
  readonly method?: string;
  readonly headers?: HeadersInit;
  readonly body?: Uint8Array;
  /** How many redirects to follow. Without it, a redirect is the response. */
  readonly maxRedirects?: number;
  /** Hears of each redirect that is followed. */
  onRedirect?(response: HttpResponse): void;
}

const REDIRECTS = [301, 302, 303, 307, 308];

const capitalize = (name: string): string => name.replace(/\b[a-z]/g, (letter) => letter.toUpperCase());

async function askSandboxServer(kernel: Kernel, request: HttpRequest, signal: AbortSignal): Promise<HttpResponse> {
  const { method, body } = request;
  const url = new URL(request.url);
  const socket = connectTo(kernel, addressOf(url)).retain();
  signal.addEventListener('abort', () => socket.release());
  const stream = new HttpStream(socket, signal);
  const headers = new Headers(request.headers);
  const host = headers.get('host') ?? url.host;
  for (const name of ['host', 'transfer-encoding', 'content-length']) headers.delete(name);
  if (body || /^(POST|PUT|PATCH)$/.test(method)) headers.set('content-length', String(body?.length ?? 0));
  try {
    await stream.writeHead({
      firstLine: `${method} ${url.pathname}${url.search} HTTP/1.1`,
      headerList: [['host', host], ...headers].map(([name, value]) => [capitalize(name), value]),
    });
    if (body) await stream.write(body);
  } catch (error) {
    // Ignore the failed write: a server that has stopped reading the request may still have sent an answer.
    asSystemError(error);
  }
  for (;;) {
    const head = await stream.readHead();
    if (!head) throw new NetworkError('empty', 'Empty reply from server');
    const [, version, code, statusText = ''] = /^(HTTP\/\d\.\d) +(\d{3})(?: (.*))?$/.exec(head.firstLine) ?? [];
    if (!version) throw protocolError('The server does not answer in HTTP/1');
    const status = Number(code);
    if (status < 200 && status !== 101) continue;
    const blocks = hasNoBody(method, status) ? undefined : stream.readBody(new Headers(head.headerList), 'response');
    const read = async (): Promise<Uint8Array | null> => (await blocks?.next())?.value ?? null;
    return createResponse({ url: request.url, version, status, statusText, headerList: head.headerList }, read);
  }
}

function ask(kernel: Kernel, request: HttpRequest, signal: AbortSignal): Promise<HttpResponse> {
  signal.throwIfAborted();
  const address = addressOf(new URL(request.url));
  if (listenerAt(kernel, address)) return askSandboxServer(kernel, request, signal);
  if (isLoopback(address.host) && !findOrigin(kernel.network, address))
    throw new NetworkError(
      'connection',
      `Failed to connect to ${address.host} port ${address.port}: Connection refused`,
    );
  return askOutside(kernel, request, signal);
}

/** Makes a request and follows its redirects. Rejects with `NetworkError`. Abort the signal when done, to hang up. */
export async function follow(kernel: Kernel, request: NetworkRequest, signal: AbortSignal): Promise<HttpResponse> {
  let url = parseUrl(request.url);
  let { method = 'GET', body } = request;
  const headers = new Headers(request.headers);
  for (let followed = 0; ; followed++) {
    const hop = new AbortController();
    if (signal.aborted) hop.abort(signal.reason);
    signal.addEventListener('abort', () => hop.abort(signal.reason));
    const sent = { url: url.href, method, headers: [...headers], body };
    const response = await reported(kernel, sent, () => ask(kernel, sent, hop.signal));
    const location = REDIRECTS.includes(response.status) ? response.headers.get('location') : null;
    if (location === null || request.maxRedirects === undefined) return response;
    hop.abort();
    if (followed >= request.maxRedirects)
      throw new NetworkError('redirects', `Maximum (${followed}) redirects followed`);
    request.onRedirect?.(response);
    const next = parseUrl(location, url);
    if (next.origin !== url.origin) for (const name of ['authorization', 'cookie', 'host']) headers.delete(name);
    if (response.status === 303 ? method !== 'HEAD' : response.status < 303 && method === 'POST') {
      [method, body] = ['GET', undefined];
      headers.delete('content-type');
    }
    url = next;
  }
}
