import { bytesToHex, hexToBytes } from '@noble/hashes/utils.js';
import { inflateSync } from 'fflate';
import type { Process } from '../../../kernel/index.ts';
import { viewOf } from '../../../text/bytes.ts';
import { compareBytes } from '../../../text/characters.ts';
import { fatal } from '../errors.ts';

export type ObjectType = 'commit' | 'tree' | 'blob' | 'tag';

export interface GitObject {
  readonly type: ObjectType;
  readonly body: Uint8Array;
}

export const OBJECT_TYPES: readonly ObjectType[] = ['commit', 'tree', 'blob', 'tag'];
const OFFSET_DELTA = 6;
const NAMED_DELTA = 7;
const NAMES_START = 8 + 256 * 4;
const CACHED_BYTES = 16 << 20;
const MAX_CHAIN = 10_000;

/** Reads a pack through its index, of version 2. */
export class Pack {
  readonly #proc: Process;
  readonly #path: string;
  readonly #index: Uint8Array;
  readonly #data: Uint8Array;
  readonly #count: number;
  /** Objects by offset: a chain of deltas asks for the same bases again and again. */
  readonly #recent = new Map<number, GitObject>();
  #recentBytes = 0;

  /** `path` lacks the extension. */
  constructor(proc: Process, path: string) {
    this.#proc = proc;
    this.#path = path;
    this.#index = proc.fs.readFile(`${path}.idx`);
    this.#data = proc.fs.readFile(`${path}.pack`);
    if (this.#index.length < NAMES_START || viewOf(this.#index).getUint32(4) !== 2) throw this.#damage();
    this.#count = viewOf(this.#index).getUint32(NAMES_START - 4);
    if (this.#index.length < NAMES_START + this.#count * 28) throw this.#damage();
  }

  /** The ids that start with some hexadecimal digits. */
  find(prefix: string): string[] {
    const found: string[] = [];
    for (let at = this.#seek(prefix); at < this.#count && bytesToHex(this.#name(at)).startsWith(prefix); at++)
      found.push(bytesToHex(this.#name(at)));
    return found;
  }

  read(oid: string): GitObject | undefined {
    let offset = this.#offsetOf(oid);
    if (offset === undefined) return undefined;
    const deltas: [offset: number, delta: Uint8Array][] = [];
    let object = this.#recent.get(offset);
    while (!object) {
      const { kind, body, base } = this.#entryAt(offset);
      if (kind < OFFSET_DELTA && OBJECT_TYPES[kind - 1])
        object = this.#remember(offset, { type: OBJECT_TYPES[kind - 1], body });
      else {
        if (base === undefined || deltas.push([offset, body]) > MAX_CHAIN) throw this.#damage();
        offset = base;
        object = this.#recent.get(offset);
      }
    }
    return deltas.reduceRight(
      ({ type, body }, [at, delta]) => this.#remember(at, { type, body: this.#applyDelta(body, delta) }),
      object,
    );
  }

  #damage(): Error {
    return fatal(`packfile ${this.#path}.pack is corrupt`);
  }

  #name(at: number): Uint8Array {
    return this.#index.subarray(NAMES_START + at * 20, NAMES_START + at * 20 + 20);
  }

  #seek(prefix: string): number {
    const wanted = hexToBytes(prefix.padEnd(40, '0'));
    let low = 0;
    for (let high = this.#count; low < high; ) {
      const middle = (low + high) >>> 1;
      if (compareBytes(this.#name(middle), wanted) < 0) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  #offsetOf(oid: string): number | undefined {
    const at = this.#seek(oid);
    if (at === this.#count || bytesToHex(this.#name(at)) !== oid) return undefined;
    return viewOf(this.#index).getUint32(NAMES_START + this.#count * 24 + at * 4);
  }

  #remember(offset: number, object: GitObject): GitObject {
    if (this.#recentBytes > CACHED_BYTES) {
      this.#recent.clear();
      this.#recentBytes = 0;
    }
    this.#recentBytes += object.body.length;
    this.#recent.set(offset, object);
    return object;
  }

  #allocate(size: number): Uint8Array {
    this.#proc.reserve(size);
    this.#proc.reserve(-size);
    return new Uint8Array(size);
  }

  #entryAt(offset: number): { kind: number; body: Uint8Array; base?: number } {
    const data = this.#data;
    const kind = (data[offset] >> 4) & 7;
    let at = offset;
    let size = data[at] & 15;
    for (let scale = 16; data[at++] & 128; scale *= 128) size += (data[at] & 127) * scale;
    let base: number | undefined;
    if (kind === OFFSET_DELTA) {
      let distance = data[at] & 127;
      while (data[at++] & 128) distance = (distance + 1) * 128 + (data[at] & 127);
      base = offset - distance;
    } else if (kind === NAMED_DELTA) {
      base = this.#offsetOf(bytesToHex(data.subarray(at, at + 20)));
      at += 20;
    }
    const out = this.#allocate(size);
    try {
      return { kind, base, body: size > 0 ? inflateSync(data.subarray(at + 2), { out }) : out };
    } catch {
      throw this.#damage();
    }
  }

  #applyDelta(base: Uint8Array, delta: Uint8Array): Uint8Array {
    let at = 0;
    const readSize = (): number => {
      let size = delta[at] & 127;
      for (let scale = 128; delta[at++] & 128; scale *= 128) size += (delta[at] & 127) * scale;
      return size;
    };
    /** A number of which only the bytes named in `present` are stored. */
    const readSparse = (present: number): number => {
      let value = 0;
      for (let byte = 0; byte < 4; byte++) if ((present >> byte) & 1) value += delta[at++] * 256 ** byte;
      return value;
    };
    if (readSize() !== base.length) throw this.#damage();
    const result = this.#allocate(readSize());
    for (let filled = 0; filled < result.length; ) {
      const code = delta[at++];
      const start = code & 128 ? readSparse(code & 15) : at;
      const length = code & 128 ? readSparse((code >> 4) & 7) || 0x10000 : code;
      const piece = (code & 128 ? base : delta).subarray(start, start + length);
      if (!length || piece.length < length || filled + length > result.length) throw this.#damage();
      if (!(code & 128)) at += length;
      result.set(piece, filled);
      filled += length;
    }
    return result;
  }
}
