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

/** Where the cursor stands after a text, where a full row has already wrapped. */
function positionAfter(text: string, columns: number): { row: number; column: number } {
  let row = 0;
  let column = 0;
  for (const char of withoutEscapes(text)) {
    const width = char === '\n' ? 0 : Math.max(characterWidth(char.codePointAt(0) ?? 0), 0);
    if (char === '\n' || column + width > columns) {
      row++;
      column = 0;
    }
    column += width;
  }
  return column >= columns ? { row: row + 1, column: 0 } : { row, column };
}

const move = (count: number, letter: string): string => (count > 0 ? `\x1b[${count}${letter}` : '');

/** A screen with output above and, at the bottom, a line that is drawn again as it is edited. */
export class Display {
  readonly #screen: Screen;
  /** How many rows below the start of the edited line the cursor is, while one is shown. */
  #cursorRow: number | undefined;
  #atLineStart = true;

  constructor(screen: Screen) {
    this.#screen = screen;
  }

  /** Settles when the screen has taken the text in. */
  print(text: string): Promise<void> {
    const visible = withoutEscapes(text.slice(-200));
    if (visible) this.#atLineStart = visible.endsWith('\n');
    else if (text.includes('\x1b[H')) this.#atLineStart = true;
    return new Promise((resolve) => this.#screen.write(this.#erase() + text.replaceAll('\n', '\r\n'), resolve));
  }

  /** Draws the edited line, with the cursor between its two parts. */
  draw(before: string, after: string): void {
    const { cols } = this.#screen;
    const text = before + after;
    const cursor = positionAfter(before, cols);
    const end = positionAfter(text, cols);
    const start = this.#erase() + (this.#atLineStart ? '' : '\r\n');
    // A terminal wraps a full row only when more comes.
    const wrap = end.column === 0 && !text.endsWith('\n') ? ' ' : '';
    this.#screen.write(
      `${start}\x1b[0m${text.replaceAll('\n', '\r\n')}${wrap}${move(end.row - cursor.row, 'A')}\r${move(cursor.column, 'C')}`,
    );
    this.#cursorRow = cursor.row;
    this.#atLineStart = true;
  }

  #erase(): string {
    const row = this.#cursorRow;
    this.#cursorRow = undefined;
    return row === undefined ? '' : `${move(row, 'A')}\r\x1b[J`;
  }
}
