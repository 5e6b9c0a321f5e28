import { compactBytes, concatBytes, NO_BYTES } from '../text/bytes.ts';
import type { UnreadContent } from './mount.ts';

/** Bytes that never change, so files, checkpoints and pipes can share them. */
export interface Chunk {
  readonly bytes: Uint8Array;
  /** A chunk that fetches its bytes only when they are read gives their number here. */
  readonly size?: number;
}

/** A write of this size becomes a chunk as it is; smaller ones gather in the tail. */
const OWN_CHUNK = 16 * 1024;
const MAX_TAIL = 64 * 1024;
/** A last chunk under this size is reopened by an append, so that a slowly growing log keeps few chunks. */
const REOPEN_BELOW = 4096;
const ZEROS: Chunk = { bytes: new Uint8Array(MAX_TAIL) };

/**
 * A file's bytes: a list of immutable chunks, and then a tail buffer that collects small appends. A mounted file has
 * neither until it is loaded.
 */
export class Content {
  #chunks: Chunk[] = [];
  /** The offset at which each chunk ends. */
  #ends: number[] = [];
  #tail = NO_BYTES;
  #tailSize = 0;
  size = 0;
  /** Where the bytes are, while they are only in a mount's source. Only reading and replacing work then. */
  unread: UnreadContent | undefined;

  /**
   * Up to `max` bytes from `position`, without a copy. It may give fewer before the end; only an empty result means the
   * end.
   */
  read(position: number, max: number): Uint8Array {
    if (position >= this.size) return NO_BYTES;
    if (this.unread) return this.unread.read(position, max);
    const tailStart = this.size - this.#tailSize;
    if (position >= tailStart) {
      return this.#tail.subarray(position - tailStart, Math.min(this.#tailSize, position - tailStart + max));
    }
    const index = this.#chunkAt(position);
    const { bytes } = this.#chunks[index];
    const start = position - (this.#ends[index] - bytes.length);
    return start === 0 && max >= bytes.length ? bytes : bytes.subarray(start, start + max);
  }

  /** The whole content, which the caller must not change. */
  bytes(): Uint8Array {
    return concatBytes(this.share().map((chunk) => chunk.bytes));
  }

  /** The whole content as chunks. */
  share(): Chunk[] {
    if (this.unread) return [{ bytes: this.unread.readAll() }];
    this.#sealTail();
    return this.#chunks.slice();
  }

  replace(chunks: readonly Chunk[]): void {
    this.#chunks = [];
    this.#ends = [];
    this.#tail = NO_BYTES;
    this.#tailSize = 0;
    this.size = 0;
    this.unread = undefined;
    for (const chunk of chunks) this.#push(chunk);
  }

  leaveUnread(unread: UnreadContent, size: number): void {
    this.replace([]);
    this.size = size;
    if (size > 0) this.unread = unread;
  }

  write(position: number, bytes: Uint8Array): void {
    if (position > this.size) this.resize(position);
    const after = position + bytes.length < this.size ? this.#cutOff(position + bytes.length) : [];
    if (position < this.size) this.#cutOff(position);
    this.#append(bytes);
    if (after.length > 0) this.#sealTail();
    for (const chunk of after) this.#push(chunk);
  }

  resize(size: number): void {
    if (size === 0) this.replace([]);
    else if (size < this.size) this.#cutOff(size);
    else if (size > this.size) {
      this.#sealTail();
      while (size - this.size >= MAX_TAIL) this.#push(ZEROS);
      this.#append(ZEROS.bytes.subarray(0, size - this.size));
    }
  }

  #append(bytes: Uint8Array): void {
    if (bytes.length >= OWN_CHUNK) {
      this.#sealTail();
      // A small view of a large buffer would keep all of it alive, beyond what the quota counts.
      this.#push({ bytes: bytes.length * 2 < bytes.buffer.byteLength ? compactBytes(bytes) : bytes });
      return;
    }
    if (this.#tailSize + bytes.length > MAX_TAIL) this.#sealTail();
    if (this.#tailSize === 0) this.#reopenLastChunk();
    const needed = this.#tailSize + bytes.length;
    if (needed > this.#tail.length) {
      const grown = new Uint8Array(this.#tailSize === 0 ? needed : Math.min(needed * 2, MAX_TAIL));
      grown.set(this.#tail);
      this.#tail = grown;
    }
    this.#tail.set(bytes, this.#tailSize);
    this.#tailSize = needed;
    this.size += bytes.length;
  }

  #reopenLastChunk(): void {
    const last = this.#chunks.at(-1);
    if (!last || last.bytes.length >= REOPEN_BELOW) return;
    this.#chunks.pop();
    this.#ends.pop();
    // The tail is full, so the next append copies it and leaves the shared bytes alone.
    this.#tail = last.bytes;
    this.#tailSize = last.bytes.length;
  }

  #sealTail(): void {
    if (this.#tailSize === 0) return;
    const full = this.#tailSize === this.#tail.length;
    const bytes = full ? this.#tail : this.#tail.slice(0, this.#tailSize);
    this.size -= this.#tailSize;
    this.#tail = NO_BYTES;
    this.#tailSize = 0;
    this.#push({ bytes });
  }

  #push(chunk: Chunk): void {
    const size = chunk.size ?? chunk.bytes.length;
    if (size === 0) return;
    this.size += size;
    this.#chunks.push(chunk);
    this.#ends.push(this.size);
  }

  /** Ends the content at `position` and returns what came after. */
  #cutOff(position: number): Chunk[] {
    this.#sealTail();
    const index = this.#chunkAt(position);
    const removed = this.#chunks.splice(index);
    const { bytes } = removed[0];
    this.size = this.#ends[index] - bytes.length;
    this.#ends.length = index;
    const kept = position - this.size;
    if (kept > 0) {
      this.#push({ bytes: bytes.subarray(0, kept) });
      removed[0] = { bytes: bytes.subarray(kept) };
    }
    return removed;
  }

  #chunkAt(position: number): number {
    let low = 0;
    let high = this.#ends.length - 1;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.#ends[middle] > position) high = middle;
      else low = middle + 1;
    }
    return low;
  }
}
