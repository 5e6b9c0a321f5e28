// `.parameter`. As in the usual command, the values are rows of a temporary table.
import { type Cell, type Database, ShellError, SqlError } from './database.ts';
import { quoteText } from './library.ts';
import type { Shell } from './shell.ts';

const TABLE = 'temp.sqlite_parameters';

export async function parameterValues(database: Database, names: readonly string[]): Promise<(Cell | undefined)[]> {
  const columns = await database.rows("SELECT 1 FROM pragma_table_info('sqlite_parameters', 'temp')");
  const values: (Cell | undefined)[] = [];
  for (const name of columns.length > 0 ? names : [])
    values.push((await database.cells(`SELECT value FROM ${TABLE} WHERE key = ${quoteText(name)}`))[0]?.[0]);
  return values;
}

async function createTable(database: Database): Promise<void> {
  // Only so may a name start with `sqlite_`.
  await database.rows(`PRAGMA writable_schema=ON;
    CREATE TABLE IF NOT EXISTS ${TABLE}(key TEXT PRIMARY KEY, value) WITHOUT ROWID;
    PRAGMA writable_schema=OFF`);
}

/** What is no SQL expression is text. */
async function setValue(database: Database, name: string, value: string): Promise<void> {
  const store = (sql: string) => database.rows(`REPLACE INTO ${TABLE}(key, value) VALUES(${quoteText(name)}, ${sql})`);
  try {
    await store(value);
  } catch (error) {
    if (!(error instanceof SqlError)) throw error;
    await store(quoteText(value));
  }
}

export async function changeParameters(shell: Shell, [action, name, value]: readonly string[]): Promise<void> {
  const database = await shell.database();
  await createTable(database);
  if (action === 'set' && value !== undefined) await setValue(database, name, value);
  else if (action === 'unset' && name) await database.rows(`DELETE FROM ${TABLE} WHERE key = ${quoteText(name)}`);
  else if (action === 'clear') await database.rows(`DROP TABLE ${TABLE}`);
  else if (action === 'list') {
    const rows = await database.rows(`SELECT key, quote(value) FROM ${TABLE}`);
    const width = Math.max(...rows.map(([key]) => key.length));
    for (const [key, literal] of rows) shell.print(`${key.padEnd(width)} ${literal}\n`);
  } else if (action !== 'init') throw new ShellError('give init, list, clear, set NAME VALUE or unset NAME');
}
