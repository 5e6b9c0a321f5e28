// `.import`: adds the records of a file to a table.
import { decode, encode } from '../../text/codec.ts';
import type { Database } from './database.ts';
import { SqlError, SqliteShellError } from './errors.ts';
import { quoteName, quoteText } from './library.ts';
import { type ImportDialect, ImportReader } from './records.ts';
import type { SqliteShell } from './shell.ts';
import type { SqlStatement } from './statement.ts';

/** The import pauses to print its warnings once this many have collected. */
const WARNINGS_AT_ONCE = 100;

function dialectOf({ style }: SqliteShell, options: ReadonlyMap<string, string>): ImportDialect {
  const dialect = (column: string, row: string, quotes: boolean): ImportDialect => {
    if (column.length !== 1 || row.length !== 1)
      throw new SqliteShellError('separators for import must be one character each');
    return { column: encode(column), row: encode(row), quotes };
  };
  if (options.has('csv')) return dialect(',', '\n', true);
  if (options.has('ascii')) return dialect('\x1f', '\x1e', false);
  return dialect(style.columnSeparator, style.rowSeparator.replace('\r\n', '\n'), style.mode !== 'ascii');
}

/** The names in the current record, as SQL. Names that repeat get their column's number. */
function columnNames(header: ImportReader): string[] {
  const names = Array.from(
    { length: header.fieldCount },
    (_, field) => decode(header.fields.bytes.subarray(header.startOf(field), header.ends[field])) || '?',
  );
  const repeats = (name: string): boolean =>
    names.filter((other) => other.toLowerCase() === name.toLowerCase()).length > 1;
  return names.map((name, index) => quoteName(repeats(name) ? `${name}_${index + 1}` : name));
}

/** `.schema` shows this statement, so it has four columns to a line, as the usual command writes it. */
function createTable(database: Database, table: string, columns: readonly string[]): Promise<unknown> {
  const definitions = columns.map((column, index) => {
    if (index === 0) return `${column} TEXT`;
    return `${index % 4 === 0 ? '\n ' : ' '}${column} TEXT`;
  });
  return database.rows(`CREATE TABLE ${table}(\n${definitions.join(',')})`);
}

class FileImport {
  readonly #shell: SqliteShell;
  readonly #path: string;
  readonly #warnings: string[] = [];
  readonly records: ImportReader;
  /** Whether a row could not be added. */
  hasFailed = false;
  /** Room in SQLite's memory for the current record. */
  #room = { address: 0, size: -1 };

  constructor(shell: SqliteShell, path: string, input: Uint8Array, dialect: ImportDialect) {
    this.#shell = shell;
    this.#path = path;
    this.records = new ImportReader(input, dialect, (line, message) => this.#warn(line, message));
  }

  /** Runs an INSERT with `columnCount` parameters for each record that is left. */
  async insertAll(insert: SqlStatement, columnCount: number): Promise<void> {
    const goesOn = (): boolean => this.#warnings.length < WARNINGS_AT_ONCE && this.#bindNext(insert, columnCount);
    try {
      while (this.#bindNext(insert, columnCount)) {
        await insert.runRepeatedly(goesOn).catch((error) => this.#noteFailure(error));
        await this.#printWarnings();
      }
      await this.#printWarnings();
    } finally {
      this.#shell.library.c.free(this.#room.address);
    }
  }

  /** Binds the next record, and says whether there was one. */
  #bindNext(insert: SqlStatement, columnCount: number): boolean {
    const { records } = this;
    if (!records.next()) return false;
    const { fieldCount } = records;
    if (fieldCount !== columnCount) {
      const remedy = fieldCount < columnCount ? 'filling the rest with NULL' : 'extras ignored';
      this.#warn(records.firstLine, `expected ${columnCount} columns but found ${fieldCount} - ${remedy}`);
    }
    const address = this.#copyRecord();
    for (let field = 0; field < columnCount; field++) {
      if (field >= fieldCount) insert.bind(field, undefined);
      else insert.bindTextAt(field, address + records.startOf(field), records.ends[field] - records.startOf(field));
    }
    return true;
  }

  /** Copies the current record into SQLite's memory, and gives its address. */
  #copyRecord(): number {
    const { library } = this.#shell;
    const { fields } = this.records;
    if (fields.length > this.#room.size) {
      const previous = this.#room.address;
      this.#room = { address: library.allocate(fields.bytes), size: fields.bytes.length };
      library.c.free(previous);
    }
    library.memory.bytes.set(fields.view(), this.#room.address);
    return this.#room.address;
  }

  #noteFailure(error: unknown): void {
    if (!(error instanceof SqlError)) throw error;
    this.#warn(this.records.firstLine, `INSERT failed: ${error.message}`);
    this.hasFailed = true;
  }

  #warn(line: number, message: string): void {
    this.#warnings.push(`${this.#path}:${line}: ${message}`);
  }

  async #printWarnings(): Promise<void> {
    if (this.#warnings.length > 0) await this.#shell.warn(this.#warnings.splice(0).join('\n'));
  }
}

/** A table that does not exist takes its columns from the first record. Gives 1 where a row could not be added. */
export async function importFile(
  shell: SqliteShell,
  path: string,
  name: string,
  options: ReadonlyMap<string, string>,
): Promise<number> {
  const database = await shell.database();
  const work = new FileImport(shell, path, await shell.readSource(path), dialectOf(shell, options));
  const { records } = work;
  for (let skip = Number(options.get('skip') ?? 0); skip > 0 && records.next(); ) skip--;

  const schema = options.get('schema');
  const place = schema ? [name, schema] : [name];
  const table = place.toReversed().map(quoteName).join('.');
  let columnCount = (await database.rows(`SELECT 1 FROM pragma_table_info(${place.map(quoteText).join()})`)).length;
  if (columnCount === 0) {
    if (!records.next()) throw new SqliteShellError(`${path}: empty file`);
    await createTable(database, table, columnNames(records));
    columnCount = records.fieldCount;
  }

  const needsTransaction = !database.inTransaction;
  await database.forEachStatement(`INSERT INTO ${table} VALUES(${Array(columnCount).fill('?')})`, async (insert) => {
    if (needsTransaction) await database.rows('BEGIN');
    await work.insertAll(insert, columnCount);
  });
  if (needsTransaction && database.inTransaction) await database.rows('COMMIT');
  return work.hasFailed ? 1 : 0;
}
