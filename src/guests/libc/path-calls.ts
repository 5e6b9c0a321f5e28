import { SystemError } from '../../fs/errors.ts';
import { type Inode, pathOfDirectory, pathOfLink, permits } from '../../fs/inode.ts';
import { TYPE_BITS } from '../../fs/modes.ts';
import { streamOf } from '../../kernel/pipe.ts';
import { encode } from '../../text/codec.ts';
import { ERRNO } from './errno.ts';
import type { Memory } from './memory.ts';
import type { Imports, Program } from './program.ts';

const [O_CREAT, O_EXCL, O_TRUNC, O_APPEND, O_DIRECTORY, O_NOFOLLOW] = [
  0o100, 0o200, 0o1000, 0o2000, 0o200000, 0o400000,
];
const [AT_NOFOLLOW, AT_REMOVEDIR] = [0x100, 0x200];
const [UTIME_OMIT, UTIME_NOW] = [2 ** 30 - 2, 2 ** 30 - 1];
const BLOCK = 4096;

function writeStat(memory: Memory, address: number, inode: Inode): void {
  const { type, mode, nlink, uid, gid, size } = inode;
  memory.words.set(
    [1, TYPE_BITS[type] | mode, nlink, uid, gid, 0, 0, 0, BLOCK, Math.ceil(size / BLOCK) * 8],
    address >> 2,
  );
  memory.setLong(address + 24, size);
  [inode.atimeMs, inode.mtimeMs, inode.ctimeMs].forEach((ms, index) => {
    const seconds = Math.floor(ms / 1000);
    memory.setLong(address + 40 + 16 * index, seconds);
    memory.setLong(address + 48 + 16 * index, Math.floor((ms - seconds * 1000) * 1000) * 1000);
  });
  memory.setLong(address + 88, inode.ino);
}

