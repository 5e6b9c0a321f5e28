import { applyChanges } from '../../fs/change-set.ts';
import type { Chunk } from '../../fs/content.ts';
import { SystemError } from '../../fs/errors.ts';
import type { UnreadContent } from '../../fs/mount.ts';
import { FileTree } from '../../fs/tree.ts';
import type { TreeUpdate, ViewPiece, ViewState } from '../../kernel/syscalls/view-feed.ts';
import { SystemFiles } from '../../kernel/system-files.ts';
import { concatBytes } from '../../text/bytes.ts';
import { BlobChunk } from './blob-chunk.ts';

/**
 * Inodes made in a view are numbered from here, above the kernel's numbers. The next update gives them their real ones.
 */
const FIRST_LOCAL_INO = 3 * 2 ** 30;

/** Asks the kernel for a part of a mounted file. */
type MountedReader = (ino: number, position: number, max: number) => Uint8Array;

/** A worker's copy of the files' names and facts. It lasts from run to run, so only changes travel after the first. */
export class ViewTree {
  #tree: FileTree | undefined;
  #system: SystemFiles | undefined;
  #serial = 0;
  /** The current run's way to read mounted files. Missing only before the first run. */
  #readMounted: MountedReader | undefined;
  /** The inodes that the program has changed here. The kernel's version replaces them in the next update. */
  readonly #changed = new Set<number>();

  get state(): ViewState {
    return { changed: [...this.#changed], serial: this.#serial };
  }

  /** Goes up with every change, whether the program or an update makes it. */
  get revision(): number {
    return this.#tree?.revision ?? 0;
  }

  /** `programs` are the names in /usr/bin, which no change set holds. */
  update(update: TreeUpdate, programs: readonly string[] = [], readMounted?: MountedReader): FileTree {
    const { serial, changes, blobs, quota } = update;
    const tree = this.#tree ?? new FileTree(quota, FIRST_LOCAL_INO);
    const chunkOf = (piece: ViewPiece): Chunk =>
      piece instanceof Uint8Array ? { bytes: piece } : new BlobChunk(blobs[piece[0]], piece[1], piece[2]);
    const changed = changes.changed.map((record) => ({ ...record, chunks: record.chunks?.map(chunkOf) }));
    for (const { ino } of changed) this.#changed.delete(ino);
    applyChanges(tree, { changed, removed: [...changes.removed, ...this.#changed] });
    const mountedBlobs = new Map(update.mountedBlobs);
    for (const { ino, unreadSize } of changed) {
      const inode = tree.inodes.get(ino);
      if (unreadSize && inode?.type === 'file')
        inode.content.leaveUnread(this.#mountedContent(ino, unreadSize, mountedBlobs.get(ino)), unreadSize);
    }
    this.#readMounted = readMounted;
    if (!this.#tree) tree.observers.add(({ ino }) => this.#changed.add(ino));
    this.#tree = tree;
    this.#serial = serial;
    this.#system ??= new SystemFiles(tree);
    for (const name of programs) this.#system.addProgram(name);
    this.#changed.clear();
    tree.startEpoch();
    return tree;
  }

  #mountedContent(ino: number, size: number, blob: Blob | undefined): UnreadContent {
    const read = (position: number, max: number): Uint8Array =>
      blob
        ? new BlobChunk(blob, position, Math.min(max, size - position)).bytes
        : (this.#readMounted as MountedReader)(ino, position, max);
    function readAll(): Uint8Array {
      const blocks: Uint8Array[] = [];
      for (let position = 0; position < size; ) {
        const block = read(position, size - position);
        if (block.length === 0) throw new SystemError('EIO', undefined, 'it has shrunk in the mounted folder');
        blocks.push(block);
        position += block.length;
      }
      return concatBytes(blocks);
    }
    return { mayWait: false, read, readAll };
  }
}
