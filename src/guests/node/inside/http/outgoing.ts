// A request or response that is being written. Middleware relies on Node's members that start with an underscore.
import stream from 'readable-stream';
import { asBuffer, Buffer } from '../builtins/buffer.ts';
import { checkType, codedError } from '../errors.ts';
import { nextTick } from '../loop.ts';
import type { Socket } from '../net/socket.ts';

export type HeaderValue = string | number | readonly string[];
export type GivenHeaders = Record<string, HeaderValue | undefined> | readonly (string | readonly string[])[];
type Callback = (error?: Error | null) => void;

export function validateHeaderName(name: unknown, label = 'Header name'): void {
  if (typeof name !== 'string' || !/^[\w!#$%&'*+.^`|~-]+$/.test(name))
    throw codedError('ERR_INVALID_HTTP_TOKEN', `${label} must be a valid HTTP token ["${name}"]`, TypeError);
}

export function validateHeaderValue(name: string, value: unknown): void {
  if (value === undefined)
    throw codedError('ERR_HTTP_INVALID_HEADER_VALUE', `Invalid value "undefined" for header "${name}"`, TypeError);
  if (/[^\t\x20-\x7e\x80-\xff]/.test(String(value)))
    throw codedError('ERR_INVALID_CHAR', `Invalid character in header content ["${name}"]`, TypeError);
}

const linesOf = (name: string, value: HeaderValue): string =>
  [value]
    .flat()
    .map((item) => `${name}: ${item}\r\n`)
    .join('');

export abstract class OutgoingMessage extends stream.Stream {
  socket: Socket | null = null;
  writable = true;
  destroyed = false;
  finished = false;
  writableFinished = false;
  writableNeedDrain = false;
  chunkedEncoding = false;
  shouldKeepAlive = true;
  useChunkedEncodingByDefault = true;
  sendDate = false;
  /** The head, once it is settled. */
  _header: string | null = null;
  _headerSent = false;
  _hasBody = true;
  _contentLength: number | null = null;
  _trailer = '';
  _closed = false;
  /** By name in lower case. */
  _fields = new Map<string, [name: string, value: HeaderValue]>();
  _removed = new Set<string>();
  /** What was written before there was a socket. */
  _output: [Buffer, Callback | undefined][] = [];

  abstract _implicitHeader(): void;

  get connection(): Socket | null {
    return this.socket;
  }

  set connection(socket: Socket | null) {
    this.socket = socket;
  }

  get headersSent(): boolean {
    return this._header !== null;
  }

  get writableEnded(): boolean {
    return this.finished;
  }

  get closed(): boolean {
    return this._closed;
  }

  setHeader(name: string, value: HeaderValue): this {
    this._checkUnsent('set');
    validateHeaderName(name);
    validateHeaderValue(name, value);
    this._fields.set(name.toLowerCase(), [name, value]);
    return this;
  }

  setHeaders(headers: Headers | Map<string, HeaderValue>): this {
    for (const name of headers.keys()) this._fields.delete(name.toLowerCase());
    for (const [name, value] of headers) this.appendHeader(name, value);
    return this;
  }

  appendHeader(name: string, value: HeaderValue): this {
    const known = this._fields.get(name.toLowerCase());
    return known ? this.setHeader(known[0], [known[1], value].flat().map(String)) : this.setHeader(name, value);
  }

  getHeader(name: string): HeaderValue | undefined {
    checkType(typeof name === 'string', 'name', 'string', name);
    return this._fields.get(name.toLowerCase())?.[1];
  }

  getHeaders(): Record<string, HeaderValue> {
    return Object.assign(
      Object.create(null),
      Object.fromEntries(Array.from(this._fields, ([key, [, value]]) => [key, value])),
    );
  }

  getHeaderNames(): string[] {
    return [...this._fields.keys()];
  }

  getRawHeaderNames(): string[] {
    return Array.from(this._fields.values(), ([name]) => name);
  }

  hasHeader(name: string): boolean {
    return this._fields.has(name.toLowerCase());
  }

  removeHeader(name: string): void {
    this._checkUnsent('remove');
    this._fields.delete(name.toLowerCase());
    this._removed.add(name.toLowerCase());
  }

  addTrailers(headers: Record<string, HeaderValue> | [string, string][]): void {
    this._trailer = (Array.isArray(headers) ? headers : Object.entries(headers))
      .map(([name, value]) => linesOf(name, value))
      .join('');
  }

  flushHeaders(): void {
    if (!this._header) this._implicitHeader();
    this._send([]);
  }

  setTimeout(ms: number, callback?: () => void): this {
    if (callback) this.on('timeout', callback);
    this._whenConnected((socket) => socket.setTimeout(ms));
    return this;
  }

  cork(): void {
    this.socket?.cork();
  }

  uncork(): void {
    this.socket?.uncork();
  }

  write(data: string | Uint8Array, ...rest: unknown[]): boolean {
    const done = rest.find((arg) => typeof arg === 'function') as Callback | undefined;
    if (this.finished || this.destroyed) return this._refuseWrite(done);
    const bytes = this._bytesOf(data, rest[0]);
    if (!this._header) this._implicitHeader();
    const hasRoom = this._send(this._frame(bytes), done);
    this.writableNeedDrain ||= !hasRoom;
    return hasRoom;
  }

  end(...args: unknown[]): this {
    const done = args.find((arg) => typeof arg === 'function') as Callback | undefined;
    const [data, encoding] = args[0] === done ? [] : args;
    if (this.finished) {
      if (data) this._refuseWrite(done);
      else if (done)
        nextTick(() => done(codedError('ERR_STREAM_ALREADY_FINISHED', 'Cannot call end after a stream was finished')));
      return this;
    }
    const bytes = this._bytesOf(data || '', encoding);
    if (!this._header) {
      this._contentLength = bytes.length;
      this._implicitHeader();
    }
    const last = this.chunkedEncoding && this._hasBody ? [Buffer.from(`0\r\n${this._trailer}\r\n`, 'latin1')] : [];
    if (done) this.once('finish', done);
    this.finished = true;
    this._send([...this._frame(bytes), ...last], (error) => {
      this.writableFinished = !error;
      if (!error) this.emit('finish');
    });
    return this;
  }

  destroy(error?: Error): this {
    if (!this.destroyed) this._whenConnected((socket) => socket.destroy(error));
    this.destroyed = true;
    return this;
  }

  _whenConnected(use: (socket: Socket) => void): void {
    if (this.socket) use(this.socket);
    else this.once('socket', use);
  }

  _attach(socket: Socket): void {
    this.socket = Object.assign(socket, { _httpMessage: this });
    this.emit('socket', socket);
    for (const [bytes, done] of this._output.splice(0)) this._sendRaw(bytes, done);
    if (!socket.writableNeedDrain) this._onDrain();
  }

  _onDrain(): void {
    if (!this.writableNeedDrain) return;
    this.writableNeedDrain = false;
    this.emit('drain');
  }

  _close(): void {
    if (this._closed) return;
    this._closed = true;
    this.destroyed = true;
    this.emit('close');
  }

  /** Takes the headers of `writeHead` or of a request's options. */
  _takeHeaders(given: GivenHeaders | undefined): void {
    if (!Array.isArray(given)) {
      for (const [name, value] of Object.entries(given ?? {})) this.setHeader(name, value as HeaderValue);
      return;
    }
    const flat: HeaderValue[] = given.length > 0 && Array.isArray(given[0]) ? given.flat() : given;
    for (let index = 0; index < flat.length; index += 2) this._fields.delete(String(flat[index]).toLowerCase());
    for (let index = 0; index < flat.length; index += 2) this.appendHeader(String(flat[index]), flat[index + 1]);
  }

  /** Settles the head, with the headers that say how the body and the connection end. */
  _storeHeader(firstLine: string, keepAliveSeconds = 0): void {
    const lacks = (name: string): boolean => !this._fields.has(name) && !this._removed.has(name);
    const textOf = (name: string): string => String(this._fields.get(name)?.[1] ?? '');
    let framing = '';
    this.chunkedEncoding = /\bchunked\b/i.test(textOf('transfer-encoding'));
    if (this._hasBody && !this._fields.has('content-length') && !this._fields.has('transfer-encoding')) {
      if (!this.useChunkedEncodingByDefault) this.shouldKeepAlive &&= firstLine.endsWith('HTTP/1.1');
      else if (this._contentLength !== null && lacks('content-length') && lacks('trailer'))
        framing = `Content-Length: ${this._contentLength}\r\n`;
      else if (lacks('transfer-encoding')) [this.chunkedEncoding, framing] = [true, 'Transfer-Encoding: chunked\r\n'];
      else this.shouldKeepAlive = false;
    }
    if (this._fields.has('connection')) this.shouldKeepAlive = !/\bclose\b/i.test(textOf('connection'));
    const lines = [
      `${firstLine}\r\n`,
      ...Array.from(this._fields.values(), ([name, value]) =>
        linesOf(name, /^cookie$/i.test(name) ? [value].flat().join('; ') : value),
      ),
      this.sendDate && lacks('date') ? `Date: ${new Date().toUTCString()}\r\n` : '',
      lacks('connection') ? `Connection: ${this.shouldKeepAlive ? 'keep-alive' : 'close'}\r\n` : '',
      lacks('connection') && lacks('keep-alive') && this.shouldKeepAlive && keepAliveSeconds
        ? `Keep-Alive: timeout=${keepAliveSeconds}\r\n`
        : '',
    ];
    this._header = `${lines.join('')}${framing}\r\n`;
  }

  _checkUnsent(verb: string): void {
    if (this._header)
      throw codedError('ERR_HTTP_HEADERS_SENT', `Cannot ${verb} headers after they are sent to the client`);
  }

  _bytesOf(data: unknown, encoding: unknown): Buffer {
    checkType(
      typeof data === 'string' || data instanceof Uint8Array,
      'chunk',
      'string or an instance of Buffer or Uint8Array',
      data,
    );
    if (typeof data !== 'string') return asBuffer(data as Uint8Array);
    return Buffer.from(data, typeof encoding === 'string' ? (encoding as BufferEncoding) : undefined);
  }

  _frame(bytes: Buffer): Buffer[] {
    if (!this._hasBody || bytes.length === 0) return [];
    return this.chunkedEncoding
      ? [Buffer.from(`${bytes.length.toString(16)}\r\n`), bytes, Buffer.from('\r\n')]
      : [bytes];
  }

  _send(parts: Buffer[], done?: Callback): boolean {
    const head = this._headerSent ? [] : [Buffer.from(this._header ?? '', 'latin1')];
    this._headerSent = true;
    return this._sendRaw(Buffer.concat([...head, ...parts]), done);
  }

  _sendRaw(bytes: Buffer, done?: Callback): boolean {
    if (this.socket) return this.socket.writable && this.socket.write(bytes, done);
    this._output.push([bytes, done]);
    return false;
  }

  _refuseWrite(done: Callback | undefined): false {
    const error = this.finished
      ? codedError('ERR_STREAM_WRITE_AFTER_END', 'write after end')
      : codedError('ERR_STREAM_DESTROYED', 'Cannot call write after a stream was destroyed');
    nextTick(() => {
      done?.(error);
      if (!this.destroyed) this.emit('error', error);
    });
    return false;
  }
}
