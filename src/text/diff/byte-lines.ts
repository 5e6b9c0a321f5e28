// Lines that stay in the bytes of their file. A diff of large files then makes strings only of the lines that it prints.
import { decodeLatin1 } from '../byte-strings.ts';
import { countByte, firstDifference, NEWLINE, viewOf } from '../bytes.ts';
import { decode } from '../codec.ts';
import { splitAfterNewlines } from '../lines.ts';

/** What diffs need of a list of lines, each with its newline. An array of strings is one. */
export interface LineList {
  readonly length: number;
  at(index: number): string | undefined;
  slice(start?: number, end?: number): string[];
}

const BYTES_BETWEEN_PAUSES = 64 * 1024;

export class ByteLines implements LineList {
  readonly bytes: Uint8Array;
  readonly length: number;
  /** Where each line starts, and then the end of the last. */
  readonly starts: Int32Array;

  /** Finds the lines, with pauses: drive it with `yield*`. */
  static *of(bytes: Uint8Array): Generator<undefined, ByteLines> {
    const lines = new ByteLines(bytes);
    let found = 0;
    for (let start = 0; start < bytes.length; start += BYTES_BETWEEN_PAUSES) {
      if (start > 0) yield;
      found = lines.#findEnds(start, found);
    }
    lines.starts[lines.length] = bytes.length;
    return lines;
  }

  private constructor(bytes: Uint8Array) {
    this.bytes = bytes;
    this.length = countByte(bytes, NEWLINE) + ((bytes.at(-1) ?? NEWLINE) === NEWLINE ? 0 : 1);
    this.starts = new Int32Array(this.length + 1);
  }

  at(index: number): string | undefined {
    return index < this.length ? decode(this.bytes.subarray(this.starts[index], this.starts[index + 1])) : undefined;
  }

  slice(start = 0, end = this.length): string[] {
    if (start >= this.length) return [];
    return splitAfterNewlines(decode(this.bytesOf(start, end)));
  }

  bytesOf(start: number, end: number): Uint8Array {
    return this.bytes.subarray(this.starts[Math.min(start, this.length)], this.starts[Math.min(end, this.length)]);
  }

  /** Notes the newlines in the stretch from `start`, after the `found` ones before it. Gives the new count. */
  #findEnds(start: number, found: number): number {
    // A string is searched several times faster than a typed array.
    const stretch = decodeLatin1(this.bytes.subarray(start, start + BYTES_BETWEEN_PAUSES));
    let count = found;
    for (let at = stretch.indexOf('\n'); at >= 0; at = stretch.indexOf('\n', at + 1))
      this.starts[++count] = start + at + 1;
    return count;
  }
}

/** How many lines at the start of two files are equal. */
export function countEqualHead(a: ByteLines, b: ByteLines): number {
  const equalBytes = firstDifference(a.bytes, b.bytes, 0);
  const most = Math.min(a.length, b.length);
  let count = 0;
  while (count < most && a.starts[count + 1] <= equalBytes && b.starts[count + 1] <= equalBytes) count++;
  return count;
}

/** Gives equal lines of two files the same number. A line is named by its file, 0 or 1, and its index. */
export class LineNumbering {
  /** How many different lines there were so far. */
  kinds = 0;
  readonly #files: readonly ByteLines[];
  readonly #views: DataView[];
  /** A hash table of kinds, each plus one, so that 0 marks a free slot. */
  #slots = new Int32Array(0);
  /** For each kind, its hash, and the first line that had it: twice its index, plus its file. */
  #hashes = new Int32Array(0);
  #firstLines = new Int32Array(0);
  #lastKind = -1;

  constructor(files: readonly ByteLines[]) {
    this.#files = files;
    this.#views = files.map(({ bytes }) => viewOf(bytes));
  }

  /** Call this before `numberOf`, with the number of lines that it will be asked about. */
  makeRoom(count: number): void {
    this.#slots = new Int32Array(2 ** Math.ceil(Math.log2(count * 1.25 + 2)));
    this.#hashes = new Int32Array(count);
    this.#firstLines = new Int32Array(count);
  }

  numberOf(file: number, index: number): number {
    // In similar files, most lines follow the same line as they did when they were first seen.
    const likely = this.#lastKind + 1;
    const isLikely = likely < this.kinds && this.#isOfKind(file, index, likely);
    this.#lastKind = isLikely ? likely : this.#lookUp(file, index);
    return this.#lastKind;
  }

  #isOfKind(file: number, index: number, kind: number): boolean {
    const first = this.#firstLines[kind];
    return this.areEqual(file, index, first & 1, first >> 1);
  }

  #lookUp(file: number, index: number): number {
    const hash = this.#hash(file, index);
    const slots = this.#slots;
    const mask = slots.length - 1;
    let slot = hash & mask;
    for (; slots[slot] !== 0; slot = (slot + 1) & mask) {
      const kind = slots[slot] - 1;
      if (this.#hashes[kind] === hash && this.#isOfKind(file, index, kind)) return kind;
    }
    this.#hashes[this.kinds] = hash;
    this.#firstLines[this.kinds] = index * 2 + file;
    slots[slot] = this.kinds + 1;
    return this.kinds++;
  }

  areEqual(fileA: number, indexA: number, fileB: number, indexB: number): boolean {
    const startA = this.#files[fileA].starts[indexA];
    const startB = this.#files[fileB].starts[indexB];
    const length = this.#files[fileA].starts[indexA + 1] - startA;
    if (length !== this.#files[fileB].starts[indexB + 1] - startB) return false;
    const a = this.#views[fileA];
    const b = this.#views[fileB];
    let at = 0;
    while (at + 4 <= length && a.getInt32(startA + at, true) === b.getInt32(startB + at, true)) at += 4;
    while (at < length && a.getUint8(startA + at) === b.getUint8(startB + at)) at++;
    return at === length;
  }

  #hash(file: number, index: number): number {
    const view = this.#views[file];
    const end = this.#files[file].starts[index + 1];
    let at = this.#files[file].starts[index];
    let hash = 0;
    for (; at + 4 <= end; at += 4) hash = mix(hash ^ view.getInt32(at, true));
    for (; at < end; at++) hash = mix(hash ^ view.getUint8(at));
    return mix(hash);
  }
}

function mix(value: number): number {
  const product = Math.imul(value, 0x9e3779b1);
  return product ^ (product >>> 15);
}
