// The functions of `fs` that work on names and directories, each under its name without `Sync`.
import { path } from '../builtins/path.ts';
import { codedError, unavailable } from '../errors.ts';
import { sys } from '../natives.ts';
import { attempt, constants, type PathLike, parseMode, pathOf, systemError } from './calls.ts';
import { Dirent, Stats } from './stats.ts';

const statWith =
  (follow: boolean) =>
  (target: PathLike, options?: { throwIfNoEntry?: boolean; bigint?: boolean }): Stats | undefined => {
    const found = sys('find', pathOf(target), follow);
    if (!found && options?.throwIfNoEntry === false) return undefined;
    const facts = found ?? attempt(follow ? 'stat' : 'lstat', [target], (file) => sys('stat', file, follow));
    return new Stats(facts, options?.bigint);
  };

const [stat, lstat] = [statWith(true), statWith(false)];
const peek = (target: PathLike): Stats | undefined => lstat(target, { throwIfNoEntry: false });

function readdir(
  target: PathLike,
  options?: { withFileTypes?: boolean; recursive?: boolean } | null,
): (string | Dirent)[] {
  const root = pathOf(target);
  const found: (string | Dirent)[] = [];
  const directories = [''];
  for (const below of directories) {
    const directory = below ? path.join(root, below) : root;
    for (const [name, type] of attempt('scandir', [directory], () => sys('scandir', directory))) {
      const relative = below ? `${below}/${name}` : name;
      found.push(options?.withFileTypes ? new Dirent(name, directory, type) : relative);
      if (options?.recursive && type === constants.S_IFDIR) directories.push(relative);
    }
  }
  return found;
}

/** With `recursive`, gives the first directory that it made. */
function mkdir(
  target: PathLike,
  options?: { recursive?: boolean; mode?: number | string } | number | string,
): string | undefined {
  const { recursive = false, mode = 0o777 } = typeof options === 'object' ? (options ?? {}) : { mode: options };
  function make(directory: string): string | undefined {
    if (recursive && sys('typeOf', directory) === 'directory') return undefined;
    const parent = path.dirname(directory);
    const first = recursive && parent !== directory && !sys('typeOf', parent) ? make(parent) : undefined;
    sys(recursive ? 'ensureDirectory' : 'mkdir', directory, parseMode(mode));
    return recursive ? (first ?? directory) : undefined;
  }
  return attempt('mkdir', [target], make);
}

function rm(target: PathLike, { recursive = false, force = false } = {}): void {
  const stats = lstat(target, { throwIfNoEntry: !force });
  if (stats?.isDirectory() && !recursive) {
    throw codedError('ERR_FS_EISDIR', `Path is a directory: rm returned EISDIR (is a directory) ${pathOf(target)}`);
  }
  if (stats) attempt('rm', [target], (file) => sys('rm', file));
}

function copyFile(source: PathLike, target: PathLike, mode = 0): void {
  attempt('copyfile', [source, target], (from, to) => {
    if (mode & constants.COPYFILE_EXCL && peek(to)) throw systemError('EEXIST', '', 'copyfile', [from, to]);
    sys('copyfile', from, to);
  });
}

interface CopyOptions {
  readonly recursive?: boolean;
  readonly force?: boolean;
  readonly errorOnExist?: boolean;
  readonly dereference?: boolean;
  readonly preserveTimestamps?: boolean;
  readonly verbatimSymlinks?: boolean;
  readonly filter?: (from: string, to: string) => unknown;
}

