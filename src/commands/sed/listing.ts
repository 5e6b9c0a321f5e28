import { encode } from '../../text/codec.ts';
import { escapeUnprintable } from '../../text/quote.ts';

/** The pattern space as `l` shows it. */
export function spellOut(text: string, width: number, delimiter: string): string {
  let shown = '';
  let column = 0;
  for (const byte of encode(text)) {
    const char = String.fromCharCode(byte);
    const piece = byte > 127 ? `\\${byte.toString(8)}` : char === '\\' ? '\\\\' : escapeUnprintable(char);
    if (width > 0 && column + piece.length >= width) {
      shown += `\\${delimiter}`;
      column = 0;
    }
    shown += piece;
    column += piece.length;
  }
  return `${shown}$`;
}
