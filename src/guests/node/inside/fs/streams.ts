// `fs.ReadStream` and `fs.WriteStream`. graceful-fs builds on them by calling them as functions.
import type { Readable, Writable } from 'node:stream';
import stream from 'readable-stream';
import { Buffer } from '../builtins/buffer.ts';
import { defer, withCallback } from '../loop.ts';
import { stdin } from '../stdio.ts';
import type { PathLike } from './calls.ts';
import { contents, optionsOf, readLater } from './contents.ts';

interface StreamOptions {
  readonly encoding?: BufferEncoding;
  readonly flags?: string;
  readonly fd?: number | { readonly fd: number };
  readonly mode?: number;
  readonly start?: number;
  readonly end?: number;
  readonly highWaterMark?: number;
  readonly autoClose?: boolean;
  readonly emitClose?: boolean;
  readonly signal?: AbortSignal;
}

interface FileFields {
  path: PathLike | undefined;
  fd: number | null;
  flags: string;
  mode: number;
  start: number | undefined;
  autoClose: boolean;
}

type Done = (error?: Error | null) => void;
type OptionsOrEncoding = StreamOptions | BufferEncoding | undefined;
type FileReader = Readable & FileFields & { end: number; bytesRead: number };
type FileWriter = Writable & FileFields & { bytesWritten: number };

function fieldsOf(
  path: PathLike,
  { fd, flags, mode = 0o666, start, autoClose = true }: StreamOptions,
  defaultFlags: string,
): FileFields {
  const number = typeof fd === 'object' ? (fd?.fd ?? null) : (fd ?? null);
  return { path: number === null ? path : undefined, fd: number, flags: flags ?? defaultFlags, mode, start, autoClose };
}

/** The opening and closing that both kinds of stream have. */
const OPEN_AND_CLOSE = {
  _construct(this: FileReader | FileWriter, done: Done): void {
    if (this.fd !== null) {
      done();
      return;
    }
    withCallback(contents.open)(this.path, this.flags, this.mode, (error: Error | null, fd: number) => {
      if (!error) this.fd = fd;
      done(error);
      if (!error) for (const event of ['open', 'ready']) this.emit(event, fd);
    });
  },
  _destroy(this: FileFields, failure: Error | null, done: Done): void {
    const { fd } = this;
    this.fd = null;
    if (fd === null) done(failure);
    else withCallback(contents.close)(fd, (error: Error | null) => done(failure ?? error));
  },
};

function inherit(kind: { prototype: object }, base: { prototype: object }, members: object): void {
  Object.setPrototypeOf(kind, base);
  Object.assign(Object.setPrototypeOf(kind.prototype, base.prototype), OPEN_AND_CLOSE, members);
  Object.defineProperty(kind.prototype, 'pending', {
    configurable: true,
    get(this: FileFields) {
      return this.fd === null;
    },
  });
}

export function ReadStream(this: FileReader, path: PathLike, given?: OptionsOrEncoding): Readable {
  if (!(this instanceof ReadStream)) return Reflect.construct(ReadStream, [path, given]);
  const options = optionsOf(given);
  const { encoding, highWaterMark = 64 * 1024, end = Infinity, autoClose, emitClose, signal } = options;
  Object.assign(this, fieldsOf(path, options, 'r'), { end, bytesRead: 0 });
  Reflect.apply(stream.Readable, this, [{ encoding, highWaterMark, autoDestroy: autoClose, emitClose, signal }]);
  return this;
}

inherit(ReadStream, stream.Readable, {
  _read(this: FileReader, size: number): void {
    const position = (this.start ?? 0) + this.bytesRead;
    const block = Buffer.alloc(Math.max(0, Math.min(size, this.end + 1 - position)));
    readLater(
      this.fd as number,
      block,
      { position: this.start === undefined ? null : position },
      (error: Error | null, count: number) => {
        if (error) return this.destroy(error);
        this.bytesRead += count;
        return this.push(count > 0 ? block.subarray(0, count) : null);
      },
    );
  },
  close(this: FileReader, done?: () => void): void {
    if (done) stream.finished(this, done);
    this.destroy();
  },
});

export function WriteStream(this: FileWriter, path: PathLike, given?: OptionsOrEncoding): Writable {
  if (!(this instanceof WriteStream)) return Reflect.construct(WriteStream, [path, given]);
  const options = optionsOf(given);
  const { encoding, highWaterMark, autoClose, emitClose, signal } = options;
  Object.assign(this, fieldsOf(path, options, 'w'), { bytesWritten: 0 });
  Reflect.apply(stream.Writable, this, [
    { defaultEncoding: encoding, highWaterMark, autoDestroy: autoClose, emitClose, signal },
  ]);
  return this;
}

inherit(WriteStream, stream.Writable, {
  _writev(this: FileWriter, writes: { chunk: Buffer }[], done: Done): void {
    try {
      const position = this.start === undefined ? null : this.start + this.bytesWritten;
      this.bytesWritten += contents.write(this.fd as number, Buffer.concat(writes.map(({ chunk }) => chunk)), {
        position,
      });
      defer(done);
    } catch (error) {
      defer(() => done(error as Error));
    }
  },
  close(this: FileWriter, done?: () => void): void {
    if (done) stream.finished(this, done);
    this.end(() => this.destroy());
  },
});

export function createReadStream(path: PathLike, given?: OptionsOrEncoding): Readable {
  const { encoding, fd } = optionsOf(given);
  if (path === '/dev/stdin' || fd === 0) return encoding ? stdin.setEncoding(encoding) : stdin;
  return Reflect.construct(ReadStream, [path, given]);
}

export const createWriteStream = (path: PathLike, given?: OptionsOrEncoding): Writable =>
  Reflect.construct(WriteStream, [path, given]);
