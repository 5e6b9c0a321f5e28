import stream from 'readable-stream';
import type { OutputFd } from '../../protocol.ts';
import { asBuffer, bytesOf } from './builtins/buffer.ts';
import { checkType } from './errors.ts';
import { sys } from './host.ts';
import { defer, nextTick, sources } from './loop.ts';

function createOutput(fd: OutputFd) {
  // Writes never wait, so they need none of a stream's queueing.
  function write(data: string | Uint8Array, ...rest: unknown[]): boolean {
    checkType(typeof data === 'string' || data instanceof Uint8Array, 'chunk', 'string or an instance of Buffer', data);
    sys('write', fd, typeof rest[0] === 'string' ? bytesOf(data, rest[0] as BufferEncoding) : data);
    const done = rest.at(-1);
    if (typeof done === 'function') nextTick(() => done());
    return true;
  }
  return Object.assign(new stream.Writable(), { fd, write, _write: write, isTTY: undefined as true | undefined });
}

function createInput() {
  let isAsked = false;
  const input = new stream.Readable({
    read() {
      isAsked = true;
    },
  });
  sources.add({
    kind: 'input',
    isAwaited: () => isAsked && !input.destroyed && (!input.isPaused() || input.listenerCount('readable') > 0),
    poll() {
      const bytes = sys('pollInput');
      if (!bytes) return;
      isAsked = false;
      defer(() => input.push(bytes.length > 0 ? asBuffer(bytes) : null));
    },
  });
  return Object.assign(input, { fd: 0, isTTY: undefined as true | undefined });
}

export const stdin = createInput();
export const stdout = createOutput(1);
export const stderr = createOutput(2);
