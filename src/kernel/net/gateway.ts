// The far end of a socket that leads outside. It reads HTTP requests, and answers with what the host fetches.
import { concatBytes } from '../../text/bytes.ts';
import { encode } from '../../text/codec.ts';
import type { Kernel } from '../kernel.ts';
import { type Head, HttpStream, hasNoBody, protocolError } from './http-stream.ts';
import type { HttpRequest, HttpResponse } from './messages.ts';
import { askOutside } from './outside.ts';
import { reported } from './report.ts';
import { NetworkError } from './rules.ts';
import type { Socket } from './socket.ts';

/** These describe one connection or one encoding of a body, and `fetch` chooses both by itself. */
const CONNECTION_HEADER =
  /^(host|connection|keep-alive|transfer-encoding|content-length|accept-encoding|expect|upgrade|te|proxy-.*)$/i;
const ONLY_HTTP = 'a connection that leaves this sandbox can carry only HTTP/1, without TLS of its own';

async function readRequest(kernel: Kernel, stream: HttpStream, head: Head, origin: string): Promise<HttpRequest> {
  const [, method, path] = /^([A-Z-]+) (\/\S*) HTTP\/1\.[01]$/.exec(head.firstLine) ?? [];
  if (!method) throw protocolError(ONLY_HTTP);
  const headers = new Headers(head.headerList);
  if (headers.has('upgrade')) throw protocolError(ONLY_HTTP);
  if (headers.has('expect')) await stream.write('HTTP/1.1 100 Continue\r\n\r\n');
  const blocks: Uint8Array[] = [];
  let size = 0;
  for await (const block of stream.readBody(headers, 'request')) {
    size += block.length;
    if (size > kernel.limits.memoryBytes)
      throw protocolError(`the request is too large (limit memoryBytes = ${kernel.limits.memoryBytes})`);
    blocks.push(block);
  }
  return {
    url: new URL(origin + path).href,
    method,
    headers: head.headerList.filter(([name]) => !CONNECTION_HEADER.test(name)),
    body: size > 0 ? concatBytes(blocks) : undefined,
  };
}

async function relay(stream: HttpStream, method: string, response: HttpResponse, inChunks: boolean): Promise<void> {
  const { status, statusText, headers } = response;
  const headerList = response.headerList.filter(
    ([name]) => !CONNECTION_HEADER.test(name) && name !== 'content-encoding',
  );
  const isEmpty = hasNoBody(method, status);
  const length = headers.get('content-length');
  // A browser may hide that it has decoded a body, so the stated length is passed on only where no body follows.
  if (isEmpty && length !== null) headerList.push(['content-length', length]);
  if (!isEmpty && inChunks) headerList.push(['transfer-encoding', 'chunked']);
  await stream.writeHead({ firstLine: `HTTP/1.1 ${status} ${statusText}`, headerList });
  if (isEmpty) return;
  for (let block = await response.read(); block; block = await response.read()) {
    if (!inChunks) await stream.write(block);
    else if (block.length > 0)
      await stream.write(concatBytes([encode(`${block.length.toString(16)}\r\n`), block, encode('\r\n')]));
  }
  if (inChunks) await stream.write('0\r\n\r\n');
}

/**
 * Answers with an error status whose text and body name the cause. Closing the connection would tell the program
 * nothing.
 */
async function refuse(stream: HttpStream, { fault, message }: NetworkError): Promise<void> {
  const status = fault === 'protocol' ? 400 : fault === 'refused' || fault === 'off' ? 403 : 502;
  const body = encode(`${message}\n`);
  await stream.writeHead({
    firstLine: `HTTP/1.1 ${status} ${message.replace(/[^ -~]/g, '?')}`,
    headerList: [
      ['content-length', String(body.length)],
      ['connection', 'close'],
    ],
  });
  await stream.write(body);
}

/** Serves one connection until either side ends it. Every request goes to `origin`, whatever its Host header says. */
export async function serveGateway(kernel: Kernel, socket: Socket, origin: string): Promise<void> {
  const connection = new AbortController();
  const stream = new HttpStream(socket, connection.signal);
  const watcher = { wake: () => (socket.broken ? connection.abort() : socket.changed.add(watcher)) };
  watcher.wake();

  /** Says whether the connection stays open. */
  async function serveOne(signal: AbortSignal): Promise<boolean> {
    let hasAnswered = false;
    try {
      const head = await stream.readHead();
      if (!head) return false;
      const request = await readRequest(kernel, stream, head, origin);
      const response = await reported(kernel, request, () => askOutside(kernel, request, signal));
      const isModern = head.firstLine.endsWith('1.1');
      hasAnswered = true;
      await relay(stream, request.method, response, isModern);
      return isModern && !/close/i.test(new Headers(head.headerList).get('connection') ?? '');
    } catch (error) {
      if (error instanceof NetworkError && !hasAnswered) await refuse(stream, error);
      return false;
    }
  }

  for (let isOpen = true; isOpen; ) {
    const exchange = new AbortController();
    connection.signal.onabort = () => exchange.abort();
    isOpen = await serveOne(exchange.signal).finally(() => exchange.abort());
  }
}
