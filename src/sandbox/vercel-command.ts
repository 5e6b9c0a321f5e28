import { compactBytes } from '../text/bytes.ts';
import { toBytes } from '../text/codec.ts';
import { check, checkPlace, isStrings } from './host/arguments.ts';
import type { Core } from './host/core.ts';
import { Run } from './host/run.ts';
import type { StreamName, Variables } from './protocol.ts';

/** As much of a Node stream as is needed. */
interface Sink {
  write(data: string): unknown;
}

export interface RunCommandParams {
  readonly cmd: string;
  readonly args?: readonly string[];
  readonly cwd?: string;
  readonly env?: Variables;
  /** There is no root user, so `true` is an error. */
  readonly sudo?: boolean;
  readonly detached?: boolean;
  /** `true` keeps it open for `writeStdin`. */
  readonly stdin?: true | AsyncIterable<string | Uint8Array>;
  readonly stdout?: Sink;
  readonly stderr?: Sink;
  readonly signal?: AbortSignal;
  /** None for a detached command, and 30,000 otherwise. */
  readonly timeoutMs?: number;
  readonly onStart?: (command: Command) => void;
}

export type CommandFinished = Command & { readonly exitCode: number; readonly durationMs: number };

/** A program that `runCommand` started. */
export class Command {
  readonly cmdId: string;
  readonly cwd: string;
  readonly startedAt = Date.now();
  exitCode: number | null = null;
  durationMs: number | undefined;
  readonly #run: Run;
  /** What `logs` replays, up to the limit on output. */
  readonly #logs: { stream: StreamName; data: string }[] = [];
  #logSize = 0;
  #changed: (() => void)[] = [];

  /** @internal */
  constructor(core: Core, cwd: string, params: RunCommandParams) {
    const { cmd, args = [], env, sudo, detached, stdin, signal, timeoutMs = detached ? Infinity : undefined } = params;
    check(typeof cmd === 'string', 'cmd', 'a string');
    check(isStrings(args), 'args', 'an array of strings');
    check(!sudo, 'sudo', 'false: the sandbox has no root user');
    check(stdin !== true || detached === true, 'stdin', 'a stream, unless the command is detached');
    checkPlace(params);
    const onOutput = (data: string, stream: StreamName): void => {
      params[stream]?.write(data);
      const room = core.limits.outputBytes - this.#logSize;
      this.#logSize += data.length;
      if (data.length <= room) this.#logs.push({ stream, data });
      else if (room >= 0)
        this.#logs.push({ stream: 'stderr', data: '\n[... later output is left out (limit outputBytes) ...]\n' });
      this.#announce();
    };
    this.#run = new Run(
      core,
      { command: [cmd, ...args], stdin: stdin && 'open' },
      { cwd, env, signal, timeoutMs, onOutput },
    );
    this.cmdId = `cmd_${this.#run.id}`;
    this.cwd = cwd;
    void this.#run.result.then(({ exitCode, durationMs }) => {
      this.exitCode = exitCode;
      this.durationMs = durationMs;
      this.#announce();
    });
    if (stdin && stdin !== true) this.#feed(stdin).catch(() => this.kill());
  }

  /** An abort ends the waiting, not the program. */
  async wait({ signal }: { signal?: AbortSignal } = {}): Promise<CommandFinished> {
    while (this.exitCode === null) await this.#nextChange(signal);
    return this as CommandFinished;
  }

  async output(stream: StreamName | 'both' = 'both'): Promise<string> {
    return (await this.#run.result)[stream === 'both' ? 'output' : stream];
  }

  stdout(): Promise<string> {
    return this.output('stdout');
  }

  stderr(): Promise<string> {
    return this.output('stderr');
  }

  async *logs({ signal }: { signal?: AbortSignal } = {}): AsyncGenerator<{ stream: StreamName; data: string }> {
    for (let next = 0; next < this.#logs.length || this.exitCode === null; ) {
      if (next < this.#logs.length) yield this.#logs[next++];
      else await this.#nextChange(signal);
    }
  }

  async kill(signal: string | number = 'SIGTERM'): Promise<void> {
    this.#run.signal(String(signal));
  }

  async writeStdin(data: string | Uint8Array): Promise<void> {
    await this.#run.link.request('writeInput', this.#run.id, compactBytes(toBytes(data)).slice());
  }

  async closeStdin(): Promise<void> {
    await this.#run.link.request('writeInput', this.#run.id, null);
  }

  async #feed(source: AsyncIterable<string | Uint8Array>): Promise<void> {
    for await (const data of source) {
      if (this.exitCode !== null) return;
      await this.writeStdin(data);
    }
    await this.closeStdin();
  }

  async #nextChange(signal: AbortSignal | undefined): Promise<void> {
    signal?.throwIfAborted();
    let wake = (): void => {};
    await new Promise<void>((resolve) => {
      wake = resolve;
      this.#changed.push(wake);
      signal?.addEventListener('abort', wake);
    });
    signal?.removeEventListener('abort', wake);
    signal?.throwIfAborted();
  }

  #announce(): void {
    for (const resolve of this.#changed.splice(0)) resolve();
  }
}
