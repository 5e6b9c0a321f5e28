import { formatWithOptions, inspect } from 'node-inspect-extracted';
import { elapsedMs } from '../process.ts';
import { callable } from '../properties.ts';
import { stderr, stdout } from '../stdio.ts';
import { drawTable } from './console-table.ts';

type Output = NodeJS.WritableStream & { isForConsole?: boolean };

interface Options {
  readonly stdout: Output;
  readonly stderr?: Output;
  readonly inspectOptions?: object;
  readonly groupIndentation?: number;
}

/** Whether `inspect` would print a value just as `String` does. That leaves out -0. */
const printsAsItself = (value: unknown): boolean =>
  typeof value === 'string' || typeof value === 'boolean' || (typeof value === 'number' && !Object.is(value, -0));

function formatArguments(args: unknown[], inspectOptions: object | undefined): string {
  const [first] = args;
  if (args.length === 1 && typeof first === 'string') return first;
  const hasDirectives = typeof first === 'string' && first.includes('%');
  if (!inspectOptions && !hasDirectives && args.every(printsAsItself)) return args.join(' ');
  return formatWithOptions(inspectOptions ?? {}, ...args);
}

/** Marks the write as the console's, so that stdout and stderr ignore a reader that has left. */
function writeLine(output: Output, text: string): void {
  const isStandard = 'isForConsole' in output;
  if (isStandard) output.isForConsole = true;
  try {
    output.write(`${text}\n`);
  } finally {
    if (isStandard) output.isForConsole = false;
  }
}

/** A console's methods work without their `this`, so they are closures. */
function methodsFor(
  { stdout: out, stderr: err = out, inspectOptions, groupIndentation = 2 }: Options,
  self: () => { log: Log; error: Log },
) {
  const counts = new Map<string, number>();
  const clocks = new Map<string, number>();
  let indent = '';

  const format = (args: unknown[]): string => formatArguments(args, inspectOptions);

  function print(output: Output, args: unknown[]): void {
    const text = format(args);
    writeLine(output, indent ? indent + text.replaceAll('\n', `\n${indent}`) : text);
  }

  const log: Log = (...args) => print(out, args);
  const error: Log = (...args) => print(err, args);

  function group(...label: unknown[]): void {
    if (label.length > 0) log(...label);
    indent += ' '.repeat(groupIndentation);
  }

  function timeLog(label = 'default', ...more: unknown[]): void {
    const ms = elapsedMs() - (clocks.get(label) ?? Number.NaN);
    if (Number.isNaN(ms)) error(`Warning: No such label '${label}'`);
    else log('%s: %s', label, ms < 1000 ? `${Number(ms.toFixed(3))}ms` : `${(ms / 1000).toFixed(3)}s`, ...more);
  }

  return {
    log,
    info: log,
    debug: log,
    dirxml: log,
    error,
    warn: error,
    dir: (value: unknown, options?: object): void => log(inspect(value, { customInspect: false, ...options })),
    table: (data: unknown, columns?: string[]): void =>
      self().log(typeof data === 'object' && data ? drawTable(data, columns) : data),
    trace: (...args: unknown[]): void => self().error(new Error(format(args)).stack?.replace(/^Error/, 'Trace')),
    assert(holds: unknown, ...args: unknown[]): void {
      if (!holds) error(args.length > 0 ? `Assertion failed: ${format(args)}` : 'Assertion failed');
    },
    count(label = 'default'): void {
      const count = (counts.get(label) ?? 0) + 1;
      counts.set(label, count);
      log(`${label}: ${count}`);
    },
    countReset: (label = 'default'): void => void counts.delete(label),
    group,
    groupCollapsed: group,
    groupEnd(): void {
      indent = indent.slice(groupIndentation);
    },
    time: (label = 'default'): void => void clocks.set(label, elapsedMs()),
    timeLog,
    timeEnd(label = 'default'): void {
      timeLog(label);
      clocks.delete(label);
    },
    clear(): void {
      if ('isTTY' in out && out.isTTY) out.write('\x1b[H\x1b[J');
    },
  };
}

type Log = (...args: unknown[]) => void;

const Console = callable(
  class Console {
    declare log: Log;
    declare error: Log;

    constructor(first: Options | Output, second?: Output) {
      const methods = methodsFor('write' in first ? { stdout: first, stderr: second } : first, () => this);
      // A method of a subclass comes before the one here.
      for (const [name, method] of Object.entries(methods))
        Reflect.set(this, name, (Reflect.get(this, name) as Log | undefined)?.bind(this) ?? method);
    }
  },
);

export const console = Object.assign(new Console(stdout, stderr), { Console });
