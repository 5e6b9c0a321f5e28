/** Below this length a plain loop beats making a view to copy from. */
const SHORT_COPY = 48;

/** Bytes that grow at the end. */
export class ByteBuffer {
  bytes: Uint8Array;
  length = 0;
  readonly #onGrow: ((bytes: number) => void) | undefined;

  /** `onGrow` hears of memory before it is taken. */
  constructor(capacity = 256, onGrow?: (bytes: number) => void) {
    onGrow?.(capacity);
    this.bytes = new Uint8Array(capacity);
    this.#onGrow = onGrow;
  }

  push(byte: number): void {
    if (this.length === this.bytes.length) this.makeRoom(1);
    this.bytes[this.length++] = byte;
  }

  append(source: Uint8Array, start = 0, end = source.length): void {
    this.makeRoom(end - start);
    const { bytes } = this;
    if (end - start > SHORT_COPY) bytes.set(source.subarray(start, end), this.length);
    else for (let from = start, to = this.length; from < end; from++, to++) bytes[to] = source[from];
    this.length += end - start;
  }

  makeRoom(count: number): void {
    if (this.length + count <= this.bytes.length) return;
    const capacity = Math.ceil(Math.max(this.length + count, this.bytes.length * 1.5));
    this.#onGrow?.(capacity - this.bytes.length);
    const grown = new Uint8Array(capacity);
    grown.set(this.view());
    this.bytes = grown;
  }

  /** The content, valid until the next change. */
  view(): Uint8Array {
    return this.bytes.subarray(0, this.length);
  }

  /** Gives a copy of the content and starts again. */
  take(): Uint8Array {
    const content = this.bytes.slice(0, this.length);
    this.length = 0;
    return content;
  }
}
