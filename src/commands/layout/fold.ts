import { defineCommand, forEachInput, wholeNumber } from '../../kernel/index.ts';
import { ByteBuffer } from '../../text/byte-buffer.ts';
import { NEWLINE } from '../../text/bytes.ts';

const [BACKSPACE, TAB, RETURN, SPACE] = [8, 9, 13, 32];

function columnAfter(column: number, byte: number): number {
  if (byte === TAB) return column + 8 - (column % 8);
  return byte === BACKSPACE ? Math.max(0, column - 1) : byte === RETURN ? 0 : column + 1;
}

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
  *run(proc, { bytes, spaces, width }, operands) {
    const advance = bytes ? (column: number) => column + 1 : columnAfter;
    const folded = new ByteBuffer();
    const line = new ByteBuffer(256, (size) => proc.reserve(size));
    let column = 0;

    const breakAt = (end: number): void => {
      folded.append(line.bytes, 0, end);
      folded.push(NEWLINE);
      line.bytes.copyWithin(0, end, line.length);
      line.length -= end;
      column = line.length > 0 ? line.view().reduce(advance, 0) : 0;
    };
    const take = (byte: number): void => {
      while (line.length > 0 && advance(column, byte) > width) {
        breakAt((spaces && line.view().findLastIndex((one) => one === SPACE || one === TAB) + 1) || line.length);
      }
      line.push(byte);
      column = advance(column, byte);
    };

    yield* forEachInput(proc, operands, function* (input) {
      for (let block = yield* input.read(); block; block = yield* input.read()) {
        for (const byte of block) {
          if (byte === NEWLINE) breakAt(line.length);
          else take(byte);
        }
        yield* proc.stdout.write(folded.take());
      }
      column = 0;
      yield* proc.stdout.write(line.take());
    });
  },
});
