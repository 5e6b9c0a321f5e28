// Input for `read` and `mapfile`, which must take no byte beyond their record.
import { asSystemError } from '../../fs/errors.ts';
import {
  BLOCK_SIZE,
  checkStringLength,
  type OpenFile,
  PARK,
  type Step,
  settle,
  type Task,
} from '../../kernel/index.ts';
import { concatBytes, NEWLINE, partialCharacterLength } from '../../text/bytes.ts';
import { decode, encode } from '../../text/codec.ts';
import { runSignalTraps } from '../exec/traps.ts';
import type { ShellState } from '../state/shell.ts';
import { BuiltinError, type BuiltinFlags, countOf } from './define.ts';

const READ_AHEAD = 4096;

export class RecordReader {
  readonly file: OpenFile;
  readonly delimiter: number;
  /** Why the last read stopped short, if it did. */
  ending: 'end' | 'timeout' | undefined;
  readonly #sh: ShellState;
  readonly #fd: number;
  readonly #deadline: number;

  /** Takes `-u` and `-d` from the flags. */
  constructor(sh: ShellState, flags: BuiltinFlags, timeoutMs = Infinity) {
    const delimiter = flags.get('d');
    this.#fd = countOf(flags.get('u'), 'invalid file descriptor specification') ?? 0;
    const file = sh.proc.fds.find(this.#fd);
    if (!file) throw new BuiltinError(`${this.#fd}: invalid file descriptor: Bad file descriptor`);
    this.file = file;
    this.delimiter = delimiter === undefined ? NEWLINE : (encode(delimiter)[0] ?? 0);
    this.#sh = sh;
    this.#deadline = timeoutMs === Infinity ? timeoutMs : performance.now() + timeoutMs;
  }

  /** The text up to the delimiter, without it. */
  record(): Step<string> {
    const block = this.#take(READ_AHEAD);
    const whole = block && this.#cutAtDelimiter(block);
    return whole ? decode(whole) : this.#gatherRecord(block);
  }

  /** All the whole records that have come, and at least one. */
  *records(): Task<string[]> {
    const block = this.#take(BLOCK_SIZE);
    // A delimiter beyond ASCII may be part of a character once the bytes are text.
    const end = block && this.delimiter < 0x80 ? block.lastIndexOf(this.delimiter) : -1;
    if (block) this.file.unread(block.subarray(end + 1));
    if (block && end >= 0) return decode(block.subarray(0, end)).split(String.fromCharCode(this.delimiter));
    return this.ending ? [] : [yield* settle(this.record())];
  }

  /** One character, or one byte where that is none. */
  *character(byBytes: boolean): Task<string> {
    let bytes: Uint8Array = new Uint8Array();
    do {
      const next = this.#take(1) ?? (yield* this.#wait(1));
      bytes = concatBytes([bytes, next]);
    } while (!this.ending && !byBytes && partialCharacterLength(bytes) > 0);
    if (this.#sh.proc.due()) yield;
    return decode(bytes);
  }

  *#gatherRecord(first: Uint8Array | null): Task<string> {
    const blocks = first ? [first] : [];
    for (let size = first?.length ?? 0; !this.ending; ) {
      checkStringLength(this.#sh.proc.limits, size);
      if (this.#sh.proc.due(8)) yield;
      const block = this.#take(READ_AHEAD + size) ?? (yield* this.#wait(READ_AHEAD));
      const last = this.#cutAtDelimiter(block);
      blocks.push(last ?? block);
      if (last) break;
      size += block.length;
    }
    return decode(concatBytes(blocks));
  }

  /** What comes before the delimiter, if the block has one. What follows it goes back to the file. */
  #cutAtDelimiter(block: Uint8Array): Uint8Array | undefined {
    const end = block.indexOf(this.delimiter);
    if (end < 0) return undefined;
    this.file.unread(block.subarray(end + 1));
    return block.subarray(0, end);
  }

  #take(max: number): Uint8Array | null {
    try {
      const bytes = this.file.read(max);
      if (bytes?.length === 0) this.ending = 'end';
      return bytes;
    } catch (error) {
      throw new BuiltinError(`read error: ${this.#fd}: ${asSystemError(error).message}`);
    }
  }

  *#wait(max: number): Task<Uint8Array> {
    const { proc } = this.#sh;
    while (performance.now() < this.#deadline) {
      this.file.changed.add(proc);
      if (this.#deadline === Infinity) yield PARK;
      else yield* proc.parkUntil(this.#deadline);
      yield* runSignalTraps(this.#sh);
      const bytes = this.#take(max);
      if (bytes) return bytes;
    }
    this.ending = 'timeout';
    return new Uint8Array();
  }
}
