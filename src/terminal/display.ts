import { characterWidth } from '../text/width.ts';
import { withoutEscapes } from './escapes.ts';

/** What is needed of a terminal. xterm's `Terminal` has all of it. */
export interface Screen {
  readonly cols: number;
  readonly rows: number;
  write(data: string, written?: () => void): void;
  onData(listener: (data: string) => void): { dispose(): void };
  onResize(listener: () => void): { dispose(): void };
}

interface TextLayout {
  /** The offset in the text at which each row starts. */
  readonly rowStarts: readonly number[];
  /** Where the cursor stands after the text, where a full row has already wrapped. */
  readonly row: number;
  readonly column: number;
}

const ESCAPE_OR_CHARACTER = /\x1b\[[\d;:?]*[@-~]|./gsu;
/** How much of an unfinished line of output is kept, to know the column in which it ends. */
const TAIL_KEPT = 1000;

function layOut(text: string, columns: number, firstColumn: number): TextLayout {
  const rowStarts = [0];
  let column = firstColumn;
  for (const { 0: piece, index } of text.matchAll(ESCAPE_OR_CHARACTER)) {
    const width = piece < ' ' ? 0 : Math.max(characterWidth(piece.codePointAt(0) ?? 0), 0);
    if (piece === '\n' || column + width > columns) {
      rowStarts.push(piece === '\n' ? index + 1 : index);
      column = 0;
    }
    column += piece === '\t' ? Math.min(8 - (column % 8), columns - column) : width;
  }
  if (column >= columns) rowStarts.push(text.length);
  return { rowStarts, row: rowStarts.length - 1, column: column % columns };
}

const move = (count: number, letter: string): string => (count > 0 ? `\x1b[${count}${letter}` : '');

/** The escapes that take the cursor from one place to another which is no lower. */
const moveBack = (from: Omit<TextLayout, 'rowStarts'>, to: Omit<TextLayout, 'rowStarts'>): string =>
  move(from.row - to.row, 'A') +
  (to.column === 0 ? '\r' : move(from.column - to.column, 'D') + move(to.column - from.column, 'C'));

/** A screen with output above and, at the bottom, a line that is drawn again as it is edited. */
export class Display {
  readonly #screen: Screen;
  /** The escapes that take the edited line off the screen. It is empty while none is shown. */
  #eraser = '';
  /** The output since the last line end. */
  #tail = '';
  /** The first row of the edited line that is shown. It is 0 unless the line is taller than the screen. */
  #topRow = 0;

  constructor(screen: Screen) {
    this.#screen = screen;
  }

  /** Settles when the screen has taken the text in. */
  print(text: string): Promise<void> {
    this.#tail = (this.#tail + text.slice(-TAIL_KEPT)).slice(-TAIL_KEPT).replace(/^.*(\n|\x1b\[H)/s, '');
    return new Promise((resolve) => this.#screen.write(this.#erase() + text.replaceAll('\n', '\r\n'), resolve));
  }

  /** Ends a last line of output that has no line end. */
  startRow(): void {
    if (withoutEscapes(this.#tail)) void this.print('\n');
  }

  /** Draws the edited line on a row of its own, with the cursor between its two parts. */
  draw(before: string, after: string): void {
    this.startRow();
    this.drawInPlace(`\x1b[0m${before}`, after);
  }

  /** Draws the edited line where the output ends, as after a program's prompt. */
  drawInPlace(before: string, after: string): void {
    const erase = this.#erase();
    this.#screen.write(before + after === '' ? erase : erase + this.#render(before, after));
  }

  /** Gives the text and escapes that draw the edited line, and notes how to erase it. */
  #render(before: string, after: string): string {
    const { cols, rows } = this.#screen;
    const start = { row: 0, column: layOut(this.#tail.replace(/^.*\r/s, ''), cols, 0).column };
    // The cursor cannot go back above the screen, so of a taller line only the rows around the cursor are drawn.
    const { rowStarts } = layOut(before + after, cols, start.column);
    const height = Math.max(1, rows - 1);
    const cursorRow = layOut(before, cols, start.column).row;
    this.#topRow = Math.max(0, cursorRow - height + 1, Math.min(this.#topRow, cursorRow, rowStarts.length - height));
    const from = rowStarts[this.#topRow];
    const text = (before + after).slice(from, rowStarts[this.#topRow + height]);
    const cursor = layOut(before.slice(from), cols, start.column);
    const end = layOut(text, cols, start.column);
    // A terminal wraps a full row only when more comes.
    const wrap = end.column === 0 && !text.endsWith('\n') ? ' \r' : '';
    this.#eraser = `${moveBack(cursor, start)}\x1b[J`;
    return text.replaceAll('\n', '\r\n') + wrap + moveBack(end, cursor);
  }

  #erase(): string {
    const eraser = this.#eraser;
    this.#eraser = '';
    return eraser;
  }
}
