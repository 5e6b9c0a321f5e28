import { lastError } from './errors.ts';
import { type SqliteLibrary, TRANSIENT } from './library.ts';

const ROW = 100;
export const DONE = 101;
/** As a destructor, this tells SQLite that the value stays in place for as long as it is bound. */
const STATIC = 0;
const TYPES = ['null', 'integer', 'real', 'text', 'blob', 'null'] as const;

export type SqlType = (typeof TYPES)[number];

/** One value, copied out of SQLite's memory. */
export interface SqlValue {
  readonly type: SqlType;
  readonly text: string;
  /** A real's exact value. */
  readonly real?: number;
}

/** The values of one row, where they lie in SQLite's memory. They hold only until the statement's next step. */
export interface ResultRow {
  readonly columnCount: number;
  /** SQLite's memory. It may move with each `addressOf`, so read this afterwards. */
  readonly bytes: Uint8Array;
  /** Ask this before `addressOf`, which converts the value. */
  typeOf(column: number): SqlType;
  /** Where the value starts as text that ends in a NUL, or 0 for NULL. */
  addressOf(column: number): number;
  /** The length of that text in bytes. Only a blob or unusual text has a NUL before this end. */
  sizeOf(column: number): number;
  realOf(column: number): number;
}

/** A prepared statement. While it runs, it is also its current row. */
export class SqlStatement implements ResultRow {
  readonly columnCount: number;
  readonly #library: SqliteLibrary;
  readonly #c: SqliteLibrary['c'];
  readonly #connection: number;
  readonly #handle: number;
  /** True unless the statement has stopped in mid-run, where finalizing it may use files. */
  #isAtRest = true;

  constructor(library: SqliteLibrary, connection: number, handle: number) {
    this.#library = library;
    this.#c = library.c;
    this.#connection = connection;
    this.#handle = handle;
    this.columnCount = library.c.column_count(handle);
  }

  get isQueryPlan(): boolean {
    return this.#c.stmt_isexplain(this.#handle) === 2;
  }

  /** The columns' names, as a row of text. */
  get header(): ResultRow {
    const { memory } = this.#library;
    const addressOf = (column: number): number => this.#c.column_name(this.#handle, column);
    return {
      columnCount: this.columnCount,
      get bytes() {
        return memory.bytes;
      },
      typeOf: () => 'text',
      addressOf,
      sizeOf: (column) => memory.bytes.indexOf(0, addressOf(column)) - addressOf(column),
      realOf: () => 0,
    };
  }

  get names(): string[] {
    const { header } = this;
    return Array.from({ length: this.columnCount }, (_, column) => this.#library.memory.text(header.addressOf(column)));
  }

  /** The parameters as written, such as `:id`. One without a name is `?N`. */
  get parameters(): string[] {
    const names: string[] = [];
    for (let place = 1; place <= this.#c.bind_parameter_count(this.#handle); place++) {
      const name = this.#c.bind_parameter_name(this.#handle, place);
      names.push(name ? this.#library.memory.text(name) : `?${place}`);
    }
    return names;
  }

  get bytes(): Uint8Array {
    return this.#library.memory.bytes;
  }

  typeOf(column: number): SqlType {
    return TYPES[this.#c.column_type(this.#handle, column)];
  }

  addressOf(column: number): number {
    return this.#c.column_text(this.#handle, column);
  }

  sizeOf(column: number): number {
    return this.#c.column_bytes(this.#handle, column);
  }

  realOf(column: number): number {
    return this.#c.column_double(this.#handle, column);
  }

  /** A copy of the current row. */
  values(): SqlValue[] {
    return Array.from({ length: this.columnCount }, (_, column) => {
      const type = this.typeOf(column);
      const real = type === 'real' ? this.realOf(column) : undefined;
      return { type, real, text: this.#library.text(this.addressOf(column), this.sizeOf(column)) };
    });
  }

  /** Binds a parameter, counted from 0. A missing value is NULL. */
  bind(index: number, value: SqlValue | undefined): void {
    const c = this.#c;
    const place = [this.#handle, index + 1];
    if (!value || value.type === 'null') c.bind_null(...place);
    else if (value.type === 'integer') c.bind_int64(...place, BigInt(value.text));
    else if (value.type === 'real') c.bind_double(...place, value.real ?? 0);
    else {
      const bindBytes = c[`bind_${value.type}`];
      this.#library.withText(value.text, (address, size) => bindBytes(...place, address, size, TRANSIENT));
    }
  }

  /** Binds text that is in SQLite's memory already, and that must stay there until the statement has run. */
  bindTextAt(index: number, address: number, size: number): void {
    this.#c.bind_text(this.#handle, index + 1, address, size, STATIC);
  }

  /**
   * Runs the statement and calls `onRow` for each row, until that gives false. Says whether it stopped for that reason;
   * if so, the next call goes on from there. Throws `SqlError`.
   */
  async runWhile(onRow: () => boolean): Promise<boolean> {
    this.#isAtRest = false;
    const code = await this.#library.stepWhile(this.#handle, (result) => result === ROW && onRow());
    if (code !== ROW && code !== DONE) return this.#fail();
    this.#isAtRest = code === DONE;
    return code === ROW;
  }

  /**
   * Runs a statement that gives no rows, and again each time that `bindNext` has bound new values and given true.
   * Throws `SqlError`, after which the statement can be bound and run again.
   */
  async runRepeatedly(bindNext: () => boolean): Promise<void> {
    const code = await this.#library.stepWhile(this.#handle, (result) => {
      if (result !== DONE) return result === ROW;
      this.#c.reset(this.#handle);
      return bindNext();
    });
    if (code !== DONE) await this.#fail();
  }

  /** Frees the statement and gives true, unless it has stopped in the middle, where freeing it may have to wait. */
  finalizeAtOnce(): boolean {
    if (this.#isAtRest) this.#c.finalize(this.#handle);
    return this.#isAtRest;
  }

  async #fail(): Promise<never> {
    const error = lastError(this.#library, this.#connection, true);
    await this.#library.waiting.reset(this.#handle);
    throw error;
  }
}