/** The system calls that name a file. */
export function pathCalls({ memory, session, fds, waits }: Program): Imports {
  const at = (path: number, directory?: number) => fds.locate(memory.text(path), directory);

  function stat(directory: number | undefined, address: number, result: number, flags = 0): void {
    const [fs, path] = at(address, directory);
    const fd = flags & AT_NOFOLLOW ? undefined : fds.named(path);
    const inode =
      fd === undefined ? fs.stat(path, !(flags & AT_NOFOLLOW)) : (fds.find(fd) ?? streamOf(encode(''))).inode;
    writeStat(memory, result, inode);
  }

  function open(directory: number, address: number, flags: number, rest: number): number | Promise<number> {
    const [fs, path] = at(address, directory);
    if (flags & O_NOFOLLOW && fs.find(path, false)?.type === 'symlink') throw new SystemError('ELOOP');
    if (flags & O_DIRECTORY && fs.stat(path).type !== 'directory') throw new SystemError('ENOTDIR');
    const write = (flags & 3) !== 0;
    const file = fds.open(fs, path, {
      read: (flags & 3) !== 1,
      write,
      append: (flags & O_APPEND) !== 0,
      create: (flags & O_CREAT) !== 0,
      exclusive: (flags & O_EXCL) !== 0,
      truncate: (flags & O_TRUNC) !== 0,
      mode: flags & O_CREAT ? memory.words[rest >> 2] : undefined,
    });
    if (file) return fds.add(file);
    if (write || !waits) throw new SystemError('ENXIO');
    return session.whenAnswered('read', path.startsWith('/') ? path : fs.realpath(path), (content) =>
      'error' in content ? -ERRNO[content.error] : fds.add(streamOf(content)),
    );
  }

  function setTimes(directory: number, address: number, times: number, flags: number): void {
    const [fs, path] = address ? at(address, directory) : pathOf(directory);
    const [atimeMs, mtimeMs] = [times, times + 16].map((time) => {
      const nanoseconds = times ? memory.words[(time + 8) >> 2] : UTIME_NOW;
      if (nanoseconds === UTIME_OMIT) return undefined;
      return nanoseconds === UTIME_NOW ? fs.tree.now() : memory.long(time) * 1000 + nanoseconds / 1e6;
    });
    fs.utimes(path, atimeMs, mtimeMs, !(flags & AT_NOFOLLOW));
  }

  function pathOf(fd: number): ReturnType<typeof at> {
    const { inode } = fds.get(fd);
    if (inode.type === 'directory') return fds.locate(pathOfDirectory(inode));
    if (inode.links.length === 0) throw new SystemError('EINVAL');
    return fds.locate(pathOfLink(inode.links[0]));
  }

  const chmod = ([fs, path]: ReturnType<typeof at>, mode: number): void => fs.chmod(path, mode);
  const chown = ([fs, path]: ReturnType<typeof at>, uid: number, gid: number): void =>
    fs.chown(path, uid < 0 ? undefined : uid, gid < 0 ? undefined : gid);
  const remove = ([fs, path]: ReturnType<typeof at>, flags: number): void =>
    flags & AT_REMOVEDIR ? fs.rmdir(path) : fs.unlink(path);

  function statfs(result: number): void {
    const { quota, usedBytes, inodes } = session.fs.tree;
    const free = (quota.fileBytes - usedBytes) / BLOCK;
    const counts = [quota.fileBytes / BLOCK, free, free, quota.fileCount, quota.fileCount - inodes.size];
    memory.words.set([0, BLOCK, ...counts.flatMap((count) => [count, 0]), 0, 0, 255, BLOCK, 0], result >> 2);
  }

  return {
    __syscall_openat: open,
    __syscall_stat64: (path: number, result: number) => stat(undefined, path, result),
    __syscall_lstat64: (path: number, result: number) => stat(undefined, path, result, AT_NOFOLLOW),
    __syscall_newfstatat: stat,
    __syscall_fstat64: (fd: number, result: number) => writeStat(memory, result, fds.get(fd).inode),
    __syscall_statfs64: (_path: number, _size: number, result: number) => statfs(result),
    __syscall_fstatfs64: (_fd: number, _size: number, result: number) => statfs(result),
    __syscall_faccessat(directory: number, address: number, rights: number) {
      const [fs, path] = at(address, directory);
      if (!permits(fs.stat(path), rights)) throw new SystemError('EACCES');
    },
    __syscall_chdir: (path: number) => session.fs.chdir(memory.text(path)),
    __syscall_fchdir: (fd: number) => session.fs.chdir(pathOf(fd)[1]),
    __syscall_getcwd(buffer: number, size: number) {
      const cwd = session.fs.getcwd();
      return encode(cwd).length < size ? memory.setText(buffer, cwd) : -ERRNO.ERANGE;
    },
    __syscall_chmod: (path: number, mode: number) => chmod(at(path), mode),
    __syscall_fchmodat2: (directory: number, path: number, mode: number) => chmod(at(path, directory), mode),
    __syscall_fchmod: (fd: number, mode: number) => chmod(pathOf(fd), mode),
    __syscall_fchownat: (directory: number, path: number, uid: number, gid: number) =>
      chown(at(path, directory), uid, gid),
    __syscall_fchown32: (fd: number, uid: number, gid: number) => chown(pathOf(fd), uid, gid),
    __syscall_utimensat: setTimes,
    __syscall_mkdirat(directory: number, address: number, mode: number) {
      const [fs, path] = at(address, directory);
      fs.mkdir(path, mode);
    },
    __syscall_mknodat(directory: number, address: number, mode: number) {
      const [fs, path] = at(address, directory);
      if ((mode & 0o170000) !== TYPE_BITS.fifo) throw new SystemError('EPERM');
      fs.mkfifo(path, mode);
    },
    __syscall_symlinkat(target: number, directory: number, address: number) {
      const [fs, path] = at(address, directory);
      fs.symlink(memory.text(target), path);
    },
    __syscall_readlinkat(directory: number, address: number, buffer: number, size: number) {
      const [fs, path] = at(address, directory);
      const target = encode(fs.readlink(path)).subarray(0, size);
      memory.bytes.set(target, buffer);
      return target.length;
    },
    __syscall_unlinkat: (directory: number, path: number, flags: number) => remove(at(path, directory), flags),
    __syscall_rmdir: (path: number) => remove(at(path), AT_REMOVEDIR),
    __syscall_renameat(fromDirectory: number, fromPath: number, toDirectory: number, toPath: number) {
      const [[fs, from], [targetFs, to]] = [at(fromPath, fromDirectory), at(toPath, toDirectory)];
      if (fs !== targetFs) throw new SystemError('EXDEV');
      fs.rename(from, to);
    },
    __syscall_truncate64(address: number, size: bigint) {
      const [fs, path] = at(address);
      if (size < 0) throw new SystemError('EINVAL');
      fs.truncate(path, Number(size));
    },
  };
}
