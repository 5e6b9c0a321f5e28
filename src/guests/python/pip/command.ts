import { defineCommand, type Process, UsageError } from '../../../kernel/index.ts';
import type { Command } from '../../../kernel/programs.ts';
import { environmentOf } from '../environment.ts';
import { SHORT_VERSION } from '../layout.ts';
import { findInstalled, type Installed } from './distribution.ts';
import { COMMON_OPTIONS, install, REQUIREMENT_OPTION, readRequirements } from './install.ts';
import { normalize, parseRequirement } from './requirements.ts';
import { satisfies } from './versions.ts';

const SHOWN_FIELDS = ['Name', 'Version', 'Summary', 'Home-page', 'Author', 'Author-email', 'License'];
const VERSION = `(tabshell, python ${SHORT_VERSION})`;

const installedFor = (proc: Process): Map<string, Installed> => findInstalled(proc.fs, environmentOf(proc));

const rowsOf = (proc: Process): string[][] =>
  [...installedFor(proc).values()].map((one) => [one.field('Name'), one.version]);

const frozen = (rows: readonly string[][]): string => rows.map((row) => `${row.join('==')}\n`).join('');

const list = defineCommand({
  name: 'pip list',
  summary: 'List the installed packages.',
  usage: '[OPTION]...',
  options: {
    ...COMMON_OPTIONS,
    format: { value: 'FORMAT', choices: ['columns', 'freeze', 'json'], default: 'columns', help: 'print in FORMAT' },
  },
  operands: [0, 0],
  *run(proc, { format }) {
    const rows = rowsOf(proc);
    if (format === 'freeze') return proc.stdout.print(frozen(rows));
    if (format === 'json')
      return proc.stdout.print(`${JSON.stringify(rows.map(([name, version]) => ({ name, version })))}\n`);
    const titles = ['Package', 'Version'];
    const widths = titles.map((title, column) => Math.max(title.length, ...rows.map((row) => row[column].length)));
    const table = rows.length > 0 ? [titles, widths.map((width) => '-'.repeat(width)), ...rows] : [];
    for (const [name, version] of table) proc.stdout.print(`${name.padEnd(widths[0])} ${version}\n`);
  },
});

const freeze = defineCommand({
  name: 'pip freeze',
  summary: 'List the installed packages as requirements.',
  usage: '',
  options: COMMON_OPTIONS,
  operands: [0, 0],
  *run(proc) {
    proc.stdout.print(frozen(rowsOf(proc)));
  },
});

const show = defineCommand({
  name: 'pip show',
  summary: 'Describe installed packages.',
  usage: '[OPTION]... PACKAGE...',
  options: { ...COMMON_OPTIONS, files: { short: 'f', help: 'list their files too' } },
  operands: [1],
  *run(proc, { files, quiet }, names) {
    const installed = installedFor(proc);
    const needs = (one: Installed): string[] =>
      one
        .dependencies()
        .map(({ name }) => name)
        .sort();
    const describe = (one: Installed): string[] => [
      ...SHOWN_FIELDS.map((field) => `${field}: ${one.field(field)}`),
      `Location: ${environmentOf(proc).packages}`,
      `Requires: ${needs(one).join(', ')}`,
      `Required-by: ${[...installed.values()]
        .filter((other) => needs(other).includes(one.name))
        .map(({ name }) => name)
        .join(', ')}`,
      ...(files
        ? [
            'Files:',
            ...one
              .files(proc.fs)
              .sort()
              .map((path) => `  ${path}`),
          ]
        : []),
    ];
    const found = names.flatMap((name) => installed.get(normalize(name)) ?? []);
    const absent = names.filter((name) => !installed.has(normalize(name)));
    if (absent.length > 0) proc.printError(`WARNING: Package(s) not found: ${absent.join(', ')}\n`);
    if (!quiet) proc.stdout.print(found.map((one) => `${describe(one).join('\n')}\n`).join('---\n'));
    return +(found.length === 0);
  },
});

const uninstall = defineCommand({
  name: 'pip uninstall',
  summary: 'Remove packages.',
  usage: '[OPTION]... PACKAGE...',
  options: { ...COMMON_OPTIONS, requirement: REQUIREMENT_OPTION, yes: { short: 'y', help: 'do not ask first' } },
  *run(proc, { requirement, yes, quiet }, operands) {
    const names = [...operands, ...requirement.flatMap((path) => readRequirements(proc, path))];
    if (names.length === 0) throw new UsageError('give at least one package to remove');
    for (const name of names) {
      const one = installedFor(proc).get(parseRequirement(name).name);
      if (!one) {
        proc.printError(`WARNING: Skipping ${name} as it is not installed.\n`);
        continue;
      }
      if (!yes) proc.stdout.print(`Remove ${one.label}? Proceed (Y/n)? `);
      const answer = yes ? 'y' : yield* proc.stdin.readLine();
      if (answer === null) throw new UsageError('there is nobody to ask: use -y');
      if (/^\s*n/i.test(answer)) continue;
      one.uninstall(proc.fs, environmentOf(proc));
      if (!quiet) proc.stdout.print(`Successfully uninstalled ${one.label}\n`);
    }
  },
});

const check = defineCommand({
  name: 'pip check',
  summary: "Check that each installed package's dependencies are there.",
  usage: '',
  operands: [0, 0],
  *run(proc) {
    const installed = installedFor(proc);
    const faults = [...installed.values()].flatMap((one) =>
      one.dependencies().flatMap(({ name, specifiers, text }) => {
        const version = installed.get(name)?.version;
        const state = version ? `but you have ${name} ${version}` : 'which is not installed';
        return version && satisfies(version, specifiers)
          ? []
          : `${one.name} ${one.version} requires ${text}, ${state}.\n`;
      }),
    );
    proc.stdout.print(faults.join('') || 'No broken requirements found.\n');
    return +(faults.length > 0);
  },
});

const SUBCOMMANDS: ReadonlyMap<string, Command> = new Map(
  Object.entries({ check, freeze, install, list, show, uninstall }),
);

export const pipNamed = (name: string) =>
  defineCommand({
    name,
    summary: 'Manage pure-Python packages.',
    usage: `${[...SUBCOMMANDS.keys()].join('|')} [OPTION]... [ARGUMENT]...`,
    options: COMMON_OPTIONS,
    notes: 'Each command has a --help of its own.',
    missing: ['cache', 'config', 'download', 'index', 'wheel'],
    version: VERSION,
    stopAtOperand: true,
    rewrite: (args) => (args[0] === '-V' ? ['--version'] : args),
    operands: [1],
    *run(proc, { quiet }, [word, ...args]) {
      const command = SUBCOMMANDS.get(word);
      if (!command) throw new UsageError(`unknown command "${word}"`);
      proc.argv = [proc.argv[0], ...(quiet ? ['-q'] : []), ...args];
      return yield* command.main(proc);
    },
  });
