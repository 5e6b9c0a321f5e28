// `.parameter`. As in the usual command, the values are rows of a temporary table.
import type { Database } from './database.ts';
import { SqlError, SqliteShellError } from './errors.ts';
import { quoteText } from './library.ts';
import type { SqlStatement } from './statement.ts';

const TABLE = 'temp.sqlite_parameters';

/** Gives a statement's parameters the values that were set. The others stay NULL. */
export async function bindParameters(database: Database, statement: SqlStatement): Promise<void> {
  const columns = await database.rows("SELECT 1 FROM pragma_table_info('sqlite_parameters', 'temp')");
  if (columns.length === 0) return;
  for (const [index, name] of statement.parameters.entries()) {
    const [row] = await database.values(`SELECT value FROM ${TABLE} WHERE key = ${quoteText(name)}`);
    statement.bind(index, row?.[0]);
  }
}

async function createTable(database: Database): Promise<void> {
  // A table's name may start with `sqlite_` only while the schema is writable.
  await database.rows(`PRAGMA writable_schema=ON;
    CREATE TABLE IF NOT EXISTS ${TABLE}(key TEXT PRIMARY KEY, value) WITHOUT ROWID;
    PRAGMA writable_schema=OFF`);
}

/** A value that is not a valid SQL expression is stored as text. */
async function setValue(database: Database, name: string, value: string): Promise<void> {
  const store = (sql: string) => database.rows(`REPLACE INTO ${TABLE}(key, value) VALUES(${quoteText(name)}, ${sql})`);
  try {
    await store(value);
  } catch (error) {
    if (!(error instanceof SqlError)) throw error;
    await store(quoteText(value));
  }
}

/** Runs `.parameter`, and gives what it prints. */
export async function changeParameters(database: Database, [action, name, value]: readonly string[]): Promise<string> {
  await createTable(database);
  if (action === 'set' && value !== undefined) await setValue(database, name, value);
  else if (action === 'unset' && name) await database.rows(`DELETE FROM ${TABLE} WHERE key = ${quoteText(name)}`);
  else if (action === 'clear') await database.rows(`DROP TABLE ${TABLE}`);
  else if (action === 'list') {
    const rows = await database.rows(`SELECT key, quote(value) FROM ${TABLE}`);
    const width = Math.max(...rows.map(([key]) => key.length));
    return rows.map(([key, literal]) => `${key.padEnd(width)} ${literal}\n`).join('');
  } else if (action !== 'init') throw new SqliteShellError('give init, list, clear, set NAME VALUE or unset NAME');
  return '';
}
