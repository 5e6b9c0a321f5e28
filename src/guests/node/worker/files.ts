import { SystemError } from '../../../fs/errors.ts';
import type { OpenOptions } from '../../../fs/files.ts';
import { type FileNode, type Inode, permits } from '../../../fs/inode.ts';
import { TYPE_BITS } from '../../../fs/modes.ts';
import { makeInode } from '../../../fs/tree.ts';
import { NO_BYTES } from '../../../text/bytes.ts';
import { encode } from '../../../text/codec.ts';
import type { Session } from '../../worker/session.ts';

const FIRST_FD = 17;
const MAX_OPEN = 4096;
const STANDARD_STREAMS = new Map(
  ['stdin', 'stdout', 'stderr'].flatMap((name, fd) => [
    [`/dev/${name}`, fd],
    [`/dev/fd/${fd}`, fd],
  ]),
);
const textDecoder = new TextDecoder('utf-8', { ignoreBOM: true });

function describe({ type, mode, size, ino, nlink, uid, gid, atimeMs, mtimeMs, ctimeMs, birthtimeMs }: Inode) {
  return { mode: mode | TYPE_BITS[type], nlink, uid, gid, ino, size, atimeMs, mtimeMs, ctimeMs, birthtimeMs };
}

/** The system calls on the guest's mirror of the files. */
export function fileCalls(session: Session<unknown>) {
  const { fs } = session;
  /** `bytes` is all that a pipe gave. */
  const open = new Map<number, { inode: Inode; options: OpenOptions; position: number; bytes?: Uint8Array }>();

  function opened(fd: number, right?: 'read' | 'write') {
    const file = open.get(fd);
    if (!file || (right && !file.options[right])) throw new SystemError('EBADF');
    return file;
  }

  /** Pipes and devices live in the engine. */
  function readSpecial(path: string, options: OpenOptions): Uint8Array {
    if (path === '/dev/null') return NO_BYTES;
    if (options.write || !session.canBlock)
      throw new SystemError('ENXIO', path, 'the local node cannot open this pipe or device');
    const answer = session.askNow('read', fs.find(path) ? fs.realpath(path) : path);
    if ('error' in answer) throw new SystemError(answer.error, path);
    return answer;
  }

  return {
    open(path: string, options: OpenOptions): number {
      const standard = STANDARD_STREAMS.get(path);
      if (standard !== undefined) return standard;
      if (open.size >= MAX_OPEN) throw new SystemError('EMFILE', path);
      const inode = path.startsWith('/dev/fd/') ? fs.stat('/dev/null') : fs.openInode(path, options);
      const isSpecial = inode.type === 'fifo' || inode.type === 'device';
      let fd = FIRST_FD;
      while (open.has(fd)) fd++;
      open.set(fd, { inode, options, position: 0, bytes: isSpecial ? readSpecial(path, options) : undefined });
      return fd;
    },
    close(fd: number): void {
      if (fd > 2 && !open.delete(fd)) throw new SystemError('EBADF');
    },
    /** Without `max`, all that is left. */
    read(fd: number, max: number | null, position: number | null): Uint8Array {
      const file = opened(fd, 'read');
      const { inode } = file;
      if (inode.type === 'directory') throw new SystemError('EISDIR');
      const start = position ?? file.position;
      const end = start + (max ?? Infinity);
      const { content } = inode as FileNode;
      let bytes = file.bytes?.subarray(start, end) ?? content.read(start, end - start);
      if (!file.bytes && start + bytes.length < Math.min(end, inode.size)) bytes = content.bytes().subarray(start, end);
      if (position === null) file.position += bytes.length;
      return bytes;
    },
    readText(fd: number): string {
      return textDecoder.decode(this.read(fd, null, null));
    },
    writeTo(fd: number, position: number | null, data: string | Uint8Array): number {
      const file = opened(fd, 'write');
      const bytes = typeof data === 'string' ? encode(data.toWellFormed()) : data;
      const start = file.options.append ? file.inode.size : (position ?? file.position);
      if (file.inode.type === 'file') fs.tree.write(file.inode, start, bytes);
      if (position === null) file.position = start + bytes.length;
      return bytes.length;
    },
    resize(fd: number, size: number): void {
      const { inode } = opened(fd, 'write');
      if (inode.type === 'file') fs.tree.resize(inode, size);
    },
    stat: (path: string, follow: boolean) => describe(fs.stat(path, follow)),
    fstat(fd: number) {
      if (fd > 2) return describe(opened(fd).inode);
      // Whatever is no terminal reaches the program as a pipe.
      return describe(session.terminals[fd] ? fs.stat('/dev/null') : makeInode('fifo', 0, 0o600, Date.now()));
    },
    typeOf: (path: string): Inode['type'] | undefined => fs.find(path)?.type,
    access(path: string, rights: number): void {
      if (!permits(fs.stat(path), rights)) throw new SystemError('EACCES', path);
    },
    scandir: (path: string) =>
      fs.readdir(path).map((name) => [name, TYPE_BITS[fs.lstat(`${path}/${name}`).type]] as const),
    realpath(path: string): string {
      fs.stat(path);
      return fs.realpath(path);
    },
    copyfile(from: string, to: string): void {
      const source = fs.openInode(from, { read: true });
      if (source.type !== 'file') throw new SystemError('EISDIR', from);
      if (fs.find(to) !== source) fs.copyFile(source, to, source.mode);
    },
    mkdir: (path: string, mode: number): void => void fs.mkdir(path, mode),
    rmdir: (path: string): void => fs.rmdir(path),
    unlink: (path: string): void => fs.unlink(path),
    rm: (path: string): void => fs.removeAll(path),
    rename: (from: string, to: string): void => fs.rename(from, to),
    symlink: (target: string, path: string): void => fs.symlink(target, path),
    link: (from: string, to: string): void => fs.link(from, to),
    readlink: (path: string): string => fs.readlink(path),
    chmod: (path: string, mode: number): void => fs.chmod(path, mode),
    utime: (path: string, atimeMs: number, mtimeMs: number): void => fs.utimes(path, atimeMs, mtimeMs),
    chdir: (path: string): void => fs.chdir(path),
    cwd: (): string => fs.getcwd(),
    umask(mask: number | null): number {
      const { umask } = fs;
      fs.umask = mask ?? umask;
      return umask;
    },
  };
}
