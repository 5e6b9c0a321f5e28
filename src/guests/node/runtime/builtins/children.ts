// Children are processes of the sandbox. Each gets its input whole, runs to its end, and gives its output whole.
import { SIGNAL_NAMES } from '../../../../kernel/signals.ts';
import type { ChildRequest } from '../../worker/system.ts';
import { codedError } from '../errors.ts';
import { pathOf } from '../fs/calls.ts';
import { sys } from '../host.ts';
import { defer, sources } from '../loop.ts';
import { process } from '../process.ts';
import { asBuffer, bytesOf } from './buffer.ts';
import { path } from './path.ts';

export interface Options {
  readonly cwd?: string;
  readonly env?: Readonly<Record<string, unknown>>;
  readonly input?: string | Uint8Array;
  readonly encoding?: BufferEncoding | 'buffer' | null;
  readonly stdio?: string | readonly (string | number | { fd: number } | null | undefined)[];
  readonly shell?: boolean | string;
  readonly timeout?: number;
}

export type Output = string | Buffer | null;

export interface Result {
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

/** What a child's descriptor is joined to: `pipe`, `ignore` or a descriptor of this process. */
export function targetOf({ stdio }: Options, fd: number): string | number {
  const given = (typeof stdio === 'string' ? stdio : stdio?.[fd]) ?? 'pipe';
  return typeof given === 'object' ? given.fd : given === 'inherit' ? fd : given;
}

function inputOf(options: Options): Uint8Array | undefined {
  const source = options.input === undefined ? targetOf(options, 0) : 'pipe';
  if (typeof source === 'string') return bytesOf(options.input ?? '');
  return source === 0 ? undefined : sys('read', source, null, null);
}

/** Fills in the directory and the variables as they are now. */
export const withPlace = ({ cwd = '.', env = process.env, ...rest }: Options) => ({
  ...rest,
  cwd: path.resolve(pathOf(cwd)),
  env: { ...env },
});

function requestOf(words: readonly string[], options: Options): ChildRequest {
  const { cwd, env, shell, timeout } = withPlace(options);
  const [stdout, stderr] = [1, 2].map((fd) => targetOf(options, fd));
  const sharesFile = typeof stderr === 'number' && stderr === stdout;
  return {
    argv: shell ? [shell === true ? '/bin/sh' : shell, '-c', words.join(' ')] : words.map(String),
    cwd,
    env: Object.fromEntries(
      Object.entries(env).flatMap(([name, value]) => (value === undefined ? [] : [[name, String(value)]])),
    ),
    outputs: [
      stdout === 1 || stdout === 2 ? stdout : 'first',
      stderr === 1 || stderr === 2 ? stderr : sharesFile ? 'first' : 'second',
    ],
    timeoutMs: timeout || undefined,
  };
}

/** `call` names what failed in an error. */
function takeResult(id: number, call: string, options: Options): Result {
  function outputOf(fd: number): Output {
    const { encoding } = options;
    const target = targetOf(options, fd);
    const bytes = asBuffer(sys('childOutput', id, fd === 1 ? 'first' : 'second'));
    if (typeof target === 'number' && target > 2) sys('writeTo', target, null, bytes);
    if (target !== 'pipe') return null;
    return encoding && encoding !== 'buffer' ? bytes.toString(encoding) : bytes;
  }
  const failure = (code: string): Error => codedError(code, `${call} ${code}`);
  try {
    const outcome = sys('childOutcome', id);
    if ('error' in outcome)
      return { error: failure(outcome.error), status: null, signal: null, stdout: null, stderr: null };
    const { status, timedOut } = outcome;
    const signal = timedOut ? 'SIGTERM' : status < 0 ? `SIG${SIGNAL_NAMES.get(-status)}` : null;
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

export function runChild(words: readonly string[], options: Options): Result {
  const [id, request] = [nextId++, requestOf(words, options)];
  sys('runChild', id, request, inputOf(options));
  return takeResult(id, `spawnSync ${request.argv[0]}`, options);
}

export function startChild(words: readonly string[], options: Options, onEnd: (result: Result) => void): void {
  const [id, request] = [nextId++, requestOf(words, options)];
  sys('startChild', id, request, inputOf(options));
  waiting.set(id, () => onEnd(takeResult(id, `spawn ${request.argv[0]}`, options)));
}
