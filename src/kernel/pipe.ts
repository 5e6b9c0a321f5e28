import { SystemError } from '../fs/errors.ts';
import type { Inode } from '../fs/inode.ts';
import { NO_BYTES } from '../text/bytes.ts';
import { OpenFile } from './open-file.ts';
import { WaitQueue } from './task.ts';

const CAPACITY = 64 * 1024;

/** A bounded queue of bytes between processes. Blocks pass through by reference. */
export class Pipe {
  readonly changed: WaitQueue;
  readers = 0;
  writers = 0;
  /**
   * How many ends were ever opened. A process that waits for a FIFO's other end compares this, so it notices an end
   * that opened and closed again.
   */
  opened = 0;
  #blocks: Uint8Array[] = [];
  #next = 0;
  #size = 0;

  constructor(changed = new WaitQueue()) {
    this.changed = changed;
  }

  get empty(): boolean {
    return this.#size === 0;
  }

  get full(): boolean {
    return this.#size >= CAPACITY && this.readers > 0;
  }

  take(max: number): Uint8Array | null {
    if (this.#size === 0) return this.writers > 0 ? null : NO_BYTES;
    let bytes = this.#blocks[this.#next];
    if (bytes.length > max) {
      this.#blocks[this.#next] = bytes.subarray(max);
      bytes = bytes.subarray(0, max);
    } else if (++this.#next * 2 >= this.#blocks.length) {
      this.#blocks = this.#blocks.slice(this.#next);
      this.#next = 0;
    } else if (bytes.length < 1024) bytes = this.#gather(bytes, max);
    this.#size -= bytes.length;
    if (this.#size < CAPACITY) this.changed.wakeAll();
    return bytes;
  }

  putBack(bytes: Uint8Array): void {
    if (bytes.length === 0) return;
    if (this.#next > 0) this.#blocks[--this.#next] = bytes;
    else this.#blocks.unshift(bytes);
    this.#size += bytes.length;
  }

  put(bytes: Uint8Array): void {
    if (bytes.length === 0) return;
    this.#blocks.push(bytes);
    this.#size += bytes.length;
    this.changed.wakeAll();
  }

  clear(): void {
    this.#blocks = [];
    this.#next = 0;
    this.#size = 0;
  }

  /** Joins many small writes, so that the reader can still work by the block. */
  #gather(first: Uint8Array, max: number): Uint8Array {
    let size = first.length;
    let end = this.#next;
    while (end < this.#blocks.length && size + this.#blocks[end].length <= max) size += this.#blocks[end++].length;
    if (end === this.#next) return first;
    const joined = new Uint8Array(size);
    let offset = 0;
    for (let i = this.#next - 1; i < end; offset += this.#blocks[i++].length) joined.set(this.#blocks[i], offset);
    this.#blocks = this.#blocks.slice(end);
    this.#next = 0;
    return joined;
  }
}

export class PipeEnd extends OpenFile {
  readonly pipe: Pipe;
  readonly #reads: boolean;
  readonly #writes: boolean;

  constructor(pipe: Pipe, reads: boolean, writes: boolean, inode?: Inode) {
    super(inode, pipe.changed);
    this.pipe = pipe;
    this.#reads = reads;
    this.#writes = writes;
    if (reads) pipe.readers++;
    if (writes) pipe.writers++;
    pipe.opened++;
    pipe.changed.wakeAll();
  }

  override get readable(): boolean {
    return !this.pipe.empty || this.pipe.writers === 0;
  }

  override get drained(): boolean {
    return this.pipe.empty && this.pipe.writers === 0;
  }

  override get congested(): boolean {
    return this.pipe.full;
  }

  override get broken(): boolean {
    return this.pipe.readers === 0;
  }

  override read(max: number): Uint8Array | null {
    return this.#reads ? this.pipe.take(max) : super.read(max);
  }

  override unread(bytes: Uint8Array): void {
    this.pipe.putBack(bytes);
  }

  override write(bytes: Uint8Array): void {
    if (!this.#writes) throw new SystemError('EBADF');
    if (this.broken) throw new SystemError('EPIPE');
    this.pipe.put(bytes);
  }

  protected override close(): void {
    const { pipe } = this;
    if (this.#reads) pipe.readers--;
    if (this.#writes) pipe.writers--;
    if (pipe.readers + pipe.writers === 0) pipe.clear();
    pipe.changed.wakeAll();
  }
}

/** A new pipe. An end closes when its last holder lets go, so hand each to a process or `proc.adopt` it. */
export function createPipe(): { reader: PipeEnd; writer: PipeEnd } {
  const pipe = new Pipe();
  return { reader: new PipeEnd(pipe, true, false), writer: new PipeEnd(pipe, false, true) };
}

/** A stream that gives these bytes and then ends, as a here-document does. */
export function streamOf(bytes: Uint8Array): PipeEnd {
  const pipe = new Pipe();
  pipe.put(bytes);
  return new PipeEnd(pipe, true, false);
}
