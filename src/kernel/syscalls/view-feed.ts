// What the kernel sends to a worker's view of the files: names and facts, and contents as places in Blobs.
import { type ChangeSet, ChangeTracker } from '../../fs/change-set.ts';
import type { Chunk } from '../../fs/content.ts';
import type { DirectoryNode, Inode } from '../../fs/inode.ts';
import type { FileTree, Quota } from '../../fs/tree.ts';
import { compactBytes } from '../../text/bytes.ts';

/** Less new content than this travels with the update itself. */
const INLINE_BYTES = 256 * 1024;
/** The size at which a Blob is full. A Blob is freed only when all its chunks are, so large ones would waste memory. */
const BLOB_BYTES = 16 * 2 ** 20;

/** A chunk's bytes, or where they are in one of the update's Blobs. */
export type ViewPiece = Uint8Array | readonly [blob: number, start: number, size: number];

export interface TreeUpdate {
  /** Counts the updates of one view, from 1. */
  readonly serial: number;
  readonly changes: ChangeSet<ViewPiece>;
  readonly blobs: readonly Blob[];
  /** The contents of mounted files that the kernel has not read, by inode number. The view asks for the others. */
  readonly mountedBlobs: readonly (readonly [ino: number, blob: Blob])[];
  readonly quota: Quota;
}

/** What a view says of itself when it asks for an update. */
export interface ViewState {
  /** The inodes that the program has changed in the view. */
  readonly changed: readonly number[];
  /** The serial number of the last update that the view has applied. */
  readonly serial: number;
}

/** Each chunk is copied into a Blob once, and all views share that. */
const places = new WeakMap<Chunk, { readonly blob: Blob; readonly start: number }>();

function storeInBlobs(chunks: readonly Chunk[]): void {
  for (let first = 0, end = 0; first < chunks.length; first = end) {
    for (let size = 0; end < chunks.length && size < BLOB_BYTES; end++) size += chunks[end].bytes.length;
    const batch = chunks.slice(first, end);
    const blob = new Blob(batch.map(({ bytes }) => bytes) as BlobPart[]);
    let start = 0;
    for (const chunk of batch) {
      places.set(chunk, { blob, start });
      start += chunk.bytes.length;
    }
  }
}

function describeContents(
  { changed, removed }: ChangeSet,
  mayUseBlobs: boolean,
): Pick<TreeUpdate, 'changes' | 'blobs'> {
  const unplaced = [...new Set(changed.flatMap(({ chunks = [] }) => chunks.filter((chunk) => !places.has(chunk))))];
  if (mayUseBlobs && unplaced.reduce((size, { bytes }) => size + bytes.length, 0) > INLINE_BYTES)
    storeInBlobs(unplaced);
  const numbers = new Map<Blob, number>();
  function pieceOf(chunk: Chunk): ViewPiece {
    const place = mayUseBlobs && places.get(chunk);
    if (!place) return compactBytes(chunk.bytes);
    if (!numbers.has(place.blob)) numbers.set(place.blob, numbers.size);
    return [numbers.get(place.blob) as number, place.start, chunk.bytes.length];
  }
  const records = changed.map((record) => ({ ...record, chunks: record.chunks?.map(pieceOf) }));
  return { changes: { changed: records, removed }, blobs: [...numbers.keys()] };
}

/** A view cannot list a mount on first use, so it gets all names. Gives the directories that their source cannot list. */
function listMounts(tree: FileTree): Set<number> {
  const directories = new Set<DirectoryNode>([...tree.mounts].map(({ root }) => root));
  const unlistable = new Set<number>();
  for (const directory of directories) {
    if (directory.fault) unlistable.add(directory.ino);
    else for (const inode of directory.entries.values()) if (inode.type === 'directory') directories.add(inode);
  }
  return unlistable;
}

function mountedBlobsOf(tree: FileTree, { changed }: ChangeSet): TreeUpdate['mountedBlobs'] {
  return changed.flatMap(({ ino, unreadSize }) => {
    const inode = unreadSize ? tree.inodes.get(ino) : undefined;
    const blob = inode?.type === 'file' ? inode.content.unread?.blob : undefined;
    return blob ? [[ino, blob] as const] : [];
  });
}

/** Keeps a worker's `ViewFeed` from one run to the next. `ProgramChannel` implements this. */
export interface ViewFeedOwner {
  /** Missing until the worker first asks for a view. */
  readonly viewFeed: ViewFeed | undefined;
  /** Gives the feed, and starts it on first use. The owner stops the feed when the worker ends. */
  followFiles(tree: FileTree): ViewFeed;
}

/** Follows the files for one worker's view. */
export class ViewFeed {
  readonly #tree: FileTree;
  readonly #tracker: ChangeTracker;
  /** The last update. If the view has not applied it, the next update repeats its changes. */
  #last = { serial: 0, inos: [] as readonly number[], removed: [] as readonly number[] };
  #unlistable = new Set<number>();
  /** The tree's time when the view was last known to match it. */
  #matchedAt = 0;
  /** The periods since the last update in which other processes changed files. */
  #othersWorked: (readonly [from: number, to: number])[] = [];

  constructor(tree: FileTree) {
    this.#tree = tree;
    this.#tracker = new ChangeTracker(tree);
  }

  /** Without `mayUseBlobs`, all contents come as bytes. */
  update({ changed: changedInView, serial }: ViewState, mayUseBlobs: boolean): TreeUpdate {
    const { inos, removed: missed } = serial === this.#last.serial ? { inos: [], removed: [] } : this.#last;
    const { fileBytes, fileCount } = this.#tree.quota;
    this.#othersWorked = [];
    const unlistable = listMounts(this.#tree);
    const taken = this.#tracker.take([...changedInView, ...inos, ...unlistable, ...this.#unlistable]);
    this.#unlistable = unlistable;
    const removed = [...missed.filter((ino) => !this.#tree.inodes.has(ino)), ...taken.removed];
    this.#last = { serial: this.#last.serial + 1, inos: taken.changed.map(({ ino }) => ino), removed };
    // Without any rights, a directory fails to list, and does not pass for an empty one.
    const changed = taken.changed.map((record) => (unlistable.has(record.ino) ? { ...record, mode: 0 } : record));
    const contents = describeContents({ changed, removed }, mayUseBlobs);
    const mountedBlobs = mayUseBlobs ? mountedBlobsOf(this.#tree, taken) : [];
    return { serial: this.#last.serial, ...contents, mountedBlobs, quota: { fileBytes, fileCount } };
  }

  /** Call this when other processes have changed files since the program's last call. */
  noteOthersWork(): void {
    this.#othersWorked.push([this.#matchedAt, this.#tree.now()]);
  }

  /** Call this after each of the program's own calls, whose changes the view already has. */
  noteOwnWork(): void {
    this.#matchedAt = this.#tree.now();
  }

  /** Whether the view holds the last change to a file. */
  isCurrent({ ctimeMs }: Inode): boolean {
    return !this.#othersWorked.some(([from, to]) => from < ctimeMs && ctimeMs < to);
  }

  stop(): void {
    this.#tracker.stop();
  }
}
