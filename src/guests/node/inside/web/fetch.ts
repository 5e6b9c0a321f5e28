// `fetch`, over `http`. So it reaches the sandbox's own servers, and whatever `network` allows.
import type { Readable } from 'node:stream';
import { Buffer } from '../builtins/buffer.ts';
import { readableToWeb, stream } from '../builtins/stream.ts';
import { zlib } from '../builtins/zlib.ts';
import { onAbort } from '../errors.ts';
import type { IncomingMessage } from '../http/incoming.ts';
import { http, https } from '../http/index.ts';
import { NULL_BODY_STATUSES, Request, Response } from './messages.ts';

interface Hop {
  readonly url: URL;
  readonly method: string;
  readonly headers: Headers;
  readonly body: Uint8Array | undefined;
}

const MAX_REDIRECTS = 20;
const DEFAULT_HEADERS = {
  accept: '*/*',
  'accept-language': '*',
  'user-agent': 'node',
  'accept-encoding': 'gzip, deflate',
};

const failure = (cause: unknown): TypeError => new TypeError('fetch failed', { cause });

function send({ url, method, headers, body }: Hop, signal: AbortSignal): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    if (!/^https?:$/.test(url.protocol)) throw failure(new Error(`unknown scheme ${url.protocol}`));
    const all = { ...DEFAULT_HEADERS, ...Object.fromEntries(headers), ...(body && { 'content-length': body.length }) };
    const request = (url.protocol === 'https:' ? https : http).request(url, { method, headers: all }, resolve);
    const abort = (): unknown => (request.res ?? request).destroy(signal.reason);
    request.once('close', onAbort(signal, abort));
    request.on('error', (error) => reject(signal.aborted ? signal.reason : failure(error))).end(body);
  });
}

function redirected(hop: Hop, status: number, location: string): Hop {
  const url = new URL(location, hop.url);
  const headers = new Headers(hop.headers);
  if (url.origin !== hop.url.origin) for (const name of ['authorization', 'cookie', 'host']) headers.delete(name);
  const becomesGet = status === 303 ? hop.method !== 'HEAD' : status < 303 && hop.method === 'POST';
  if (!becomesGet) return { ...hop, url, headers };
  for (const name of ['content-type', 'content-length']) headers.delete(name);
  return { url, method: 'GET', headers, body: undefined };
}

function responseOf(message: IncomingMessage, { url, method }: Hop, wasRedirected: boolean): Response {
  const { statusCode: status, statusMessage, rawHeaders } = message;
  const headers = new Headers();
  for (let index = 0; index < rawHeaders.length; index += 2) headers.append(rawHeaders[index], rawHeaders[index + 1]);
  const hasBody = method !== 'HEAD' && !NULL_BODY_STATUSES.includes(status as number);
  const isPacked = hasBody && /^(gzip|deflate)$/i.test(headers.get('content-encoding') ?? '');
  const source: Readable = isPacked
    ? stream.pipeline(message, zlib.createUnzip() as Readable & NodeJS.WritableStream, () => {})
    : message;
  if (!hasBody) message.resume();
  const response = new Response(hasBody ? readableToWeb(source) : null, { statusText: statusMessage ?? '', headers });
  return Object.assign(response, { status, type: 'basic', url: url.href.split('#')[0], redirected: wasRedirected });
}

function dataResponse(url: string): Response {
  const [, type, base64, data] = /^data:(.*?)(;base64)?,(.*)$/s.exec(url) ?? [];
  const text = decodeURIComponent(data);
  return new Response(base64 ? Buffer.from(text, 'base64') : text, {
    headers: { 'content-type': type || 'text/plain' },
  });
}

export async function fetch(input: unknown, init?: RequestInit): Promise<Response> {
  const request = new Request(input, init);
  const { url, method, headers, signal, redirect } = request;
  if (url.startsWith('data:')) return dataResponse(url);
  let hop: Hop = { url: new URL(url), method, headers, body: request._content ? await request.bytes() : undefined };
  for (let count = 0; ; count++) {
    signal.throwIfAborted();
    const message = await send(hop, signal);
    const [status, location] = [message.statusCode as number, message.headers.location];
    if (!/^30[12378]$/.test(String(status)) || !location || redirect === 'manual')
      return responseOf(message, hop, count > 0);
    message.resume();
    if (redirect === 'error') throw failure(new Error('unexpected redirect'));
    if (count === MAX_REDIRECTS) throw failure(new Error('redirect count exceeded'));
    hop = redirected(hop, status, String(location));
  }
}
