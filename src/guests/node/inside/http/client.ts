// `http.request`, and the agent that finds a socket for it.
import EventEmitter from 'events/events.js';
import { bound } from '../async-context.ts';
import { Buffer } from '../builtins/buffer.ts';
import { abortError, codedError, onAbort } from '../errors.ts';
import { nextTick } from '../loop.ts';
import { connect, type Socket } from '../net/socket.ts';
import { IncomingMessage, readMessages } from './incoming.ts';
import { type GivenHeaders, OutgoingMessage, validateHeaderName } from './outgoing.ts';

type OnSocket = (error: Error | null, socket?: Socket) => void;

export interface RequestOptions {
  readonly protocol?: string;
  readonly host?: string;
  readonly hostname?: string;
  readonly port?: number | string;
  readonly path?: string | null;
  readonly socketPath?: string;
  readonly method?: string;
  readonly headers?: GivenHeaders;
  readonly auth?: string;
  readonly agent?: Agent | false;
  readonly setHost?: boolean;
  readonly timeout?: number;
  readonly signal?: AbortSignal;
  readonly keepAlive?: boolean;
  createConnection?(options: RequestOptions, done: OnSocket): Socket | undefined;
}

export class Agent extends EventEmitter {
  options: RequestOptions;
  keepAlive: boolean;
  maxSockets = Infinity;
  /** By `getName`. Subclasses expect the first two, which stay empty here. */
  requests = {};
  sockets = {};
  freeSockets: Record<string, Socket[]> = {};

  constructor(options: RequestOptions = {}) {
    super();
    this.options = options;
    this.keepAlive = options.keepAlive ?? false;
    Object.assign(this, { defaultPort: 80, protocol: 'http:' });
  }

  declare defaultPort: number;
  declare protocol: string;

  getName({ host, port }: RequestOptions): string {
    return `${host}:${port}:`;
  }

  createConnection(options: RequestOptions, _done?: OnSocket): Socket | undefined {
    return connect(options);
  }

  createSocket(_request: ClientRequest, options: RequestOptions, done: OnSocket): void {
    const socket = this.createConnection(options, done);
    if (socket) done(null, socket);
  }

  addRequest(request: ClientRequest, options: RequestOptions): void {
    const name = this.getName(options);
    const free = this.freeSockets[name]?.pop();
    request._release = (socket) => this._keep(name, socket);
    if (free?.writable) {
      request.reusedSocket = true;
      request.onSocket(free.ref());
    } else
      this.createSocket(request, { ...options, ...this.options }, (error, socket) => request.onSocket(socket, error));
  }

  destroy(): void {
    for (const socket of Object.values(this.freeSockets).flat()) socket.destroy();
  }

  _keep(name: string, socket: Socket): void {
    this.freeSockets[name] ??= [];
    const free = this.freeSockets[name];
    free.push(socket.unref().setTimeout(0));
    if (socket.listenerCount('error') > 0) return;
    socket.on('error', () => {}).once('close', () => free.includes(socket) && free.splice(free.indexOf(socket), 1));
  }
}

function optionsIn(target: string | URL): RequestOptions {
  const { protocol, hostname, port, pathname, search, username, password } = new URL(target);
  const auth = username || password ? decodeURIComponent(`${username}:${password}`) : undefined;
  return { protocol, hostname: hostname.replace(/^\[|\]$/g, ''), ...(port && { port }), path: pathname + search, auth };
}

export class ClientRequest extends OutgoingMessage {
  method: string;
  path: string;
  host: string;
  protocol: string;
  agent: Agent;
  res: IncomingMessage | null = null;
  aborted = false;
  reusedSocket = false;
  /** Takes back a socket that can serve another request. */
  _release: ((socket: Socket) => void) | undefined;
  _hasFailed = false;

  /** Takes `(url?, options?, callback?)`. */
  constructor(args: unknown[], defaultAgent: Agent) {
    super();
    const given = args.map((arg) => {
      if (typeof arg === 'string' || arg instanceof URL) return optionsIn(arg);
      return typeof arg === 'object' ? arg : {};
    });
    const options: RequestOptions = Object.assign({}, ...given);
    const agent =
      options.agent === false ? new (defaultAgent.constructor as typeof Agent)() : (options.agent ?? defaultAgent);
    const port = Number(options.port || defaultAgent.defaultPort);
    this.agent = agent;
    this.protocol = options.protocol || defaultAgent.protocol;
    this.host = options.hostname || options.host || 'localhost';
    this.path = options.path || '/';
    this.method = options.method?.toUpperCase() || 'GET';
    this._check(defaultAgent.protocol);
    this.useChunkedEncodingByDefault = !/^(GET|HEAD|DELETE|OPTIONS|TRACE|CONNECT)$/.test(this.method);
    this.shouldKeepAlive = agent.keepAlive && !options.createConnection;
    this._setFirstHeaders(options, port === defaultAgent.defaultPort ? '' : `:${port}`);
    const callback = args.find((arg) => typeof arg === 'function') as (() => void) | undefined;
    if (callback) this.once('response', bound(callback));
    if (options.timeout) this.setTimeout(options.timeout);
    this.once(
      'close',
      onAbort(options.signal, () => this.destroy(abortError(options.signal))),
    );
    const place = { ...options, host: this.host, port, path: options.socketPath ?? null, signal: undefined };
    if (!options.createConnection) agent.addRequest(this, place);
    else {
      const socket = options.createConnection(place, (error, later) => this.onSocket(later, error));
      if (socket) this.onSocket(socket);
    }
  }

