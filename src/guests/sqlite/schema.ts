// The dot-commands that describe a database.
import { sortTexts } from '../../text/characters.ts';
import { SqlError } from './errors.ts';
import { quoteName, quoteText } from './library.ts';
import { insertPrinter } from './printers.ts';
import type { SqliteShell } from './shell.ts';

const LINE_WIDTH = 80;
const NOT_SYSTEM = "name NOT LIKE 'sqlite\\_%' ESCAPE '\\'";

const schemaNames = async (shell: SqliteShell): Promise<string[]> =>
  (await shell.rows('PRAGMA database_list')).map(([, name]) => name);

/** Ends a schema's SQL with a semicolon, on a new line if a comment would swallow it. */
const statementOf = ({ library }: SqliteShell, sql: string): string =>
  `${sql.replace(/^CREATE TABLE (?=['"])/, '$&IF NOT EXISTS ')}${library.isComplete(`${sql};`) ? '' : '\n'};\n`;

async function listNames(shell: SqliteShell, condition: string): Promise<void> {
  const found: string[] = [];
  for (const schema of await schemaNames(shell)) {
    for (const [name] of await shell.rows(`SELECT name FROM ${quoteName(schema)}.sqlite_schema WHERE ${condition}`))
      found.push(schema === 'main' ? name : `${schema}.${name}`);
  }
  const names = sortTexts(found);
  const width = Math.max(0, ...names.map(({ length }) => length));
  const rowCount = Math.ceil(names.length / Math.max(1, Math.floor(LINE_WIDTH / (width + 2))));
  for (let row = 0; row < rowCount; row++) {
    shell.print(
      `${names
        .filter((_, index) => index % rowCount === row)
        .map((name) => name.padEnd(width))
        .join('  ')}\n`,
    );
  }
}

export async function listDatabases(shell: SqliteShell): Promise<void> {
  const database = await shell.database();
  for (const [, name, file] of await database.rows('PRAGMA database_list'))
    shell.print(`${name}: ${file || '""'} ${database.isReadonly(name) ? 'r/o' : 'r/w'}\n`);
}

export async function listTables(shell: SqliteShell, pattern = '%'): Promise<void> {
  await listNames(shell, `type IN ('table', 'view') AND ${NOT_SYSTEM} AND name LIKE ${quoteText(pattern)}`);
}

export async function listIndexes(shell: SqliteShell, table = '%'): Promise<void> {
  await listNames(shell, `type = 'index' AND tbl_name LIKE ${quoteText(table)}`);
}

/** The comment that lists the columns of a view or virtual table. Empty for a view whose tables are gone. */
async function columnsComment(shell: SqliteShell, schema: string, name: string): Promise<string> {
  const { library } = shell;
  try {
    const columns = await shell.rows(`SELECT name FROM pragma_table_info(${quoteText(name)}, ${quoteText(schema)})`);
    return `\n/* ${library.identifier(name)}(${columns.map(([column]) => library.identifier(column)).join(',')}) */`;
  } catch (error) {
    if (error instanceof SqlError) return '';
    throw error;
  }
}

