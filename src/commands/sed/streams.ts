// Lines in and lines out, keeping track of a missing last newline.

import { asSystemError } from '../../fs/errors.ts';
import { CommandError, type Input, type Output, type Process, type Task } from '../../kernel/index.ts';
import type { TextCodec } from '../../text/codec.ts';
import { splitIntoBytes, UTF8 } from '../../text/codec.ts';
import { PANIC } from './script.ts';

export class OutputLines {
  readonly #output: Output;
  readonly #delimiter: string;
  #owesDelimiter = false;

  constructor(output: Output, { delimiter, codec }: LineFormat) {
    output.useCodec(codec);
    this.#output = output;
    this.#delimiter = delimiter;
  }

  /** A line that had no delimiter gets one only if more follows. */
  printLine(text: string, terminated = true): void {
    this.print(terminated ? text + this.#delimiter : text);
    this.#owesDelimiter = !terminated;
  }

  print(text: string): void {
    this.#output.print(this.#owesDelimiter ? this.#delimiter + text : text);
    this.#owesDelimiter = false;
  }

  /** Copies a stream as it is. */
  *copy(input: Input): Task {
    this.print('');
    for (let block = yield* input.read(); block; block = yield* input.read()) yield* this.#output.write(block);
  }
}

export interface LineFormat {
  readonly delimiter: string;
  readonly bytes: boolean;
  /** For the lines that are read, and for all that is printed. */
  readonly codec: TextCodec;
  /** Take no more than a line at a time, to leave the rest for the next reader. */
  readonly unbuffered: boolean;
}

/** Opens an operand, or reports it and gives nothing. */
export function* openOperand(proc: Process, name: string): Task<Input | undefined> {
  try {
    return yield* proc.open(name);
  } catch (error) {
    proc.fail(`can't read ${name}: ${asSystemError(error).message}`);
    return undefined;
  }
}

/** The lines of some files, one after another. */
export class InputLines {
  /** The file that the last line came from. `isAtEnd` may move it on to the next file. */
  fileName = '-';
  terminated = true;
  readonly #proc: Process;
  readonly #format: LineFormat;
  readonly #names: string[];
  #input: Input | undefined;
  #block = '';
  #at = 0;

  constructor(proc: Process, format: LineFormat, names: readonly string[], first?: Input) {
    this.#proc = proc;
    this.#format = format;
    this.#names = names.toReversed();
    this.#input = first;
  }

  /** Whether `take` has a line. If not, call `fill` first. */
  get ready(): boolean {
    return this.#at < this.#block.length;
  }

  /**
   * Answers the address `$`; call `fill` first. GNU sed opens the next file to find out, and from then on its `F` names
   * that file.
   */
  isAtEnd(): boolean {
    if (this.ready) this.fileName = this.#input?.name ?? this.fileName;
    return !this.ready;
  }

  take(): string {
    const start = this.#at;
    const end = this.#block.indexOf(this.#format.delimiter, start);
    if (start === 0) this.fileName = this.#input?.name ?? '-';
    this.terminated = end >= 0;
    this.#at = end < 0 ? this.#block.length : end + 1;
    return end < 0 ? this.#block.slice(start) : this.#block.slice(start, end);
  }

  /** Gives `false` at the end of the last file. */
  *fill(): Task<boolean> {
    while (!this.ready) {
      if (this.#input) yield* this.#readBlock(this.#input);
      else {
        const name = this.#names.pop();
        if (name === undefined) return false;
        this.#input = yield* openOperand(this.#proc, name);
      }
    }
    return true;
  }

  /** Leaves what was read ahead in a regular file for its next reader. */
  giveBack(): void {
    if (this.#input?.file.inode.type === 'file')
      this.#input.unread(this.#format.codec.encode(this.#block.slice(this.#at)));
  }

  *#readBlock(input: Input): Task {
    const { delimiter, bytes, codec, unbuffered } = this.#format;
    input.codec = codec;
    let block: string | null;
    try {
      block = yield* unbuffered
        ? input.readLine(delimiter.charCodeAt(0))
        : input.readLineBlock(delimiter.charCodeAt(0));
    } catch (error) {
      throw new CommandError(`read error on ${input.name}: ${asSystemError(error).message}`, PANIC);
    }
    if (block === null) {
      input.close();
      this.#input = undefined;
      return;
    }
    this.#block = bytes && codec === UTF8 ? splitIntoBytes(block) : block;
    this.#at = 0;
  }
}