function cp(source: PathLike, target: PathLike, options: CopyOptions = {}): void {
  const [from, to] = [pathOf(source), pathOf(target)];
  const isWanted = options.filter ? options.filter(from, to) : true;
  if (isWanted instanceof Promise) throw unavailable('An async filter for cp');
  if (!isWanted) return;
  const stats = (options.dereference ? stat : lstat)(from) as Stats;
  if (`${path.resolve(to)}/`.startsWith(`${path.resolve(from)}/`))
    throw codedError('ERR_FS_CP_EINVAL', `Cannot copy ${from} into itself`);
  if (stats.isDirectory()) {
    if (!options.recursive)
      throw codedError('ERR_FS_EISDIR', `Recursive option not enabled, cannot copy a directory: ${from}`);
    const isNew = mkdir(to, { recursive: true }) !== undefined;
    for (const name of readdir(from) as string[]) cp(path.join(from, name), path.join(to, name), options);
    if (isNew) sys('chmod', to, stats.mode);
  } else if (options.force === false && peek(to)) {
    if (options.errorOnExist) throw codedError('ERR_FS_CP_EEXIST', `${to} already exists`);
  } else {
    mkdir(path.dirname(to), { recursive: true });
    rm(to, { force: true });
    if (stats.isSymbolicLink()) {
      const link = sys('readlink', from);
      sys('symlink', options.verbatimSymlinks ? link : path.resolve(path.dirname(from), link), to);
    } else copyFile(from, to);
    const { atimeMs, mtimeMs } = sys('stat', from, false);
    if (options.preserveTimestamps && stats.isFile()) sys('utime', to, atimeMs, mtimeMs);
  }
}

const realpath = (target: PathLike): string => attempt('realpath', [target], (file) => sys('realpath', file));

const msOf = (time: Date | number | string): number => (time instanceof Date ? time.getTime() : Number(time) * 1000);

export const names = {
  stat,
  lstat,
  readdir,
  mkdir,
  rm,
  copyFile,
  cp,
  mkdtemp(prefix: string): string {
    const directory = prefix + Array.from(sys('randomBytes', 6), (byte) => (byte % 36).toString(36)).join('');
    attempt('mkdtemp', [`${prefix}XXXXXX`], () => sys('mkdir', directory, 0o700));
    return directory;
  },
  rmdir: (target: PathLike, options?: { recursive?: boolean }): void =>
    attempt('rmdir', [target], (file) => sys(options?.recursive ? 'rm' : 'rmdir', file)),
  access: (target: PathLike, mode = 0): void => attempt('access', [target], (file) => sys('access', file, mode)),
  unlink: (target: PathLike): void => attempt('unlink', [target], (file) => sys('unlink', file)),
  rename: (from: PathLike, to: PathLike): void => attempt('rename', [from, to], (a, b) => sys('rename', a, b)),
  link: (from: PathLike, to: PathLike): void => attempt('link', [from, to], (a, b) => sys('link', a, b)),
  symlink: (target: PathLike, at: PathLike): void => attempt('symlink', [target, at], (a, b) => sys('symlink', a, b)),
  readlink: (target: PathLike): string => attempt('readlink', [target], (file) => sys('readlink', file)),
  realpath: Object.assign(realpath, { native: realpath }),
  chmod: (target: PathLike, mode: number | string): void =>
    attempt('chmod', [target], (file) => sys('chmod', file, parseMode(mode))),
  lutimes: (target: PathLike, atime: Date | number, mtime: Date | number): void =>
    attempt('lutime', [target], (file) => sys('utime', file, msOf(atime), msOf(mtime), false)),
  chown: (target: PathLike, uid: number, gid: number): void =>
    attempt('chown', [target], (file) => sys('chown', file, uid, gid, true)),
  lchown: (target: PathLike, uid: number, gid: number): void =>
    attempt('lchown', [target], (file) => sys('chown', file, uid, gid, false)),
  statfs(target: PathLike): object {
    const {
      totalBytes,
      freeBytes,
      totalFiles: files,
      freeFiles: ffree,
    } = attempt('statfs', [target], (file) => sys('stat', file, true) && sys('statDisk'));
    const [blocks, bfree] = [totalBytes, freeBytes].map((bytes) => Math.floor(bytes / 4096));
    return { type: 0x01021994, bsize: 4096, blocks, bfree, bavail: bfree, files, ffree };
  },
  utimes: (target: PathLike, atime: Date | number, mtime: Date | number): void =>
    attempt('utime', [target], (file) => sys('utime', file, msOf(atime), msOf(mtime))),
};
