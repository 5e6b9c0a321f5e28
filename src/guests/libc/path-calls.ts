// Linux's system calls that name a file.
import { SystemError } from '../../fs/errors.ts';
import type { FileFacts } from '../../fs/inode.ts';
import { TYPE_BITS } from '../../fs/modes.ts';
import { encode } from '../../text/codec.ts';
import type { Steps } from '../system/steps.ts';
import type { ProgramMemory } from './memory.ts';
import type { CProgram, SystemCalls } from './program.ts';

export const OPEN_FLAGS = {
  create: 0o100,
  exclusive: 0o200,
  truncate: 0o1000,
  append: 0o2000,
  nonBlocking: 0o4000,
  directory: 0o200000,
  noFollow: 0o400000,
  closeOnExec: 0o2000000,
};
const [AT_CWD, AT_NOFOLLOW, AT_REMOVEDIR] = [-100, 0x100, 0x200];
const [UTIME_OMIT, UTIME_NOW] = [2 ** 30 - 2, 2 ** 30 - 1];
const SOCKET_BITS = 0o140000;
const BLOCK = 4096;

function writeStat(
  memory: ProgramMemory,
  address: number,
  facts: FileFacts,
  typeBits: number = TYPE_BITS[facts.type],
): void {
  const { mode, nlink, uid, gid, size } = facts;
  memory.words.set([1, typeBits | mode, nlink, uid, gid, 0, 0, 0, BLOCK, Math.ceil(size / BLOCK) * 8], address >> 2);
  memory.setLong(address + 24, size);
  [facts.atimeMs, facts.mtimeMs, facts.ctimeMs].forEach((ms, index) => {
    const seconds = Math.floor(ms / 1000);
    memory.setLong(address + 40 + 16 * index, seconds);
    memory.setLong(address + 48 + 16 * index, Math.floor((ms - seconds * 1000) * 1000) * 1000);
  });
  memory.setLong(address + 88, facts.ino);
}

/** Gives a function that reads a path from the program's memory, as seen from a directory's descriptor. */
const pathReader =
  ({ memory, proc: { fds } }: CProgram) =>
  (path: number, directory = AT_CWD): string =>
    directory === AT_CWD ? memory.text(path) : fds.pathAt(directory, memory.text(path));

/** The calls on modes, owners, times and free space. */
function attributeCalls(program: CProgram): SystemCalls {
  const { memory } = program;
  const { fds, paths } = program.proc;
  const at = pathReader(program);

  function setTimes(directory: number, path: number, times: number, flags: number): Steps {
    const given = [times, times + 16].map((time) => {
      const nanoseconds = times ? memory.words[(time + 8) >> 2] : UTIME_NOW;
      if (nanoseconds === UTIME_OMIT) return undefined;
      return nanoseconds === UTIME_NOW ? 'now' : memory.long(time) * 1000 + nanoseconds / 1e6;
    });
    return paths.change('utimes', path ? at(path, directory) : fds.pathAt(directory), given, !(flags & AT_NOFOLLOW));
  }

  const chown = (path: string, uid: number, gid: number, flags = 0): Steps =>
    paths.change('chown', path, uid < 0 ? undefined : uid, gid < 0 ? undefined : gid, !(flags & AT_NOFOLLOW));

  function* statDisk(_place: number, _size: number, result: number): Steps {
    const { totalBytes, freeBytes, totalFiles, freeFiles } = yield* paths.ask('statDisk');
    const counts = [totalBytes / BLOCK, freeBytes / BLOCK, freeBytes / BLOCK, totalFiles, freeFiles];
    memory.words.set([0, BLOCK, ...counts.flatMap((count) => [count, 0]), 0, 0, 255, BLOCK, 0], result >> 2);
  }

  return {
    __syscall_chmod: (path: number, mode: number) => paths.change('chmod', at(path), mode),
    __syscall_fchmodat2: (directory: number, path: number, mode: number) =>
      paths.change('chmod', at(path, directory), mode),
    __syscall_fchmod: (fd: number, mode: number) => paths.change('chmod', fds.pathAt(fd), mode),
    __syscall_fchownat: (directory: number, path: number, uid: number, gid: number, flags: number) =>
      chown(at(path, directory), uid, gid, flags),
    __syscall_fchown32: (fd: number, uid: number, gid: number) => chown(fds.pathAt(fd), uid, gid),
    __syscall_utimensat: setTimes,
    __syscall_statfs64: statDisk,
    __syscall_fstatfs64: statDisk,
  };
}

