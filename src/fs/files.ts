import { decode, toBytes } from '../text/codec.ts';
import { SystemError } from './errors.ts';
import {
  type DirectoryNode,
  EXECUTE,
  type FileNode,
  type Inode,
  type InodeType,
  pathOfDirectory,
  permits,
  READ,
  USER_ID,
  WRITE,
  whyUnlistable,
} from './inode.ts';
import { type Location, type LookupContext, lookUp } from './lookup.ts';
import { type MountAccess, mountOf } from './mount.ts';
import { dirName, joinPath, withoutTrailingSlashes } from './paths.ts';
import type { FileTree, NodeOf } from './tree.ts';

const STICKY = 0o1000;
const SET_GID = 0o2000;

export interface OpenOptions {
  read?: boolean;
  write?: boolean;
  append?: boolean;
  create?: boolean;
  /** Fail where the file exists. */
  exclusive?: boolean;
  truncate?: boolean;
  /** Do not wait for the other end of a FIFO. */
  noWait?: boolean;
  /** For a new file, before the umask. */
  mode?: number;
}

/** Throws unless the inode's mount, if it is in one, allows writing or at least what is `needed`. */
function checkMount(inode: Inode, path: string, needed: MountAccess = 'write'): void {
  const access = mountOf(inode)?.access ?? 'write';
  if (access !== 'write' && access !== needed) throw new SystemError('EROFS', path);
}

function isAtOrBelow(top: DirectoryNode, directory: DirectoryNode): boolean {
  let above = directory;
  while (above !== top && above !== above.parent) above = above.parent;
  return above === top;
}

/**
 * The tree as one process sees it: system calls by path, with a working directory, a umask and the user's rights.
 * Each throws `SystemError`. Inodes come back live, so copy a field to compare it later.
 */
export class Files implements LookupContext {
  readonly tree: FileTree;
  readonly root: DirectoryNode;
  cwd: DirectoryNode;
  umask: number;

  constructor(tree: FileTree, cwd = tree.root, umask = 0o022) {
    this.tree = tree;
    this.root = tree.root;
    this.cwd = cwd;
    this.umask = umask;
  }

  dynamicEntry(_directory: DirectoryNode, _name: string): Inode | undefined {
    return undefined;
  }

  /** Like `stat`, but gives nothing where that would fail. It throws only where it cannot know whether the file exists. */
  find(path: string, follow = true): Inode | undefined {
    const location = lookUp(this, path, follow);
    return typeof location === 'string' ? undefined : location.inode;
  }

  stat(path: string, follow = true): Inode {
    const { inode } = this.#locate(path, follow);
    if (!inode) throw new SystemError('ENOENT', path);
    return inode;
  }

  lstat(path: string): Inode {
    return this.stat(path, false);
  }

  isDirectory(path: string): boolean {
    return this.find(path)?.type === 'directory';
  }

  /** Whether the file exists and allows `rights`, a sum of READ, WRITE and EXECUTE. */
  allows(path: string, rights: number): boolean {
    const inode = this.find(path);
    return inode !== undefined && permits(inode, rights);
  }

  /** The names in a directory in byte order, without `.` and `..`. */
  readdir(path: string): readonly string[] {
    const directory = this.#directory(path, READ);
    const fault = whyUnlistable(directory, path);
    if (fault) throw fault;
    return directory.names();
  }

  readlink(path: string): string {
    const inode = this.lstat(path);
    if (inode.type !== 'symlink') throw new SystemError('EINVAL', path);
    return inode.target;
  }

  /** The absolute path with no symbolic links. Its last name need not exist. */
  realpath(path: string): string {
    const { directory, name, inode } = this.#locate(path, true);
    return inode?.type === 'directory' ? pathOfDirectory(inode) : joinPath(pathOfDirectory(directory), name);
  }

  getcwd(): string {
    if (this.cwd.removed) throw new SystemError('ENOENT', '.');
    return pathOfDirectory(this.cwd);
  }

  chdir(path: string): void {
    this.cwd = this.#directory(path, EXECUTE);
  }

  /** Finds, creates or empties a file as `open` does. The kernel makes a descriptor of it. */
  openInode(path: string, options: OpenOptions): Inode {
    const location = this.#locate(path, !options.exclusive);
    const { inode } = location;
    if (!inode) {
      if (!options.create) throw new SystemError('ENOENT', path);
      if (location.wantsDirectory) throw new SystemError('EISDIR', path);
      return this.#createAt(location, path, 'file', (options.mode ?? 0o666) & ~this.umask);
    }
    if (options.exclusive) throw new SystemError('EEXIST', path);
    if (options.write && inode.type === 'directory') throw new SystemError('EISDIR', path);
    if (!permits(inode, (options.read ? READ : 0) | (options.write ? WRITE : 0))) {
      throw new SystemError('EACCES', path);
    }
    if ((options.write || options.truncate) && inode.type === 'file') checkMount(inode, path);
    if (options.truncate && inode.type === 'file') this.tree.resize(inode, 0);
    return inode;
  }

