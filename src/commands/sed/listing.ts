import type { Task } from '../../kernel/index.ts';
import { piecesOf } from '../../text/characters.ts';
import { encode } from '../../text/codec.ts';
import { escapeUnprintable } from '../../text/quote.ts';
import type { OutputLines } from './streams.ts';

const SPELLINGS = Array.from({ length: 256 }, (_, byte) => {
  const char = String.fromCharCode(byte);
  if (byte > 127) return `\\${byte.toString(8)}`;
  return char === '\\' ? '\\\\' : escapeUnprintable(char);
});

/** Prints the pattern space as `l` shows it. */
export function* spellOut(sink: OutputLines, text: string, width: number, delimiter: string): Task {
  let column = 0;
  for (const piece of piecesOf(text)) {
    let shown = '';
    for (const byte of encode(piece)) {
      const spelling = SPELLINGS[byte];
      if (width > 0 && column + spelling.length >= width) {
        shown += `\\${delimiter}`;
        column = 0;
      }
      shown += spelling;
      column += spelling.length;
    }
    sink.print(shown);
    yield;
  }
  sink.printLine('$');
}
