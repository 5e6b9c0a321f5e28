import type { Process, Task } from '../../kernel/index.ts';
import { fromByteString } from '../../text/byte-strings.ts';
import type { LineReader, OrderCheck } from './line-reader.ts';

export interface JoinedRow {
  readonly fields: string[];
  readonly key: string;
}

interface Layout {
  /** 0 for the first file, and 1 for the second. */
  readonly side: number;
  readonly keyAt: number;
  /** Without one, fields end in blanks. */
  readonly separator: string | undefined;
  readonly ignoreCase: boolean;
  readonly header: boolean;
}

/** What a field and a row take, apart from their text. */
const FIELD_BYTES = 32;
const ROW_BYTES = 96;

/** Cuts a short line faster than `String.split`, which has a high cost for each call. */
function splitAt(line: string, separator: string): string[] {
  const fields: string[] = [];
  let start = 0;
  for (let end = line.indexOf(separator); end >= 0; end = line.indexOf(separator, start)) {
    fields.push(line.slice(start, end));
    start = end + 1;
  }
  fields.push(line.slice(start));
  return fields;
}

/**
 * One of the two files of `join`. `advance` and `gatherRun` give `false` where they need the next block of input: then
 * run their slow forms, which wait for it.
 */
export class JoinedFile {
  /** The current line, or nothing at the end. */
  row: JoinedRow | undefined;
  /** The rows that `gatherRun` has passed. */
  run: JoinedRow[] = [];
  readonly #proc: Process;
  readonly #reader: LineReader;
  readonly #order: OrderCheck;
  readonly #layout: Layout;
  #lineNumber = 0;
  #runBytes = 0;

  constructor(proc: Process, reader: LineReader, order: OrderCheck, layout: Layout) {
    this.#proc = proc;
    this.#reader = reader;
    this.#order = order;
    this.#layout = layout;
  }

  advance(): boolean {
    const line = this.#reader.take();
    if (line !== undefined) this.#moveTo(line);
    return line !== undefined;
  }

  *advanceSlowly(): Task {
    const line = this.#reader.take() ?? (yield* this.#reader.read());
    if (line === undefined) this.row = undefined;
    else this.#moveTo(line);
  }

  /** Moves past the rows that have this key, and keeps them in `run`. */
  gatherRun(key: string): boolean {
    while (this.row?.key === key) {
      let size = ROW_BYTES;
      for (const field of this.row.fields) size += field.length + FIELD_BYTES;
      this.#proc.reserve(size);
      this.#runBytes += size;
      this.run.push(this.row);
      if (!this.advance()) return false;
    }
    return true;
  }

  *gatherRunSlowly(key: string): Task {
    do yield* this.advanceSlowly();
    while (!this.gatherRun(key));
  }

  dropRun(): void {
    this.#proc.reserve(-this.#runBytes);
    this.#runBytes = 0;
    this.run = [];
  }

  #moveTo(line: string): void {
    const { side, keyAt, separator, ignoreCase, header } = this.#layout;
    const previous = ++this.#lineNumber > (header ? 2 : 1) ? this.row : undefined;
    const text = separator ? line : line.replace(/^[ \t\n]+/, '');
    // The fields of one long line can outgrow the memory limit.
    this.#proc.checkRoom(text.length * FIELD_BYTES);
    let fields: string[] = [];
    if (text !== '') fields = separator ? splitAt(text, separator) : text.split(/[ \t\n]+/);
    const written = fields[keyAt] ?? '';
    const key = ignoreCase ? written.replace(/[a-z]+/g, (letters) => letters.toUpperCase()) : written;
    this.row = { fields, key };
    if (previous && previous.key > key) {
      this.#order.reportDisorder(
        side,
        `${this.#reader.name}:${this.#lineNumber}: is not sorted: ${fromByteString(line)}`,
      );
    }
  }
}
