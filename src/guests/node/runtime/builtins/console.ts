import { format, inspect } from 'node-inspect-extracted';
import { elapsedMs } from '../process.ts';
import { stderr, stdout } from '../stdio.ts';
import { drawTable } from './console-table.ts';

const counts = new Map<string, number>();
const clocks = new Map<string, number>();
let indent = '';

function print(output: typeof stdout, args: unknown[]): void {
  const text = args.length === 1 && typeof args[0] === 'string' ? args[0] : format(...args);
  output.isForConsole = true;
  try {
    output.write(`${indent ? indent + text.replaceAll('\n', `\n${indent}`) : text}\n`);
  } finally {
    output.isForConsole = false;
  }
}

const log = (...args: unknown[]): void => print(stdout, args);
const error = (...args: unknown[]): void => print(stderr, args);

function group(...label: unknown[]): void {
  if (label.length > 0) log(...label);
  indent += '  ';
}

function timeLog(label = 'default', ...more: unknown[]): void {
  const start = clocks.get(label);
  if (start === undefined) {
    error(`Warning: No such label '${label}'`);
    return;
  }
  const ms = elapsedMs() - start;
  log('%s: %s', label, ms < 1000 ? `${Number(ms.toFixed(3))}ms` : `${(ms / 1000).toFixed(3)}s`, ...more);
}

export const console = {
  log,
  info: log,
  debug: log,
  error,
  warn: error,
  dir: (value: unknown, options?: object): void => log(inspect(value, { customInspect: false, ...options })),
  table: (data: unknown, columns?: string[]): void =>
    log(typeof data === 'object' && data ? drawTable(data, columns) : data),
  trace: (...args: unknown[]): void => error(new Error(format(...args)).stack?.replace(/^Error/, 'Trace')),
  assert(holds: unknown, ...args: unknown[]): void {
    if (!holds) error(args.length > 0 ? `Assertion failed: ${format(...args)}` : 'Assertion failed');
  },
  count: (label = 'default'): void => log(`${label}: ${counts.set(label, (counts.get(label) ?? 0) + 1).get(label)}`),
  countReset: (label = 'default'): void => void counts.delete(label),
  group,
  groupCollapsed: group,
  groupEnd(): void {
    indent = indent.slice(2);
  },
  time: (label = 'default'): void => void clocks.set(label, elapsedMs()),
  timeLog,
  timeEnd(label = 'default'): void {
    timeLog(label);
    clocks.delete(label);
  },
  clear(): void {
    if (stdout.isTTY) stdout.write('\x1b[H\x1b[J');
  },
};
