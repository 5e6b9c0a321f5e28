// The dot-commands that describe a database.
import { sortTexts } from '../../text/characters.ts';
import { SqlError } from './database.ts';
import { quoteName, quoteText } from './library.ts';
import { oneLineLiteral } from './modes.ts';
import type { Shell } from './shell.ts';

const LINE_WIDTH = 80;
const NOT_SYSTEM = "name NOT LIKE 'sqlite\\_%' ESCAPE '\\'";

const schemaNames = ({ database }: Shell): string[] => database.rows('PRAGMA database_list').map(([, name]) => name);

/** A comment on the last line would swallow the semicolon. */
const statementOf = ({ library }: Shell, sql: string): string =>
  `${sql.replace(/^CREATE TABLE (?=['"])/, '$&IF NOT EXISTS ')}${library.isComplete(`${sql};`) ? '' : '\n'};\n`;

function listNames(shell: Shell, condition: string): void {
  const names = sortTexts(
    schemaNames(shell).flatMap((schema) =>
      shell.database
        .rows(`SELECT name FROM ${quoteName(schema)}.sqlite_schema WHERE ${condition}`)
        .map(([name]) => (schema === 'main' ? name : `${schema}.${name}`)),
    ),
  );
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

export function listDatabases(shell: Shell): void {
  const { database } = shell;
  for (const [, name, file] of database.rows('PRAGMA database_list'))
    shell.print(`${name}: ${file || '""'} ${database.isReadonly(name) ? 'r/o' : 'r/w'}\n`);
}

export function listTables(shell: Shell, pattern = '%'): void {
  listNames(shell, `type IN ('table', 'view') AND ${NOT_SYSTEM} AND name LIKE ${quoteText(pattern)}`);
}

export function listIndexes(shell: Shell, table = '%'): void {
  listNames(shell, `type = 'index' AND tbl_name LIKE ${quoteText(table)}`);
}

/** A view whose tables are gone has none. */
function columnsComment({ database, library }: Shell, schema: string, name: string): string {
  try {
    const columns = database.rows(`SELECT name FROM pragma_table_info(${quoteText(name)}, ${quoteText(schema)})`);
    return `\n/* ${library.identifier(name)}(${columns.map(([column]) => library.identifier(column)).join(',')}) */`;
  } catch (error) {
    if (error instanceof SqlError) return '';
    throw error;
  }
}

/** A long table gets a line for each column. One with comments has been laid out by its author. */
function indented(sql: string): string {
  if (!sql.startsWith('CREATE TABLE') || /--|\/\*/.test(sql)) return sql;
  const pieces = sql
    .split(/('[^']*'|"[^"]*"|`[^`]*`|\[[^\]]*\]|\s*\(\s*|\s*\)|,\s*|\s+)/)
    .map((piece) => (/^\s*[()]\s*$/.test(piece) ? piece.trim() : piece.replace(/\s+$/, ' ')));
  if (pieces.join('').length < LINE_WIDTH - 1) return pieces.join('');
  let depth = 0;
  const laidOut = pieces.map((piece) => {
    depth += Number(piece === '(') - Number(piece === ')');
    if (depth === 0 && piece === ')') return '\n)';
    return depth === 1 && /^[(,]/.test(piece) ? `${piece[0]}\n  ` : piece;
  });
  return laidOut.join('');
}

export function showSchema(shell: Shell, table = '%', options: ReadonlyMap<string, string>): void {
  const layOut = options.has('indent') ? indented : String;
  const matches = `lower(tbl_name) ${/[*?[]/.test(table) ? 'GLOB' : 'LIKE'} ${quoteText(table.toLowerCase())}`;
  for (const schema of schemaNames(shell)) {
    const query = `SELECT name, sql FROM ${quoteName(schema)}.sqlite_schema WHERE sql NOT NULL AND ${matches} ${options.has('nosys') ? `AND ${NOT_SYSTEM}` : ''} ORDER BY rowid`;
    for (const [name, sql] of shell.database.rows(query)) {
      const qualified =
        schema === 'main'
          ? sql
          : sql.replace(/^CREATE (UNIQUE |VIRTUAL )?\w+ /, `$&${shell.library.identifier(schema)}.`);
      shell.print(
        statementOf(
          shell,
          layOut(qualified) + (/^CREATE (VIEW|VIRTUAL)/.test(sql) ? columnsComment(shell, schema, name) : ''),
        ),
      );
    }
  }
}

function dumpRows(shell: Shell, table: string): void {
  const { database, library } = shell;
  // This leaves out generated columns, as an INSERT must.
  const columns = database
    .rows(`SELECT name FROM pragma_table_info(${quoteText(table)})`)
    .map(([name]) => quoteName(name));
  const insert = `INSERT INTO ${library.identifier(table)} VALUES(`;
  for (const { step } of database.statements(`SELECT ${columns.join(',')} FROM ${quoteName(table)}`)) {
    for (let row = step(); row; row = step()) shell.print(`${insert}${row.map(oneLineLiteral).join(',')});\n`);
  }
}

export function dump(shell: Shell, patterns: readonly string[], options: ReadonlyMap<string, string>): void {
  const printSchema = (text: string): void => shell.print(options.has('data-only') ? '' : text);
  const chosen = patterns.map((pattern) => `name LIKE ${quoteText(pattern)} ESCAPE '\\'`).join(' OR ') || 'true';
  const objects = (condition: string): string[][] =>
    shell.database.rows(`SELECT name, sql FROM sqlite_schema WHERE (${chosen}) AND sql NOT NULL AND ${condition}`);
  const tables = objects("type = 'table' ORDER BY name = 'sqlite_sequence', rowid");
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
    dumpRows(shell, name);
  }
  for (const [, sql] of objects("type != 'table' ORDER BY rowid")) printSchema(statementOf(shell, sql));
  printSchema(`${writesSchema ? 'PRAGMA writable_schema=OFF;\n' : ''}COMMIT;\n`);
}
