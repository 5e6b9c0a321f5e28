import { concatBytes } from '../../text/bytes.ts';
import { decode, encode } from '../../text/codec.ts';

const PAGE = 65_536;
/** The most memory that a program gets, unless it is started with a limit of its own. */
export const MAX_MEMORY = 2 ** 30;

/** A C program's memory, which may move whenever it grows. */
export class ProgramMemory {
  bytes = new Uint8Array();
  words = new Int32Array();
  #memory: WebAssembly.Memory | undefined;

  attach(memory: WebAssembly.Memory): void {
    this.#memory = memory;
    this.bytes = new Uint8Array(memory.buffer);
    this.words = new Int32Array(memory.buffer);
  }

  /**
   * Renews `bytes` and `words` if the memory has grown. Call this first in each import, since WASI programs grow it
   * themselves.
   */
  refresh(): void {
    if (this.bytes.length === 0 && this.#memory) this.attach(this.#memory);
  }

  /**
   * Grows the memory to at least `size` bytes, and says whether it could. Takes half as much again if possible, since
   * growing is slow.
   */
  growTo(size: number, limit = MAX_MEMORY): boolean {
    const memory = this.#memory as WebAssembly.Memory;
    const { length } = this.bytes;
    for (const wanted of [Math.max(size, length * 1.5), Math.max(size, length * 1.05), size]) {
      if (wanted > limit) continue;
      try {
        memory.grow(Math.ceil((wanted - length) / PAGE));
      } catch {
        continue;
      }
      this.attach(memory);
      return true;
    }
    return false;
  }

  /** Reads a C string. An address above 2 GiB arrives as a negative number. */
  text(address: number): string {
    return decode(this.bytes.subarray(address >>> 0, this.bytes.indexOf(0, address >>> 0)));
  }

  /** Writes a C string, and gives its size with the NUL. */
  setText(address: number, text: string): number {
    const bytes = encode(`${text}\0`);
    this.bytes.set(bytes, address);
    return bytes.length;
  }

  /** Writes C strings from `address` on, and their addresses from `pointers` on. Gives where the strings end. */
  setTexts(pointers: number, address: number, texts: readonly string[]): number {
    let next = address;
    for (const [index, text] of texts.entries()) {
      this.words[(pointers >> 2) + index] = next;
      next += this.setText(next, text);
    }
    return next;
  }

  long(address: number): number {
    return Number(new DataView(this.bytes.buffer).getBigInt64(address, true));
  }

  setLong(address: number, value: number): void {
    this.words[address >> 2] = value % 2 ** 32;
    this.words[(address >> 2) + 1] = Math.floor(value / 2 ** 32);
  }

  /** The buffers of a vectored read or write. */
  buffers(vectors: number, count: number): Uint8Array[] {
    const { words, bytes } = this;
    const buffers: Uint8Array[] = [];
    for (let at = vectors >> 2; count-- > 0; at += 2)
      buffers.push(bytes.subarray(words[at] >>> 0, (words[at] >>> 0) + words[at + 1]));
    return buffers;
  }

  /** A copy of the contents of a vectored write's buffers. */
  gather(vectors: number, count: number): Uint8Array {
    const joined = concatBytes(this.buffers(vectors, count));
    return joined.buffer === this.bytes.buffer ? joined.slice() : joined;
  }

  /** Fills the buffers of a vectored read in turn. */
  scatter(vectors: number, count: number, bytes: Uint8Array): void {
    let offset = 0;
    for (const buffer of this.buffers(vectors, count)) {
      buffer.set(bytes.subarray(offset, offset + buffer.length));
      offset += buffer.length;
    }
  }
}
