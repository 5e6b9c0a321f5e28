// A stream over a descriptor that may have to wait: stdin, a socket, or a pipe to a child.
import type { DuplexOptions } from 'node:stream';
import stream from 'readable-stream';
import { asBuffer, Buffer } from './builtins/buffer.ts';
import { type CodedError, streamError } from './errors.ts';
import { sys } from './natives.ts';
import { startOperation } from './operations.ts';

type Done = (error?: Error | null) => void;

const READ_BYTES = 64 * 1024;
/** As with a kernel's buffer, a write is over at once while less than this is on its way. */
const WRITE_AHEAD_BYTES = 128 * 1024;

export class DescriptorStream extends stream.Duplex {
  bytesRead = 0;
  bytesWritten = 0;
  /** The descriptor. It is `undefined` until `_open`, and -1 if opening has failed. */
  _fd: number | undefined;
  _holdsProcess = true;
  /** Callbacks that wait for `_open`. */
  _waiting: ((fd: number) => void)[] = [];
  _bytesOnTheirWay = 0;

  constructor(options: DuplexOptions & { readable?: boolean; writable?: boolean } = {}) {
    super(options);
  }

  ref(): this {
    this._holdsProcess = true;
    return this;
  }

  unref(): this {
    this._holdsProcess = false;
    return this;
  }

  _open(fd: number): void {
    this._fd = fd;
    for (const use of this._waiting.splice(0)) use(fd);
  }

  _whenOpen(use: (fd: number) => void): void {
    if (this._fd === undefined) this._waiting.push(use);
    else use(this._fd);
  }

  /** Whether the program should stay alive for a read. */
  _awaitsInput(): boolean {
    return this._holdsProcess && !this.destroyed;
  }

  /** Called on each read and write. */
  _onActivity(): void {}

  override _read(): void {
    const deliver = (error: CodedError | undefined, bytes: Uint8Array): void => {
      if (this.destroyed) return;
      if (error) return void this.destroy(streamError('read', error));
      this.bytesRead += bytes.length;
      this._onActivity();
      this.push(bytes.length > 0 ? asBuffer(bytes) : null);
      // A stream that nobody reads still ends.
      if (bytes.length === 0) this.read(0);
    };
    this._whenOpen((fd) => {
      if (fd < 0) this.push(null);
      else if (!this.destroyed) startOperation('read', [fd, READ_BYTES], deliver, () => this._awaitsInput());
    });
  }

  override _writev(writes: { chunk: Buffer }[], done: Done): void {
    const bytes = writes.length === 1 ? writes[0].chunk : Buffer.concat(writes.map(({ chunk }) => chunk));
    this._whenOpen((fd) => {
      if (fd < 0) return done();
      this._bytesOnTheirWay += bytes.length;
      this.bytesWritten += bytes.length;
      this._onActivity();
      const waits = this._bytesOnTheirWay >= WRITE_AHEAD_BYTES;
      startOperation('write', [fd, bytes], (error) => {
        this._bytesOnTheirWay -= bytes.length;
        if (waits) done(error && streamError('write', error));
        else if (error) this.destroy(streamError('write', error));
      });
      if (!waits) done();
    });
  }

  override _destroy(error: Error | null, done: Done): void {
    this._whenOpen((fd) => fd >= 0 && sys('close', fd));
    done(error);
  }
}
