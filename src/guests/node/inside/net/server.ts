// `net.Server`, on the kernel's table of ports.
import type { AddressInfo } from 'node:net';
import EventEmitter from 'events/events.js';
import type { SocketAddress } from '../../../../kernel/net/socket.ts';
import { type CodedError, codedError, onAbort } from '../errors.ts';
import { nextTick } from '../loop.ts';
import { sys } from '../natives.ts';
import { startOperation } from '../operations.ts';
import { addressError, describeAddress, endpointOf, portOf, Socket } from './socket.ts';

export interface ServerOptions {
  readonly allowHalfOpen?: boolean;
  readonly pauseOnConnect?: boolean;
}

interface Listening {
  address: SocketAddress;
  fd?: number;
}

/** A program may ask for its port before the kernel has answered, so it picks one itself, below the kernel's own range. */
const OWN_PORTS = { first: 16_384, count: 16_384 };
const MAX_ATTEMPTS = 20;
let lastOwnPort: number | undefined;

function pickPort(): number {
  lastOwnPort = (lastOwnPort ?? new Uint16Array(sys('randomBytes', 2).buffer)[0]) + 1;
  return OWN_PORTS.first + (lastOwnPort % OWN_PORTS.count);
}

export class Server extends EventEmitter {
  maxConnections: number | undefined;
  _options: ServerOptions;
  _listening: Listening | undefined;
  _sockets = new Set<Socket>();
  _holdsProcess = true;
  _isClosing = false;
  _hasToldAddress = false;

  constructor(
    first?: ServerOptions | ((socket: Socket) => void),
    listener = typeof first === 'function' ? first : undefined,
  ) {
    super();
    this._options = typeof first === 'object' && first ? first : {};
    if (listener) this.on('connection', listener);
  }

  get listening(): boolean {
    return this._listening !== undefined;
  }

  /** supertest closes only a server that has this. */
  get _handle(): object | null {
    return this._listening ?? null;
  }

  listen(...args: unknown[]): this {
    const [endpoint, callback] = endpointOf(args);
    const port = portOf(endpoint);
    if (this._listening)
      throw codedError('ERR_SERVER_ALREADY_LISTEN', 'Listen method has been called more than once without closing.');
    if (callback) this.once('listening', callback);
    onAbort(endpoint.signal, () => this.close());
    this._listening = { address: { host: endpoint.host || '::', port: port || pickPort() } };
    this._hasToldAddress = false;
    this._bind(this._listening, port ? 1 : MAX_ATTEMPTS);
    return this;
  }

  address(): AddressInfo | null {
    this._hasToldAddress = true;
    return this._listening ? describeAddress(this._listening.address) : null;
  }

  close(callback?: (error?: Error) => void): this {
    const listening = this._listening;
    const failure = listening ? [] : [codedError('ERR_SERVER_NOT_RUNNING', 'Server is not running.')];
    if (callback) this.once('close', () => callback(...failure));
    if (listening?.fd !== undefined) sys('close', listening.fd);
    this._listening = undefined;
    this._isClosing = true;
    this._closeIfEmpty();
    return this;
  }

  getConnections(callback: (error: null, count: number) => void): this {
    nextTick(() => callback(null, this._sockets.size));
    return this;
  }

  ref(): this {
    this._holdsProcess = true;
    return this;
  }

  unref(): this {
    this._holdsProcess = false;
    return this;
  }

  _bind(listening: Listening, attempts: number): void {
    startOperation('openServer', [listening.address], (error, opened) => {
      if (listening !== this._listening) {
        if (!error) sys('close', opened.fd);
        return;
      }
      if (error?.code === 'EADDRINUSE' && attempts > 1 && !this._hasToldAddress) {
        listening.address = { ...listening.address, port: pickPort() };
        return this._bind(listening, attempts - 1);
      }
      if (error) return this._fail(error, listening.address);
      listening.fd = opened.fd;
      this._accept(listening, opened.fd);
      this.emit('listening');
    });
  }

  _fail(error: CodedError, address: SocketAddress): void {
    this._listening = undefined;
    this.emit('error', addressError('listen', error, address, `: ${error.message.toLowerCase()}`));
  }

  _accept(listening: Listening, fd: number): void {
    const isOpen = (): boolean => listening === this._listening;
    startOperation(
      'accept',
      [fd],
      (error, accepted) => {
        if (!isOpen()) {
          if (!error) sys('close', accepted.fd);
          return;
        }
        if (error) return void this.emit('error', error);
        this._accept(listening, fd);
        if (this._sockets.size >= (this.maxConnections ?? Infinity)) sys('close', accepted.fd);
        else this._welcome(accepted.fd, listening.address, accepted.peer as SocketAddress);
      },
      () => this._holdsProcess && isOpen(),
    );
  }

  _welcome(fd: number, { host, port }: SocketAddress, peer: SocketAddress): void {
    const socket = Object.assign(new Socket({ allowHalfOpen: this._options.allowHalfOpen }), { server: this });
    let shown = host === '::1' ? host : peer.host;
    // On a socket for both families, Linux shows an IPv4 address in this form.
    if (host === '::') shown = `::ffff:${peer.host}`;
    if (this._options.pauseOnConnect) socket.pause();
    socket._connected(fd, { host: shown, port }, { host: shown, port: peer.port });
    this._sockets.add(socket);
    socket.once('close', () => {
      this._sockets.delete(socket);
      this._closeIfEmpty();
    });
    this.emit('connection', socket);
  }

  _closeIfEmpty(): void {
    if (!this._isClosing || this._sockets.size > 0) return;
    this._isClosing = false;
    nextTick(() => this.emit('close'));
  }
}
