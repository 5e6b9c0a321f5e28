import { loadRegex } from '../../kernel/command/regex.ts';
import {
  CommandError,
  defineCommand,
  loadFile,
  type OptionValues,
  type Process,
  type Task,
  UsageError,
} from '../../kernel/index.ts';
import { SIGTERM } from '../../kernel/signals.ts';
import { RegexSyntaxError } from '../../text/regex/index.ts';
import { sessionOf } from './lineage.ts';
import { allProcesses, commandLine, namesUser, readIds, shortName, stateOf } from './process-facts.ts';
import { readSignal, spellOutSignal } from './signal-options.ts';

const CRITERIA = {
  count: { short: 'c', help: 'print how many match' },
  full: { short: 'f', help: 'match the whole command line, not the name' },
  pgroup: { short: 'g', value: 'IDS', parse: readIds, help: "only those in these groups; 0 is one's own" },
  group: { short: 'G', value: 'GROUPS', parse: namesUser, help: 'only those of these groups of users' },
  ignoreCase: { short: 'i', help: 'match either case' },
  newest: { short: 'n', help: 'only the last to start' },
  oldest: { short: 'o', help: 'only the first to start' },
  older: { short: 'O', value: 'SECONDS', parse: Number, help: 'only those older than this' },
  parent: { short: 'P', value: 'PIDS', parse: readIds, help: 'only the children of these' },
  session: { short: 's', value: 'IDS', parse: readIds, help: "only those in these sessions; 0 is one's own" },
  uid: { short: 'uU', long: ['euid', 'uid'], value: 'USERS', parse: namesUser, help: 'only those of these users' },
  exact: { short: 'x', help: 'match the whole name' },
  pidfile: { short: 'F', value: 'FILE', help: 'only the process whose id is in FILE' },
  runstates: { short: 'r', value: 'STATES', help: 'only those in these states: R, S or T' },
  ignoreAncestors: { short: 'A', help: "leave out one's own ancestors" },
} as const;

const SHARED = {
  usage: '[OPTION]... [PATTERN]',
  operands: [0, 1],
  missing: ['-L', '-t', '--cgroup', '--ns', '--nslist'],
  usageStatus: 2,
} as const;

export const pgrep = defineCommand({
  ...SHARED,
  name: 'pgrep',
  summary: 'Print the ids of the processes whose names match an extended regular expression.',
  options: {
    ...CRITERIA,
    delimiter: { short: 'd', value: 'TEXT', default: '\n', help: 'put this between ids' },
    listName: { short: 'l', help: 'print names too' },
    listFull: { short: 'a', help: 'print command lines too' },
    inverse: { short: 'v', help: 'choose those that do not match' },
  },
  *run(proc, flags, [pattern]) {
    const found = yield* select(proc, flags, pattern, flags.inverse);
    const lines = found.map((one) =>
      flags.listFull || flags.listName ? `${one.pid} ${(flags.listFull ? commandLine : shortName)(one)}` : one.pid,
    );
    if (flags.count || found.length > 0)
      proc.stdout.print(`${flags.count ? found.length : lines.join(flags.delimiter)}\n`);
    return found.length > 0 ? 0 : 1;
  },
});

export const pkill = defineCommand({
  ...SHARED,
  name: 'pkill',
  summary: 'Signal the processes whose names match an extended regular expression.',
  options: {
    ...CRITERIA,
    signal: {
      value: 'SIGNAL',
      parse: readSignal,
      default: SIGTERM,
      help: 'send this instead of TERM; also written as -9 or -KILL',
    },
    echo: { short: 'e', help: 'name each process' },
  },
  rewrite: spellOutSignal,
  *run(proc, flags, [pattern]) {
    const found = yield* select(proc, flags, pattern, false);
    for (const one of found) {
      one.kill(flags.signal);
      if (flags.echo) proc.stdout.print(`${shortName(one)} killed (pid ${one.pid})\n`);
    }
    if (flags.count) proc.stdout.print(`${found.length}\n`);
    return found.length > 0 ? 0 : 1;
  },
});

function* select(
  proc: Process,
  flags: OptionValues<typeof CRITERIA>,
  pattern: string | undefined,
  inverse: boolean,
): Task<Process[]> {
  const { pgroup, group, older, parent, session, uid, pidfile, runstates, newest, oldest } = flags;
  if (
    [pattern, pgroup, group, older, parent, session, uid, pidfile, runstates].every((one) => one === undefined) &&
    !newest &&
    !oldest
  ) {
    throw new UsageError('no matching criteria specified');
  }
  const matchesName = pattern === undefined ? undefined : yield* compile(proc, pattern, flags);
  if (pidfile !== undefined) yield* loadFile(proc, pidfile);
  const listed = pidfile === undefined ? undefined : Number.parseInt(proc.fs.readText(pidfile), 10);
  const among = (ids: number[] | undefined, id: number, own = 0): boolean =>
    ids?.some((one) => (one || own) === id) ?? true;
  const skipped = new Set([proc]);
  for (let above = proc.parent; above && flags.ignoreAncestors; above = above.parent) skipped.add(above);
  const matches = (one: Process): boolean =>
    (uid ?? true) &&
    (group ?? true) &&
    among(parent, one.ppid) &&
    among(pgroup, one.pgid, proc.pgid) &&
    among(session, sessionOf(one), sessionOf(proc)) &&
    (listed ?? one.pid) === one.pid &&
    Date.now() - one.startedAt >= (older ?? 0) * 1000 &&
    (runstates?.includes(stateOf(one)) ?? true) &&
    (matchesName?.(flags.full ? commandLine(one) : shortName(one)) ?? true);
  const found = allProcesses(proc).filter((one) => !skipped.has(one) && matches(one) !== inverse);
  if (newest) return found.slice(-1);
  return oldest ? found.slice(0, 1) : found;
}

function* compile(
  proc: Process,
  pattern: string,
  { ignoreCase, exact }: OptionValues<typeof CRITERIA>,
): Task<(text: string) => boolean> {
  try {
    const regex = yield* loadRegex(proc, pattern, {
      dialect: 'extended',
      ignoreCase,
      whole: exact ? 'line' : undefined,
      testOnly: true,
    });
    return (text) => regex.test(text);
  } catch (error) {
    throw error instanceof RegexSyntaxError ? new CommandError(`regex error: ${error.message}`, 2) : error;
  }
}
