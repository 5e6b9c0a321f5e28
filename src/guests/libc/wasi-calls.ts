// The part of WASI that Emscripten's programs use too.
import { SystemError } from '../../fs/errors.ts';
import { byteLength } from '../../text/codec.ts';
import type { GuestFile } from '../system/guest-file.ts';
import type { Steps } from '../system/steps.ts';
import { onlyWhen } from './glue.ts';
import type { ProgramMemory } from './memory.ts';
import { type CProgram, exit, type Imports, importsOf } from './program.ts';

const REALTIME_CLOCK = 0;
/** The CPU clocks count from the start of the run, not of the worker. */
const CPU_CLOCKS = [2, 3];
const MAX_RANDOM_BYTES = 65_536;
export const WASI_TYPES = { fifo: 0, device: 2, directory: 3, file: 4, socket: 6, symlink: 7 };
export const WASI_FLAGS = { append: 1, nonBlocking: 4 };
export const WASI_RIGHTS = { read: 0x2, write: 0x40, seekAndTell: 0x24, all: 2 ** 30 - 1 };

/** Only a terminal may pass for a character device, or `isatty` would take /dev/null for one. */
export function wasiTypeOf({ type, isTerminal, isSocket }: GuestFile): number {
  if (isSocket) return WASI_TYPES.socket;
  return type === 'device' && !isTerminal ? WASI_TYPES.file : WASI_TYPES[type];
}

/** The two calls by which a program fetches a list of texts, such as its arguments. */
export const textListCalls = (memory: ProgramMemory, prefix: string, texts: readonly string[]): Imports => ({
  [`${prefix}_sizes_get`](count: number, size: number) {
    memory.refresh();
    memory.words[count >> 2] = texts.length;
    memory.words[size >> 2] = texts.reduce((sum, text) => sum + byteLength(text) + 1, 0);
    return 0;
  },
  [`${prefix}_get`](pointers: number, buffer: number) {
    memory.refresh();
    memory.setTexts(pointers, buffer, texts);
    return 0;
  },
});

export const clockMs = (clock: number): number =>
  performance.now() + (clock === REALTIME_CLOCK ? performance.timeOrigin : 0);

/** The words of an `fdstat`. */
function descriptorStatusOf(file: GuestFile): number[] {
  const flags = (file.options?.append ? WASI_FLAGS.append : 0) | (file.nonBlocking ? WASI_FLAGS.nonBlocking : 0);
  const lacking =
    (file.isTerminal ? WASI_RIGHTS.seekAndTell : 0) |
    (file.options && !file.options.read ? WASI_RIGHTS.read : 0) |
    (file.options && !file.options.write ? WASI_RIGHTS.write : 0);
  return [wasiTypeOf(file) | (flags << 16), 0, WASI_RIGHTS.all & ~lacking, 0, WASI_RIGHTS.all, 0];
}

function clockAndRandomImports(memory: ProgramMemory): Imports {
  const startedAt = performance.now();
  return {
    clock_time_get(clock: number, _precision: bigint, result: number) {
      memory.refresh();
      memory.setLong(result, (clockMs(clock) - (CPU_CLOCKS.includes(clock) ? startedAt : 0)) * 1e6);
      return 0;
    },
    clock_res_get(_clock: number, result: number) {
      memory.refresh();
      memory.setLong(result, 1000);
      return 0;
    },
    random_get(address: number, size: number) {
      memory.refresh();
      for (let at = address; at < address + size; at += MAX_RANDOM_BYTES)
        crypto.getRandomValues(memory.bytes.subarray(at, Math.min(at + MAX_RANDOM_BYTES, address + size)));
      return 0;
    },
  };
}

export function wasiImports(program: CProgram, env: ReadonlyMap<string, string>): Imports {
  const { memory, gathers } = program;
  const { fds, kernel } = program.proc;

  function* read(fd: number, vectors: number, count: number, position: bigint | undefined, result: number): Steps {
    const max = memory.buffers(vectors, count).reduce((size, { length }) => size + length, 0);
    const file = fds.get(fd);
    const bytes = yield* position === undefined ? file.read(fd, max) : file.readAt(fd, Number(position), max);
    memory.scatter(vectors, count, bytes);
    memory.words[result >> 2] = bytes.length;
  }

  function* write(fd: number, vectors: number, count: number, position: bigint | undefined, result: number): Steps {
    const bytes = memory.gather(vectors, count);
    const mayGather = gathers === 'all' || (gathers === 'streams' && fds.get(fd).type !== 'file');
    yield* fds.write(fd, bytes, { position: position === undefined ? undefined : Number(position), mayGather });
    memory.words[result >> 2] = bytes.length;
  }

  /** Adds a write to the output that is being gathered, and says whether that was possible. */
  function joinGathered(fd: number, vectors: number, count: number, result: number): boolean {
    memory.refresh();
    const { words, bytes } = memory;
    const [first, end] = [vectors >> 2, (vectors >> 2) + count * 2];
    let size = 0;
    for (let at = first; at < end; at += 2) size += words[at + 1];
    const gathered = kernel.gatheringFor(fd, size);
    if (!gathered) return false;
    for (let at = first; at < end; at += 2) gathered.append(bytes, words[at] >>> 0, (words[at] >>> 0) + words[at + 1]);
    words[result >> 2] = size;
    return true;
  }

  const calls = importsOf(program, 'wasi', {
    fd_read: (fd: number, vectors: number, count: number, result: number) =>
      read(fd, vectors, count, undefined, result),
    fd_write: (fd: number, vectors: number, count: number, result: number) =>
      write(fd, vectors, count, undefined, result),
    fd_pread: read,
    fd_pwrite: write,
    *fd_seek(fd: number, offset: bigint, whence: number, result: number) {
      const file = fds.get(fd);
      if (whence < 0 || whence > 2) throw new SystemError('EINVAL');
      if (file.type === 'directory') file.remainingEntries = undefined;
      const isSeekable = file.type === 'file' || file.type === 'fifo' || file.isTerminal;
      memory.setLong(result, isSeekable ? yield* file.seek(fd, Number(offset), whence) : 0);
    },
    fd_close: (fd: number) => fds.close(fd),
    fd_sync: (fd: number) => fds.confirmWrites(fd),
    *fd_fdstat_get(fd: number, result: number) {
      memory.words.set(descriptorStatusOf(fds.get(fd)), result >> 2);
    },
  });
  return {
    ...calls,
    fd_write: onlyWhen((fd, vectors, count, result) => !joinGathered(fd, vectors, count, result), calls.fd_write, 4),
    ...textListCalls(
      memory,
      'environ',
      [...env].map((pair) => pair.join('=')),
    ),
    ...clockAndRandomImports(memory),
    proc_exit: exit,
  };
}
