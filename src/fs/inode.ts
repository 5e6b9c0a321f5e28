import { sortTexts } from '../text/characters.ts';
import { byteLength } from '../text/codec.ts';
import { Content } from './content.ts';
import { SystemError } from './errors.ts';
import type { Mount } from './mount.ts';

export const ROOT_INO = 1;
/** The uid and gid of the sandbox's one user. */
export const USER_ID = 1000;

export type Inode = FileNode | DirectoryNode | SymlinkNode | SpecialNode;
export type InodeType = Inode['type'];

export interface InodeLink {
  readonly directory: DirectoryNode;
  readonly name: string;
}

/** What all inodes have. Anyone may read these fields; only `FileTree` and `Files` change them. */
abstract class BaseNode {
  readonly ino: number;
  /** The permission bits, without the type. */
  mode: number;
  uid = USER_ID;
  gid = USER_ID;
  atimeMs: number;
  mtimeMs: number;
  ctimeMs: number;
  birthtimeMs: number;
  /** The names under which it can be reached. */
  links: InodeLink[] = [];
  /**
   * True for system files such as those in /usr/bin. Each start creates them anew, so they are never saved and count
   * against no quota.
   */
  volatile = false;
  /** True while it only mirrors an entry of a mount's source, and has not been changed in the sandbox. See `Mount`. */
  isShadow = false;
  /** The `FileTree` epoch in which observers were last told that this inode changed. */
  notedEpoch = -1;

  constructor(ino: number, mode: number, now: number) {
    this.ino = ino;
    this.mode = mode;
    this.atimeMs = now;
    this.mtimeMs = now;
    this.ctimeMs = now;
    this.birthtimeMs = now;
  }

  get nlink(): number {
    return this.links.length;
  }
}

export class FileNode extends BaseNode {
  readonly type = 'file';
  readonly content = new Content();
  /** How many open descriptions hold it. A removed file takes up space until the last one closes. */
  openCount = 0;

  get size(): number {
    return this.content.size;
  }

  /** What it counts for against the quota. */
  get heldBytes(): number {
    return this.content.unread ? 0 : this.content.size;
  }
}

export class DirectoryNode extends BaseNode {
  readonly type = 'directory';
  readonly size = 4096;
  /** The entries as they are in memory. In a mount, only `entries` has them all. */
  readonly knownEntries = new Map<string, Inode>();
  subdirectoryCount = 0;
  /** The mount that it is the root of, or lies in. */
  mount: Mount | undefined;
  /** The error from the last listing. Only a mount sets it; other code reads `fault`. */
  listingFault: SystemError | undefined;
  #listedGeneration = -1;
  #sortedNames: string[] | undefined;

  /** Throws the `fault`, if there is one. */
  get entries(): ReadonlyMap<string, Inode> {
    if (this.mount && this.fault) throw this.fault;
    return this.knownEntries;
  }

  /**
   * Why a mount's source cannot list this directory, if it cannot. Reading this lists the directory when its listing is
   * out of date.
   */
  get fault(): SystemError | undefined {
    const { mount } = this;
    if (mount && this.#listedGeneration !== mount.generation) {
      this.#listedGeneration = mount.generation;
      this.listingFault = undefined;
      mount.list(this);
    }
    return this.listingFault;
  }

  /** Sets `mount` here and in all directories below, except under the root of another mount. */
  setMount(mount: Mount | undefined): void {
    this.mount = mount;
    this.listingFault = undefined;
    this.#listedGeneration = -1;
    for (const inode of this.knownEntries.values())
      if (inode.type === 'directory' && inode.mount?.root !== inode) inode.setMount(mount);
  }

  get parent(): DirectoryNode {
    return this.links[0]?.directory ?? this;
  }

  get removed(): boolean {
    return this.links.length === 0 && this.ino !== ROOT_INO;
  }

  override get nlink(): number {
    return 2 + this.subdirectoryCount;
  }

  /** The entries' names in byte order, so that every walk gives the same result. */
  names(): readonly string[] {
    const { entries } = this;
    this.#sortedNames ??= sortTexts([...entries.keys()]);
    return this.#sortedNames;
  }

  attach(name: string, inode: Inode): void {
    this.knownEntries.set(name, inode);
    inode.links.push({ directory: this, name });
    this.#sortedNames = undefined;
    if (inode.type !== 'directory') return;
    this.subdirectoryCount++;
    if (inode.mount !== this.mount && inode.mount?.root !== inode) inode.setMount(this.mount);
  }

  detach(name: string, inode: Inode): void {
    this.knownEntries.delete(name);
    inode.links = inode.links.filter((link) => link.directory !== this || link.name !== name);
    if (inode.type === 'directory') this.subdirectoryCount--;
    this.#sortedNames = undefined;
  }
}

export class SymlinkNode extends BaseNode {
  readonly type = 'symlink';
  target = '';

  get size(): number {
    return byteLength(this.target);
  }
}

/** A FIFO or a character device. The kernel gives it behaviour. */
export class SpecialNode extends BaseNode {
  readonly type: 'fifo' | 'device';
  readonly size = 0;

  constructor(type: 'fifo' | 'device', ino: number, mode: number, now: number) {
    super(ino, mode, now);
    this.type = type;
  }
}

export const READ = 4;
export const WRITE = 2;
export const EXECUTE = 1;

/** Whether the user has all the given rights, a sum of READ, WRITE and EXECUTE. */
export function permits(inode: Pick<Inode, 'uid' | 'gid' | 'mode'>, rights: number): boolean {
  const shift = inode.uid === USER_ID ? 6 : inode.gid === USER_ID ? 3 : 0;
  return ((inode.mode >> shift) & rights) === rights;
}

/** Why a directory's names cannot be read, if they cannot. */
export function whyUnlistable(directory: DirectoryNode, path?: string): SystemError | undefined {
  if (!permits(directory, READ)) return new SystemError('EACCES', path);
  const { fault } = directory;
  return fault && new SystemError(fault.code, path, fault.message);
}

/** The absolute path of a link, or of a directory's entry. */
export function pathOfLink({ directory, name }: InodeLink): string {
  let path = `/${name}`;
  for (let link = directory.links[0]; link; link = link.directory.links[0]) path = `/${link.name}${path}`;
  return path;
}

export const pathOfDirectory = (directory: DirectoryNode): string =>
  directory.links.length > 0 ? pathOfLink(directory.links[0]) : '/';

/** What `stat` gives: a copy of an inode's fields that can be sent to another thread. */
export interface FileFacts {
  readonly type: InodeType;
  readonly ino: number;
  /** The permission bits. */
  readonly mode: number;
  readonly nlink: number;
  readonly uid: number;
  readonly gid: number;
  readonly size: number;
  readonly atimeMs: number;
  readonly mtimeMs: number;
  readonly ctimeMs: number;
  readonly birthtimeMs: number;
}

export function factsOf({
  type,
  ino,
  mode,
  nlink,
  uid,
  gid,
  size,
  atimeMs,
  mtimeMs,
  ctimeMs,
  birthtimeMs,
}: Inode): FileFacts {
  return { type, ino, mode, nlink, uid, gid, size, atimeMs, mtimeMs, ctimeMs, birthtimeMs };
}
