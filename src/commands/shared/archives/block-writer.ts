import { BLOCK_SIZE, type Output } from '../../../kernel/index.ts';
import { NO_BYTES } from '../../../text/bytes.ts';

/** Gathers an archive's many small pieces into whole blocks. It never waits, so the caller must ask `proc.due`. */
export class BlockWriter {
  readonly #output: Output;
  #block = NO_BYTES;
  #size = 0;

  constructor(output: Output) {
    this.#output = output;
  }

  add(bytes: Uint8Array): void {
    if (bytes.length >= BLOCK_SIZE / 2) {
      this.flush();
      this.#output.printBytes(bytes);
    } else {
      this.addZeros(bytes.length);
      this.#block.set(bytes, this.#size - bytes.length);
    }
  }

  /** `count` must not exceed a block. */
  addZeros(count: number): void {
    if (this.#size + count > this.#block.length) {
      this.flush();
      this.#block = new Uint8Array(BLOCK_SIZE);
    }
    this.#size += count;
  }

  flush(): void {
    const gathered = this.#block.subarray(0, this.#size);
    this.#block = NO_BYTES;
    this.#size = 0;
    this.#output.printBytes(gathered);
  }
}
