// Reads CSV and other separated text for `.import`, as the usual sqlite3 command does.
import { ByteBuffer } from '../../text/byte-buffer.ts';

const RETURN = 13;
const QUOTE = 34;

export interface ImportDialect {
  /** Each separator is the bytes of one character. */
  readonly column: Uint8Array;
  readonly row: Uint8Array;
  readonly quotes: boolean;
}

export class ImportReader {
  /** The fields of the current record without their quotes, one after the other. */
  readonly fields = new ByteBuffer();
  /** Where each of its fields ends in `fields`. Only the first `fieldCount` entries count. */
  readonly ends: number[] = [];
  fieldCount = 0;
  /** The line on which the current record starts. */
  firstLine = 0;
  readonly #input: Uint8Array;
  readonly #dialect: ImportDialect;
  readonly #warn: (line: number, message: string) => void;
  #at = 0;
  #line = 0;

  constructor(input: Uint8Array, dialect: ImportDialect, warn: (line: number, message: string) => void) {
    this.#input = input;
    this.#dialect = dialect;
    this.#warn = warn;
  }

  /** Moves to the next record, and says whether there was one. */
  next(): boolean {
    const { column, row, quotes } = this.#dialect;
    if (this.#at >= this.#input.length) return false;
    this.#line++;
    this.firstLine = this.#line;
    this.fields.length = 0;
    this.fieldCount = 0;
    for (let hasMore = true; hasMore; ) {
      if (quotes && this.#input[this.#at] === QUOTE) this.#readQuoted();
      else this.#readBare();
      this.ends[this.fieldCount++] = this.fields.length;
      hasMore = this.#isAt(column, this.#at);
      this.#at += hasMore ? column.length : row.length;
    }
    return true;
  }

  startOf(field: number): number {
    return field === 0 ? 0 : this.ends[field - 1];
  }

  #isAt(separator: Uint8Array, at: number): boolean {
    for (let index = 0; index < separator.length; index++)
      if (this.#input[at + index] !== separator[index]) return false;
    return true;
  }

  #endsField(at: number): boolean {
    return at >= this.#input.length || this.#isAt(this.#dialect.column, at) || this.#isAt(this.#dialect.row, at);
  }

  #readBare(): void {
    const input = this.#input;
    const { column, row } = this.#dialect;
    const columnStart = column[0];
    const rowStart = row[0];
    const start = this.#at;
    let at = start;
    for (; at < input.length; at++) {
      const byte = input[at];
      if ((byte === columnStart || byte === rowStart) && this.#endsField(at)) break;
    }
    const endsInReturn = at > start && input[at - 1] === RETURN && this.#isAt(row, at);
    this.fields.append(input, start, endsInReturn ? at - 1 : at);
    this.#at = at;
  }

  #readQuoted(): void {
    const input = this.#input;
    const { row } = this.#dialect;
    const rowStart = row[0];
    const firstLine = this.#line;
    for (let at = this.#at + 1; at < input.length; at++) {
      const byte = input[at];
      if (byte === rowStart && this.#isAt(row, at)) this.#line++;
      if (byte === QUOTE) {
        const next = input[at + 1] === RETURN && this.#isAt(row, at + 2) ? at + 2 : at + 1;
        if (this.#endsField(next)) {
          this.#at = next;
          return;
        }
        if (input[next] === QUOTE) at++;
        else this.#warn(this.#line, 'unescaped " character');
      }
      this.fields.push(byte);
    }
    this.#warn(firstLine, 'unterminated "-quoted field');
    this.#at = input.length;
  }
}
