import type { Chunk } from './content.ts';
import { SystemError } from './errors.ts';
import { DirectoryNode, FileNode, type Inode, type InodeType, ROOT_INO, SpecialNode, SymlinkNode } from './inode.ts';
import { type Intent, type Mount, mountOf } from './mount.ts';

export interface Quota {
  /** File contents, in all. */
  readonly fileBytes: number;
  /** Files and directories. */
  readonly fileCount: number;
}

export type NodeOf<Type extends InodeType> = Type extends 'fifo' | 'device' ? SpecialNode : Inode & { type: Type };

export function makeInode<Type extends InodeType>(type: Type, ino: number, mode: number, now: number): NodeOf<Type> {
  if (type === 'file') return new FileNode(ino, mode, now) as NodeOf<Type>;
  if (type === 'directory') return new DirectoryNode(ino, mode, now) as NodeOf<Type>;
  if (type === 'symlink') return new SymlinkNode(ino, mode, now) as NodeOf<Type>;
  return new SpecialNode(type, ino, mode, now) as NodeOf<Type>;
}

const MICROSECOND = 0.001;

/** The inodes of one sandbox. Every change goes through here, which keeps quota, times and observers right. */
export class FileTree {
  readonly quota: Quota;
  readonly root: DirectoryNode;
  /** The inodes that have a name and are not volatile. */
  readonly inodes = new Map<number, Inode>();
  /**
   * Each is called with an inode that has changed or been removed. Further changes to it are reported only after the
   * next `startEpoch`.
   */
  readonly observers = new Set<(inode: Inode) => void>();
  readonly mounts = new Set<Mount>();
  /** True if a mount's source answers asynchronously, so that reading a file may throw `ContentPending`. */
  waitsForContents = false;
  usedBytes = 0;
  #shadowCount = 0;
  /** Goes up with every change, so that what was looked up can be kept until then. */
  revision = 0;
  #nextIno: number;
  #clock = 0;
  #epoch = 0;

  /** `firstIno` lets a guest's copy of the tree number its new inodes apart from the kernel's. */
  constructor(quota: Quota, firstIno = ROOT_INO + 1) {
    this.quota = quota;
    this.#nextIno = firstIno;
    this.root = new DirectoryNode(ROOT_INO, 0o755, this.now());
    this.inodes.set(ROOT_INO, this.root);
  }

  /**
   * The time for a change. It always increases, so that two quick writes of the same size still have different times.
   */
  now(): number {
    this.#clock = Math.max(Date.now(), this.#clock + MICROSECOND);
    return this.#clock;
  }

  takeIno(): number {
    while (this.inodes.has(this.#nextIno)) this.#nextIno++;
    return this.#nextIno++;
  }

  /** Keeps new inodes from reusing numbers that a stored copy or checkpoint may still hold. */
  reserveInosUpTo(ino: number): void {
    this.#nextIno = Math.max(this.#nextIno, ino + 1);
  }

  startEpoch(): void {
    this.#epoch++;
  }

  note(inode: Inode): void {
    this.revision++;
    if (inode.notedEpoch === this.#epoch || inode.volatile) return;
    inode.notedEpoch = this.#epoch;
    for (const observer of this.observers) observer(inode);
  }

  /** Records a change of mode, owner or links. */
  markChanged(inode: Inode): void {
    if (inode.isShadow) this.#announce(inode, 'metadata');
    inode.ctimeMs = this.now();
    this.note(inode);
  }

  /** Records a change of content or entries. */
  markModified(inode: Inode): void {
    this.markChanged(inode);
    inode.mtimeMs = inode.ctimeMs;
  }

  create<Type extends InodeType>(directory: DirectoryNode, name: string, type: Type, mode: number): NodeOf<Type> {
    if (this.inodes.size - this.#shadowCount >= this.quota.fileCount) {
      throw new SystemError('ENOSPC', name, `No space left on device (limit of ${this.quota.fileCount} files)`);
    }
    const inode = makeInode(type, this.takeIno(), mode, this.now());
    inode.volatile = directory.volatile;
    if (!inode.volatile) this.inodes.set(inode.ino, inode);
    this.link(directory, name, inode);
    return inode;
  }

  link(directory: DirectoryNode, name: string, inode: Inode): void {
    this.#announce(directory, 'metadata');
    directory.attach(name, inode);
    this.markChanged(inode);
    this.markModified(directory);
  }

  unlink(directory: DirectoryNode, name: string, inode: Inode): void {
    this.#announce(inode, 'remove');
    this.#announce(directory, 'metadata');
    directory.detach(name, inode);
    this.markChanged(inode);
    this.markModified(directory);
    if (inode.links.length === 0) this.forget(inode);
  }

  addShadow(directory: DirectoryNode, name: string, inode: Inode): void {
    inode.isShadow = true;
    this.#shadowCount++;
    this.inodes.set(inode.ino, inode);
    directory.attach(name, inode);
    this.note(inode);
  }

  /** Makes a shadow an ordinary inode. */
  adopt(inode: Inode): void {
    inode.isShadow = false;
    inode.notedEpoch = -1;
    this.#shadowCount--;
  }

  /** Brings a mounted file's content into memory, where it counts against the quota. */
  load(file: FileNode): void {
    if (!file.content.unread) return;
    this.checkRoom(file.size);
    file.content.replace(file.content.share());
    this.usedBytes += file.size;
    this.note(file);
  }

  checkRoom(bytes: number): void {
    if (bytes > 0 && this.usedBytes + bytes > this.quota.fileBytes) throw new SystemError('ENOSPC');
  }

  /** Drops an inode that has lost its last name. */
  forget(inode: Inode): void {
    if (!this.inodes.delete(inode.ino)) return;
    if (inode.isShadow) this.#shadowCount--;
    if (inode.type === 'file' && inode.openCount === 0) this.usedBytes -= inode.heldBytes;
    inode.notedEpoch = -1;
    this.note(inode);
  }

  closeFile(file: FileNode): void {
    if (--file.openCount === 0 && file.links.length === 0 && !file.volatile) this.usedBytes -= file.heldBytes;
  }

  write(file: FileNode, position: number, bytes: Uint8Array): void {
    if (bytes.length === 0) return;
    this.#account(file, Math.max(file.size, position + bytes.length), 'edit');
    file.content.write(position, bytes);
  }

  resize(file: FileNode, size: number): void {
    this.#account(file, size, size === 0 ? 'replace' : 'edit');
    file.content.resize(size);
  }

  /** Gives a file new content without copying it. */
  replaceContent(file: FileNode, chunks: readonly Chunk[]): void {
    this.#account(
      file,
      chunks.reduce((size, chunk) => size + chunk.bytes.length, 0),
      'replace',
    );
    file.content.replace(chunks);
  }

  #account(file: FileNode, size: number, intent: Intent): void {
    if (file.volatile) return;
    if (file.isShadow || file.content.unread) this.#announce(file, intent);
    if (intent === 'edit') this.load(file);
    const growth = size - file.heldBytes;
    this.checkRoom(growth);
    this.usedBytes += growth;
    this.markModified(file);
  }

  #announce(inode: Inode, intent: Intent): void {
    if (this.mounts.size > 0) mountOf(inode)?.beforeChange(inode, intent);
  }
}
