import { defineCommand, forEachInput, wholeNumber } from '../../kernel/index.ts';
import { ByteBuffer } from '../../text/byte-buffer.ts';
import { NEWLINE } from '../../text/bytes.ts';

const [BACKSPACE, TAB, RETURN, SPACE] = [8, 9, 13, 32];

export const fold = defineCommand({
  name: 'fold',
  summary: 'Break long lines. As in GNU fold, each byte of a character takes a column.',
  options: {
    bytes: { short: 'b', help: 'let a tab, a backspace and a CR take one column too' },
    spaces: { short: 's', help: 'break after a blank where there is one' },
    width: {
      short: 'w',
      value: 'NUM',
      parse: wholeNumber('invalid number of columns', 1),
      default: 80,
      help: 'break after NUM columns instead of 80',
    },
  },
  numberOption: 'width',
  *run(proc, flags, operands) {
    yield* forEachInput(proc, operands, function* (input) {
      const folder = new LineFolder(flags, (size) => proc.reserve(size));
      for (let block = yield* input.read(); block; block = yield* input.read())
        yield* proc.stdout.write(folder.add(block));
      yield* proc.stdout.write(folder.finish());
    });
  },
});

interface Rules {
  readonly bytes: boolean;
  readonly spaces: boolean;
  readonly width: number;
}

class LineFolder {
  readonly #rules: Rules;
  /** Between blocks, this holds only the line that is not finished yet. */
  readonly #output: ByteBuffer;
  #column = 0;

  constructor(rules: Rules, onGrow: (bytes: number) => void) {
    this.#rules = rules;
    this.#output = new ByteBuffer(0, onGrow);
  }

  /** Gives the lines that this block finishes. */
  add(block: Uint8Array): Uint8Array {
    const { width } = this.#rules;
    const output = this.#output;
    // At worst each byte gets a newline after it, those of the unfinished line too.
    output.makeRoom(block.length * 2 + output.length);
    const { bytes } = output;
    let { length } = output;
    let lineStart = 0;
    let column = this.#column;
    for (let i = 0; i < block.length; i++) {
      const byte = block[i];
      if (byte === NEWLINE) {
        lineStart = length + 1;
        column = 0;
      } else {
        column = this.#advance(column, byte);
        while (column > width && length > lineStart) {
          lineStart = this.#insertBreak(bytes, lineStart, length++);
          column = 0;
          for (let at = lineStart; at < length; at++) column = this.#advance(column, bytes[at]);
          column = this.#advance(column, byte);
        }
      }
      bytes[length++] = byte;
    }
    const finished = bytes.slice(0, lineStart);
    if (lineStart > 0) bytes.copyWithin(0, lineStart, length);
    output.length = length - lineStart;
    this.#column = column;
    return finished;
  }

  finish(): Uint8Array {
    return this.#output.take();
  }

  #advance(column: number, byte: number): number {
    if (byte > RETURN || this.#rules.bytes) return column + 1;
    if (byte === TAB) return column + 8 - (column % 8);
    if (byte === BACKSPACE) return Math.max(0, column - 1);
    return byte === RETURN ? 0 : column + 1;
  }

  /** Puts a newline into the line from `start` to `end`, and gives where the next line starts. */
  #insertBreak(bytes: Uint8Array, start: number, end: number): number {
    let place = end;
    while (this.#rules.spaces && place > start && bytes[place - 1] !== SPACE && bytes[place - 1] !== TAB) place--;
    if (place === start) place = end;
    for (let at = end; at > place; at--) bytes[at] = bytes[at - 1];
    bytes[place] = NEWLINE;
    return place + 1;
  }
}