  /** A regular file's bytes, which the caller must not change. Operands may be pipes: open those. */
  readFile(path: string): Uint8Array {
    return this.#regularFile(path, { read: true }).content.bytes();
  }

  readText(path: string): string {
    return decode(this.readFile(path));
  }

  /** Replaces a regular file's content. Where the new content does not fit, the old stays. */
  writeFile(path: string, data: string | Uint8Array, mode?: number): void {
    const file = this.#regularFile(path, { write: true, create: true, mode });
    const bytes = toBytes(data);
    this.tree.replaceContent(file, [{ bytes: bytes.length * 2 < bytes.buffer.byteLength ? bytes.slice() : bytes }]);
  }

  appendFile(path: string, data: string | Uint8Array): void {
    const file = this.#regularFile(path, { write: true, create: true });
    this.tree.write(file, file.size, toBytes(data));
  }

  /** Copies content by sharing it. `mode` applies to a new file. */
  copyFile(source: FileNode, path: string, mode?: number): FileNode {
    if (source.content.unread) this.tree.checkRoom(source.size);
    const chunks = source.content.share();
    const file = this.#regularFile(path, { write: true, create: true, mode });
    this.tree.replaceContent(file, chunks);
    return file;
  }

  truncate(path: string, size: number): void {
    this.tree.resize(this.#regularFile(path, { write: true }), size);
  }

  mkdir(path: string, mode = 0o777): DirectoryNode {
    return this.#create(withoutTrailingSlashes(path), 'directory', mode & ~this.umask);
  }

  /** Makes a directory and its missing parents. */
  mkdirAll(path: string): void {
    if (this.isDirectory(path)) return;
    const parent = dirName(path);
    if (parent !== path && !this.find(parent)) this.mkdirAll(parent);
    if (!this.isDirectory(path)) this.mkdir(path);
  }

  mkfifo(path: string, mode = 0o666): void {
    this.#create(path, 'fifo', mode & ~this.umask);
  }

  symlink(target: string, path: string): void {
    if (target === '') throw new SystemError('ENOENT', path);
    if (target.length > 4095) throw new SystemError('ENAMETOOLONG', path);
    this.#create(path, 'symlink', 0o777).target = target;
  }

  link(existing: string, path: string, follow = false): void {
    const inode = this.stat(existing, follow);
    const location = this.#vacancy(path, inode.type);
    if (inode.type === 'directory') throw new SystemError('EPERM', existing);
    if (inode.volatile || inode.links.length === 0) throw new SystemError('EXDEV', existing);
    this.#checkWritable(location.directory, path);
    checkMount(inode, existing);
    if (mountOf(inode) && mountOf(inode) !== location.directory.mount) throw new SystemError('EXDEV', existing);
    mountOf(inode)?.beforeMove(inode);
    this.tree.link(location.directory, location.name, inode);
  }

  unlink(path: string): void {
    const { directory, name, inode } = this.#removable(path);
    if (inode.type === 'directory') throw new SystemError('EISDIR', path);
    this.tree.unlink(directory, name, inode);
  }

  rmdir(path: string): void {
    const { directory, name, inode } = this.#removable(path);
    if (inode.type !== 'directory') throw new SystemError('ENOTDIR', path);
    if (inode.entries.size > 0) throw new SystemError('ENOTEMPTY', path);
    this.tree.unlink(directory, name, inode);
  }

  /** Removes a file or a whole directory, stopping at the first failure. */
  removeAll(path: string): void {
    const inode = this.lstat(path);
    if (inode.type !== 'directory') this.unlink(path);
    else {
      for (const name of this.readdir(path)) this.removeAll(joinPath(path, name));
      this.rmdir(path);
    }
  }

  rename(from: string, to: string): void {
    const source = this.#removable(from);
    const target = this.#locate(to, false);
    const { inode } = source;
    if (target.inode === inode) return;
    this.#checkWritable(target.directory, to);
    checkMount(inode, from);
    if (inode.type === 'directory') {
      if (isAtOrBelow(inode, target.directory)) throw new SystemError('EINVAL', to);
      for (const { root } of this.tree.mounts)
        if (isAtOrBelow(inode, root)) throw new SystemError('EBUSY', from, `${pathOfDirectory(root)} is a mount`);
    } else if (target.wantsDirectory && !target.inode) throw new SystemError('ENOTDIR', to);
    mountOf(inode)?.beforeMove(inode);
    if (target.inode) {
      if (inode.type === 'directory') this.rmdir(to);
      else this.unlink(to);
    }
    this.tree.link(target.directory, target.name, inode);
    this.tree.unlink(source.directory, source.name, inode);
  }

  chmod(path: string, mode: number): void {
    this.#owned(path, true).mode = mode & 0o7777;
  }

  /** Succeeds only where the owner stays the same, because the sandbox has just one user. */
  chown(path: string, uid: number | undefined, gid: number | undefined, follow = true): void {
    const inode = this.#owned(path, follow);
    if ((uid ?? inode.uid) !== USER_ID || (gid ?? inode.gid) !== USER_ID) throw new SystemError('EPERM', path);
  }

  /** Sets the times that are given. */
  utimes(path: string, atimeMs: number | undefined, mtimeMs: number | undefined, follow = true): void {
    const inode = this.#owned(path, follow);
    inode.atimeMs = atimeMs ?? inode.atimeMs;
    inode.mtimeMs = mtimeMs ?? inode.mtimeMs;
  }

  #locate(path: string, follow: boolean): Location {
    const location = lookUp(this, path, follow);
    if (typeof location === 'string') throw new SystemError(location, path);
    return location;
  }