export function pathCalls(program: CProgram): SystemCalls {
  const { memory } = program;
  const { fds, paths } = program.proc;
  const at = pathReader(program);

  function* stat(directory: number, path: number, result: number, flags = 0): Steps {
    writeStat(memory, result, yield* paths.stat(at(path, directory), !(flags & AT_NOFOLLOW)));
  }

  function* open(directory: number, path: number, flags: number, rest: number): Steps<number> {
    const has = (name: keyof typeof OPEN_FLAGS): boolean => (flags & OPEN_FLAGS[name]) !== 0;
    const fd = yield* fds.open(at(path, directory), {
      read: (flags & 3) !== 1,
      write: (flags & 3) !== 0,
      append: has('append'),
      create: has('create'),
      exclusive: has('exclusive'),
      truncate: has('truncate'),
      noWait: has('nonBlocking'),
      mustBeDirectory: has('directory'),
      noFollow: has('noFollow'),
      mode: has('create') ? memory.words[rest >> 2] : undefined,
    });
    fds.get(fd).nonBlocking = has('nonBlocking');
    if (has('closeOnExec')) fds.closeOnExec.add(fd);
    return fd;
  }

  return {
    __syscall_openat: open,
    __syscall_stat64: (path: number, result: number) => stat(AT_CWD, path, result),
    __syscall_lstat64: (path: number, result: number) => stat(AT_CWD, path, result, AT_NOFOLLOW),
    __syscall_newfstatat: stat,
    *__syscall_fstat64(fd: number, result: number) {
      const file = fds.get(fd);
      writeStat(memory, result, yield* file.stat(fd), file.isSocket ? SOCKET_BITS : undefined);
    },
    ...attributeCalls(program),
    __syscall_faccessat: (directory: number, path: number, rights: number) => paths.access(at(path, directory), rights),
    __syscall_chdir: (path: number) => paths.change('chdir', at(path)),
    __syscall_fchdir: (fd: number) => paths.change('chdir', fds.pathAt(fd)),
    *__syscall_getcwd(buffer: number, size: number) {
      const cwd = yield* paths.getcwd();
      if (encode(cwd).length >= size) throw new SystemError('ERANGE');
      return memory.setText(buffer, cwd);
    },
    __syscall_mkdirat: (directory: number, path: number, mode: number) =>
      paths.change('mkdir', at(path, directory), mode),
    __syscall_mknodat(directory: number, path: number, mode: number) {
      if ((mode & 0o170000) !== TYPE_BITS.fifo) throw new SystemError('EPERM');
      return paths.change('mkfifo', at(path, directory), mode);
    },
    __syscall_symlinkat: (target: number, directory: number, path: number) =>
      paths.change('symlink', at(path, directory), memory.text(target)),
    *__syscall_readlinkat(directory: number, path: number, buffer: number, size: number) {
      const target = encode(yield* paths.readlink(at(path, directory))).subarray(0, size);
      memory.bytes.set(target, buffer);
      return target.length;
    },
    __syscall_unlinkat: (directory: number, path: number, flags: number) =>
      paths.change(flags & AT_REMOVEDIR ? 'rmdir' : 'unlink', at(path, directory)),
    __syscall_rmdir: (path: number) => paths.change('rmdir', at(path)),
    __syscall_renameat: (fromDirectory: number, from: number, toDirectory: number, to: number) =>
      paths.change('rename', at(from, fromDirectory), at(to, toDirectory)),
    __syscall_truncate64: (path: number, size: bigint) => paths.change('truncate', at(path), Number(size)),
  };
}
