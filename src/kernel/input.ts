import { concatBytes, NEWLINE, NO_BYTES, partialCharacterLength } from '../text/bytes.ts';
import { UTF8 } from '../text/codec.ts';
import { splitLines } from '../text/lines.ts';
import { checkStringLength } from './limits.ts';
import type { OpenFile } from './open-file.ts';
import { PARK, type Task } from './task.ts';
import type { Thread } from './thread.ts';

export const BLOCK_SIZE = 64 * 1024;

/**
 * Reads an open file. It keeps no buffer: what it does not return stays in the file for the next reader.
 * Every method lets other processes run, and gives `null` at the end.
 */
export class Input {
  /** The operand as the user wrote it; `-` for standard input. */
  readonly name: string;
  readonly file: OpenFile;
  /** How the methods that give text decode it. */
  codec = UTF8;
  readonly #thread: Thread;
  #reserved = 0;

  constructor(thread: Thread, file: OpenFile, name: string) {
    this.#thread = thread;
    this.file = file;
    this.name = name;
  }

  /** The next block, of any size up to `max`. */
  *read(max = BLOCK_SIZE): Task<Uint8Array | null> {
    if (this.#thread.due(8)) yield;
    for (;;) {
      const bytes = this.file.read(max);
      if (bytes) return bytes.length > 0 ? bytes : null;
      this.file.changed.add(this.#thread);
      yield PARK;
    }
  }

  /** `count` bytes, or fewer at the end. */
  *readExactly(count: number): Task<Uint8Array> {
    const blocks: Uint8Array[] = [];
    for (let left = count; left > 0; ) {
      const block = yield* this.read(Math.min(left, BLOCK_SIZE));
      if (!block) break;
      if (count > BLOCK_SIZE) this.#reserve(block.length);
      blocks.push(block);
      left -= block.length;
    }
    this.#releaseMemory();
    return concatBytes(blocks);
  }

  /** A block of whole lines with their delimiters. Only the input's last line may lack one. */
  readLineBytes(delimiter = NEWLINE): Task<Uint8Array | null> {
    // A line that began in an earlier block comes alone, so that the rest of this block need not be copied.
    return this.#readUpTo((block, isFirst) => (isFirst ? block.lastIndexOf(delimiter) : block.indexOf(delimiter)) + 1);
  }

  /** `readLineBytes` as text. */
  *readLineBlock(delimiter = NEWLINE): Task<string | null> {
    const bytes = yield* this.readLineBytes(delimiter);
    return bytes && this.codec.decode(bytes);
  }

  /** The lines of the next block, without delimiters. */
  *readLines(delimiter = NEWLINE): Task<string[] | null> {
    const block = yield* this.readLineBlock(delimiter);
    return block === null ? null : splitLines(block, String.fromCharCode(delimiter));
  }

  /** One line with its delimiter. Slow for bulk work. */
  *readLine(delimiter = NEWLINE): Task<string | null> {
    const bytes = yield* this.#readUpTo((block) => block.indexOf(delimiter) + 1);
    return bytes && this.codec.decode(bytes);
  }

  /** A block of whole characters, whatever the lines. */
  *readText(): Task<string | null> {
    let bytes = yield* this.read();
    while (bytes && partialCharacterLength(bytes) > 0) {
      const more = yield* this.read(1);
      if (!more) break;
      bytes = concatBytes([bytes, more]);
      if (more[0] >= 0xc0) break;
    }
    return bytes && this.codec.decode(bytes);
  }

  /** Everything that is left. It counts against the memory limit until `close`. */
  *readAll(): Task<Uint8Array> {
    const blocks: Uint8Array[] = [];
    for (let block = yield* this.read(Infinity); block; block = yield* this.read(Infinity)) {
      this.#reserve(block.length);
      blocks.push(block);
    }
    return blocks.length > 0 ? concatBytes(blocks) : NO_BYTES;
  }

  *readAllText(): Task<string> {
    const bytes = yield* this.#readUpTo(() => 0);
    this.#reserve(bytes?.length ?? 0);
    return bytes ? this.codec.decode(bytes) : '';
  }

  /** Gives back the end of what was just read. */
  unread(bytes: Uint8Array): void {
    this.file.unread(bytes);
  }

  /** Closes a file that the process opened; an inherited one stays open. Exit does this too. */
  close(): void {
    this.#releaseMemory();
    this.#thread.disown(this.file);
  }

  /** Reads until `findEnd` names a place to stop in a block; 0 means none. */
  *#readUpTo(findEnd: (block: Uint8Array, isFirst: boolean) => number): Task<Uint8Array | null> {
    const blocks: Uint8Array[] = [];
    let size = 0;
    for (;;) {
      if (this.#thread.due(8)) yield;
      const block = this.file.read(BLOCK_SIZE) ?? (yield* this.read());
      if (!block?.length) break;
      const end = findEnd(block, size === 0);
      if (end > 0) {
        if (end < block.length) this.file.unread(block.subarray(end));
        blocks.push(end < block.length ? block.subarray(0, end) : block);
        break;
      }
      size += block.length;
      checkStringLength(this.#thread.limits, size);
      blocks.push(block);
    }
    return blocks.length > 0 ? concatBytes(blocks) : null;
  }

  #reserve(bytes: number): void {
    this.#thread.reserve(bytes);
    this.#reserved += bytes;
  }

  #releaseMemory(): void {
    this.#thread.reserve(-this.#reserved);
    this.#reserved = 0;
  }
}
