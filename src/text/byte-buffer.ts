/** Below this length a plain loop beats making a view to copy from. */
const SHORT_COPY = 48;

/** Bytes that grow at the end. */
export class ByteBuffer {
  bytes: Uint8Array;
  length = 0;
  #view: DataView | undefined;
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

  /** As `append`, four bytes at a time. For many pieces of one source, each about as long as a line, it is the fastest way. */
  appendWords(source: DataView, start: number, end: number): void {
    this.makeRoom(end - start);
    this.#view ??= new DataView(this.bytes.buffer);
    const target = this.#view;
    let to = this.length;
    let from = start;
    for (; from + 4 <= end; from += 4, to += 4) target.setInt32(to, source.getInt32(from, true), true);
    for (; from < end; from++, to++) target.setUint8(to, source.getUint8(from));
    this.length = to;
  }

  makeRoom(count: number): void {
    if (this.length + count <= this.bytes.length) return;
    const capacity = Math.ceil(Math.max(this.length + count, this.bytes.length * 1.5));
    this.#onGrow?.(capacity - this.bytes.length);
    const grown = new Uint8Array(capacity);
    grown.set(this.view());
    this.bytes = grown;
    this.#view = undefined;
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
