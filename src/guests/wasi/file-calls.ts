// WASI's calls on files, beyond those that Emscripten's programs use too.

import { SystemError } from '../../fs/errors.ts';
import type { FileFacts } from '../../fs/inode.ts';
import { concatBytes, viewOf } from '../../text/bytes.ts';
import { decode, encode } from '../../text/codec.ts';
import type { ProgramMemory } from '../libc/memory.ts';
import type { CProgram, SystemCalls } from '../libc/program.ts';
import { WASI_FLAGS, WASI_RIGHTS, WASI_TYPES, wasiTypeOf } from '../libc/wasi-calls.ts';
import type { Steps } from '../system/steps.ts';
import { ROOT_FD, type WasiRoot } from './root.ts';

const OPEN = { create: 1, directory: 2, exclusive: 4, truncate: 8 };
const FOLLOW_LINKS = 1;
/** For the access time and the modification time: the flags that mean "set to the given time" and "set to now". */
const TIME_FLAGS = [
  [1, 2],
  [4, 8],
];
const ENTRY_HEAD = 24;

function encodeEntry(name: string, { ino, type }: FileFacts, next: number): Uint8Array {
  const entry = concatBytes([new Uint8Array(ENTRY_HEAD), encode(name)]);
  const view = viewOf(entry);
  view.setBigUint64(0, BigInt(next), true);
  view.setBigUint64(8, BigInt(ino), true);
  view.setUint32(16, entry.length - ENTRY_HEAD, true);
  entry[20] = WASI_TYPES[type];
  return entry;
}

function writeStat(memory: ProgramMemory, address: number, facts: FileFacts, type = WASI_TYPES[facts.type]): void {
  const times = [facts.atimeMs, facts.mtimeMs, facts.ctimeMs].map((ms) => Math.round(ms * 1000) * 1000);
  for (const [index, value] of [1, facts.ino, type, facts.nlink, facts.size, ...times].entries())
    memory.setLong(address + index * 8, value);
}

/** Turns WASI's two times in nanoseconds and their flags into the argument of `utimes`. */
const timesOf = (times: bigint[], flags: number): (number | 'now' | undefined)[] =>
  TIME_FLAGS.map(([isGiven, isNow], index) => {
    if (flags & isNow) return 'now';
    return flags & isGiven ? Number(times[index] / 1000n) / 1000 : undefined;
  });

function checkRoot(fd: number): void {
  if (fd !== ROOT_FD) throw new SystemError('EBADF');
}

function descriptorCalls({ memory, proc: { fds, paths } }: CProgram): SystemCalls {
  /** A full buffer tells the program that there is more, so the last entry may be cut off. */
  function* readDirectory(fd: number, buffer: number, size: number, cookie: bigint, result: number): Steps {
    const file = fds.get(fd);
    if (cookie === 0n || !file.remainingEntries) {
      const facts = yield* file.stat(fd);
      file.remainingEntries = [['.', facts], ['..', facts], ...(yield* paths.list(yield* fds.pathOfDirectory(fd)))];
    }
    let filled = 0;
    for (let index = Number(cookie); index < file.remainingEntries.length && filled < size; index++) {
      const entry = encodeEntry(...file.remainingEntries[index], index + 1).subarray(0, size - filled);
      memory.bytes.set(entry, buffer + filled);
      filled += entry.length;
    }
    memory.words[result >> 2] = filled;
  }

  return {
    *fd_prestat_get(fd: number, result: number) {
      checkRoot(fd);
      memory.words.set([0, 1], result >> 2);
    },
    *fd_prestat_dir_name(fd: number, result: number) {
      checkRoot(fd);
      memory.bytes.set(encode('/'), result);
    },
    fd_readdir: readDirectory,
    *fd_advise(fd: number) {
      fds.get(fd);
    },
    *fd_allocate(fd: number, offset: bigint, length: bigint) {
      if ((yield* fds.get(fd).stat(fd)).size < offset + length) yield* fds.resize(fd, Number(offset + length));
    },
    fd_datasync: (fd: number) => fds.confirmWrites(fd),
    *fd_fdstat_set_flags(fd: number, flags: number) {
      const file = fds.get(fd);
      if (flags & WASI_FLAGS.append && file.options && !file.options.append) throw new SystemError('EINVAL');
      file.nonBlocking = (flags & WASI_FLAGS.nonBlocking) !== 0;
    },
    *fd_filestat_get(fd: number, result: number) {
      const file = fds.get(fd);
      writeStat(memory, result, yield* file.stat(fd), wasiTypeOf(file));
    },
    fd_filestat_set_size: (fd: number, size: bigint) => fds.resize(fd, Number(size)),
    fd_filestat_set_times: (fd: number, atime: bigint, mtime: bigint, flags: number) =>
      paths.change('utimes', fds.pathAt(fd), timesOf([atime, mtime], flags), true),
    *fd_renumber(from: number, to: number) {
      fds.duplicateTo(from, to);
      if (from !== to) yield* fds.close(from);
    },
    *fd_tell(fd: number, result: number) {
      memory.setLong(result, yield* fds.get(fd).seek(fd, 0, 1));
    },
  };
}

