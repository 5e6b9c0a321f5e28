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
interface Held {
  readonly id: number;
  readonly chunk: Chunk;
  uses: number;
}

class References {
  readonly #byInode = new Map<number, readonly Held[]>();
  /** What inodes had before this set. A chunk may move between them, so none is dropped before the set's end. */
  #released: (readonly Held[])[] = [];

  replace(ino: number, chunks: readonly Held[] | undefined): void {
    const previous = this.#byInode.get(ino);
    if (previous) this.#released.push(previous);
    if (chunks?.length) {
      this.#byInode.set(ino, chunks);
      for (const held of chunks) held.uses++;
    } else if (previous) this.#byInode.delete(ino);
  }

  /** Ends a set, and returns the chunks that nothing uses any more. */
  finish(removed: readonly number[]): Held[] {
    for (const ino of removed) this.replace(ino, undefined);
    const unused: Held[] = [];
    for (const chunks of this.#released) {
      for (const held of chunks) {
        held.uses--;
        if (held.uses === 0) unused.push(held);
      }
    }
    this.#released = [];
    return unused;
  }
}

/** A whole tree that both ends already hold, in its two forms. */
export interface Common {
  readonly set: ChangeSet;
  readonly packed: ChangeSet<number>;
}

/** Takes in what both ends hold from the start. */
function holdCommon(references: References, common: Common | undefined): Map<number, Held> {
  const all = new Map<number, Held>();
  common?.set.changed.forEach(({ ino, chunks }, index) => {
    const hold = (chunk: Chunk, i: number): Held => {
      const id = common.packed.changed[index].chunks?.[i] ?? 0;
      const held = all.get(id) ?? { id, chunk, uses: 0 };
      all.set(id, held);
      return held;
    };
    references.replace(ino, chunks?.map(hold));
  });
  return all;
}

export class ChangePacker {
  readonly #held = new Map<Chunk, Held>();
  readonly #references = new References();
  #nextId = 1;

  constructor(common?: Common) {
    for (const held of holdCommon(this.#references, common).values()) {
      this.#held.set(held.chunk, held);
      this.#nextId = Math.max(this.#nextId, held.id + 1);
    }
  }

  /** The bytes of the chunks that the other end knows, by id. */
  bytesById(): Map<number, Uint8Array> {
    return new Map([...this.#held.values()].map(({ id, chunk }) => [id, chunk.bytes]));
  }

  /** `onForget` hears of each chunk that nothing uses any more. */
  pack(set: ChangeSet, onForget?: (id: number) => void): PackedChanges {
    const newChunks: [number, Uint8Array][] = [];
    const hold = (chunk: Chunk): Held => {
      let held = this.#held.get(chunk);
      if (!held) {
        held = { id: this.#nextId++, chunk, uses: 0 };
        this.#held.set(chunk, held);
        newChunks.push([held.id, compactBytes(chunk.bytes)]);
      }
      return held;
    };
    const changed = set.changed.map((record) => {
      const chunks = record.chunks?.map(hold);
      this.#references.replace(record.ino, chunks);
      return { ...record, chunks: chunks?.map(({ id }) => id) };
    });
    for (const { id, chunk } of this.#references.finish(set.removed)) {
      onForget?.(id);
      this.#held.delete(chunk);
    }
    return { changed, removed: set.removed, newChunks };
  }
}

export class ChangeUnpacker {
  readonly #held: Map<number, Held>;
  readonly #references = new References();

  constructor(common?: Common) {
    this.#held = holdCommon(this.#references, common);
  }

  /** The ids by which the other end knows the chunks, by their bytes. */
  idsByBytes(): Map<Uint8Array, number> {
    return new Map([...this.#held.values()].map(({ id, chunk }) => [chunk.bytes, id]));
  }

  unpack(packed: PackedChanges): ChangeSet {
    for (const [id, bytes] of packed.newChunks) this.#held.set(id, { id, chunk: { bytes }, uses: 0 });
    const find = (id: number): Held => {
      const held = this.#held.get(id);
      if (!held) throw new Error(`A change set refers to chunk ${id}, which was never sent.`);
      return held;
    };
    const changed = packed.changed.map((record) => {
      const chunks = record.chunks?.map(find);
      this.#references.replace(record.ino, chunks);
      return { ...record, chunks: chunks?.map(({ chunk }) => chunk) };
    });
    for (const { id } of this.#references.finish(packed.removed)) this.#held.delete(id);
    return { changed, removed: packed.removed };
  }
}
