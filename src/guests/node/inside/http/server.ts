// `http.Server` and its responses.
import { STATUS_CODES } from 'unenv/node/internal/http/constants';
import { Buffer } from '../builtins/buffer.ts';
import { codedError } from '../errors.ts';
import { nextTick } from '../loop.ts';
import { Server as TcpServer } from '../net/server.ts';
import type { Socket } from '../net/socket.ts';
import { IncomingMessage, readMessages } from './incoming.ts';
import { type GivenHeaders, OutgoingMessage, validateHeaderValue } from './outgoing.ts';

type Listener = (request: IncomingMessage, response: ServerResponse) => void;

interface Options {
  readonly IncomingMessage?: typeof IncomingMessage;
  readonly ServerResponse?: typeof ServerResponse;
  readonly keepAliveTimeout?: number;
}

export class ServerResponse extends OutgoingMessage {
  req: IncomingMessage;
  statusCode = 200;
  statusMessage: string | undefined;
  _keepAliveMs = 0;

  constructor(request: IncomingMessage) {
    super();
    this.req = request;
    this.sendDate = true;
    this._hasBody = request.method !== 'HEAD';
    this.useChunkedEncodingByDefault = !(request.httpVersionMinor < 1);
  }

  writeHead(
    status: number,
    reason?: string | GivenHeaders,
    headers = typeof reason === 'string' ? undefined : reason,
  ): this {
    this._checkUnsent('write');
    const code = status | 0;
    if (code < 100 || code > 999)
      throw codedError('ERR_HTTP_INVALID_STATUS_CODE', `Invalid status code: ${status}`, RangeError);
    this.statusCode = code;
    this.statusMessage =
      typeof reason === 'string' ? reason : this.statusMessage || Reflect.get(STATUS_CODES, code) || 'unknown';
    validateHeaderValue('statusMessage', this.statusMessage);
    this._takeHeaders(headers);
    if (code === 204 || code === 304 || code < 200) this._hasBody = false;
    this._storeHeader(`HTTP/1.1 ${code} ${this.statusMessage}`, Math.floor(this._keepAliveMs / 1000));
    return this;
  }

  writeContinue(done?: () => void): void {
    this._sendRaw(Buffer.from('HTTP/1.1 100 Continue\r\n\r\n'), done);
  }

  assignSocket(socket: Socket): void {
    this._attach(socket);
  }

  detachSocket(socket: Socket): void {
    Object.assign(socket, { _httpMessage: null });
    this.socket = null;
  }

  _implicitHeader(): void {
    this.writeHead(this.statusCode);
  }
}

/** One client's socket. Its responses leave in the order of its requests. */
class Connection {
  readonly #server: Server;
  readonly #socket: Socket;
  readonly #responses: ServerResponse[] = [];
  readonly #listeners: Record<string, (error: Error) => void>;

  constructor(server: Server, socket: Socket) {
    this.#server = server;
    this.#socket = socket;
    this.#listeners = {
      end: () => socket.end(),
      drain: () => this.#responses[0]?._onDrain(),
      timeout: () => this.#onTimeout(),
      error: (error) => server.emit('clientError', error, socket),
      close: () => this.#onClose(),
    };
    for (const [name, listener] of Object.entries(this.#listeners)) socket.on(name, listener);
    server._idle.add(socket);
    if (server.timeout) socket.setTimeout(server.timeout);
    readMessages(socket, 'REQUEST', {
      create: () => new (server._classes.IncomingMessage ?? IncomingMessage)(socket),
      onHead: (request) => this.#onRequest(request),
      takesUpgrade: ({ upgrade, method }) => upgrade && (method === 'CONNECT' || server.listenerCount('upgrade') > 0),
      onUpgrade: (request, rest) => this.#handOver(request, rest),
      onError: (error) => {
        if (!server.emit('clientError', error, socket))
          socket.end('HTTP/1.1 400 Bad Request\r\nConnection: close\r\n\r\n').destroySoon();
      },
    });
  }

  #onRequest(request: IncomingMessage): false {
    const [server, socket] = [this.#server, this.#socket];
    const response = new (server._classes.ServerResponse ?? ServerResponse)(request);
    response.shouldKeepAlive = request._keepsAlive;
    response._keepAliveMs = server.keepAliveTimeout;
    response.on('finish', () => this.#onFinish(response));
    if (server._idle.delete(socket)) socket.setTimeout?.(server.timeout);
    if (this.#responses.push(response) === 1) response.assignSocket(socket);
    if (/100-continue/i.test(String(request.headers.expect))) {
      if (server.emit('checkContinue', request, response)) return false;
      response.writeContinue();
    }
    try {
      server.emit('request', request, response);
    } catch (error) {
      // Thrown through the parser, it would spoil the rest of the connection.
      nextTick(() => {
        throw error;
      });
    }
    return false;
  }

  #onFinish(response: ServerResponse): void {
    const [server, socket] = [this.#server, this.#socket];
    this.#responses.shift();
    response.req._dump();
    response.detachSocket(socket);
    nextTick(() => response._close());
    if (this.#responses.length > 0 && response.shouldKeepAlive) this.#responses[0].assignSocket(socket);
    else if (!response.shouldKeepAlive || server._isClosing)
      socket.end(() => response.req.complete && socket.destroy());
    else {
      server._idle.add(socket);
      socket.setTimeout?.(server.keepAliveTimeout);
    }
  }

  #onTimeout(): void {
    const [response] = this.#responses;
    const heard = [response?.req, response, this.#server].map((emitter) => emitter?.emit('timeout', this.#socket));
    if (!heard.includes(true)) this.#socket.destroy();
  }

  #onClose(): void {
    this.#server._idle.delete(this.#socket);
    for (const response of this.#responses.splice(0)) {
      response.req._abort();
      response._close();
      response.req.destroy();
    }
  }

  #handOver(request: IncomingMessage, rest: Buffer): void {
    const socket = this.#socket;
    for (const [name, listener] of Object.entries(this.#listeners)) socket.off(name, listener);
    this.#server._idle.delete(socket);
    socket.setTimeout(0);
    if (!this.#server.emit(request.method === 'CONNECT' ? 'connect' : 'upgrade', request, socket, rest))
      socket.destroy();
  }
}

export class Server extends TcpServer {
  timeout = 0;
  keepAliveTimeout: number;
  _classes: Options;
  /** The connections that wait for their next request. */
  _idle = new Set<Socket>();

  constructor(first?: Options | Listener, listener = typeof first === 'function' ? first : undefined) {
    super({ allowHalfOpen: true });
    this._classes = typeof first === 'object' && first ? first : {};
    this.keepAliveTimeout = this._classes.keepAliveTimeout ?? 5000;
    if (listener) this.on('request', listener);
    this.on('connection', function (this: Server, socket: Socket) {
      new Connection(this, socket);
    });
  }

  override close(callback?: (error?: Error) => void): this {
    this.closeIdleConnections();
    return super.close(callback);
  }

  closeIdleConnections(): void {
    for (const socket of this._idle) socket.destroy();
  }

  closeAllConnections(): void {
    for (const socket of this._sockets) socket.destroy();
  }

  setTimeout(ms: number, callback?: () => void): this {
    this.timeout = ms;
    return callback ? this.on('timeout', callback) : this;
  }
}
