import { exit } from '../libc/program.ts';
import { Database } from './database.ts';
import { SqliteShellError } from './errors.ts';
import { importFile } from './import.ts';
import { MODES, setMode } from './modes.ts';
import { changeParameters } from './parameters.ts';
import { dump, listDatabases, listIndexes, listTables, showSchema } from './schema.ts';
import type { SqliteShell } from './shell.ts';

interface DotCall {
  readonly shell: SqliteShell;
  readonly args: readonly string[];
  /** The options that were given, without their dashes; one that takes no value has an empty one. */
  readonly options: ReadonlyMap<string, string>;
  read(path: string): Promise<number>;
}

interface DotCommand {
  /**
   * Shown in help, and also parsed: `[--name]` and `[--name VALUE]` are options, and words outside brackets are
   * required.
   */
  readonly usage: string;
  readonly help: string;
  run(call: DotCall): unknown;
}

const DEFAULT_WRAP = 60;
const ESCAPES: Readonly<Record<string, string>> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };

function isOn(word: string): boolean {
  if (!/^(on|yes|off|no|\d+)$/i.test(word)) throw new SqliteShellError(`not a boolean value: "${word}"`);
  return !/^(off|no|0+)$/i.test(word);
}

const switchFor = (name: keyof SqliteShell['switches'], help: string): DotCommand => ({
  usage: 'on|off',
  help,
  run({ shell, args }) {
    shell.switches[name] = isOn(args[0]);
  },
});

const styleFrom = (
  usage: string,
  help: string,
  change: (args: readonly string[], style: SqliteShell['style']) => Partial<SqliteShell['style']>,
): DotCommand => ({
  usage,
  help,
  run: ({ shell: { style }, args }) => Object.assign(style, change(args, style)),
});

function changeMode({ shell, args: [word, table = 'table'], options }: DotCall): void {
  const { style } = shell;
  if (word === undefined) {
    shell.print(`current output mode: ${style.mode}\n`);
    return;
  }
  const mode = MODES.find((name) => name.startsWith(word.replace(/^(line|column)s$/, '$1')));
  if (!mode) throw new SqliteShellError(`mode should be one of: ${MODES.join(' ')}`);
  setMode(style, mode);
  style.table = shell.library.identifier(table);
  style.wrap = Math.abs(Number.parseInt(options.get('wrap') ?? `${DEFAULT_WRAP}`, 10)) || Infinity;
  if (mode === 'column') style.headers ??= true;
}

async function copy({ shell, args }: DotCall, direction: 'out' | 'in'): Promise<void> {
  if (args.length > 1 && args[0] !== 'main') throw new SqliteShellError('only the database "main" can be copied');
  const own = await shell.database();
  const other = await Database.open(shell.library, args[args.length - 1], direction === 'in');
  try {
    await (direction === 'out' ? own.copyTo(other) : other.copyTo(own));
  } finally {
    await other.close();
  }
}

async function redirect({ shell, args: [path], options }: DotCall, commands: number): Promise<void> {
  await shell.redirect(path, { append: options.has('append'), commands });
  if (options.has('bom')) shell.print('\uFEFF');
}

async function runInShell({ shell, args }: DotCall): Promise<void> {
  const script = args.map((arg) => (arg.includes(' ') ? `"${arg}"` : arg)).join(' ');
  const { status } = await shell.runInShell(script, 1);
  if (status !== 0) await shell.warn(`System command returns ${status << 8}`);
}

const quit: DotCommand = { usage: '[STATUS]', help: 'stop', run: ({ args }) => exit(Number(args[0] ?? 0)) };
const backup: DotCommand = {
  usage: '[DB] FILE',
  help: 'copy the database into FILE',
  run: (call) => copy(call, 'out'),
};
const indexes: DotCommand = {
  usage: '[TABLE]',
  help: 'list indexes',
  run: ({ shell, args }) => listIndexes(shell, args[0]),
};
const system: DotCommand = { usage: 'COMMAND...', help: 'run a command in the shell', run: runInShell };

