import type { Readable, Writable } from 'node:stream';
import stream from 'readable-stream';
import { Buffer } from '../builtins/buffer.ts';
import { defer } from '../loop.ts';
import { stdin } from '../stdio.ts';
import type { PathLike } from './calls.ts';
import { contents, optionsOf } from './contents.ts';

interface StreamOptions {
  readonly encoding?: BufferEncoding;
  readonly flags?: string;
  readonly fd?: number;
  readonly mode?: number;
  readonly start?: number;
  readonly end?: number;
  readonly highWaterMark?: number;
}

type Done = (error?: Error | null) => void;

/** Runs `work` in a later turn, and hands on what it throws. */
function later(work: () => void, done: Done): void {
  defer(() => {
    try {
      work();
    } catch (error) {
      return done(error as Error);
    }
    done();
  });
}

/** The opening and closing that both kinds of stream have. */
function fileOf(path: PathLike, flags: string, { fd, mode }: StreamOptions) {
  const file = { fd: fd ?? -1 };
  const life = {
    construct(this: Readable | Writable, done: Done): void {
      const open = (): void => {
        file.fd = fd ?? contents.open(path, flags, mode);
        this.emit('open', file.fd);
        this.emit('ready');
      };
      later(open, done);
    },
    destroy(error: Error | null, done: Done): void {
      if (file.fd >= 0) contents.close(file.fd);
      done(error);
    },
  };
  return [file, life] as const;
}

export function createReadStream(path: PathLike, given?: StreamOptions | BufferEncoding): Readable {
  const options = optionsOf(given);
  const { encoding, flags = 'r', start, end = Infinity, highWaterMark = 64 * 1024 } = options;
  if (path === '/dev/stdin' || options.fd === 0) return encoding ? stdin.setEncoding(encoding) : stdin;
  const [file, life] = fileOf(path, flags, options);
  let position = start ?? 0;
  const input = new stream.Readable({
    ...life,
    encoding,
    highWaterMark,
    read(size) {
      const block = Buffer.alloc(Math.max(0, Math.min(size, end + 1 - position)));
      let count = 0;
      const fill = (): void => {
        count = contents.read(file.fd, block, { position: start === undefined ? null : position });
        position += count;
      };
      later(fill, (error) => (error ? this.destroy(error) : this.push(count > 0 ? block.subarray(0, count) : null)));
    },
  });
  Object.defineProperty(input, 'bytesRead', { get: () => position - (start ?? 0) });
  return Object.assign(input, { path, close: () => input.destroy() });
}

export function createWriteStream(path: PathLike, given?: StreamOptions | BufferEncoding): Writable {
  const options = optionsOf(given);
  const [file, life] = fileOf(path, options.flags ?? 'w', options);
  const { start } = options;
  let written = 0;
  const output = new stream.Writable({
    ...life,
    defaultEncoding: options.encoding,
    writev(writes, done) {
      const put = (): void => {
        const position = start === undefined ? null : start + written;
        written += contents.write(file.fd, Buffer.concat(writes.map(({ chunk }) => chunk)), { position });
      };
      later(put, done);
    },
  });
  Object.defineProperty(output, 'bytesWritten', { get: () => written });
  return Object.assign(output, { path, close: (done?: () => void) => output.end(done) });
}