/** Functions that read a path from the program's memory, and resolve it for reading or for a change. */
function pathReaders(memory: ProgramMemory, root: WasiRoot) {
  const textAt = (address: number, length: number): string => decode(memory.bytes.subarray(address, address + length));
  const resolverFor =
    (purpose: 'look' | 'change') =>
    (fd: number, path: number, length: number): Steps<string> =>
      root.resolve(fd, textAt(path, length), purpose);
  return { textAt, toLook: resolverFor('look'), toChange: resolverFor('change') };
}

function openCall({ memory, proc: { fds } }: CProgram, root: WasiRoot): SystemCalls {
  const { toLook, toChange } = pathReaders(memory, root);
  function* open(
    directory: number,
    lookup: number,
    path: number,
    length: number,
    how: number,
    rights: bigint,
    _inheritedRights: bigint,
    flags: number,
    result: number,
  ): Steps {
    const has = (name: keyof typeof OPEN): boolean => (how & OPEN[name]) !== 0;
    const mayHave = (right: number): boolean => (rights & BigInt(right)) !== 0n;
    const write = mayHave(WASI_RIGHTS.write) && !has('directory');
    const fd = yield* fds.open(yield* (write || has('create') ? toChange : toLook)(directory, path, length), {
      read: mayHave(WASI_RIGHTS.read) || !write,
      write,
      append: (flags & WASI_FLAGS.append) !== 0,
      create: has('create'),
      exclusive: has('exclusive'),
      truncate: has('truncate'),
      mustBeDirectory: has('directory'),
      noFollow: !(lookup & FOLLOW_LINKS),
    });
    fds.get(fd).nonBlocking = (flags & WASI_FLAGS.nonBlocking) !== 0;
    memory.words[result >> 2] = fd;
  }

  return { path_open: open };
}

function pathCalls({ memory, proc: { paths } }: CProgram, root: WasiRoot): SystemCalls {
  const { textAt, toLook, toChange } = pathReaders(memory, root);
  return {
    *path_filestat_get(fd: number, lookup: number, path: number, length: number, result: number) {
      writeStat(memory, result, yield* paths.stat(yield* toLook(fd, path, length), (lookup & FOLLOW_LINKS) !== 0));
    },
    *path_filestat_set_times(
      fd: number,
      lookup: number,
      path: number,
      length: number,
      atime: bigint,
      mtime: bigint,
      flags: number,
    ) {
      yield* paths.change(
        'utimes',
        yield* toChange(fd, path, length),
        timesOf([atime, mtime], flags),
        (lookup & FOLLOW_LINKS) !== 0,
      );
    },
    *path_create_directory(fd: number, path: number, length: number) {
      const found = yield* toLook(fd, path, length);
      yield* paths.change('mkdir', (yield* paths.find(found)) ? found : yield* toChange(fd, path, length), 0o777);
    },
    *path_remove_directory(fd: number, path: number, length: number) {
      yield* paths.change('rmdir', yield* toChange(fd, path, length));
    },
    *path_unlink_file(fd: number, path: number, length: number) {
      yield* paths.change('unlink', yield* toChange(fd, path, length));
    },
    *path_rename(fromFd: number, from: number, fromLength: number, toFd: number, to: number, toLength: number) {
      yield* paths.change('rename', yield* toChange(fromFd, from, fromLength), yield* toChange(toFd, to, toLength));
    },
    *path_link(
      fromFd: number,
      lookup: number,
      from: number,
      fromLength: number,
      toFd: number,
      to: number,
      toLength: number,
    ) {
      const [source, name] = [yield* toLook(fromFd, from, fromLength), yield* toChange(toFd, to, toLength)];
      yield* paths.change('link', source, name, (lookup & FOLLOW_LINKS) !== 0);
    },
    *path_symlink(target: number, targetLength: number, fd: number, path: number, length: number) {
      yield* paths.change('symlink', yield* toChange(fd, path, length), textAt(target, targetLength));
    },
    *path_readlink(fd: number, path: number, length: number, buffer: number, size: number, result: number) {
      const target = encode(yield* paths.readlink(yield* toLook(fd, path, length))).subarray(0, size);
      memory.bytes.set(target, buffer);
      memory.words[result >> 2] = target.length;
    },
  };
}

export const fileCalls = (program: CProgram, root: WasiRoot): SystemCalls => ({
  ...descriptorCalls(program),
  ...openCall(program, root),
  ...pathCalls(program, root),
});
