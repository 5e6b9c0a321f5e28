// Streams over descriptors that may have to wait: stdin, and the pipes of a child.
import type { Readable, Writable } from 'node:stream';
import stream from 'readable-stream';
import { asBuffer, Buffer } from './builtins/buffer.ts';
import { type CodedError, streamError } from './errors.ts';
import { sys } from './host.ts';
import { startOperation } from './operations.ts';

/** A descriptor that may not be open yet. `use` gets nothing if it never will be. */
export type WhenOpen = (use: (fd: number | undefined) => void) => void;

const closeWith = (whenOpen: WhenOpen) => (error: Error | null, done: (error: Error | null) => void) => {
  whenOpen((fd) => fd !== undefined && sys('close', fd));
  done(error);
};

export function createPipeReader(whenOpen: WhenOpen): Readable {
  const isAwaited = (): boolean => !input.destroyed && (!input.isPaused() || input.listenerCount('readable') > 0);
  const deliver = (error: CodedError | undefined, bytes: Uint8Array): unknown =>
    error ? input.destroy(streamError('read', error)) : input.push(bytes.length > 0 ? asBuffer(bytes) : null);
  const input: Readable = new stream.Readable({
    read: () =>
      whenOpen((fd) => (fd === undefined ? input.push(null) : startOperation('read', [fd], deliver, isAwaited))),
    destroy: closeWith(whenOpen),
  });
  return input;
}

export function createPipeWriter(whenOpen: WhenOpen): Writable {
  return new stream.Writable({
    writev(writes, done) {
      const bytes = Buffer.concat(writes.map(({ chunk }) => chunk));
      whenOpen((fd) =>
        fd === undefined
          ? done()
          : startOperation('write', [fd, bytes], (error) => done(error && streamError('write', error))),
      );
    },
    destroy: closeWith(whenOpen),
  });
}
