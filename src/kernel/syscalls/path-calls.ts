// The system calls that name a file. `/dev/fd/N` names the file behind a descriptor.
import { SystemError } from '../../fs/errors.ts';
import { type FileFacts, factsOf } from '../../fs/inode.ts';
import type { FileCaller } from './caller.ts';
import { entriesOf, isCacheable, type ListResult, listTrees, type PackedListings } from './listings.ts';

export interface DiskFacts {
  readonly totalBytes: number;
  readonly freeBytes: number;
  readonly totalFiles: number;
  readonly freeFiles: number;
}

/** The calls that change files. After one, a guest must drop its cache, and a view must send it on to the kernel. */
export const CHANGING_PATH_CALLS = {
  mkdir: ({ fs }: FileCaller, path: string, mode: number): void => void fs.mkdir(path, mode),
  /** Succeeds where the directory exists. */
  ensureDirectory({ fs }: FileCaller, path: string, mode: number): void {
    if (!fs.isDirectory(path)) fs.mkdir(path, mode);
  },
  mkfifo: ({ fs }: FileCaller, path: string, mode: number): void => fs.mkfifo(path, mode),
  symlink: ({ fs }: FileCaller, path: string, target: string): void => fs.symlink(target, path),
  link: ({ fs }: FileCaller, from: string, to: string, follow: boolean): void => fs.link(from, to, follow),
  unlink: ({ fs }: FileCaller, path: string): void => fs.unlink(path),
  rmdir: ({ fs }: FileCaller, path: string): void => fs.rmdir(path),
  /** Succeeds where there is nothing to remove. */
  removeAll({ fs }: FileCaller, path: string): void {
    if (fs.find(path, false)) fs.removeAll(path);
  },
  rename: ({ fs }: FileCaller, from: string, to: string): void => fs.rename(from, to),
  copyFile({ fs }: FileCaller, from: string, to: string): void {
    const source = fs.openInode(from, { read: true });
    if (source.type !== 'file') throw new SystemError('EISDIR', from);
    if (fs.find(to) !== source) fs.copyFile(source, to, source.mode);
  },
  truncate: ({ fs }: FileCaller, path: string, size: number): void => fs.truncate(path, checkedSize(size)),
  chmod: ({ fs }: FileCaller, path: string, mode: number): void => fs.chmod(path, mode),
  chown: ({ fs }: FileCaller, path: string, uid: number | undefined, gid: number | undefined, follow: boolean): void =>
    fs.chown(path, uid, gid, follow),
  /** A time that is left out stays as it is. */
  utimes({ fs }: FileCaller, path: string, times: readonly (number | 'now' | undefined)[], follow: boolean): void {
    const [atimeMs, mtimeMs] = times.map((time) => (time === 'now' ? fs.tree.now() : time));
    if (!Number.isFinite((atimeMs ?? 0) + (mtimeMs ?? 0))) throw new SystemError('EINVAL', path);
    fs.utimes(path, atimeMs, mtimeMs, follow);
  },
  chdir: ({ fs }: FileCaller, path: string): void => fs.chdir(path),
};

export const PATH_CALLS = {
  ...CHANGING_PATH_CALLS,
  stat: ({ fs }: FileCaller, path: string, follow: boolean): FileFacts => factsOf(fs.stat(path, follow)),
  list: ({ fs }: FileCaller, path: string): ListResult => ({
    entries: entriesOf(fs, path).map(([name, inode]) => [name, factsOf(inode)]),
    isCacheable: isCacheable(fs.find(path)),
  }),
  listTrees: ({ fs }: FileCaller, paths: readonly string[], room: number): PackedListings => listTrees(fs, paths, room),
  readlink: ({ fs }: FileCaller, path: string): string => fs.readlink(path),
  realpath({ fs }: FileCaller, path: string): string {
    // `fs.realpath` accepts a missing last name, and this call must not.
    fs.stat(path);
    return fs.realpath(path);
  },
  getcwd: ({ fs }: FileCaller): string => fs.getcwd(),
  setUmask({ fs }: FileCaller, mask: number): void {
    fs.umask = mask & 0o777;
  },
  statDisk: ({ fs: { tree } }: FileCaller): DiskFacts => ({
    totalBytes: tree.quota.fileBytes,
    freeBytes: tree.quota.fileBytes - tree.usedBytes,
    totalFiles: tree.quota.fileCount,
    freeFiles: tree.quota.fileCount - tree.inodes.size,
  }),
};

/** Throws EINVAL unless a size or position from the program is a whole number that is not negative. */
export function checkedSize(size: number): number {
  if (!Number.isSafeInteger(size) || size < 0) throw new SystemError('EINVAL');
  return size;
}