const COMMANDS: ReadonlyMap<string, DotCommand> = new Map(
  Object.entries<DotCommand>({
    backup,
    bail: switchFor('bail', 'stop at the first error'),
    changes: switchFor('changes', 'print how many rows each statement changed'),
    databases: { usage: '', help: 'list the attached databases', run: ({ shell }) => listDatabases(shell) },
    dump: {
      usage: '[--data-only] [--nosys] [TABLE]...',
      help: 'print SQL that rebuilds the database',
      run: ({ shell, args, options }) => dump(shell, args, options),
    },
    echo: switchFor('echo', 'print each command before it runs'),
    exit: quit,
    headers: styleFrom('on|off', 'print column names', ([word]) => ({ headers: isOn(word) })),
    help: {
      usage: '',
      help: 'print this list',
      run: ({ shell }) =>
        shell.print(
          [...COMMANDS].map(([name, { usage, help }]) => `${`.${name} ${usage}`.padEnd(48)} ${help}\n`).join(''),
        ),
    },
    import: {
      usage: '[--csv] [--ascii] [--skip N] [--schema S] FILE TABLE',
      help: 'add the rows in FILE to TABLE',
      run: ({ shell, args: [path, table], options }) => importFile(shell, path, table, options),
    },
    indexes,
    indices: indexes,
    mode: { usage: '[--wrap N] [MODE] [TABLE]', help: `print as one of: ${MODES.join(' ')}`, run: changeMode },
    nullvalue: styleFrom('TEXT', 'print TEXT for NULL', ([nullText]) => ({ nullText })),
    output: { usage: '[--bom] [--append] [FILE]', help: 'print into FILE', run: (call) => redirect(call, Infinity) },
    once: {
      usage: '[--bom] [--append] FILE',
      help: "print the next command's output into FILE",
      run: (call) => redirect(call, 2),
    },
    open: {
      usage: '[--new] [--readonly] [FILE]',
      help: 'use another database',
      async run({ shell, args: [path = ':memory:'], options }) {
        const { kernel, paths } = shell.proc;
        await shell.use(path, options.has('readonly'));
        if (options.has('new') && (await kernel.later(paths.find(path))))
          await kernel.later(paths.change('unlink', path));
      },
    },
    print: { usage: '[TEXT]...', help: 'print TEXT', run: ({ shell, args }) => shell.print(`${args.join(' ')}\n`) },
    parameter: {
      usage: 'ACTION [NAME] [VALUE]',
      help: 'init, set, unset, list or clear the values of SQL parameters',
      run: async ({ shell, args }) => shell.print(await changeParameters(await shell.database(), args)),
    },
    quit,
    read: { usage: 'FILE', help: 'run the commands in FILE', run: ({ read, args }) => read(args[0]) },
    restore: { usage: '[DB] FILE', help: 'replace the database with the one in FILE', run: (call) => copy(call, 'in') },
    save: backup,
    schema: {
      usage: '[--indent] [--nosys] [TABLE]',
      help: 'print the CREATE statements',
      run: ({ shell, args, options }) => showSchema(shell, args[0], options),
    },
    separator: styleFrom('COLUMN [ROW]', 'set the separators', ([columnSeparator, row], style) => ({
      columnSeparator,
      rowSeparator: row ?? style.rowSeparator,
    })),
    shell: system,
    system,
    tables: { usage: '[PATTERN]', help: 'list tables and views', run: ({ shell, args }) => listTables(shell, args[0]) },
    timeout: {
      usage: 'MS',
      help: 'wait so long for a database that another process has locked',
      async run({ shell, args }) {
        shell.library.c.busy_timeout((await shell.database()).handle, Number.parseInt(args[0], 10) || 0);
      },
    },
    timer: switchFor('timer', 'print how long each statement took'),
    version: {
      usage: '',
      help: "print SQLite's version",
      run: async ({ shell }) =>
        shell.print(`SQLite ${(await shell.rows('SELECT sqlite_version(), sqlite_source_id()'))[0].join(' ')}\n`),
    },
    width: styleFrom('[N]...', 'set column widths; negative to align right', (args) => ({
      widths: args.map((arg) => Number.parseInt(arg, 10) || 0),
    })),
  }),
);

const splitWords = (line: string): string[] =>
  [...line.matchAll(/'([^']*)'?|"((?:\\.|[^"])*)"?|\S+/g)].map(
    ([bare, single, double]) =>
      single ??
      (double ?? bare).replace(/\\([0-7]{1,3}|.)/g, (_all, code: string) =>
        /^[0-7]/.test(code) ? String.fromCharCode(Number.parseInt(code, 8)) : (ESCAPES[code] ?? code),
      ),
  );

/** Runs a dot-command. Gives its exit status, or `undefined` if the command has none. */
export async function runDotCommand(
  shell: SqliteShell,
  line: string,
  read: DotCall['read'],
): Promise<number | undefined> {
  const [word = '', ...words] = splitWords(line.slice(1));
  const [name, command] = [...COMMANDS].find(([candidate]) => word && candidate.startsWith(word)) ?? [];
  if (!command) throw new SqliteShellError(`unknown command or invalid arguments:  "${word}". Enter ".help" for help`);
  const { usage } = command;
  const args: string[] = [];
  const options = new Map<string, string>();
  for (let next = words.shift(); next !== undefined; next = words.shift()) {
    const option = usage.includes('[--') ? /^--?([a-z][a-z-]*)$/.exec(next)?.[1] : undefined;
    if (option === undefined) args.push(next);
    else if (usage.includes(`[--${option}]`)) options.set(option, '');
    else if (usage.includes(`[--${option} `)) options.set(option, words.shift() ?? '');
    else throw new SqliteShellError(`unknown option: ${next}\nUsage: .${name} ${usage}`);
  }
  const places = usage
    .replace(/\[--.*?\]/g, '')
    .split(' ')
    .filter(Boolean);
  const isTooMany = args.length > places.length && !usage.endsWith('...');
  if (isTooMany || args.length < places.filter((place) => !place.startsWith('[')).length)
    throw new SqliteShellError(`Usage: .${name} ${usage}`);
  const result = await command.run({ shell, args, options, read });
  return typeof result === 'number' ? result : undefined;
}
