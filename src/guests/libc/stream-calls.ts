import { SystemError } from '../../fs/errors.ts';
import { TYPE_BITS } from '../../fs/modes.ts';
import { type OpenFile, RegularFile } from '../../kernel/open-file.ts';
import { createPipe } from '../../kernel/pipe.ts';
import { concatBytes } from '../../text/bytes.ts';
import { StandardStream } from './descriptors.ts';
import { ERRNO } from './errno.ts';
import type { Imports, Program } from './program.ts';

const DUPLICATE = [0, 1030];
const GET_FLAGS = 3;
const GET_LOCK = [5, 12];
const UNLOCKED = 2;
/** FIONBIO, FIONCLEX and FIOCLEX, which mean nothing here. */
const IDLE_REQUESTS = [0x5421, 0x5450, 0x5451];
const [PROT_WRITE, MAP_PRIVATE] = [2, 2];
const WASI_TYPES = { device: 2, directory: 3, file: 4, fifo: 4, symlink: 7 };
const ENTRY_SIZE = 280;

/** The system calls on descriptors. */
export function streamCalls({ memory, session, fds, waits, allocatePages }: Program): Imports {
  /** The names that each open directory has yet to give. */
  const listings = new WeakMap<OpenFile, string[]>();
  /** A mapping outlives its descriptor. */
  const mappings = new Map<number, RegularFile>();

  function regular(fd: number): RegularFile {
    const file = fds.get(fd);
    if (!(file instanceof RegularFile)) throw new SystemError('ESPIPE');
    return file;
  }

  function atPosition<Result>(file: RegularFile, position: bigint, work: () => Result): Result {
    const before = file.position;
    file.position = Number(position);
    try {
      return work();
    } finally {
      file.position = before;
    }
  }

  /** Gives `null` where nothing can be read yet. */
  function readInto(file: OpenFile, buffers: readonly Uint8Array[]): number | null {
    let count = 0;
    for (const buffer of buffers) {
      for (let filled = 0; filled < buffer.length; ) {
        const bytes = file.read(buffer.length - filled);
        if (!bytes?.length) return bytes || count > 0 ? count : null;
        buffer.set(bytes, filled);
        filled += bytes.length;
        count += bytes.length;
      }
    }
    return count;
  }

  function read(fd: number, vectors: number, count: number, result: number): number | Promise<number> {
    const file = fds.get(fd);
    const size = readInto(file, memory.buffers(vectors, count));
    memory.words[result >> 2] = size ?? 0;
    if (size !== null) return 0;
    if (!waits || !(file instanceof StandardStream)) return ERRNO.EAGAIN;
    return session.whenStdinFilled(() => read(fd, vectors, count, result));
  }

  function write(fd: number, vectors: number, count: number, result: number): number | Promise<number> {
    const bytes = concatBytes(memory.buffers(vectors, count).map((buffer) => buffer.slice()));
    fds.get(fd).write(bytes);
    memory.words[result >> 2] = bytes.length;
    return waits && session.congested ? session.whenAnswered('room', null, () => 0) : 0;
  }

  function seek(fd: number, offset: bigint, whence: number, result: number): void {
    if (fds.get(fd).inode.type === 'directory') return void listings.delete(fds.get(fd));
    const file = regular(fd);
    const position = Number(offset) + [0, file.position, file.node.size][whence];
    if (!(position >= 0)) throw new SystemError('EINVAL');
    file.position = position;
    memory.setLong(result, position);
  }

  function listEntries(fd: number, buffer: number, size: number): number {
    const file = fds.get(fd);
    const { inode } = file;
    if (inode.type !== 'directory') throw new SystemError('ENOTDIR');
    const names = listings.get(file) ?? inode.names().toReversed();
    listings.set(file, names);
    let address = buffer;
    while (names.length > 0 && address + ENTRY_SIZE <= buffer + size) {
      const name = names.pop() as string;
      const entry = inode.entries.get(name);
      if (!entry) continue;
      memory.setLong(address, entry.ino);
      memory.bytes.set([ENTRY_SIZE & 255, ENTRY_SIZE >> 8, TYPE_BITS[entry.type] >> 12], address + 16);
      memory.setText(address + 19, name);
      address += ENTRY_SIZE;
    }
    return address - buffer;
  }

  function control(fd: number, command: number, rest: number): number {
    const file = fds.get(fd);
    const argument = memory.words[rest >> 2];
    if (DUPLICATE.includes(command)) return fds.add(file, argument);
    if (GET_LOCK.includes(command)) memory.bytes[argument] = UNLOCKED;
    if (command !== GET_FLAGS || !(file instanceof RegularFile)) return 0;
    return file.options.write ? 1 + +(file.options.read === true) : 0;
  }

  /** Only stdin can make a reader wait for long, and a read waits by itself: so a descriptor is ready or never is. */
  function poll(list: number, count: number, timeoutMs: number): number | Promise<number> {
    let ready = 0;
    for (let at = list >> 2; count-- > 0; at += 2) {
      const file = fds.find(memory.words[at]);
      const wanted = memory.words[at + 1] & 0xffff;
      const next = file && wanted & 1 && !(file instanceof StandardStream) ? file.read(1) : undefined;
      if (next) file?.unread(next);
      const events = file ? wanted & (next === null ? 4 : 5) : 0;
      memory.words[at + 1] = wanted | (events << 16);
      if (events) ready++;
    }
    if (ready > 0 || timeoutMs === 0) return ready;
    const ms = timeoutMs < 0 ? Infinity : timeoutMs;
    if (waits) return session.whenAnswered('sleep', ms, () => 0);
    session.flush();
    for (const deadline = performance.now() + ms; performance.now() < deadline; );
    return 0;
  }

  function writeBack(
    address: number,
    size: number,
    protection: number,
    flags: number,
    _fd: number,
    offset: bigint,
  ): void {
    const file = mappings.get(address);
    if (!file || !(protection & PROT_WRITE) || flags & MAP_PRIVATE) return;
    const end = address + Math.min(size, file.node.size - Number(offset));
    atPosition(file, offset, () => file.write(memory.bytes.slice(address, end)));
  }

  return {
    fd_read: read,
    fd_write: write,
    fd_pread: (fd: number, vectors: number, count: number, offset: bigint, result: number) =>
      atPosition(regular(fd), offset, () => read(fd, vectors, count, result)),
    fd_pwrite: (fd: number, vectors: number, count: number, offset: bigint, result: number) =>
      atPosition(regular(fd), offset, () => void write(fd, vectors, count, result)),
    fd_seek: seek,
    fd_close: (fd: number) => fds.close(fd),
    fd_sync: () => 0,
    __syscall_fdatasync: () => 0,
    __syscall_fadvise64: () => 0,
    fd_fdstat_get(fd: number, result: number) {
      const file = fds.get(fd);
      // Only a terminal may pass for a character device, or `isatty` would take /dev/null for one.
      const type = file.inode.type === 'device' && !file.terminal ? 'file' : file.inode.type;
      memory.bytes.fill(0, result, result + 24)[result] = WASI_TYPES[type];
    },
    __syscall_dup: (fd: number) => fds.add(fds.get(fd)),
    __syscall_dup3: (fd: number, target: number) => fds.set(target, fds.get(fd)),
    __syscall_fcntl64: control,
    __syscall_ioctl: (_fd: number, request: number) => (IDLE_REQUESTS.includes(request) ? 0 : -ERRNO.ENOTTY),
    __syscall_getdents64: listEntries,
    __syscall_poll: poll,
    __syscall_pipe(result: number) {
      const { reader, writer } = createPipe();
      memory.words.set([fds.add(reader), fds.add(writer)], result >> 2);
    },
    __syscall_ftruncate64(fd: number, size: bigint) {
      const file = fds.get(fd);
      if (!(file instanceof RegularFile) || !file.options.write || size < 0) throw new SystemError('EINVAL');
      file.resize(Number(size));
    },
    _mmap_js(
      size: number,
      _protection: number,
      _flags: number,
      fd: number,
      offset: bigint,
      owned: number,
      result: number,
    ) {
      const file = regular(fd);
      const address = allocatePages(size);
      if (address === 0) return -ERRNO.ENOMEM;
      const pages = memory.bytes.subarray(address, address + size).fill(0);
      atPosition(file, offset, () => readInto(file, [pages]));
      mappings.set(address, file);
      memory.words[owned >> 2] = 1;
      memory.words[result >> 2] = address;
      return 0;
    },
    _msync_js: writeBack,
    _munmap_js(...args: Parameters<typeof writeBack>) {
      writeBack(...args);
      mappings.delete(args[0]);
    },
  };
}
