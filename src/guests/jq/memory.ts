import { decode, encode } from '../../text/codec.ts';

const PAGE = 65_536;

/** A C program's memory, which may move whenever it grows. */
export class Memory {
  bytes = new Uint8Array();
  words = new Int32Array();
  #memory: WebAssembly.Memory | undefined;

  attach(memory: WebAssembly.Memory): void {
    this.#memory = memory;
    this.bytes = new Uint8Array(memory.buffer);
    this.words = new Int32Array(memory.buffer);
  }

  /** Grows by half where it can, since each growth is slow. */
  growTo(size: number): boolean {
    const memory = this.#memory as WebAssembly.Memory;
    const { length } = this.bytes;
    return [Math.max(size, length * 1.5), Math.max(size, length * 1.05), size].some((wanted) => {
      try {
        memory.grow(Math.ceil((wanted - length) / PAGE));
      } catch {
        return false;
      }
      this.attach(memory);
      return true;
    });
  }

  text(address: number): string {
    return decode(this.bytes.subarray(address, this.bytes.indexOf(0, address)));
  }

  /** Writes a C string, and gives its size with the NUL. */
  setText(address: number, text: string): number {
    const bytes = encode(`${text}\0`);
    this.bytes.set(bytes, address);
    return bytes.length;
  }

  /** The buffers of a vectored read or write. */
  buffers(vectors: number, count: number): Uint8Array[] {
    const { words, bytes } = this;
    const buffers: Uint8Array[] = [];
    for (let at = vectors >> 2; count-- > 0; at += 2)
      buffers.push(bytes.subarray(words[at], words[at] + words[at + 1]));
    return buffers;
  }
}
