// The system calls that jq makes, on the few files that it names.
import { concatBytes } from '../../text/bytes.ts';
import { ERRNO } from '../libc/errno.ts';
import type { Memory } from '../libc/memory.ts';
import type { Failure, OutputFd } from '../protocol.ts';
import type { Session } from '../worker/session.ts';

export interface JqRequest {
  readonly args: readonly string[];
  readonly files: Map<string, Uint8Array | Failure>;
}

/** Thrown by a system call that needs something from the engine: a file, more of stdin, or room for output. */
export class Wanted {
  readonly what: 'file' | 'stdin' | 'room';
  readonly path: string;

  constructor(what: Wanted['what'], path = '') {
    this.what = what;
    this.path = path;
  }
}

export interface Streams {
  read(max: number): Uint8Array;
  write(fd: OutputFd, bytes: Uint8Array): void;
}

const STAT_WORDS = 24;
const [DIRECTORY_MODE, FILE_MODE, TERMINAL_MODE] = [0o40755, 0o100644, 0o20600];
const [CHARACTER_DEVICE, REGULAR_FILE] = [2, 4];

export function systemCalls(memory: Memory, { request, terminals }: Session<JqRequest>, streams: Streams) {
  /** What is left to read of each open file; nothing for a directory. */
  const open = new Map<number, Uint8Array | undefined>();
  let nextFd = 3;

  /** Gives the result of `use`, or the negative number of an error. */
  function withFile(address: number, use: (content: Uint8Array | undefined) => number): number {
    const path = memory.text(address);
    const file = request.files.get(path);
    if (!file) throw new Wanted('file', path);
    if (!('error' in file)) return use(file);
    return file.error === 'EISDIR' ? use(undefined) : -ERRNO[file.error];
  }

  function writeStat(address: number, mode: number): number {
    memory.words.fill(0, address >> 2, (address >> 2) + STAT_WORDS)[(address >> 2) + 1] = mode;
    return 0;
  }

  const stat = (path: number, address: number): number =>
    withFile(path, (content) => writeStat(address, content ? FILE_MODE : DIRECTORY_MODE));

  return {
    stat,
    fstatat: (_directory: number, path: number, address: number) => stat(path, address),
    fstat: (fd: number, address: number) =>
      writeStat(address, terminals[fd] ? TERMINAL_MODE : fd < 3 || open.get(fd) ? FILE_MODE : DIRECTORY_MODE),
    open: (_directory: number, path: number) =>
      withFile(path, (content) => {
        open.set(nextFd, content);
        return nextFd++;
      }),
    close(fd: number): number {
      open.delete(fd);
      return 0;
    },
    fdstat(fd: number, address: number): number {
      memory.bytes.fill(0, address, address + 24)[address] = terminals[fd] ? CHARACTER_DEVICE : REGULAR_FILE;
      return 0;
    },
    ioctl: (fd: number) => (terminals[fd] ? 0 : -ERRNO.ENOTTY),
    read(fd: number, vectors: number, count: number, result: number): number {
      const buffer = memory.buffers(vectors, count).find(({ length }) => length > 0) as Uint8Array;
      const rest = fd === 0 ? streams.read(buffer.length) : open.get(fd);
      if (!rest) return ERRNO.EISDIR;
      const bytes = rest.subarray(0, buffer.length);
      buffer.set(bytes);
      if (fd > 0) open.set(fd, rest.subarray(bytes.length));
      memory.words[result >> 2] = bytes.length;
      return 0;
    },
    write(fd: OutputFd, vectors: number, count: number, result: number): number {
      const joined = concatBytes(memory.buffers(vectors, count));
      streams.write(fd, joined.buffer === memory.bytes.buffer ? joined.slice() : joined);
      memory.words[result >> 2] = joined.length;
      return 0;
    },
  };
}
