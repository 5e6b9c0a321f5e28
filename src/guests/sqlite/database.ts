import { encode } from '../../text/codec.ts';
import { lastError, type SqlError, SqliteShellError } from './errors.ts';
import { FILE_SYSTEM, type SqliteLibrary } from './library.ts';
import { DONE, SqlStatement, type SqlValue } from './statement.ts';

const OPEN = { readonly: 0x1, writable: 0x6, uri: 0x40 };
/** The settings that allow "double-quoted strings" in statements and in schemas, as the usual command does. */
const DOUBLE_QUOTES = [1013, 1014];
/**
 * Reals must print with 15 digits, as in the SQLite of most systems. The binary refuses SQLITE_DBCONFIG_FP_DIGITS, so
 * the setting is written straight into the connection, at this offset. Opening a database fails if an upgrade moves it.
 */
const DIGITS = { offset: 94, initial: 17, wanted: 15 };
/** How many of SQLite's own instructions go by between calls of the progress handler. */
const PROGRESS_STRIDE = 100_000;

export class Database {
  readonly library: SqliteLibrary;
  readonly handle: number;

  private constructor(library: SqliteLibrary, handle: number) {
    this.library = library;
    this.handle = handle;
  }

  static async open(library: SqliteLibrary, path: string, readonly = false): Promise<Database> {
    const { waiting, scratch, memory } = library;
    const flags = OPEN.uri | (readonly ? OPEN.readonly : OPEN.writable);
    const code = await library.withLastingText(path, (name) =>
      library.withLastingText(FILE_SYSTEM, (vfs) => waiting.open_v2(name, scratch, flags, vfs)),
    );
    const database = new Database(library, memory.words[scratch >> 2]);
    if (code !== 0) throw new SqliteShellError(`unable to open database "${path}": ${database.#error(false).message}`);
    await database.#configure();
    return database;
  }

  async #configure(): Promise<void> {
    const { c, memory, progressHandler } = this.library;
    c.progress_handler(this.handle, PROGRESS_STRIDE, progressHandler, 0);
    for (const setting of DOUBLE_QUOTES) c._wasm_db_config_ip(this.handle, setting, 1, 0);
    if (memory.bytes[this.handle + DIGITS.offset] !== DIGITS.initial)
      throw new Error('this build of SQLite has moved sqlite3.nFpDigit: correct DIGITS in sqlite/database.ts');
    memory.bytes[this.handle + DIGITS.offset] = DIGITS.wanted;
    await this.rows('PRAGMA recursive_triggers=OFF; PRAGMA page_size=4096');
  }

  get inTransaction(): boolean {
    return this.library.c.get_autocommit(this.handle) === 0;
  }

  /** Prepares each statement of some SQL in turn, and finalizes it once `use` has settled. */
  async forEachStatement(sql: string, use: (statement: SqlStatement) => Promise<unknown>): Promise<void> {
    const { library } = this;
    const { c, waiting, scratch, memory } = library;
    const start = library.allocate(encode(sql));
    try {
      for (let at = start; memory.bytes[at] !== 0; ) {
        while (memory.bytes[at] === 32 || (memory.bytes[at] >= 9 && memory.bytes[at] <= 13)) at++;
        if ((await waiting.prepare_v2(this.handle, at, -1, scratch, scratch + 4)) !== 0)
          throw this.#error(false, memory.text(at));
        const handle = memory.words[scratch >> 2];
        at = memory.words[(scratch >> 2) + 1];
        if (handle === 0) continue;
        const statement = new SqlStatement(library, this.handle, handle);
        try {
          await use(statement);
        } finally {
          if (!statement.finalizeAtOnce()) await waiting.finalize(handle);
        }
      }
    } finally {
      c.free(start);
    }
  }

  /** Runs some SQL, and gives all its rows. */
  async values(sql: string): Promise<SqlValue[][]> {
    const rows: SqlValue[][] = [];
    await this.forEachStatement(sql, (statement) =>
      statement.runWhile(() => {
        rows.push(statement.values());
        return true;
      }),
    );
    return rows;
  }

  /** As `values`, with each value as text. */
  async rows(sql: string): Promise<string[][]> {
    return (await this.values(sql)).map((row) => row.map(({ text }) => text));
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
    if (code !== DONE) throw new SqliteShellError('database is locked');
  }

  async close(): Promise<void> {
    await this.library.waiting.close_v2(this.handle);
  }

  #error(running: boolean, sql?: string): SqlError {
    return lastError(this.library, this.handle, running, sql);
  }
}
