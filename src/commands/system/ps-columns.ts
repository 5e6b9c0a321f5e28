import { USER_ID } from '../../fs/inode.ts';
import { ownerName } from '../../fs/modes.ts';
import { type Process, UsageError } from '../../kernel/index.ts';
import { strftime } from '../../text/dates/index.ts';
import { niceness, sessionOf } from './lineage.ts';
import { commandLine, shortName, stateOf, terminalOf } from './process-facts.ts';

export interface ProcessColumn {
  readonly heading: string;
  /** Negative for a column that is aligned to the left. */
  readonly width: number;
  value(proc: Process): string | number;
  /** What to sort by, where the value will not do. */
  rank?(proc: Process): number;
}

const ageMs = ({ startedAt }: Process): number => Date.now() - startedAt;
const cpuShare = (proc: Process): number => Math.min((100 * proc.cpuMs) / Math.max(ageMs(proc), 1), 100);
const started = (format: string) => (proc: Process) => strftime(format, proc.startedAt, proc.env.get('TZ'));
const cpuTime = (format: string) => (proc: Process) => strftime(format, proc.cpuMs, 'UTC');
const startRank = ({ startedAt }: Process): number => startedAt;

/**
 * The columns. A name is also the heading, in capitals, unless `=HEADING` follows it. Processes share one heap, so
 * sizes are 0.
 */
const DEFINITIONS: [names: string, width: number, value: ProcessColumn['value'], rank?: ProcessColumn['rank']][] = [
  ['pid tgid', 7, ({ pid }) => pid],
  ['ppid', 7, ({ ppid }) => ppid],
  ['pgid pgrp', 7, ({ pgid }) => pgid],
  ['sid sess', 7, sessionOf],
  ['user uname=USER euser ruser group', -8, () => ownerName(USER_ID)],
  ['uid euid ruid gid', 5, () => USER_ID],
  ['comm=COMMAND ucomm=COMMAND ucmd=CMD', -15, shortName],
  ['args=COMMAND command cmd', -27, commandLine],
  ['stat', -4, stateOf],
  ['s state=S', -1, stateOf],
  ['tty=TT tt tname=TTY', -8, terminalOf],
  ['time cputime=TIME', 8, cpuTime('%T'), ({ cpuMs }) => cpuMs],
  ['bsdtime=TIME', 6, cpuTime('%-M:%S'), ({ cpuMs }) => cpuMs],
  ['etime=ELAPSED', 11, (proc) => strftime(ageMs(proc) < 3_600_000 ? '%M:%S' : '%T', ageMs(proc), 'UTC'), ageMs],
  ['etimes=ELAPSED', 7, (proc) => Math.floor(ageMs(proc) / 1000)],
  ['stime start_time=START', -5, started('%R'), startRank],
  ['start=STARTED', 8, started('%T'), startRank],
  ['lstart=STARTED', 24, started('%c'), startRank],
  ['%cpu pcpu=%CPU', 4, (proc) => cpuShare(proc).toFixed(1), cpuShare],
  ['c', 2, (proc) => Math.min(Math.floor(cpuShare(proc)), 99)],
  ['%mem pmem=%MEM', 4, () => '0.0'],
  ['vsz vsize=VSZ', 6, () => 0],
  ['rss rsz', 5, () => 0],
  ['ni nice=NI', 3, (proc) => niceness.get(proc) ?? 0],
  ['nlwp thcount=THCNT', 4, () => 1],
];

const COLUMNS = new Map(
  DEFINITIONS.flatMap(([names, width, value, rank]) =>
    names.split(' ').map((spelled): [string, ProcessColumn] => {
      const [name, heading = name.toUpperCase()] = spelled.split('=');
      return [name, { heading, width, value, rank }];
    }),
  ),
);

export const COLUMN_NAMES = [...COLUMNS.keys()];

/** Reads `pid`, `pid=HEADING` or `user:20`. */
export function readColumn(text: string): ProcessColumn {
  const [, name = text, width, heading] = /^([^:=]*)(?::(\d{1,4}))?(?:=(.*))?$/s.exec(text) ?? [];
  const column = COLUMNS.get(name);
  if (!column) throw new UsageError(`unknown user-defined format specifier "${name}"`);
  const title = heading ?? column.heading;
  return {
    ...column,
    heading: title,
    width: Math.sign(column.width) * Math.max(Number(width ?? Math.abs(column.width)), title.length),
  };
}
