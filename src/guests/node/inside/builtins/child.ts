import EventEmitter from 'events/events.js';
import type { ChildEnding } from '../../../../kernel/syscalls/process-calls.ts';
import type { StartedChild } from '../../../system/children.ts';
import type { ChildRequest } from '../../worker/operations.ts';
import { abortError, type CodedError, codedError, errnoOf, onAbort } from '../errors.ts';
import { nextTick } from '../loop.ts';
import { sys } from '../natives.ts';
import { startOperation } from '../operations.ts';
import { DescriptorStream } from '../pipes.ts';
import { signalName, signalNumber } from '../signals.ts';
import { attachChannel } from '../threads/ipc.ts';
import { type ChildOptions, channelOf, requestOf } from './child-options.ts';
import { timers } from './timers.ts';

let spawnCount = 0;

export function spawnError(call: string, { program, argv }: ChildRequest, code = 'EIO'): CodedError {
  const syscall = `${call} ${program}`;
  const fields = { errno: errnoOf(code), syscall, path: program, spawnargs: argv.slice(1) };
  return Object.assign(codedError(code, `${syscall} ${code}`), fields);
}

/** A process of the sandbox that runs beside this one. */
export class ChildProcess extends EventEmitter {
  readonly stdio: readonly (DescriptorStream | null)[];
  readonly stdin: DescriptorStream | null;
  readonly stdout: DescriptorStream | null;
  readonly stderr: DescriptorStream | null;
  readonly spawnfile: string;
  readonly spawnargs: readonly string[];
  connected = false;
  exitCode: number | null = null;
  signalCode: string | null = null;
  killed = false;
  #started: StartedChild | 'failed' | undefined;
  /** Callbacks that wait for the child to start. */
  readonly #waiting: (() => void)[] = [];
  readonly #pipes: readonly (DescriptorStream | null)[];
  /** The child's index among this program's children, for `nthChild`. */
  readonly #number: number;
  #earlyPid: number | undefined;
  #isAwaited = true;
  #hasEnded = false;

  constructor(words: readonly string[], options: ChildOptions) {
    super();
    const request = requestOf(words, options);
    this.spawnfile = request.program;
    this.spawnargs = request.argv;
    this.#pipes = request.stdio.map((kind, fd) =>
      kind === 'pipe'
        ? new DescriptorStream({ readable: fd > 0, writable: fd === 0 || fd > 2, allowHalfOpen: false })
        : null,
    );
    const channel = this.#pipes[channelOf(options)];
    if (channel) attachChannel(this, channel, options.serialization);
    this.stdio = this.#pipes.map((pipe) => (pipe === channel ? null : pipe));
    [this.stdin, this.stdout, this.stderr] = this.stdio;
    this.#number = spawnCount++;
    this.#limit(options);
    startOperation('spawn', [request], (error, started) => {
      this.#started = error ? 'failed' : started;
      if (error) nextTick(() => this.#fail(spawnError('spawn', request, error.code)));
      else this.#follow(started.pid);
      for (const [fd, pipe] of this.#pipes.entries()) pipe?._open(started?.pipes[fd] ?? -1);
      for (const next of this.#waiting.splice(0)) next();
    })();
  }

  /** In a browser the kernel's answer comes later, so asking before the `spawn` event makes the program wait for it. */
  get pid(): number | undefined {
    if (this.#started) return this.#started === 'failed' ? undefined : this.#started.pid;
    try {
      this.#earlyPid ??= sys('nthChild', this.#number);
    } catch {
      // It did not start, and the `error` event will say why.
    }
    return this.#earlyPid;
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

  #limit({ timeout, killSignal, signal }: ChildOptions): void {
    const timer = timeout ? timers.setTimeout(() => this.kill(killSignal), timeout) : undefined;
    const stopListening = onAbort(signal, () => this.kill(killSignal) && this.emit('error', abortError(signal)));
    this.once('close', () => {
      timer?.close();
      stopListening();
    });
  }

  #follow(pid: number): void {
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
    const open = this.#pipes.slice(1).filter((output) => output !== null && !output.destroyed);
    let left = open.length + 1;
    const closed = (): void => {
      left--;
      if (left === 0) this.emit('close', this.exitCode, this.signalCode);
    };
    for (const output of open) output?.once('close', closed);
    nextTick(() => {
      for (const output of open) if (output?.readableFlowing === null) output.resume();
      closed();
    });
  }
}