/** `.schema --indent`: puts each column of a long table on its own line. SQL with comments is left as it is. */
function indented(sql: string): string {
  if (!sql.startsWith('CREATE TABLE') || /--|\/\*/.test(sql)) return sql;
  const pieces = sql
    .split(/('[^']*'|"[^"]*"|`[^`]*`|\[[^\]]*\]|\s*\(\s*|\s*\)|,\s*|\s+)/)
    .map((piece) => (/^\s*[()]\s*$/.test(piece) ? piece.trim() : piece.replace(/\s+$/, ' ')));
  if (pieces.join('').length < LINE_WIDTH - 1) return pieces.join('');
  let depth = 0;
  const laidOut = pieces.map((piece) => {
    if (piece === '(') depth++;
    else if (piece === ')') depth--;
    if (depth === 0 && piece === ')') return '\n)';
    return depth === 1 && /^[(,]/.test(piece) ? `${piece[0]}\n  ` : piece;
  });
  return laidOut.join('');
}

export async function showSchema(shell: SqliteShell, table = '%', options: ReadonlyMap<string, string>): Promise<void> {
  const layOut = options.has('indent') ? indented : String;
  const matches = `lower(tbl_name) ${/[*?[]/.test(table) ? 'GLOB' : 'LIKE'} ${quoteText(table.toLowerCase())}`;
  for (const schema of await schemaNames(shell)) {
    const query = `SELECT name, sql FROM ${quoteName(schema)}.sqlite_schema WHERE sql NOT NULL AND ${matches} ${options.has('nosys') ? `AND ${NOT_SYSTEM}` : ''} ORDER BY rowid`;
    for (const [name, sql] of await shell.rows(query)) {
      const qualified =
        schema === 'main'
          ? sql
          : sql.replace(/^CREATE (UNIQUE |VIRTUAL )?\w+ /, `$&${shell.library.identifier(schema)}.`);
      const comment = /^CREATE (VIEW|VIRTUAL)/.test(sql) ? await columnsComment(shell, schema, name) : '';
      shell.print(statementOf(shell, layOut(qualified) + comment));
    }
  }
}

async function dumpRows(shell: SqliteShell, table: string): Promise<void> {
  const { library } = shell;
  const database = await shell.database();
  // This leaves out generated columns, as an INSERT must.
  const columns = (await database.rows(`SELECT name FROM pragma_table_info(${quoteText(table)})`)).map(([name]) =>
    quoteName(name),
  );
  await database.forEachStatement(`SELECT ${columns.join(',')} FROM ${quoteName(table)}`, (statement) =>
    shell.printRows(statement, (out) => insertPrinter(out, library.identifier(table), columns.length)),
  );
}

/** A savepoint keeps other processes from changing the database between two tables. */
export async function dump(
  shell: SqliteShell,
  patterns: readonly string[],
  options: ReadonlyMap<string, string>,
): Promise<void> {
  await shell.rows('SAVEPOINT dump');
  try {
    await dumpAll(shell, patterns, options);
  } finally {
    await shell.rows('RELEASE dump');
  }
}

async function dumpAll(
  shell: SqliteShell,
  patterns: readonly string[],
  options: ReadonlyMap<string, string>,
): Promise<void> {
  const printSchema = (text: string): void => shell.print(options.has('data-only') ? '' : text);
  const chosen = patterns.map((pattern) => `name LIKE ${quoteText(pattern)} ESCAPE '\\'`).join(' OR ') || 'true';
  const objects = (condition: string): Promise<string[][]> =>
    shell.rows(`SELECT name, sql FROM sqlite_schema WHERE (${chosen}) AND sql NOT NULL AND ${condition}`);
  const tables = await objects("type = 'table' ORDER BY name = 'sqlite_sequence', rowid");
  let writesSchema = false;
  printSchema('PRAGMA foreign_keys=OFF;\nBEGIN TRANSACTION;\n');
  for (const [name, sql] of tables) {
    if (sql.startsWith('CREATE VIRTUAL TABLE')) {
      // Running the statement would make the table's own tables, which are dumped as any others.
      if (!writesSchema) printSchema('PRAGMA writable_schema=ON;\n');
      writesSchema = true;
      const values = `'table',${quoteText(name)},${quoteText(name)},0,${quoteText(sql)}`;
      printSchema(`INSERT INTO sqlite_schema(type,name,tbl_name,rootpage,sql)VALUES(${values});\n`);
      continue;
    }
    if (!name.startsWith('sqlite_')) printSchema(statementOf(shell, sql));
    else if (options.has('nosys')) continue;
    else printSchema(name === 'sqlite_sequence' ? 'DELETE FROM sqlite_sequence;\n' : 'ANALYZE sqlite_schema;\n');
    await dumpRows(shell, name);
  }
  for (const [, sql] of await objects("type != 'table' ORDER BY rowid")) printSchema(statementOf(shell, sql));
  printSchema(`${writesSchema ? 'PRAGMA writable_schema=OFF;\n' : ''}COMMIT;\n`);
}
