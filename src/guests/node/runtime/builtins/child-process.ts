// Children are processes of the sandbox. Each runs to its end, and its output comes whole.
import { SIGNAL_NAMES } from '../../../../kernel/signals.ts';
import type { ChildRequest } from '../../worker/system.ts';
import { codedError, withMissing } from '../errors.ts';
import { pathOf } from '../fs/calls.ts';
import { sys } from '../host.ts';
import { defer, sources } from '../loop.ts';
import { process } from '../process.ts';
import { asBuffer, bytesOf } from './buffer.ts';

interface Options {
  readonly cwd?: string;
  readonly env?: Readonly<Record<string, unknown>>;
  readonly input?: string | Uint8Array;
  readonly encoding?: BufferEncoding | 'buffer' | null;
  readonly stdio?: string | readonly unknown[];
  readonly shell?: boolean | string;
  readonly timeout?: number;
}

type Output = string | Buffer | null;
type Callback = (error: Error | null, stdout: Output, stderr: Output) => void;

interface Result {
  readonly status: number | null;
  readonly signal: string | null;
  readonly stdout: Output;
  readonly stderr: Output;
  readonly error?: Error;
}

const waiting = new Map<number, () => void>();
let nextId = 1;

sources.add({
  kind: 'children',
  isAwaited: () => waiting.size > 0,
  poll() {
    for (const id of sys('endedChildren')) {
      defer(waiting.get(id) as () => void);
      waiting.delete(id);
    }
  },
});

const modeOf = ({ stdio }: Options, fd: number): string => {
  const mode = (Array.isArray(stdio) ? stdio[fd] : stdio) ?? 'pipe';
  return typeof mode === 'string' ? mode : 'inherit';
};

/** Gives the function that collects the result. */
function start(call: 'runChild' | 'startChild', words: readonly string[], options: Options): [number, () => Result] {
  const { cwd = '.', env = process.env, encoding, shell, timeout } = options;
  const id = nextId++;
  const request: ChildRequest = {
    argv: shell ? [shell === true ? '/bin/sh' : shell, '-c', words.join(' ')] : words.map(String),
    cwd: sys('realpath', pathOf(cwd)),
    env: Object.fromEntries(
      Object.entries(env).flatMap(([name, value]) => (value === undefined ? [] : [[name, String(value)]])),
    ),
    outputs: [modeOf(options, 1) === 'inherit' ? 1 : 'first', modeOf(options, 2) === 'inherit' ? 2 : 'second'],
    timeoutMs: timeout || undefined,
  };
  sys(
    call,
    id,
    request,
    modeOf(options, 0) === 'inherit' && options.input === undefined ? undefined : bytesOf(options.input ?? ''),
  );

  function outputOf(fd: number): Output {
    if (modeOf(options, fd) !== 'pipe') return null;
    const bytes = asBuffer(sys('childOutput', id, fd === 1 ? 'first' : 'second'));
    return encoding && encoding !== 'buffer' ? bytes.toString(encoding) : bytes;
  }

  function collect(): Result {
    const outcome = sys('childOutcome', id);
    const failure = (code: string): Error =>
      codedError(code, `spawn${call === 'runChild' ? 'Sync' : ''} ${request.argv[0]} ${code}`);
    try {
      if ('error' in outcome)
        return { error: failure(outcome.error), status: null, signal: null, stdout: null, stderr: null };
      const { status, timedOut } = outcome;
      const signal = status < 0 ? `SIG${SIGNAL_NAMES.get(-status)}` : null;
      return {
        ...(timedOut && { error: failure('ETIMEDOUT') }),
        status: signal ? null : status,
        signal,
        stdout: outputOf(1),
        stderr: outputOf(2),
      };
    } finally {
      sys('forgetChild', id);
    }
  }
  return [id, collect];
}

/** Sorts out `(file, args?, options?, callback?)`. */
function parse(file: string, rest: unknown[]): [string[], Options, Callback | undefined] {
  const options = rest.find((arg) => typeof arg === 'object' && arg && !Array.isArray(arg)) ?? {};
  return [
    [file, ...(rest.find(Array.isArray) ?? [])],
    options,
    rest.find((arg) => typeof arg === 'function') as Callback,
  ];
}

const failureOf = (words: string[], { status, error, stderr }: Result): Error | undefined =>
  error ??
  (status === 0 ? undefined : new Error(`Command failed: ${words.join(' ')}${stderr?.length ? `\n${stderr}` : ''}`));

function runNow(file: string, rest: unknown[], defaults: Options): Output {
  const [words, options] = parse(file, rest);
  const result = start('runChild', words, { ...defaults, ...options })[1]();
  if (!options.stdio && result.stderr) sys('write', 2, result.stderr);
  const failure = failureOf(words, result);
  if (failure) throw Object.assign(failure, result);
  return result.stdout;
}

function runLater(defaults: Options) {
  function execute(file: string, ...rest: unknown[]): void {
    const [words, options, callback] = parse(file, rest);
    const [id, collect] = start('startChild', words, { encoding: 'utf8', ...defaults, ...options, stdio: 'pipe' });
    waiting.set(id, () => {
      const result = collect();
      const failure = failureOf(words, result);
      if (failure && !result.error)
        Object.assign(failure, { code: result.status, signal: result.signal, cmd: words.join(' ') });
      callback?.(failure ?? null, result.stdout ?? '', result.stderr ?? '');
    });
  }
  const promised = (file: string, ...rest: unknown[]): Promise<unknown> =>
    new Promise((resolve, reject) => {
      const settle: Callback = (error, stdout, stderr) =>
        error ? reject(Object.assign(error, { stdout, stderr })) : resolve({ stdout, stderr });
      execute(file, ...rest, settle);
    });
  return Object.assign(execute, { [Symbol.for('nodejs.util.promisify.custom')]: promised });
}

export const childProcess = withMissing(
  'child_process',
  {
    exec: runLater({ shell: true }),
    execFile: runLater({}),
    execSync: (command: string, ...rest: unknown[]) => runNow(command, rest, { shell: true }),
    execFileSync: (file: string, ...rest: unknown[]) => runNow(file, rest, {}),
    spawnSync(file: string, ...rest: unknown[]): Result {
      const [words, options] = parse(file, rest);
      return start('runChild', words, options)[1]();
    },
  },
  'spawn fork',
);
