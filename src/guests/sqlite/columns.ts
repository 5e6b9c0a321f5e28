// The modes that align columns. They print nothing until the last row has shown how wide each column is.
import { ByteBuffer } from '../../text/byte-buffer.ts';
import { characterCount } from '../../text/characters.ts';
import { decode, encode } from '../../text/codec.ts';
import type { OutputStyle } from './modes.ts';
import type { ResultRow } from './statement.ts';
import type { ValueFormat } from './value-formats.ts';

/** A rule is four characters: its left end, its line, a crossing and its right end. */
interface TableFrame {
  readonly bar?: string;
  readonly top?: string;
  readonly middle?: string;
  readonly bottom?: string;
}

export const FRAMES = {
  column: {},
  markdown: { bar: '|', middle: '|-||' },
  table: { bar: '|', top: '+-++', middle: '+-++', bottom: '+-++' },
  box: { bar: '│', top: '┌─┬┐', middle: '├─┼┤', bottom: '└─┴┘' },
} satisfies Record<string, TableFrame>;

const TAB_STOP = 8;
const SPACE = 32;

/** Expands tabs, and breaks the text at its line ends and at `width`. */
function linesOf(text: string, width: number): string[] {
  if (text.length <= width && !/[\t\n]/.test(text)) return [text];
  return text
    .replace(/\r?\n$/, '')
    .split(/\r?\n/)
    .flatMap((line) => {
      const spaced = line
        .split('\t')
        .reduce((done, part) => done + ' '.repeat(TAB_STOP - (characterCount(done) % TAB_STOP)) + part);
      return spaced.length <= width ? [spaced] : (spaced.match(new RegExp(`.{1,${width}}`, 'gsu')) as string[]);
    });
}

function isPrintableAscii(bytes: Uint8Array, start: number, end: number): boolean {
  for (let at = start; at < end; at++) if (bytes[at] < SPACE || bytes[at] > 127) return false;
  return true;
}

export class TablePrinter {
  readonly #out: ByteBuffer;
  readonly #frame: TableFrame;
  readonly #format: ValueFormat;
  readonly #showsTitles: boolean;
  readonly #titles: readonly string[];
  /** For each column: its width so far, the width at which its cells wrap, and whether it is aligned right. */
  readonly #widths: number[];
  readonly #wraps: readonly number[];
  readonly #alignsRight: readonly boolean[];
  /** The text at the start of a line, between two cells, and at the end. */
  readonly #edges: readonly Uint8Array[];
  /** The bytes of the cells that are one line of ASCII, and where each cell ends in them. */
  readonly #plainCells = new ByteBuffer();
  readonly #ends: number[] = [0];
  /** The lines of all other cells, by the number of the cell. */
  readonly #otherCells = new Map<number, readonly string[]>();
  /** How many lines each row takes. */
  readonly #heights: number[] = [];

  constructor(out: ByteBuffer, frame: TableFrame, style: OutputStyle, names: readonly string[], format: ValueFormat) {
    const { bar } = frame;
    const asked = names.map((_, column) => style.widths[column] ?? 0);
    this.#out = out;
    this.#frame = frame;
    this.#format = format;
    this.#showsTitles = bar !== undefined || style.headers === true;
    this.#wraps = asked.map((width) => Math.abs(width) || style.wrap);
    this.#alignsRight = asked.map((width) => width < 0);
    this.#titles = names.map((name, column) => linesOf(name, this.#wraps[column])[0]);
    this.#widths = this.#titles.map((title, column) => Math.max(Math.abs(asked[column]), characterCount(title)));
    this.#edges = (bar ? [`${bar} `, ` ${bar} `, ` ${bar}\n`] : ['', '  ', '\n']).map(encode);
  }

  row(row: ResultRow): void {
    const cells = this.#plainCells;
    let height = 1;
    for (let column = 0; column < row.columnCount; column++) {
      const start = cells.length;
      this.#format(cells, row, column);
      let width = cells.length - start;
      if (width > this.#wraps[column] || !isPrintableAscii(cells.bytes, start, cells.length)) {
        const lines = linesOf(decode(cells.bytes.subarray(start, cells.length)), this.#wraps[column]);
        cells.length = start;
        this.#otherCells.set(this.#ends.length - 1, lines);
        width = lines.reduce((widest, line) => Math.max(widest, characterCount(line)), 0);
        height = Math.max(height, lines.length);
      }
      this.#ends.push(cells.length);
      if (width > this.#widths[column]) this.#widths[column] = width;
    }
    this.#heights.push(height);
  }

  end(): void {
    const { bar, top, middle, bottom } = this.#frame;
    const hasTallRows = this.#heights.some((height) => height > 1);
    const betweenRows = bar ? this.#rule(top && middle) : encode('\n');
    this.#out.append(this.#rule(top));
    if (this.#showsTitles) this.#printTitles();
    for (let row = 0; row < this.#heights.length; row++) {
      if (hasTallRows && row > 0) this.#out.append(betweenRows);
      for (let line = 0; line < this.#heights[row]; line++) this.#printLine(row, line);
    }
    this.#out.append(this.#rule(bottom));
  }

  #rule([left, stroke, crossing, right]: string = ''): Uint8Array {
    if (!left) return encode('');
    return encode(`${left}${this.#widths.map((width) => stroke.repeat(width + 2)).join(crossing)}${right}\n`);
  }

  /** In a frame the titles are centred. Without one they are aligned as their columns are, and underlined. */
  #printTitles(): void {
    const { bar, middle } = this.#frame;
    for (const [column, title] of this.#titles.entries()) {
      const margin = bar ? (this.#widths[column] - characterCount(title)) >> 1 : undefined;
      this.#printText(column, title, margin);
    }
    this.#out.append(this.#edges[2]);
    const underline = `${this.#widths.map((width) => '-'.repeat(width)).join('  ')}\n`;
    this.#out.append(bar ? this.#rule(middle) : encode(underline));
  }

  #printLine(row: number, line: number): void {
    const columnCount = this.#widths.length;
    for (let column = 0, cell = row * columnCount; column < columnCount; column++, cell++) {
      const start = this.#ends[cell];
      const end = this.#ends[cell + 1];
      if (line === 0 && end > start) this.#printCell(column, this.#plainCells.bytes, start, end, end - start);
      else this.#printText(column, this.#otherCells.get(cell)?.[line] ?? '');
    }
    this.#out.append(this.#edges[2]);
  }

  #printText(column: number, text: string, margin?: number): void {
    const bytes = encode(text);
    this.#printCell(column, bytes, 0, bytes.length, characterCount(text), margin);
  }

  /** Prints bytes that make `width` characters. `margin` is the number of spaces before them, if not the column's own. */
  #printCell(column: number, bytes: Uint8Array, start: number, end: number, width: number, margin?: number): void {
    const out = this.#out;
    const room = this.#widths[column] - width;
    const before = margin ?? (this.#alignsRight[column] ? room : 0);
    out.append(this.#edges[column === 0 ? 0 : 1]);
    for (let count = 0; count < before; count++) out.push(SPACE);
    out.append(bytes, start, end);
    for (let count = before; count < room; count++) out.push(SPACE);
  }
}
