import type { Readable, Writable } from 'node:stream';
import EventEmitter from 'events/events.js';
import type { ChildEnding } from '../../../../kernel/syscalls/process-calls.ts';
import type { StartedChild } from '../../../system/children.ts';
import type { ChildRequest } from '../../worker/operations.ts';
import { type CodedError, codedError } from '../errors.ts';
import { nextTick } from '../loop.ts';
import { startOperation } from '../operations.ts';
import { createPipeReader, createPipeWriter, type WhenOpen } from '../pipes.ts';
import { signalName, signalNumber } from '../signals.ts';
import { type Options, requestOf } from './child-options.ts';

const ERROR_NUMBERS: Readonly<Record<string, number>> = { ENOENT: -2, EACCES: -13, ETIMEDOUT: -110, ENOBUFS: -105 };

export function spawnError(call: string, { program, argv }: ChildRequest, code = 'EIO'): CodedError {
  const syscall = `${call} ${program}`;
  const fields = { errno: ERROR_NUMBERS[code], syscall, path: program, spawnargs: argv.slice(1) };
  return Object.assign(codedError(code, `${syscall} ${code}`), fields);
}

/** A process of the sandbox that runs beside this one. In a browser, its `pid` is there from the `spawn` event on. */
export class ChildProcess extends EventEmitter {
  readonly stdio: readonly (Readable | Writable | null)[];
  readonly stdin: Writable | null;
  readonly stdout: Readable | null;
  readonly stderr: Readable | null;
  readonly spawnfile: string;
  readonly spawnargs: readonly string[];
  pid: number | undefined;
  exitCode: number | null = null;
  signalCode: string | null = null;
  killed = false;
  #started: StartedChild | 'failed' | undefined;
  /** What waits for the start. */
  readonly #waiting: (() => void)[] = [];
  #isAwaited = true;
  #hasEnded = false;

  constructor(words: readonly string[], options: Options) {
    super();
    const request = requestOf(words, options);
    this.spawnfile = request.program;
    this.spawnargs = request.argv;
    this.stdio = request.stdio.map((kind, fd) => {
      const whenOpen: WhenOpen = (use) => this.#whenStarted((started) => use(started?.pipes[fd]));
      return kind !== 'pipe' ? null : fd === 0 ? createPipeWriter(whenOpen) : createPipeReader(whenOpen);
    });
    [this.stdin, this.stdout, this.stderr] = this.stdio as [Writable, Readable, Readable];
    this.#limit(options);
    startOperation('spawn', [request], (error, started) => {
      this.#started = error ? 'failed' : started;
      if (error) nextTick(() => this.#fail(spawnError('spawn', request, error.code)));
      else this.#follow(started.pid);
      for (const next of this.#waiting.splice(0)) next();
    })();
  }

  kill(signal?: string | number): boolean {
    const number = signalNumber(signal);
    if (this.#hasEnded || this.#started === 'failed') return false;
    this.killed ||= number !== 0;
    // It may end by itself before the signal arrives, which is no error.
    this.#whenStarted((started) => started && startOperation('kill', [started.pid, number], () => {}));
    return true;
  }

  ref(): void {
    this.#isAwaited = true;
  }

  unref(): void {
    this.#isAwaited = false;
  }

  #whenStarted(use: (started: StartedChild | undefined) => void): void {
    if (this.#started) use(this.#started === 'failed' ? undefined : this.#started);
    else this.#waiting.push(() => this.#whenStarted(use));
  }

  #limit({ timeout, killSignal, signal }: Options): void {
    const timer = timeout ? setTimeout(() => this.kill(killSignal), timeout) : undefined;
    const abort = (): void => {
      const error = Object.assign(codedError('ABORT_ERR', 'The operation was aborted'), {
        name: 'AbortError',
        cause: signal?.reason,
      });
      if (this.kill(killSignal)) this.emit('error', error);
    };
    if (signal?.aborted) nextTick(abort);
    else signal?.addEventListener('abort', abort);
    this.once('close', () => clearTimeout(timer));
  }

  #follow(pid: number): void {
    this.pid = pid;
    nextTick(() => this.emit('spawn'));
    startOperation(
      'wait',
      [pid],
      (_error, ending) => this.#end(ending),
      () => this.#isAwaited,
    );
  }

  #fail(error: CodedError & { errno?: number }): void {
    this.exitCode = error.errno ?? -1;
    this.#close();
    this.emit('error', error);
  }

  #end({ status, signal }: ChildEnding): void {
    this.exitCode = signal ? null : status;
    this.signalCode = signal ? signalName(signal) : null;
    this.#close();
    this.emit('exit', this.exitCode, this.signalCode);
  }

  /** `close` comes once all output has been read. Output that nobody reads is let go. */
  #close(): void {
    this.#hasEnded = true;
    this.stdin?.destroy();
    const open = (this.stdio.slice(1) as (Readable | null)[]).filter((output) => output !== null && !output.destroyed);
    let left = open.length + 1;
    const closed = (): unknown => --left === 0 && this.emit('close', this.exitCode, this.signalCode);
    for (const output of open) output?.once('close', closed);
    nextTick(() => {
      for (const output of open) if (output?.readableFlowing === null) output.resume();
      closed();
    });
  }
}
