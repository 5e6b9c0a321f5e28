import type { Inode } from '../../../fs/inode.ts';
import type { Process } from '../../../kernel/index.ts';
import { viewOf } from '../../../text/bytes.ts';
import { crc32 } from '../../../text/crc32.ts';
import { OID_BYTES, readOid, writeOid } from './object-ids.ts';
import { type ObjectType, PackData, type StoredObject } from './pack-data.ts';

/** An index has a header, 256 counts by first byte, and then three tables: ids, checksums and offsets. */
const NAMES_START = 8 + 256 * 4;

/** An object as a pack holds it: whole where it has a `type`, or else as a delta against `base`. */
export interface PackedForm {
  readonly type: ObjectType | undefined;
  readonly base: string | undefined;
  /** The size of `compressed` once it is expanded. */
  readonly size: number;
  readonly compressed: Uint8Array;
}

/** The id that is being looked for. */
const wanted = new Uint8Array(OID_BYTES);

/** Reads a pack through its index, of version 2. */
export class Pack {
  readonly file: Inode;
  /** How many objects it holds. */
  readonly count: number;
  readonly #index: Uint8Array;
  readonly #view: DataView;
  readonly #bytes: Uint8Array;
  readonly #data: PackData;
  /** By an entry's offset: its place in the index, and where it ends. */
  #layout: Map<number, { place: number; end: number }> | undefined;

  /** `path` lacks the extension. */
  constructor(proc: Process, path: string) {
    [this.#index, this.#bytes] = ['idx', 'pack'].map((extension) => {
      const file = proc.fs.stat(`${path}.${extension}`);
      // A file of one chunk is read without a copy.
      if (file.type === 'file' && (file.content.unread || file.content.share().length > 1)) proc.reserve(file.size);
      return proc.fs.readFile(`${path}.${extension}`);
    });
    this.file = proc.fs.stat(`${path}.pack`);
    this.#view = viewOf(this.#index);
    this.#data = new PackData(proc, `${path}.pack`, this.#bytes, (oid) => this.#offsetOf(oid));
    if (this.#index.length < NAMES_START || this.#view.getUint32(4) !== 2) throw this.#data.damage();
    this.count = this.#view.getUint32(NAMES_START - 4);
    if (this.#index.length < NAMES_START + this.count * (OID_BYTES + 8)) throw this.#data.damage();
  }

  has(oid: string): boolean {
    return this.#offsetOf(oid) !== undefined;
  }

  /** The ids that start with some hexadecimal digits. */
  find(prefix: string): string[] {
    const found: string[] = [];
    for (let place = this.#seek(prefix.padEnd(40, '0')); place < this.count; place++) {
      const oid = this.#oidAt(place);
      if (!oid.startsWith(prefix)) break;
      found.push(oid);
    }
    return found;
  }

  open(oid: string): StoredObject | undefined {
    const offset = this.#offsetOf(oid);
    return offset === undefined ? undefined : this.#data.open(offset);
  }

  /** Throws where the object is missing, or its bytes do not have the checksum that the index gives. */
  packedForm(oid: string): PackedForm {
    const layout = this.#readLayout();
    const offset = this.#offsetOf(oid) ?? -1;
    const { place, end } = layout.get(offset) ?? {};
    if (place === undefined) throw this.#data.damage();
    const checksum = this.#view.getUint32(NAMES_START + this.count * OID_BYTES + place * 4);
    if (crc32(this.#bytes.subarray(offset, end)) !== checksum) throw this.#data.damage();
    const { type, base, size, start } = this.#data.entryAt(offset);
    const compressed = this.#bytes.subarray(start, end);
    if (typeof base !== 'number') return { type, base, size, compressed };
    const basePlace = layout.get(base)?.place;
    if (basePlace === undefined) throw this.#data.damage();
    return { type, base: this.#oidAt(basePlace), size, compressed };
  }

  #readLayout(): Map<number, { place: number; end: number }> {
    if (this.#layout) return this.#layout;
    const places = Array.from({ length: this.count }, (_, place) => place);
    this.#layout = new Map();
    let end = this.#bytes.length - OID_BYTES;
    for (const place of places.sort((a, b) => this.#offsetAt(b) - this.#offsetAt(a))) {
      this.#layout.set(this.#offsetAt(place), { place, end });
      end = this.#offsetAt(place);
    }
    return this.#layout;
  }

  #oidAt(place: number): string {
    return readOid(this.#index, NAMES_START + place * OID_BYTES);
  }

  #offsetAt(place: number): number {
    return this.#view.getUint32(NAMES_START + this.count * (OID_BYTES + 4) + place * 4);
  }

  /** Compares the id at a place in the index with the one that `#seek` last looked for. */
  #compareAt(place: number): number {
    const start = NAMES_START + place * OID_BYTES;
    let i = 0;
    while (i < OID_BYTES - 1 && this.#index[start + i] === wanted[i]) i++;
    return this.#index[start + i] - wanted[i];
  }

  /** The first place in the index whose id does not sort before this one. */
  #seek(oid: string): number {
    writeOid(wanted, 0, oid);
    let low = 0;
    for (let high = this.count; low < high; ) {
      const middle = (low + high) >>> 1;
      if (this.#compareAt(middle) < 0) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  #offsetOf(oid: string): number | undefined {
    const place = this.#seek(oid);
    return place < this.count && this.#compareAt(place) === 0 ? this.#offsetAt(place) : undefined;
  }
}
