import { defineCommand } from '../../kernel/index.ts';
import { runGuest } from '../engine/run.ts';
import type { SqliteRequest } from './guest.ts';

const mode = (help: string) => ({ help: `print ${help}` });

const OPTIONS = {
  ascii: mode('with unit and record separators'),
  bail: { help: 'stop at the first error' },
  batch: { help: 'never prompt' },
  box: mode('a table drawn with lines'),
  cmd: { value: 'COMMAND', repeats: true, help: 'run COMMAND first' },
  column: mode('aligned columns'),
  csv: mode('CSV'),
  echo: { help: 'print each command before it runs' },
  header: { long: ['header', 'headers'], help: 'print column names' },
  html: mode('rows of an HTML table'),
  init: { value: 'FILE', help: 'run the commands in FILE first' },
  json: mode('a JSON array'),
  line: mode('one value to a line'),
  list: mode('values between separators'),
  markdown: mode('a Markdown table'),
  newline: { value: 'TEXT', help: 'end rows with TEXT' },
  noheader: { long: ['noheader', 'noheaders'], help: 'leave out column names' },
  nullvalue: { value: 'TEXT', help: 'print TEXT for NULL' },
  quote: mode('SQL literals'),
  readonly: { help: 'open the database only for reading' },
  separator: { value: 'TEXT', help: 'put TEXT between columns' },
  table: mode('a table drawn in ASCII'),
  tabs: mode('values between tabs'),
} as const;

const TAKES_VALUE = /^--?(cmd|init|newline|nullvalue|separator)$/;
const VERSION_QUERY = "SELECT sqlite_version() || ' ' || sqlite_source_id()";

function rewrite(args: readonly string[]): string[] {
  const long = args.map((arg, i) => (TAKES_VALUE.test(args[i - 1] ?? '') ? arg : arg.replace(/^-(?=[a-z]+$)/, '--')));
  // Scripts expect the version number first, and the answer of `defineCommand` would start with the command's name.
  return long.includes('--version') ? ['--init', '/dev/null', ':memory:', VERSION_QUERY] : long;
}

export const sqlite3 = defineCommand({
  name: 'sqlite3',
  summary: 'Run SQL and dot-commands on an SQLite database: those given, or else those on standard input.',
  usage: '[OPTION]... [DATABASE [SQL]...]',
  options: OPTIONS,
  notes: 'One dash will do for any option. `.help` lists the dot-commands.',
  deviations: [
    "REGEXP takes JavaScript's syntax.",
    'EXPLAIN prints its rows in the current mode.',
    'An .import that could not add a row ends with status 1.',
  ],
  missing: ['-A', '-append', '-deserialize', '-interactive', '-safe', '-stats', '-vfs', '-zip'],
  isOperand: (argument) => /\s/.test(argument),
  rewrite,
  *run(proc, { readonly, batch }, [path = ':memory:', ...commands], given) {
    const options = given.map(({ key, value }) => [key, String(value)] as const);
    const request = { path, commands, options, readonly, batch };
    return yield* runGuest<SqliteRequest>(proc, 'sqlite', request);
  },
});
