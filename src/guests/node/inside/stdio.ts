// The standard streams, and `tty`.
import stream from 'readable-stream';
import type { NodeLaunch } from '../protocol.ts';
import { bytesOf } from './builtins/buffer.ts';
import { type CodedError, checkType, streamError } from './errors.ts';
import { nextTick } from './loop.ts';
import { sys } from './natives.ts';
import { startOperation } from './operations.ts';
import { DescriptorStream } from './pipes.ts';

type Done = (error?: Error | null) => void;

const COLOR_BITS = 8;

class ReadStream extends DescriptorStream {
  readonly fd = 0;
  isTTY: true | undefined;
  isRaw = false;

  override _awaitsInput(): boolean {
    return super._awaitsInput() && (!this.isPaused() || this.listenerCount('readable') > 0);
  }
}

/** As in Node on Linux, a write is over when it returns, so it needs none of a stream's queueing. */
class WriteStream extends stream.Writable {
  readonly fd: number;
  isTTY: true | undefined;
  /** Set while `console` writes, which goes on quietly when its reader has left. */
  isForConsole = false;
  _isFailing = false;
  _hasNoReader = false;

  constructor(fd: number) {
    super();
    this.fd = fd;
  }

  override write(data: string | Uint8Array, ...rest: unknown[]): boolean {
    checkType(typeof data === 'string' || data instanceof Uint8Array, 'chunk', 'string or an instance of Buffer', data);
    const done = rest.at(-1);
    let failure: CodedError | undefined;
    if (this.isForConsole && this._hasNoReader) return false;
    try {
      sys('write', this.fd, typeof rest[0] === 'string' ? bytesOf(data, rest[0] as BufferEncoding) : data);
    } catch (error) {
      if (!(error as CodedError).code) throw error;
      failure = streamError('write', error as CodedError);
      this._hasNoReader = failure.code === 'EPIPE';
    }
    if (typeof done === 'function') nextTick(() => done(failure));
    if (!failure || this._isFailing || (this.isForConsole && this._hasNoReader)) return !failure;
    this._isFailing = true;
    nextTick(() => {
      this._isFailing = false;
      this.emit('error', failure);
    });
    return false;
  }

  override _write(data: Uint8Array, _encoding: unknown, done: Done): void {
    WriteStream.prototype.write.call(this, data, done);
  }
}

export const stdin = new ReadStream({ writable: false });
export const stdout = new WriteStream(1);
export const stderr = new WriteStream(2);
stdin._open(0);

function control(output: NodeJS.WritableStream | undefined, codes: string, done: unknown): boolean {
  if (typeof done === 'function') nextTick(() => done(null));
  return output?.write(codes) ?? true;
}

type Output = NodeJS.WritableStream | undefined;
const move = (count: number, back: string, forth: string): string =>
  count ? `\x1b[${Math.abs(count)}${count < 0 ? back : forth}` : '';

/** Erases the line to the left of the cursor for a negative `side`, to the right for a positive one, or else all of it. */
function eraseCode(side: number): string {
  if (side < 0) return '\x1b[1K';
  return side > 0 ? '\x1b[0K' : '\x1b[2K';
}

/** `readline` has these, and so has a terminal's stream. */
export const CURSOR = {
  clearLine: (output: Output, side: number, done?: unknown) => control(output, eraseCode(side), done),
  clearScreenDown: (output: Output, done?: unknown) => control(output, '\x1b[0J', done),
  cursorTo: (output: Output, x: number, y?: unknown, done = y) =>
    control(output, typeof y === 'number' ? `\x1b[${y + 1};${x + 1}H` : `\x1b[${x + 1}G`, done),
  moveCursor: (output: Output, dx: number, dy: number, done?: unknown) =>
    control(output, move(dx, 'D', 'C') + move(dy, 'A', 'B'), done),
};

export function describeTerminals({ terminals, size }: NodeLaunch): void {
  function setRawMode(isRaw: boolean): typeof stdin {
    stdin.isRaw = isRaw;
    startOperation('setRawMode', [0, isRaw], () => {});
    return stdin;
  }
  if (terminals[0]) Object.assign(stdin, { isTTY: true, setRawMode });
  for (const output of [stdout, stderr].filter(({ fd }) => terminals[fd])) {
    const moves = Object.entries(CURSOR).map(([name, act]) => [
      name,
      (act as (to: Output) => boolean).bind(null, output),
    ]);
    Object.assign(
      output,
      Object.fromEntries(moves),
      size,
      { isTTY: true, getWindowSize: () => [size?.columns, size?.rows] },
      COLORS,
    );
  }
}

const COLORS = {
  getColorDepth: (): number => (process.env.NO_COLOR || process.env.TERM === 'dumb' ? 1 : COLOR_BITS),
  hasColors: (count?: unknown): boolean => (typeof count === 'number' ? count : 16) <= 2 ** COLORS.getColorDepth(),
};

export const tty = {
  isatty: (fd: number): boolean => [stdin, stdout, stderr][fd]?.isTTY === true,
  ReadStream,
  WriteStream,
};
