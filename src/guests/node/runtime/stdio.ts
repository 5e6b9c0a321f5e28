import stream from 'readable-stream';
import { bytesOf } from './builtins/buffer.ts';
import { type CodedError, checkType, streamError } from './errors.ts';
import { sys } from './host.ts';
import { nextTick } from './loop.ts';
import { createPipeReader } from './pipes.ts';

function createOutput(fd: number) {
  let isFailing = false;

  function report(error: Error): void {
    isFailing = false;
    output.emit('error', error);
  }

  // As in Node on Linux, a write is over when it returns, so it needs none of a stream's queueing.
  function write(data: string | Uint8Array, ...rest: unknown[]): boolean {
    checkType(typeof data === 'string' || data instanceof Uint8Array, 'chunk', 'string or an instance of Buffer', data);
    const done = rest.at(-1);
    let failure: Error | undefined;
    try {
      sys('write', fd, typeof rest[0] === 'string' ? bytesOf(data, rest[0] as BufferEncoding) : data);
    } catch (error) {
      if (!(error as CodedError).code) throw error;
      failure = streamError('write', error as CodedError);
    }
    if (typeof done === 'function') nextTick(() => done(failure));
    if (!failure || isFailing || (output.isForConsole && (failure as CodedError).code === 'EPIPE')) return !failure;
    isFailing = true;
    nextTick(() => report(failure));
    return false;
  }

  /** `isForConsole` is set while `console` writes, which goes on quietly when its reader has left. */
  const fields = { fd, write, _write: write, isTTY: undefined as true | undefined, isForConsole: false };
  const output: InstanceType<typeof stream.Writable> & typeof fields = Object.assign(new stream.Writable(), fields);
  return output;
}

export const stdin = Object.assign(
  createPipeReader((use) => use(0)),
  { fd: 0, isTTY: undefined as true | undefined },
);
export const stdout = createOutput(1);
export const stderr = createOutput(2);
