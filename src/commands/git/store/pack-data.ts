// The entries of a pack file: whole objects, and deltas that build one from another.

import type { Process, Task } from '../../../kernel/index.ts';
import { fatal } from '../errors.ts';
import { RecentBodies, Reservation } from './memory.ts';
import { OID_BYTES, readOid } from './object-ids.ts';
import { expand, expandStart } from './zlib.ts';

export type ObjectType = 'commit' | 'tree' | 'blob' | 'tag';

export interface StoredObject {
  readonly type: ObjectType;
  readonly size: number;
  /**
   * Throws where the body is damaged or does not fit in memory. A caller that keeps it over a pause must reserve it.
   */
  read(): Task<Uint8Array>;
}

interface PackEntry {
  readonly offset: number;
  /** Undefined where the entry is a delta. */
  readonly type: ObjectType | undefined;
  /** A delta's base: its offset, or its id. */
  readonly base?: number | string;
  /** The expanded size of the data, which is stored compressed from `start` on. */
  readonly size: number;
  readonly start: number;
}

/** In the order of their numbers in a pack, from 1. */
export const OBJECT_TYPES: readonly ObjectType[] = ['commit', 'tree', 'blob', 'tag'];
const OFFSET_DELTA = 6;
export const NAMED_DELTA = 7;
/** The most bytes that the two sizes at the start of a delta can take. */
const DELTA_HEADER_BYTES = 20;
const CACHED_BYTES = 32 * 2 ** 20;
const MAX_CHAIN = 10_000;

/** The sizes of a delta's base and result, and where its instructions start. */
function readDeltaHeader(delta: Uint8Array): { baseSize: number; size: number; start: number } {
  let at = 0;
  const readSize = (): number => {
    let size = delta[at] & 127;
    for (let scale = 128; delta[at++] & 128; scale *= 128) size += (delta[at] & 127) * scale;
    return size;
  };
  return { baseSize: readSize(), size: readSize(), start: at };
}

export class PackData {
  readonly #proc: Process;
  readonly #name: string;
  readonly #data: Uint8Array;
  readonly #offsetOf: (oid: string) => number | undefined;
  /** Bodies by offset: a chain of deltas asks for the same bases again and again. */
  readonly #recent: RecentBodies<number>;

  constructor(proc: Process, name: string, data: Uint8Array, offsetOf: (oid: string) => number | undefined) {
    this.#proc = proc;
    this.#name = name;
    this.#data = data;
    this.#offsetOf = offsetOf;
    this.#recent = new RecentBodies(proc, CACHED_BYTES);
  }

  damage(): Error {
    return fatal(`packfile ${this.#name} is corrupt`);
  }

  /** Empties the cache. */
  forget(): void {
    this.#recent.clear();
  }

  entryAt(offset: number): PackEntry {
    const data = this.#data;
    const kind = (data[offset] >> 4) & 7;
    let at = offset;
    let size = data[at] & 15;
    for (let scale = 16; data[at++] & 128; scale *= 128) size += (data[at] & 127) * scale;
    let base: PackEntry['base'];
    if (kind === OFFSET_DELTA) {
      let distance = data[at] & 127;
      while (data[at++] & 128) distance = (distance + 1) * 128 + (data[at] & 127);
      base = offset - distance;
    } else if (kind === NAMED_DELTA) {
      base = readOid(data, at);
      at += OID_BYTES;
    }
    return { offset, type: OBJECT_TYPES[kind - 1], base, size, start: at };
  }

  open(offset: number): StoredObject {
    const chain = [this.entryAt(offset)];
    let [{ type, base }] = chain;
    while (!type) {
      const next = typeof base === 'string' ? this.#offsetOf(base) : base;
      if (next === undefined || chain.length === MAX_CHAIN) throw this.damage();
      chain.push(this.entryAt(next));
      ({ type, base } = chain[chain.length - 1]);
    }
    const [{ size, start }] = chain;
    const data = this.#data;
    return {
      type,
      get size() {
        return chain.length > 1 ? readDeltaHeader(expandStart(data.subarray(start), DELTA_HEADER_BYTES)).size : size;
      },
      read: () => this.#build(chain),
    };
  }

  /**
   * Builds an object's body. `chain` starts with its entry, goes through each delta's base, and ends with a whole
   * object.
   */
  *#build(chain: readonly PackEntry[]): Task<Uint8Array> {
    const known = chain.findIndex(({ offset }) => this.#recent.get(offset));
    const first = known < 0 ? chain.length - 1 : known;
    let body = this.#recent.get(chain[first].offset) ?? (yield* this.#expand(chain[first]));
    this.#recent.keep(chain[first].offset, body);
    for (const entry of chain.slice(0, first).reverse()) {
      body = yield* this.#applyDelta(body, entry);
      this.#recent.keep(entry.offset, body);
    }
    return body;
  }

  *#expand({ start, size }: PackEntry): Task<Uint8Array> {
    const bytes = yield* expand(this.#proc, this.#data.subarray(start), size);
    if (!bytes) throw this.damage();
    return bytes;
  }

  *#applyDelta(base: Uint8Array, entry: PackEntry): Task<Uint8Array> {
    const memory = new Reservation(this.#proc);
    memory.add(base.length);
    const delta = yield* this.#expand(entry);
    const { baseSize, size, start } = readDeltaHeader(delta);
    let at = start;
    /** A number of which only the bytes named in `present` are stored. */
    const readSparse = (present: number): number => {
      let value = 0;
      for (let byte = 0; byte < 4; byte++) if ((present >> byte) & 1) value += delta[at++] * 256 ** byte;
      return value;
    };
    if (baseSize !== base.length) throw this.damage();
    memory.add(delta.length + size);
    const result = new Uint8Array(size);
    for (let filled = 0; filled < size; ) {
      const code = delta[at++];
      const from = code & 128 ? readSparse(code & 15) : at;
      const length = code & 128 ? readSparse((code >> 4) & 7) || 0x10000 : code;
      const piece = (code & 128 ? base : delta).subarray(from, from + length);
      if (!length || piece.length < length || filled + length > size) throw this.damage();
      if (!(code & 128)) at += length;
      result.set(piece, filled);
      filled += length;
      if (this.#proc.due()) yield;
    }
    memory.release();
    return result;
  }
}