  abort(): void {
    if (!this.aborted) nextTick(() => this.emit('abort'));
    this.aborted = true;
    this.destroy();
  }

  override destroy(error?: Error): this {
    return this._closed ? this : super.destroy(error);
  }

  /** A connection inside the sandbox has no delay, and cannot go stale. */
  setNoDelay(): void {}

  setSocketKeepAlive(): void {}

  onSocket(socket: Socket | undefined, error?: Error | null): void {
    nextTick(() => {
      if (socket && !this.socket) this._use(socket);
      else if (error) {
        this._fail(error);
        this._close();
      }
    });
  }

  _implicitHeader(): void {
    this._storeHeader(`${this.method} ${this.path} HTTP/1.1`);
  }

  _check(protocol: string): void {
    validateHeaderName(this.method, 'Method');
    if (/[^\x21-\xff]/.test(this.path))
      throw codedError('ERR_UNESCAPED_CHARACTERS', 'Request path contains unescaped characters', TypeError);
    if (this.protocol !== protocol && this.protocol !== this.agent.protocol)
      throw codedError(
        'ERR_INVALID_PROTOCOL',
        `Protocol "${this.protocol}" not supported. Expected "${protocol}"`,
        TypeError,
      );
  }

  _setFirstHeaders({ headers, auth, setHost }: RequestOptions, portSuffix: string): void {
    this._takeHeaders(headers);
    if (setHost !== false && !this.hasHeader('host'))
      this.setHeader('Host', (this.host.includes(':') ? `[${this.host}]` : this.host) + portSuffix);
    if (auth && !this.hasHeader('authorization'))
      this.setHeader('Authorization', `Basic ${Buffer.from(auth).toString('base64')}`);
    if (this.hasHeader('expect')) this.flushHeaders();
  }

  _fail(error: Error): void {
    if (this._hasFailed) return;
    this._hasFailed = true;
    this.emit('error', error);
  }

  _use(socket: Socket): void {
    const listeners = Object.entries({
      // A server may answer and hang up before it has read the whole request.
      error: (error: Error) => this.res?.complete || this._fail(error),
      drain: () => this._onDrain(),
      timeout: () => [this, this.res].map((emitter) => emitter?.emit('timeout')),
      end: () => socket.destroy(),
      close: () => {
        if (this.res) this.res._abort();
        else this._fail(codedError('ECONNRESET', 'socket hang up'));
        this._close();
      },
    });
    const letGo = (): void => {
      stopReading();
      for (const [name, listener] of listeners) socket.off(name, listener);
    };
    const stopReading = readMessages(socket, 'RESPONSE', {
      create: () => Object.assign(new IncomingMessage(socket), { req: this }),
      onHead: (response) => this._onHead(response),
      onComplete: (response) => {
        if (response !== this.res) return;
        if (!this._release || !this.shouldKeepAlive || !response._keepsAlive || !this.finished)
          return void socket.destroy();
        letGo();
        this._release(socket);
        this.destroyed = true;
        response.once('close', () => this._close());
      },
      takesUpgrade: ({ upgrade }) => upgrade || this.method === 'CONNECT',
      onUpgrade: (response, rest) => {
        letGo();
        if (!this.emit(this.method === 'CONNECT' ? 'connect' : 'upgrade', response, socket, rest)) socket.destroy();
        this._close();
      },
      onError: (error) => socket.destroy(error),
    });
    for (const [name, listener] of listeners) socket.on(name, listener);
    this._attach(socket);
  }

  _onHead(response: IncomingMessage): boolean {
    const status = response.statusCode as number;
    if (status === 100) this.emit('continue');
    if (status < 200 && status !== 101) this.emit('information', response);
    else {
      this.res = response;
      if (!this.emit('response', response)) response._dump();
    }
    return this.method === 'HEAD' || status < 200 || status === 204 || status === 304;
  }
}
