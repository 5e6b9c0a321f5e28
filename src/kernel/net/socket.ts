// TCP inside the sandbox: a connection is two pipes, and the kernel has a table of the ports that are bound.
import { asSystemError, SystemError } from '../../fs/errors.ts';
import type { Kernel } from '../kernel.ts';
import { OpenFile } from '../open-file.ts';
import { Pipe, PipeEnd } from '../pipe.ts';
import { WaitQueue } from '../task.ts';
import { reportRequest } from './report.ts';
import { isLoopback, outsideOrigin } from './rules.ts';

export interface SocketAddress {
  readonly host: string;
  readonly port: number;
}

export type Direction = 'read' | 'write';

const FIRST_FREE_PORT = 32_768;
const LAST_PORT = 65_535;
const LOOPBACK = '127.0.0.1';

/**
 * The last port that each sandbox chose. Ports are chosen in rising order, so that one which was just closed is not
 * reused at once.
 */
const lastGivenPorts = new WeakMap<Kernel, number>();

function freePort(kernel: Kernel): number {
  let port = lastGivenPorts.get(kernel) ?? LAST_PORT;
  for (let tries = FIRST_FREE_PORT; tries <= LAST_PORT; tries++) {
    port = port === LAST_PORT ? FIRST_FREE_PORT : port + 1;
    if (kernel.ports.has(port)) continue;
    lastGivenPorts.set(kernel, port);
    return port;
  }
  throw new SystemError('EADDRINUSE');
}

function originOrRefusal(kernel: Kernel, address: SocketAddress): string {
  try {
    return outsideOrigin(kernel.network, address);
  } catch (error) {
    const { code, message } = asSystemError(error);
    const url = `tcp://${address.host}:${address.port}`;
    if (code === 'ENETUNREACH')
      reportRequest(kernel, { url, method: 'CONNECT', refused: true, error: message, durationMs: 0 });
    throw error;
  }
}

export class Socket extends OpenFile {
  local: SocketAddress | undefined;
  peer: SocketAddress | undefined;
  /** Where its requests go, if it is connected to the gateway. */
  origin: string | undefined;
  /** The connections that wait for `accept`. Only a listening socket has this. */
  backlog: Socket[] | undefined;
  #ends: Record<Direction, PipeEnd> | undefined;
  readonly #shut = new Set<Direction>();

  constructor(changed = new WaitQueue()) {
    super(undefined, changed);
  }

  get isConnected(): boolean {
    return this.#ends !== undefined;
  }

  override get readable(): boolean {
    return this.backlog ? this.backlog.length > 0 : this.#shut.has('read') || (this.#ends?.read.readable ?? true);
  }

  override get congested(): boolean {
    return this.#ends?.write.congested ?? false;
  }

  override get broken(): boolean {
    return this.#shut.has('write') || (this.#ends?.write.broken ?? false);
  }

  override read(max: number): Uint8Array | null {
    return this.#end('read').read(max) ?? (this.#shut.has('read') ? new Uint8Array() : null);
  }

  override unread(bytes: Uint8Array): void {
    this.#end('read').unread(bytes);
  }

  override write(bytes: Uint8Array): void {
    if (this.broken) throw new SystemError('EPIPE');
    this.#end('write').write(bytes);
  }

  /** Port 0 stands for any that is free. */
  bind(kernel: Kernel, { host, port }: SocketAddress): void {
    if (this.local) throw new SystemError('EINVAL');
    if (!isLoopback(host)) throw new SystemError('EADDRNOTAVAIL');
    if (kernel.ports.has(port)) throw new SystemError('EADDRINUSE');
    const local = { host, port: port || freePort(kernel) };
    this.local = local;
    kernel.ports.set(local.port, this);
    this.onClose(() => kernel.ports.delete(local.port));
  }

  listen(kernel: Kernel): void {
    if (this.isConnected) throw new SystemError('EINVAL');
    if (this.backlog) return;
    if (!this.local) this.bind(kernel, { host: '0.0.0.0', port: 0 });
    const { port } = this.local as SocketAddress;
    this.backlog = [];
    kernel.host.emit('listen', { port, open: true });
    this.onClose(() => kernel.host.emit('listen', { port, open: false }));
  }

  /** The next connection, which the caller must release, or nothing where none waits. */
  accept(): Socket | undefined {
    if (!this.backlog) throw new SystemError('EINVAL');
    return this.backlog.shift();
  }

  /** Connects to a port that the sandbox listens on, or else to the gateway where `network` allows the host. */
  connect(kernel: Kernel, address: SocketAddress): void {
    if (this.isConnected || this.backlog) throw new SystemError('EISCONN');
    const listener = listenerAt(kernel, address);
    const origin = listener ? undefined : originOrRefusal(kernel, address);
    if (!this.local) this.bind(kernel, { host: LOOPBACK, port: 0 });
    const far = this.pair().retain();
    this.peer = far.local = address;
    far.peer = this.local;
    this.origin = origin;
    listener?.backlog?.push(far);
    listener?.changed.wakeAll();
    if (origin === undefined) return;
    void import('./gateway.ts')
      .then(({ serveGateway }) => serveGateway(kernel, far, origin))
      .catch(() => {})
      .finally(() => far.release());
  }

  /** Connects this socket to a new one, and gives that. */
  pair(): Socket {
    const far = new Socket(this.changed);
    const [there, back] = [new Pipe(this.changed), new Pipe(this.changed)];
    this.#ends = { read: new PipeEnd(back, true, false).retain(), write: new PipeEnd(there, false, true).retain() };
    far.#ends = { read: new PipeEnd(there, true, false).retain(), write: new PipeEnd(back, false, true).retain() };
    return far;
  }

  shutDown(direction: Direction): void {
    const end = this.#end(direction);
    if (direction === 'write' && !this.#shut.has(direction)) end.release();
    this.#shut.add(direction);
    this.changed.wakeAll();
  }

  protected override close(): void {
    for (const waiting of this.backlog?.splice(0) ?? []) waiting.release();
    if (!this.#ends) return;
    this.shutDown('write');
    this.#ends.read.release();
  }

  #end(direction: Direction): PipeEnd {
    if (!this.#ends) throw new SystemError('ENOTCONN');
    return this.#ends[direction];
  }
}

export function listenerAt(kernel: Kernel, { host, port }: SocketAddress): Socket | undefined {
  const socket = isLoopback(host) ? kernel.ports.get(port) : undefined;
  return socket?.backlog && socket;
}

/** A connected socket, which the caller must retain. */
export function connectTo(kernel: Kernel, address: SocketAddress): Socket {
  const socket = new Socket();
  socket.connect(kernel, address);
  return socket;
}

const SERVICES = new Map(Object.entries({ http: 80, https: 443 }));

/** Reads a port's number, or the name of a service. */
export function parsePort(text: string): number {
  const port = SERVICES.get(text) ?? (/^\d+$/.test(text) ? Number(text) : Infinity);
  if (port > LAST_PORT) throw new SystemError('EINVAL', text, 'invalid port');
  return port;
}
