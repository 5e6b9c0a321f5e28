import type { Readable, Writable } from 'node:stream';
import EventEmitter from 'events/events.js';
import stream from 'readable-stream';
import { unavailable, withMissing } from '../errors.ts';
import { sys } from '../host.ts';
import { defer } from '../loop.ts';
import { process } from '../process.ts';
import { Buffer } from './buffer.ts';
import { type Options, type Output, type Result, runChild, startChild, targetOf, withPlace } from './children.ts';

type Callback = (error: Error | null, stdout: Output, stderr: Output) => void;

/** It starts in the next turn or, where it is being given input by then, once that input has ended. */
class ChildProcess extends EventEmitter {
  readonly stdin: Writable | null;
  readonly stdout: Readable | null;
  readonly stderr: Readable | null;
  exitCode: number | null = null;
  signalCode: string | null = null;
  killed = false;
  readonly #words: readonly string[];
  readonly #options: Options;
  readonly #onEnd: ((result: Result) => void) | undefined;
  readonly #input: Buffer[] = [];
  #state: 'new' | 'fed' | 'running' | 'ended' = 'new';

  /** `onEnd` hears of a failure to start too, in the place of the `error` event. */
  constructor(words: readonly string[], options: Options, onEnd?: (result: Result) => void) {
    super();
    this.#words = words;
    this.#options = withPlace(options);
    this.#onEnd = onEnd;
    const isPiped = (fd: number): boolean => targetOf(options, fd) === 'pipe';
    this.stdin = isPiped(0) ? this.#createInput() : null;
    [this.stdout, this.stderr] = [1, 2].map((fd) => (isPiped(fd) ? new stream.Readable({ read() {} }) : null));
    defer(() => this.#state === 'new' && this.#start());
  }

  kill(signal = 'SIGTERM'): boolean {
    if (this.#state === 'running') throw unavailable('Ending a child that runs');
    if (this.#state === 'ended') return false;
    this.killed = true;
    this.#state = 'ended';
    defer(() => this.#end({ status: null, signal, stdout: null, stderr: null }));
    return true;
  }

  #createInput(): Writable {
    const feed = (): void => {
      if (this.#state === 'running' || this.#state === 'ended')
        throw unavailable('Writing to a child that has started');
      // Input that never ends must not keep the child from ever running.
      if (this.#state === 'new') process.once('beforeExit', () => this.#start());
      this.#state = 'fed';
    };
    const write = (bytes: Buffer, _encoding: unknown, done: () => void): void => {
      feed();
      this.#input.push(bytes);
      done();
    };
    return new stream.Writable({ write }).on('pipe', feed).on('finish', () => this.#start());
  }

  #start(): void {
    if (this.#state === 'running' || this.#state === 'ended') return;
    this.#state = 'running';
    const input = this.stdin ? Buffer.concat(this.#input) : undefined;
    startChild(this.#words, { ...this.#options, input }, (result) => this.#end(result));
    this.emit('spawn');
  }

  #end(result: Result): void {
    const { status, signal, error } = result;
    this.#state = 'ended';
    this.exitCode = status;
    this.signalCode = signal;
    for (const name of ['stdout', 'stderr'] as const) {
      const output = result[name];
      if (typeof output === 'string') this[name]?.setEncoding('utf8');
      if (output?.length) this[name]?.push(output);
      this[name]?.push(null);
    }
    // By then the streams have given their data.
    defer(() => {
      this.#onEnd?.(result);
      if (error && !signal && !this.#onEnd) this.emit('error', error);
      else this.emit('exit', status, signal);
      this.emit('close', status, signal);
    });
  }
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
  const result = runChild(words, { ...defaults, ...options });
  if (!options.stdio && result.stderr) sys('write', 2, result.stderr);
  const failure = failureOf(words, result);
  if (failure) throw Object.assign(failure, result);
  return result.stdout;
}

function runLater(defaults: Options) {
  function execute(file: string, ...rest: unknown[]): ChildProcess {
    const [words, options, callback] = parse(file, rest);
    return new ChildProcess(words, { encoding: 'utf8', ...defaults, ...options, stdio: 'pipe' }, (result) => {
      const { status, signal, error, stdout, stderr } = result;
      const failure = failureOf(words, result);
      if (failure && (signal || !error))
        Object.assign(failure, { code: status, killed: error !== undefined, signal, cmd: words.join(' ') });
      callback?.(failure ?? null, stdout ?? '', stderr ?? '');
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
    spawn(file: string, ...rest: unknown[]): ChildProcess {
      const [words, options] = parse(file, rest);
      return new ChildProcess(words, { ...options, encoding: null });
    },
    spawnSync(file: string, ...rest: unknown[]): Result & { output: Output[] } {
      const [words, options] = parse(file, rest);
      const result = runChild(words, options);
      return { ...result, output: [null, result.stdout, result.stderr] };
    },
  },
  'fork',
);
