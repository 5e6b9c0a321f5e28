// Change sets between threads. Contents travel as chunks with ids, each sent once: both ends count the same
// references, so they agree on when a chunk is forgotten without saying so.
import { compactBytes } from '../text/bytes.ts';
import type { ChangeSet, InodeRecord } from './change-set.ts';
import type { Chunk } from './content.ts';

export interface PackedChanges extends ChangeSet<number> {
  /** The chunks that the receiver does not have yet. */
  readonly newChunks: readonly (readonly [number, Uint8Array])[];
}

/** Counts how often the inodes on the far side use each chunk. */
class References<Key> {
  readonly #byInode = new Map<number, readonly Key[]>();
  readonly #counts = new Map<Key, number>();

  /** Takes in a set and returns the chunks that nothing uses any more. */
  update({ changed, removed }: ChangeSet<Key>): Key[] {
    const released: (readonly Key[])[] = [];
    for (const { ino, chunks = [] } of [...changed, ...removed.map((ino) => ({ ino, chunks: undefined }))]) {
      released.push(this.#byInode.get(ino) ?? []);
      if (chunks.length > 0) this.#byInode.set(ino, chunks);
      else this.#byInode.delete(ino);
      for (const key of chunks) this.#counts.set(key, (this.#counts.get(key) ?? 0) + 1);
    }
    return released.flat().filter((key) => {
      const count = (this.#counts.get(key) ?? 0) - 1;
      if (count > 0) this.#counts.set(key, count);
      return count <= 0 && this.#counts.delete(key);
    });
  }
}

const mapChunks = <From, To>(record: InodeRecord<From>, map: (piece: From) => To): InodeRecord<To> => ({
  ...record,
  chunks: record.chunks?.map(map),
});

/** A whole tree that both ends already hold, in its two forms. */
export interface Common {
  readonly set: ChangeSet;
  readonly packed: ChangeSet<number>;
}

const pairsOf = ({ set, packed }: Common): (readonly [Chunk, number])[] =>
  set.changed.flatMap(({ chunks = [] }, index) =>
    chunks.map((chunk, i) => [chunk, packed.changed[index].chunks?.[i] ?? 0] as const),
  );

export class ChangePacker {
  readonly #ids = new Map<Chunk, number>();
  readonly #references = new References<Chunk>();
  #nextId = 1;

  constructor(common?: Common) {
    if (!common) return;
    this.#references.update(common.set);
    for (const [chunk, id] of pairsOf(common)) {
      this.#ids.set(chunk, id);
      this.#nextId = Math.max(this.#nextId, id + 1);
    }
  }

  /** `onForget` hears of each chunk that nothing uses any more. */
  pack(set: ChangeSet, onForget?: (id: number) => void): PackedChanges {
    const newChunks: [number, Uint8Array][] = [];
    const idOf = (chunk: Chunk): number => {
      let id = this.#ids.get(chunk);
      if (id === undefined) {
        id = this.#nextId++;
        this.#ids.set(chunk, id);
        newChunks.push([id, compactBytes(chunk.bytes)]);
      }
      return id;
    };
    const changed = set.changed.map((record) => mapChunks(record, idOf));
    for (const chunk of this.#references.update(set)) {
      onForget?.(idOf(chunk));
      this.#ids.delete(chunk);
    }
    return { changed, removed: set.removed, newChunks };
  }
}

export class ChangeUnpacker {
  readonly #chunks = new Map<number, Chunk>();
  readonly #references = new References<number>();

  constructor(common?: Common) {
    if (!common) return;
    this.#references.update(common.packed);
    for (const [chunk, id] of pairsOf(common)) this.#chunks.set(id, chunk);
  }

  unpack(packed: PackedChanges): ChangeSet {
    for (const [id, bytes] of packed.newChunks) this.#chunks.set(id, { bytes });
    const chunkOf = (id: number): Chunk => {
      const chunk = this.#chunks.get(id);
      if (!chunk) throw new Error(`A change set refers to chunk ${id}, which was never sent.`);
      return chunk;
    };
    const changed = packed.changed.map((record) => mapChunks(record, chunkOf));
    for (const id of this.#references.update(packed)) this.#chunks.delete(id);
    return { changed, removed: packed.removed };
  }
}
