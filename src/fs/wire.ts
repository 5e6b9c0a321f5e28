// Change sets between threads. Contents travel as chunks with ids, each sent once: both ends count the same
// references, so they agree on when a chunk is forgotten without saying so.
import { compactBytes } from '../text/bytes.ts';
import type { ChangeSet } from './change-set.ts';
import type { Chunk } from './content.ts';

export interface PackedChanges extends ChangeSet<number> {
  /** The chunks that the receiver does not have yet. */
  readonly newChunks: readonly (readonly [number, Uint8Array])[];
}

/** A chunk that both ends hold, and how often their inodes use it. */
interface SharedChunk {
  readonly id: number;
  readonly chunk: Chunk;
  uses: number;
}

class ChunkReferences {
  readonly #byInode = new Map<number, readonly SharedChunk[]>();
  /** What inodes had before this set. A chunk may move between them, so none is dropped before the set's end. */
  #released: (readonly SharedChunk[])[] = [];

  replace(ino: number, chunks: readonly SharedChunk[] | undefined): void {
    const previous = this.#byInode.get(ino);
    if (previous) this.#released.push(previous);
    if (chunks?.length) {
      this.#byInode.set(ino, chunks);
      for (const shared of chunks) shared.uses++;
    } else if (previous) this.#byInode.delete(ino);
  }

  /** Ends a set, and returns the chunks that nothing uses any more. */
  finish(removed: readonly number[]): SharedChunk[] {
    for (const ino of removed) this.replace(ino, undefined);
    const unused: SharedChunk[] = [];
    for (const chunks of this.#released) {
      for (const shared of chunks) {
        shared.uses--;
        if (shared.uses === 0) unused.push(shared);
      }
    }
    this.#released = [];
    return unused;
  }
}

/**
 * A whole tree that both ends hold from the start: `set` with its chunks, and `packed` with their ids, in the same
 * order.
 */
export interface CommonTree {
  readonly set: ChangeSet;
  readonly packed: ChangeSet<number>;
}

/** Counts the references of the common tree, and gives its chunks by id. */
function shareCommon(references: ChunkReferences, common: CommonTree | undefined): Map<number, SharedChunk> {
  const all = new Map<number, SharedChunk>();
  common?.set.changed.forEach(({ ino, chunks }, index) => {
    const share = (chunk: Chunk, i: number): SharedChunk => {
      const id = common.packed.changed[index].chunks?.[i] ?? 0;
      const shared = all.get(id) ?? { id, chunk, uses: 0 };
      all.set(id, shared);
      return shared;
    };
    references.replace(ino, chunks?.map(share));
  });
  return all;
}

export class ChangePacker {
  readonly #shared = new Map<Chunk, SharedChunk>();
  readonly #references = new ChunkReferences();
  readonly #compacts: boolean;
  #nextId = 1;

  /** Unless `compacts` is false, each new chunk owns its whole buffer, so that it can be posted or stored as it is. */
  constructor(common?: CommonTree, compacts = true) {
    this.#compacts = compacts;
    for (const shared of shareCommon(this.#references, common).values()) {
      this.#shared.set(shared.chunk, shared);
      this.#nextId = Math.max(this.#nextId, shared.id + 1);
    }
  }

  /** The bytes of the chunks that the other end knows, by id. */
  bytesById(): Map<number, Uint8Array> {
    return new Map([...this.#shared.values()].map(({ id, chunk }) => [id, chunk.bytes]));
  }

  /** `onForget` hears of each chunk that nothing uses any more. */
  pack(set: ChangeSet, onForget?: (id: number) => void): PackedChanges {
    const newChunks: [number, Uint8Array][] = [];
    const share = (chunk: Chunk): SharedChunk => {
      let shared = this.#shared.get(chunk);
      if (!shared) {
        shared = { id: this.#nextId++, chunk, uses: 0 };
        this.#shared.set(chunk, shared);
        newChunks.push([shared.id, this.#compacts ? compactBytes(chunk.bytes) : chunk.bytes]);
      }
      return shared;
    };
    const changed = set.changed.map((record) => {
      const chunks = record.chunks?.map(share);
      this.#references.replace(record.ino, chunks);
      return { ...record, chunks: chunks?.map(({ id }) => id) };
    });
    for (const { id, chunk } of this.#references.finish(set.removed)) {
      onForget?.(id);
      this.#shared.delete(chunk);
    }
    return { changed, removed: set.removed, newChunks };
  }
}

export class ChangeUnpacker {
  readonly #shared: Map<number, SharedChunk>;
  readonly #references = new ChunkReferences();

  constructor(common?: CommonTree) {
    this.#shared = shareCommon(this.#references, common);
  }

  /** The ids by which the other end knows the chunks, by their bytes. */
  idsByBytes(): Map<Uint8Array, number> {
    return new Map([...this.#shared.values()].map(({ id, chunk }) => [chunk.bytes, id]));
  }

  unpack(packed: PackedChanges): ChangeSet {
    for (const [id, bytes] of packed.newChunks) this.#shared.set(id, { id, chunk: { bytes }, uses: 0 });
    const find = (id: number): SharedChunk => {
      const shared = this.#shared.get(id);
      if (!shared) throw new Error(`A change set refers to chunk ${id}, which was never sent.`);
      return shared;
    };
    const changed = packed.changed.map((record) => {
      const chunks = record.chunks?.map(find);
      this.#references.replace(record.ino, chunks);
      return { ...record, chunks: chunks?.map(({ chunk }) => chunk) };
    });
    for (const { id } of this.#references.finish(packed.removed)) this.#shared.delete(id);
    return { changed, removed: packed.removed };
  }
}
