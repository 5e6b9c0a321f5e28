import { ShellError, SqlError } from './database.ts';
import { quoteName, quoteText } from './library.ts';
import type { Shell } from './shell.ts';

interface Dialect {
  readonly column: string;
  readonly row: string;
  readonly quotes: boolean;
}

interface TextRecord {
  readonly line: number;
  readonly fields: string[];
}

function* readRecords(
  text: string,
  { column, row, quotes }: Dialect,
  warn: (line: number, message: string) => void,
): Generator<TextRecord, undefined> {
  const ends = (at: number): boolean => at >= text.length || text[at] === column || text[at] === row;
  let line = 1;
  let at = 0;

  function readQuoted(): string {
    const firstLine = line;
    let field = '';
    for (at++; at < text.length; at++) {
      if (text[at] === row) line++;
      if (text[at] === '"') {
        const next = at + (text.startsWith(`\r${row}`, at + 1) ? 2 : 1);
        if (ends(next)) {
          at = next;
          return field;
        }
        if (text[next] === '"') at++;
        else warn(line, 'unescaped " character');
      }
      field += text[at];
    }
    warn(firstLine, 'unterminated "-quoted field');
    return field;
  }

  function readBare(): string {
    const start = at;
    while (!ends(at)) at++;
    return text.slice(start, text[at] === row && at > start && text[at - 1] === '\r' ? at - 1 : at);
  }

  for (; at < text.length; line++) {
    const record: TextRecord = { line, fields: [] };
    do record.fields.push(quotes && text[at] === '"' ? readQuoted() : readBare());
    while (text[at++] === column);
    yield record;
  }
}

function dialectOf({ style }: Shell, options: ReadonlyMap<string, string>): Dialect {
  if (options.has('csv')) return { column: ',', row: '\n', quotes: true };
  if (options.has('ascii')) return { column: '\x1f', row: '\x1e', quotes: false };
  const dialect = {
    column: style.columnSeparator,
    row: style.rowSeparator.replace('\r\n', '\n'),
    quotes: style.mode !== 'ascii',
  };
  if (dialect.column.length !== 1 || dialect.row.length !== 1)
    throw new ShellError('separators for import must be one character each');
  return dialect;
}

/** Names that repeat get their column's number. */
function columnNames(header: readonly string[]): string[] {
  const names = header.map((name) => name || '?');
  const repeats = (name: string): boolean =>
    names.filter((other) => other.toLowerCase() === name.toLowerCase()).length > 1;
  return names.map((name, index) => quoteName(repeats(name) ? `${name}_${index + 1}` : name));
}

/** A table that does not exist takes its columns from the first row. Gives 1 where a row could not be added. */
export async function importFile(
  shell: Shell,
  path: string,
  name: string,
  options: ReadonlyMap<string, string>,
): Promise<number> {
  const database = await shell.database();
  const warnings: string[] = [];
  const warn = (line: number, message: string): void => void warnings.push(`${path}:${line}: ${message}`);
  const records = readRecords(await shell.readText(path), dialectOf(shell, options), warn);
  for (let skip = Number(options.get('skip') ?? 0); skip > 0 && records.next().value; ) skip--;
  const schema = options.get('schema');
  const table = (schema ? `${quoteName(schema)}.` : '') + quoteName(name);
  let count = (
    await database.rows(`SELECT 1 FROM pragma_table_info(${quoteText(name)}${schema ? `, ${quoteText(schema)}` : ''})`)
  ).length;
  if (count === 0) {
    const header = records.next().value?.fields;
    if (!header) throw new ShellError(`${path}: empty file`);
    await database.rows(
      `CREATE TABLE ${table}(\n${columnNames(header)
        .map((column, index) => `${column} TEXT${index < header.length - 1 ? `,${index % 4 === 3 ? '\n ' : ' '}` : ''}`)
        .join('')})`,
    );
    count = header.length;
  }
  let status = 0;
  const needsTransaction = !database.inTransaction;
  for await (const { bind, step } of database.statements(`INSERT INTO ${table} VALUES(${Array(count).fill('?')})`)) {
    if (needsTransaction) await database.rows('BEGIN');
    for (const { line, fields } of records) {
      if (fields.length !== count) {
        warn(
          line,
          `expected ${count} columns but found ${fields.length} - ${fields.length < count ? 'filling the rest with NULL' : 'extras ignored'}`,
        );
      }
      bind(
        Array.from({ length: count }, (_, index) =>
          index < fields.length ? { type: 'text', text: fields[index] } : undefined,
        ),
      );
      try {
        await step();
      } catch (error) {
        if (!(error instanceof SqlError)) throw error;
        warn(line, `INSERT failed: ${error.message}`);
        status = 1;
      }
      if (warnings.length > 0) await shell.warn(warnings.splice(0).join('\n'));
    }
  }
  if (warnings.length > 0) await shell.warn(warnings.join('\n'));
  if (needsTransaction && database.inTransaction) await database.rows('COMMIT');
  return status;
}
