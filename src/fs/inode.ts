import { sortTexts } from '../text/characters.ts';
import { byteLength } from '../text/codec.ts';
import { Content } from './content.ts';

export const ROOT_INO = 1;
/** The uid and gid of the sandbox's one user. */
export const USER_ID = 1000;

export type Inode = FileNode | DirectoryNode | SymlinkNode | SpecialNode;
export type InodeType = Inode['type'];

export interface Link {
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
  links: Link[] = [];
  /** Part of the system, which every boot installs anew: never saved and not counted. */
  volatile = false;
  /** The tree's epoch when it last told its observers of a change here. */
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
}

export class DirectoryNode extends BaseNode {
  readonly type = 'directory';
  readonly size = 4096;
  readonly entries = new Map<string, Inode>();
  subdirectoryCount = 0;
  #sortedNames: string[] | undefined;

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
    this.#sortedNames ??= sortTexts([...this.entries.keys()]);
    return this.#sortedNames;
  }

  attach(name: string, inode: Inode): void {
    this.entries.set(name, inode);
    inode.links.push({ directory: this, name });
    if (inode.type === 'directory') this.subdirectoryCount++;
    this.#sortedNames = undefined;
  }

  detach(name: string, inode: Inode): void {
    this.entries.delete(name);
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

/**
 * These modes mark the outline of a node_modules that stays in an attached runtime, which is neither walked nor changed.
 * A `listed` directory has all its names, and a `partial` one only some.
 */
export const REMOTE_MODES = { listed: 0o7555, partial: 0o7111 };

export const isRemote = (inode: Inode): boolean =>
  (inode.mode | 0o444) === REMOTE_MODES.listed && inode.type === 'directory';

/** Whether a directory may have names that are not known here. */
export const isPartial = (inode: Inode): boolean => inode.mode === REMOTE_MODES.partial && inode.type === 'directory';

/** Whether a command that goes through a whole tree may enter a directory. An outline gives it one error, not hundreds. */
export const isWalkable = (inode: Inode): boolean => permits(inode, READ) && !isRemote(inode);

/** Why an inode does not permit something. */
export const denial = (inode: Inode): 'EACCES' | 'EREMOTE' => (isRemote(inode) ? 'EREMOTE' : 'EACCES');

/** The absolute path of a link, or of a directory's entry. */
export function pathOfLink({ directory, name }: Link): string {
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
