// `.parameter`. As in the usual command, the values are rows of a temporary table.
import { type Cell, type Database, ShellError, SqlError } from './database.ts';
import { quoteText } from './library.ts';
import type { Shell } from './shell.ts';

const TABLE = 'temp.sqlite_parameters';

const hasTable = (database: Database): boolean =>
  database.rows("SELECT 1 FROM pragma_table_info('sqlite_parameters', 'temp')").length > 0;

export function parameterValues(database: Database, names: readonly string[]): (Cell | undefined)[] {
  if (names.length === 0 || !hasTable(database)) return [];
  return names.map((name) => database.cells(`SELECT value FROM ${TABLE} WHERE key = ${quoteText(name)}`)[0]?.[0]);
}

function createTable(database: Database): void {
  // Only so may a name start with `sqlite_`.
  database.rows(`PRAGMA writable_schema=ON;
    CREATE TABLE IF NOT EXISTS ${TABLE}(key TEXT PRIMARY KEY, value) WITHOUT ROWID;
    PRAGMA writable_schema=OFF`);
}

/** What is no SQL expression is text. */
function setValue(database: Database, name: string, value: string): void {
  const store = (sql: string) => database.rows(`REPLACE INTO ${TABLE}(key, value) VALUES(${quoteText(name)}, ${sql})`);
  try {
    store(value);
  } catch (error) {
    if (!(error instanceof SqlError)) throw error;
    store(quoteText(value));
  }
}

export function changeParameters(shell: Shell, [action, name, value]: readonly string[]): void {
  const { database } = shell;
  createTable(database);
  if (action === 'set' && value !== undefined) setValue(database, name, value);
  else if (action === 'unset' && name) database.rows(`DELETE FROM ${TABLE} WHERE key = ${quoteText(name)}`);
  else if (action === 'clear') database.rows(`DROP TABLE ${TABLE}`);
  else if (action === 'list') {
    const rows = database.rows(`SELECT key, quote(value) FROM ${TABLE}`);
    const width = Math.max(...rows.map(([key]) => key.length));
    for (const [key, literal] of rows) shell.print(`${key.padEnd(width)} ${literal}\n`);
  } else if (action !== 'init') throw new ShellError('give init, list, clear, set NAME VALUE or unset NAME');
}
