// `net.Socket`, on the kernel's sockets.
import type { AddressInfo } from 'node:net';
import type { DuplexOptions } from 'node:stream';
import type { SocketAddress } from '../../../../kernel/net/socket.ts';
import { timers } from '../builtins/timers.ts';
import { abortError, type CodedError, codedError, errnoOf, onAbort, unavailable } from '../errors.ts';
import { startOperation } from '../operations.ts';
import { DescriptorStream } from '../pipes.ts';
import { callable } from '../properties.ts';

export interface SocketOptions extends DuplexOptions {
  readonly port?: number | string;
  readonly host?: string;
  readonly path?: string | null;
  readonly timeout?: number;
}

/** Sorts out `(port, host?, callback?)`, `(path, callback?)` and `(options, callback?)`. */
export function endpointOf(args: unknown[]): [SocketOptions, (() => void) | undefined] {
  const [first, second] = args;
  const callback = args.find((arg) => typeof arg === 'function') as (() => void) | undefined;
  if (typeof first === 'object' && first) return [first, callback];
  if (typeof first === 'string' && Number.isNaN(Number(first))) return [{ path: first }, callback];
  return [
    { port: first === callback ? 0 : (first as number), host: typeof second === 'string' ? second : undefined },
    callback,
  ];
}

export function portOf({ port, path }: SocketOptions): number {
  if (path) throw unavailable(`A socket with a path (${path})`);
  const number = Number(port ?? 0);
  if (Number.isInteger(number) && number >= 0 && number < 2 ** 16) return number;
  throw codedError('ERR_SOCKET_BAD_PORT', `Port should be >= 0 and < 65536. Received ${port}.`, RangeError);
}

export function describeAddress({ host, port }: SocketAddress): AddressInfo {
  const address = host === 'localhost' ? '127.0.0.1' : host;
  return { address, family: address.includes(':') ? 'IPv6' : 'IPv4', port };
}

/** `reason` is put after the code, as Node does for a server. */
export function addressError(
  syscall: string,
  { code = 'EIO', message }: CodedError,
  place: SocketAddress,
  reason = '',
): Error {
  const { address, port } = describeAddress(place);
  const text = `${syscall} ${code}${reason} ${address}:${port}${code === 'ENETUNREACH' ? ` (${message})` : ''}`;
  return Object.assign(codedError(code, text), { errno: errnoOf(code), syscall, address, port });
}

class TcpSocket extends DescriptorStream {
  connecting = false;
  timeout: number | undefined;
  remoteAddress: string | undefined;
  remoteFamily: string | undefined;
  remotePort: number | undefined;
  localAddress: string | undefined;
  localPort: number | undefined;
  _idleTimer: ReturnType<typeof timers.setTimeout> | undefined;

  constructor({ allowHalfOpen = false, signal, timeout }: SocketOptions = {}) {
    super({ allowHalfOpen, emitClose: false });
    onAbort(signal, () => this.destroy(abortError(signal)));
    if (timeout) this.setTimeout(timeout);
  }

  get pending(): boolean {
    return this._fd === undefined;
  }

  get readyState(): string {
    if (this.connecting) return 'opening';
    if (this.readable) return this.writable ? 'open' : 'readOnly';
    return this.writable ? 'writeOnly' : 'closed';
  }

  connect(...args: unknown[]): this {
    const [endpoint, callback] = endpointOf(args);
    const peer = { host: endpoint.host || 'localhost', port: portOf(endpoint) };
    if (callback) this.once('connect', callback);
    this.connecting = true;
    startOperation('connect', [peer], (error, opened) => {
      this.connecting = false;
      if (error) {
        this.destroy(addressError('connect', error, peer));
        return this._open(-1);
      }
      this._connected(opened.fd, opened.local as SocketAddress, peer);
      if (!this.destroyed) for (const event of ['connect', 'ready']) this.emit(event);
    });
    return this;
  }

  _connected(fd: number, local: SocketAddress, peer: SocketAddress): void {
    ({ address: this.remoteAddress, family: this.remoteFamily, port: this.remotePort } = describeAddress(peer));
    ({ address: this.localAddress, port: this.localPort } = describeAddress(local));
    this._open(fd);
    this.read(0);
  }

  address(): AddressInfo | object {
    return this.localAddress ? describeAddress({ host: this.localAddress, port: this.localPort as number }) : {};
  }

  setTimeout(ms: number, callback?: () => void): this {
    this.timeout = ms;
    this._idleTimer?.close();
    this._idleTimer = ms > 0 && !this.destroyed ? timers.setTimeout(() => this.emit('timeout'), ms).unref() : undefined;
    if (callback) this[ms > 0 ? 'once' : 'off']('timeout', callback);
    return this;
  }

  /** A connection inside the sandbox has no delay, and cannot go stale. */
  setNoDelay(): this {
    return this;
  }

  setKeepAlive(): this {
    return this;
  }

  destroySoon(): void {
    if (this.writableFinished) this.destroy();
    else this.end().once('finish', () => this.destroy());
  }

  resetAndDestroy(): this {
    return this.destroy();
  }

  override _onActivity(): void {
    this._idleTimer?.refresh();
  }

  override _final(done: () => void): void {
    this._whenOpen((fd) => {
      if (fd >= 0) startOperation('endWriting', [fd], () => {});
      done();
    });
  }

  override _destroy(error: Error | null, done: (error?: Error | null) => void): void {
    this._idleTimer?.close();
    this._idleTimer = undefined;
    super._destroy(error, done);
    timers.setImmediate(() => this.emit('close', error !== null));
  }
}

Object.defineProperty(TcpSocket, 'name', { value: 'Socket' });

export const Socket = callable(TcpSocket);
export type Socket = TcpSocket;

export function connect(...args: unknown[]): Socket {
  const [endpoint, callback] = endpointOf(args);
  return new Socket(endpoint).connect(endpoint, callback);
}
