import { concatBytes } from '../text/bytes.ts';
import type { Chunk } from './content.ts';
import type { Inode, InodeType } from './inode.ts';
import { UNREACHABLE_CONTENT } from './mount.ts';
import { type FileTree, makeInode } from './tree.ts';

/** The whole state of one inode. A directory's entries follow from its children's links. */
export interface InodeRecord<Piece = Chunk> {
  readonly ino: number;
  readonly type: InodeType;
  readonly mode: number;
  readonly atimeMs: number;
  readonly mtimeMs: number;
  readonly ctimeMs: number;
  readonly birthtimeMs: number;
  /** The parent's inode number and the name there. */
  readonly links: readonly (readonly [number, string])[];
  /** A symbolic link's target. */
  readonly target?: string;
  /** A file's content. */
  readonly chunks?: readonly Piece[];
  /** The size of a mounted file whose content is only in the source. It has no chunks then. */
  readonly unreadSize?: number;
}

/** The difference between two states of a tree. Saving, recovery, the replica and undo all use it. */
export interface ChangeSet<Piece = Chunk> {
  readonly changed: readonly InodeRecord<Piece>[];
  readonly removed: readonly number[];
}

export const isEmptyChangeSet = (set: ChangeSet<unknown>): boolean => set.changed.length + set.removed.length === 0;

export const contentOf = (record: InodeRecord | undefined): Uint8Array =>
  concatBytes(record?.chunks?.map(({ bytes }) => bytes) ?? []);

export const sizeOf = (record: InodeRecord | undefined): number =>
  record?.chunks?.reduce((size, { bytes }) => size + bytes.length, 0) ?? 0;

export function recordOf(inode: Inode): InodeRecord {
  const { ino, type, mode, atimeMs, mtimeMs, ctimeMs, birthtimeMs } = inode;
  const links = inode.links.map(({ directory, name }) => [directory.ino, name] as const);
  const target = inode.type === 'symlink' ? inode.target : undefined;
  const unread = inode.type === 'file' ? inode.content.unread : undefined;
  const chunks = inode.type !== 'file' ? undefined : unread ? [] : inode.content.share();
  const record: InodeRecord = { ino, type, mode, atimeMs, mtimeMs, ctimeMs, birthtimeMs, links, target, chunks };
  return unread ? { ...record, unreadSize: inode.size } : record;
}

/** Collects a tree's changes for one reader. The cost depends on how much changed, not on the size of the tree. */
export class ChangeTracker {
  readonly #tree: FileTree;
  readonly #known = new Set<number>();
  readonly #dirty: Set<number>;
  readonly #skipsShadows: boolean;

  /**
   * The first set holds the whole tree, except for `readersRecords`, which the reader has already. With `skipsShadows`,
   * no set holds a mount's inodes until they are changed.
   */
  constructor(tree: FileTree, readersRecords: readonly InodeRecord[] = [], skipsShadows = false) {
    this.#tree = tree;
    this.#skipsShadows = skipsShadows;
    this.#dirty = new Set(tree.inodes.keys());
    for (const { ino, ctimeMs } of readersRecords) {
      this.#known.add(ino);
      if (tree.inodes.get(ino)?.ctimeMs === ctimeMs) this.#dirty.delete(ino);
      else this.#dirty.add(ino);
    }
    tree.startEpoch();
    tree.observers.add(this.#observe);
  }

  /** How many inodes the next set will hold. */
  get size(): number {
    return this.#dirty.size;
  }

  /** What changed since the last call, and the inodes in `resend`. */
  take(resend: readonly number[] = []): ChangeSet {
    for (const ino of resend) this.#dirty.add(ino);
    const changed: InodeRecord[] = [];
    const removed: number[] = [];
    for (const ino of this.#dirty) {
      const inode = this.#tree.inodes.get(ino);
      if (inode) {
        changed.push(recordOf(inode));
        this.#known.add(ino);
      } else if (this.#known.delete(ino)) removed.push(ino);
    }
    this.#dirty.clear();
    this.#tree.startEpoch();
    return { changed, removed };
  }

  /** Call this when the reader has got an inode in another way, so that its removal is reported. */
  assumeKnown(ino: number): void {
    this.#known.add(ino);
  }

  /** Call this when the reader hears of an inode's removal in another way. Tells whether the reader knew the inode. */
  forget(ino: number): boolean {
    this.#dirty.delete(ino);
    return this.#known.delete(ino);
  }

  stop(): void {
    this.#tree.observers.delete(this.#observe);
  }

  readonly #observe = ({ ino, isShadow }: Inode): void => {
    if (isShadow && this.#skipsShadows) return;
    if (this.#known.has(ino) || this.#tree.inodes.has(ino)) this.#dirty.add(ino);
    else this.#dirty.delete(ino);
  };
}

/** Applies a set whole, without regard to permissions or quota. Where names clash, the set wins. */
export function applyChanges(tree: FileTree, { changed, removed }: ChangeSet): void {
  const loose = new Set<Inode>();
  const detach = (inode: Inode | undefined): void => {
    if (!inode) return;
    for (const { directory, name } of inode.links) directory.detach(name, inode);
    loose.add(inode);
  };
  for (const ino of removed) detach(tree.inodes.get(ino));
  for (const record of changed) detach(tree.inodes.get(record.ino));
  const inodes = changed.map((record) => updateInode(tree, record));
  changed.forEach(({ links }, index) => {
    loose.add(inodes[index]);
    for (const [parent, name] of links) {
      const directory = tree.inodes.get(parent);
      if (directory?.type !== 'directory') continue;
      const occupant = directory.knownEntries.get(name);
      if (occupant?.volatile) continue;
      if (occupant) {
        directory.detach(name, occupant);
        tree.note(occupant);
        loose.add(occupant);
      }
      directory.attach(name, inodes[index]);
    }
  });
  forgetUnlinked(tree, loose);
}

/** Removes the inodes among `loose` that have no name left, and all that is only below them. */
function forgetUnlinked(tree: FileTree, loose: Set<Inode>): void {
  for (const inode of loose) {
    if (inode.links.length > 0 || inode === tree.root) continue;
    tree.forget(inode);
    if (inode.type !== 'directory') continue;
    for (const [name, child] of inode.knownEntries) {
      inode.detach(name, child);
      tree.note(child);
      // This moves the child to the end of the set, so that the loop visits it again.
      loose.delete(child);
      loose.add(child);
    }
  }
}

function updateInode(tree: FileTree, record: InodeRecord): Inode {
  const inode = tree.inodes.get(record.ino) ?? makeInode(record.type, record.ino, record.mode, 0);
  tree.inodes.set(inode.ino, inode);
  inode.mode = record.mode;
  inode.atimeMs = record.atimeMs;
  inode.mtimeMs = record.mtimeMs;
  inode.ctimeMs = record.ctimeMs;
  inode.birthtimeMs = record.birthtimeMs;
  if (inode.type === 'symlink') inode.target = record.target ?? '';
  if (inode.type === 'file') {
    tree.usedBytes -= inode.heldBytes;
    if (record.unreadSize) inode.content.leaveUnread(UNREACHABLE_CONTENT, record.unreadSize);
    else inode.content.replace(record.chunks ?? []);
    tree.usedBytes += inode.heldBytes;
  }
  tree.note(inode);
  return inode;
}
