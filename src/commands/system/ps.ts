import { defineCommand, type Process } from '../../kernel/index.ts';
import { compareText } from '../../text/characters.ts';
import { sessionOf } from './lineage.ts';
import { allProcesses, commandLine, namesUser, readIds, readList, shortName } from './process-facts.ts';
import { COLUMN_NAMES, type ProcessColumn, readColumn } from './ps-columns.ts';

const LAYOUTS = {
  usual: 'pid tname time ucmd',
  full: 'user=UID pid ppid c stime tname time cmd',
  jobs: 'pid pgid sid tname time ucmd',
  bsd: 'pid tname stat bsdtime args',
  user: 'user pid %cpu %mem vsz rss tname stat start_time bsdtime args',
};

const BSD_LETTERS: Record<string, string> = {
  a: '-e',
  x: '-e',
  u: '--user-format',
  w: '-w',
  f: '--forest',
  h: '--no-headers',
  k: '--sort',
  o: '-o',
  p: '-p',
  U: '-U',
};

/** Turns options without a dash, as in `ps aux`, and bare process ids into the usual kind. */
function fromBsdSyntax(args: readonly string[]): string[] {
  const rewritten: string[] = [];
  for (const arg of args) {
    const isValue = /^-[a-zA-Z]*[opquUCgsO]$|^--(format|pid|ppid|sid|user|sort|cols|width)$/.test(
      rewritten.at(-1) ?? '',
    );
    const [, letters, value] = /^([axuwfh]*[kopU]?)(.*)$/s.exec(arg.replace(/^-(?=a?ux|axu)/, '')) as RegExpExecArray;
    if (isValue || (letters === '' && !/^\d/.test(arg))) rewritten.push(arg);
    else
      rewritten.push(
        '--bsd-format',
        ...(letters ? Array.from(letters, (letter) => BSD_LETTERS[letter]) : ['-p']),
        ...(value ? [value] : []),
      );
  }
  return rewritten;
}

export const ps = defineCommand({
  name: 'ps',
  summary: 'List processes.',
  usage: '[aux] [OPTION]... [PID]...',
  operands: [0, 0],
  options: {
    all: { short: 'eAax', long: false, help: 'all processes' },
    pid: { short: 'pq', value: 'PIDS', parse: readIds, repeats: true, help: 'these processes' },
    ppid: { value: 'PIDS', parse: readIds, repeats: true, help: 'the children of these' },
    sid: { short: 'sg', value: 'IDS', parse: readIds, repeats: true, help: 'those in these sessions' },
    command: {
      short: 'C',
      long: false,
      value: 'NAMES',
      parse: readList,
      repeats: true,
      help: 'those with these names',
    },
    user: { short: 'uU', value: 'USERS', parse: namesUser, repeats: true, help: 'those of these users' },
    deselect: { short: 'N', help: 'all the others' },
    full: { short: 'f', long: false, help: 'show parents, start times and arguments' },
    jobs: { short: 'j', long: false, help: 'show groups and sessions' },
    userFormat: { help: "show BSD's columns for u" },
    bsdFormat: { help: "show BSD's columns, as any option without a dash does" },
    format: {
      short: 'o',
      value: 'COLUMNS',
      parse: readList,
      repeats: true,
      help: 'show these; NAME=TEXT changes a heading',
    },
    sort: { value: 'COLUMNS', parse: readList, help: 'sort by these; a minus reverses one' },
    forest: { short: 'H', help: 'show children below their parents' },
    noHeaders: { long: ['no-headers', 'no-heading'], help: 'print no headings' },
    wide: { short: 'w', long: false, help: 'lines are never cut, so this changes nothing' },
  },
  notes: `Columns: ${COLUMN_NAMES.join(' ')}.`,
  deviations: ['Processes share one heap, so their sizes show as 0.'],
  missing: ['-F', '-l', '-L', '-O', '-t', '-T'],
  rewrite: fromBsdSyntax,
  *run(proc, flags) {
    const criteria = [
      ...flags.pid.map((ids) => (one: Process) => ids.includes(one.pid)),
      ...flags.ppid.map((ids) => (one: Process) => ids.includes(one.ppid)),
      ...flags.sid.map((ids) => (one: Process) => ids.includes(sessionOf(one))),
      ...flags.command.map((names) => (one: Process) => names.includes(shortName(one))),
      ...flags.user.map((matches) => () => matches),
    ];
    const isChosen = (one: Process): boolean =>
      flags.all ||
      (criteria.length > 0 ? criteria.some((test) => test(one)) : one.call.terminal === proc.call.terminal);
    const chosen = allProcesses(proc).filter((one) => isChosen(one) !== flags.deselect);
    for (const key of flags.sort?.toReversed() ?? []) chosen.sort(orderBy(key));

    const columns = (flags.format.length > 0 ? flags.format.flat() : readList(layoutFor(flags))).map(readColumn);
    if (!flags.noHeaders && columns.some(({ heading }) => heading !== ''))
      proc.stdout.print(formatRow(columns, ({ heading }) => heading));
    for (const [one, depth] of flags.forest ? inFamilies(chosen) : chosen.map((each) => [each, 0] as const)) {
      const branch = depth > 0 ? `${'    '.repeat(depth - 1)} \\_ ` : '';
      proc.stdout.print(
        formatRow(columns, ({ value }) => (value === commandLine || value === shortName ? branch : '') + value(one)),
      );
      if (proc.due()) yield;
    }
    return chosen.length > 0 ? 0 : 1;
  },
});

function layoutFor(flags: Record<'userFormat' | 'full' | 'jobs' | 'bsdFormat', boolean>): string {
  if (flags.userFormat) return LAYOUTS.user;
  if (flags.full) return LAYOUTS.full;
  if (flags.jobs) return LAYOUTS.jobs;
  return flags.bsdFormat ? LAYOUTS.bsd : LAYOUTS.usual;
}

function orderBy(key: string): (a: Process, b: Process) => number {
  const { value, rank = value } = readColumn(key.replace(/^[-+]/, ''));
  return (a, b) => {
    const [x, y] = key.startsWith('-') ? [rank(b), rank(a)] : [rank(a), rank(b)];
    return typeof x === 'number' && typeof y === 'number' ? x - y : compareText(String(x), String(y));
  };
}

/** Each process with its depth, after its parent. */
function inFamilies(chosen: Process[]): [Process, number][] {
  const below = (one: Process, depth: number): [Process, number][] => [
    [one, depth],
    ...chosen.filter(({ parent }) => parent === one).flatMap((child) => below(child, depth + 1)),
  ];
  return chosen.filter(({ parent }) => !parent || !chosen.includes(parent)).flatMap((one) => below(one, 0));
}

function formatRow(columns: ProcessColumn[], textOf: (column: ProcessColumn) => string): string {
  const cells = columns.map((column, index) => {
    const { width } = column;
    const text = textOf(column);
    if (width > 0) return text.padStart(width);
    return index === columns.length - 1 ? text : text.slice(0, -width).padEnd(-width);
  });
  return `${cells.join(' ')}\n`;
}
