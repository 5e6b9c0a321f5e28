import { bytesToHex, hexToBytes } from '@noble/hashes/utils.js';
import type { Process } from '../../../kernel/index.ts';
import { viewOf } from '../../../text/bytes.ts';
import { compareBytes } from '../../../text/characters.ts';
import type { StoredObject } from './pack-data.ts';
import { PackData } from './pack-data.ts';

const NAMES_START = 8 + 256 * 4;

/** Reads a pack through its index, of version 2. */
export class Pack {
  readonly #index: Uint8Array;
  readonly #data: PackData;
  readonly #count: number;

  /** `path` lacks the extension. */
  constructor(proc: Process, path: string) {
    const [index, data] = ['idx', 'pack'].map((extension) => {
      const file = proc.fs.stat(`${path}.${extension}`);
      // A file of one chunk is read without a copy.
      if (file.type === 'file' && (file.content.unread || file.content.share().length > 1)) proc.reserve(file.size);
      return proc.fs.readFile(`${path}.${extension}`);
    });
    this.#index = index;
    this.#data = new PackData(proc, `${path}.pack`, data, (oid) => this.#offsetOf(oid));
    if (this.#index.length < NAMES_START || viewOf(this.#index).getUint32(4) !== 2) throw this.#data.damage();
    this.#count = viewOf(this.#index).getUint32(NAMES_START - 4);
    if (this.#index.length < NAMES_START + this.#count * 28) throw this.#data.damage();
  }

  /** The ids that start with some hexadecimal digits. */
  find(prefix: string): string[] {
    const found: string[] = [];
    for (let at = this.#seek(prefix); at < this.#count && bytesToHex(this.#name(at)).startsWith(prefix); at++)
      found.push(bytesToHex(this.#name(at)));
    return found;
  }

  open(oid: string): StoredObject | undefined {
    const offset = this.#offsetOf(oid);
    return offset === undefined ? undefined : this.#data.open(offset);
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
}
