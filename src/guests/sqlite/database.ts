import { encode } from '../../text/codec.ts';
import { FILE_SYSTEM, type Library, TRANSIENT } from './library.ts';

const [ROW, DONE] = [100, 101];
const OPEN = { readonly: 0x1, writable: 0x6, uri: 0x40 };
/** The settings that allow "double-quoted strings" in statements and in schemas, as the usual command does. */
const DOUBLE_QUOTES = [1013, 1014];
/**
 * Reals print with 15 digits, as in the SQLite of most systems. The binary refuses SQLITE_DBCONFIG_FP_DIGITS,
 * so this is where the pinned version keeps that setting in a connection.
 */
const DIGITS = { offset: 94, initial: 17, wanted: 15 };
/** How many of SQLite's own instructions go by between calls of the progress handler. */
const PROGRESS_STRIDE = 100_000;
const TYPES = ['null', 'integer', 'real', 'text', 'blob', 'null'] as const;

export interface Cell {
  readonly type: (typeof TYPES)[number];
  readonly text: string;
  /** A real's exact value. */
  readonly real?: number;
}

const NULL: Cell = { type: 'null', text: '' };

/** Something that the shell reports as `Error: message`. */
export class ShellError extends Error {}

export class SqlError extends ShellError {
  readonly code: number;
  /** Whether the statement had begun to run. */
  readonly running: boolean;
  /** The statement, and the byte in it that is to blame or else -1. */
  readonly place: { readonly sql: string; readonly offset: number };

  constructor(message: string, code: number, running: boolean, place: SqlError['place']) {
    super(message);
    this.code = code;
    this.running = running;
    this.place = place;
  }
}

export interface Statement {
  readonly names: readonly string[];
  /** As written, such as `:id`. One without a name is `?N`. */
  readonly parameters: readonly string[];
  readonly isQueryPlan: boolean;
  /** The next row. After the last, the statement can run again. */
  step(): Promise<Cell[] | undefined>;
  /** A missing value is NULL. */
  bind(values: readonly (Cell | undefined)[]): void;
}

export class Database {
  readonly library: Library;
  readonly handle: number;

  private constructor(library: Library, handle: number) {
    this.library = library;
    this.handle = handle;
  }

  static async open(library: Library, path: string, readonly = false): Promise<Database> {
    const { waiting, scratch, memory } = library;
    const flags = OPEN.uri | (readonly ? OPEN.readonly : OPEN.writable);
    const code = await library.withLastingText(path, (name) =>
      library.withLastingText(FILE_SYSTEM, (vfs) => waiting.open_v2(name, scratch, flags, vfs)),
    );
    const database = new Database(library, memory.words[scratch >> 2]);
    if (code !== 0) throw new ShellError(`unable to open database "${path}": ${database.#error(false).message}`);
    await database.#configure();
    return database;
  }

  async #configure(): Promise<void> {
    const { c, memory, progressHandler } = this.library;
    c.progress_handler(this.handle, PROGRESS_STRIDE, progressHandler, 0);
    for (const setting of DOUBLE_QUOTES) c._wasm_db_config_ip(this.handle, setting, 1, 0);
    if (memory.bytes[this.handle + DIGITS.offset] === DIGITS.initial)
      memory.bytes[this.handle + DIGITS.offset] = DIGITS.wanted;
    await this.rows('PRAGMA recursive_triggers=OFF; PRAGMA page_size=4096');
  }

  get inTransaction(): boolean {
    return this.library.c.get_autocommit(this.handle) === 0;
  }

  /** Prepares each statement once the one before is done with. */
  async *statements(sql: string): AsyncGenerator<Statement> {
    const { library } = this;
    const { c, waiting, scratch, memory } = library;
    const start = library.allocate(encode(sql));
    try {
      for (let at = start; memory.bytes[at] !== 0; ) {
        while (memory.bytes[at] === 32 || (memory.bytes[at] >= 9 && memory.bytes[at] <= 13)) at++;
        if ((await waiting.prepare_v2(this.handle, at, -1, scratch, scratch + 4)) !== 0)
          throw this.#error(false, memory.text(at));
        const [handle, tail] = memory.words.subarray(scratch >> 2);
        try {
          if (handle !== 0) yield this.#statement(handle);
        } finally {
          await waiting.finalize(handle);
        }
        at = tail;
      }
    } finally {
      c.free(start);
    }
  }

  /** All that some SQL gives. */
  async cells(sql: string): Promise<Cell[][]> {
    const rows: Cell[][] = [];
    for await (const { step } of this.statements(sql))
      for (let row = await step(); row; row = await step()) rows.push(row);
    return rows;
  }

  /** The same, as text. */
  async rows(sql: string): Promise<string[][]> {
    return (await this.cells(sql)).map((row) => row.map(({ text }) => text));
  }

  isReadonly(schema: string): boolean {
    return this.library.withText(schema, (name) => this.library.c.db_readonly(this.handle, name)) === 1;
  }

  async copyTo(target: Database): Promise<void> {
    const { library, handle } = this;
    const { waiting } = library;
    const backup = await library.withLastingText('main', (name) =>
      waiting.backup_init(target.handle, name, handle, name),
    );
    if (backup === 0) throw target.#error(true);
    const code = await waiting.backup_step(backup, -1);
    if ((await waiting.backup_finish(backup)) !== 0) throw target.#error(true);
    if (code !== DONE) throw new ShellError('database is locked');
  }

  async close(): Promise<void> {
    await this.library.waiting.close_v2(this.handle);
  }

  #statement(handle: number): Statement {
    const { library } = this;
    const { c, waiting, memory } = library;
    const names = Array.from({ length: c.column_count(handle) }, (_, index) =>
      memory.text(c.column_name(handle, index)),
    );
    const cell = (_name: string, index: number): Cell => {
      const type = TYPES[c.column_type(handle, index)];
      const real = type === 'real' ? c.column_double(handle, index) : undefined;
      return { type, real, text: library.text(c.column_text(handle, index), c.column_bytes(handle, index)) };
    };
    return {
      names,
      parameters: Array.from({ length: c.bind_parameter_count(handle) }, (_, index) => {
        const name = c.bind_parameter_name(handle, index + 1);
        return name ? memory.text(name) : `?${index + 1}`;
      }),
      isQueryPlan: c.stmt_isexplain(handle) === 2,
      step: async () => {
        const code = await waiting.step(handle);
        if (code === ROW) return names.map(cell);
        const error = code === DONE ? undefined : this.#error(true);
        await waiting.reset(handle);
        if (error) throw error;
        return undefined;
      },
      bind(values) {
        for (const [index, { type, text, real = 0 } = NULL] of values.entries()) {
          const place = [handle, index + 1];
          if (type === 'null') c.bind_null(...place);
          else if (type === 'integer') c.bind_int64(...place, BigInt(text));
          else if (type === 'real') c.bind_double(...place, real);
          else library.withText(text, (address, size) => c[`bind_${type}`](...place, address, size, TRANSIENT));
        }
      },
    };
  }

  #error(running: boolean, sql = ''): SqlError {
    const { c, memory } = this.library;
    const offset = sql ? c.error_offset(this.handle) : -1;
    return new SqlError(memory.text(c.errmsg(this.handle)), c.errcode(this.handle), running, { sql, offset });
  }
}