  #directory(path: string, rights: number): DirectoryNode {
    const inode = this.stat(path);
    if (inode.type !== 'directory') throw new SystemError('ENOTDIR', path);
    if (!permits(inode, rights)) throw new SystemError('EACCES', path);
    return inode;
  }

  #regularFile(path: string, options: OpenOptions): FileNode {
    const inode = this.openInode(path, options);
    if (inode.type !== 'file') throw new SystemError(inode.type === 'directory' ? 'EISDIR' : 'EINVAL', path);
    return inode;
  }

  #owned(path: string, follow: boolean): Inode {
    const inode = this.stat(path, follow);
    if (inode.uid !== USER_ID) throw new SystemError('EPERM', path);
    checkMount(inode, path);
    this.tree.markChanged(inode);
    return inode;
  }

  #checkWritable(directory: DirectoryNode, path: string, needed?: MountAccess): void {
    if (directory.removed) throw new SystemError('ENOENT', path);
    if (!permits(directory, WRITE)) throw new SystemError('EACCES', path);
    checkMount(directory, path, needed);
  }

  #vacancy(path: string, type: InodeType): Location {
    const location = this.#locate(path, false);
    if (location.inode) throw new SystemError('EEXIST', path);
    if (location.wantsDirectory && type !== 'directory') throw new SystemError('ENOENT', path);
    return location;
  }

  #create<Type extends InodeType>(path: string, type: Type, mode: number): NodeOf<Type> {
    return this.#createAt(this.#vacancy(path, type), path, type, mode);
  }

  #createAt<Type extends InodeType>(location: Location, path: string, type: Type, mode: number): NodeOf<Type> {
    const { directory, name } = location;
    this.#checkWritable(directory, path);
    if (name.includes('\0')) throw new SystemError('EINVAL', path);
    const inherited = type === 'directory' ? directory.mode & SET_GID : 0;
    return this.tree.create(directory, name, type, (mode & 0o7777) | inherited);
  }

  #removable(path: string): Location & { inode: Inode } {
    const bare = withoutTrailingSlashes(path);
    const location = this.#locate(bare, false);
    const { directory, name, inode } = location;
    if (!inode) throw new SystemError('ENOENT', path);
    if (bare !== path && inode.type !== 'directory') throw new SystemError('ENOTDIR', path);
    if (inode === this.root) throw new SystemError('EBUSY', path);
    if (name === '.' || name === '..') throw new SystemError(name === '.' ? 'EINVAL' : 'ENOTEMPTY', path);
    const isMountRoot = inode.type === 'directory' && inode.mount?.root === inode;
    if (isMountRoot && inode.mount?.access !== 'delete') throw new SystemError('EBUSY', path);
    this.#checkWritable(directory, path, 'delete');
    if (inode.volatile) throw new SystemError('EACCES', path);
    if (directory.mode & STICKY && inode.uid !== USER_ID) throw new SystemError('EPERM', path);
    return { ...location, inode };
  }
}
