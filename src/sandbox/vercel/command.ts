// `runCommand` of `@vercel/sandbox`, built on `sandbox.spawn`.
import { resolvePath } from '../../fs/paths.ts';
import { check, isStrings } from '../host/arguments.ts';
import type { EnvVariables, StreamName } from '../protocol.ts';
import type { RunningProgram, SandboxSpawnOptions } from '../running-program.ts';

/** The part of a sandbox's public API that `runCommand` uses. */
export interface ProgramStarter {
  readonly cwd: string;
  readonly limits: { readonly outputBytes: number };
  spawn(program: string, args?: readonly string[], options?: SandboxSpawnOptions): RunningProgram;
}

let nextCommandId = 1;

/** A Node stream fits this. */
interface OutputSink {
  write(data: string): unknown;
}

export interface RunCommandParams {
  readonly cmd: string;
  readonly args?: readonly string[];
  readonly cwd?: string;
  readonly env?: EnvVariables;
  /** There is no root user, so `true` is an error. */
  readonly sudo?: boolean;
  readonly detached?: boolean;
  /** `true` keeps it open for `writeStdin`. */
  readonly stdin?: true | AsyncIterable<string | Uint8Array>;
  readonly stdout?: OutputSink;
  readonly stderr?: OutputSink;
  readonly signal?: AbortSignal;
  /** None for a detached command, and 30,000 otherwise. */
  readonly timeoutMs?: number;
  readonly onStart?: (command: VercelCommand) => void;
}

export type CommandFinished = VercelCommand & { readonly exitCode: number; readonly durationMs: number };

/** A program that `runCommand` started. */
export class VercelCommand {
  readonly cmdId: string;
  readonly cwd: string;
  readonly startedAt = Date.now();
  exitCode: number | null = null;
  durationMs: number | undefined;
  readonly #program: RunningProgram;
  /** What `logs` replays, up to the limit on output. */
  readonly #logs: { stream: StreamName; data: string }[] = [];
  /** How many more characters `#logs` may take. It is below 0 once output has been left out. */
  #logRoom: number;
  #waiters: (() => void)[] = [];

  /** @internal */
  constructor(sandbox: ProgramStarter, params: RunCommandParams) {
    const { cmd, args, env, detached, stdin, signal, timeoutMs = detached ? Infinity : undefined } = params;
    const onOutput = (data: string, stream: StreamName): void => {
      params[stream]?.write(data);
      this.#log(stream, data);
    };
    this.#logRoom = sandbox.limits.outputBytes;
    this.#program = sandbox.spawn(cmd, args, {
      cwd: params.cwd,
      env,
      signal,
      timeoutMs,
      onOutput,
      stdin: stdin && true,
    });
    this.cmdId = `cmd_${nextCommandId++}`;
    this.cwd = resolvePath(sandbox.cwd, params.cwd ?? '.');
    void this.#program.result.then(({ exitCode, durationMs }) => {
      this.exitCode = exitCode;
      this.durationMs = durationMs;
      this.#wakeWaiters();
    });
    if (stdin && stdin !== true) this.#feed(stdin).catch(() => this.kill());
  }

  /** An abort ends the waiting, not the program. */
  async wait({ signal }: { signal?: AbortSignal } = {}): Promise<CommandFinished> {
    while (this.exitCode === null) await this.#nextChange(signal);
    return this as CommandFinished;
  }

  async output(stream: StreamName | 'both' = 'both'): Promise<string> {
    return (await this.#program.result)[stream === 'both' ? 'output' : stream];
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
    this.#program.kill(signal);
  }

  async writeStdin(data: string | Uint8Array): Promise<void> {
    await this.#program.write(data);
  }

  async closeStdin(): Promise<void> {
    await this.#program.endInput();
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
      this.#waiters.push(wake);
      signal?.addEventListener('abort', wake);
    });
    signal?.removeEventListener('abort', wake);
    signal?.throwIfAborted();
  }

  #log(stream: StreamName, data: string): void {
    if (data.length <= this.#logRoom) this.#logs.push({ stream, data });
    else if (this.#logRoom >= 0)
      this.#logs.push({ stream: 'stderr', data: '\n[... later output is left out (limit outputBytes) ...]\n' });
    this.#logRoom -= data.length;
    this.#wakeWaiters();
  }

  #wakeWaiters(): void {
    for (const wake of this.#waiters.splice(0)) wake();
  }
}

export async function runCommand(sandbox: ProgramStarter, params: RunCommandParams): Promise<VercelCommand> {
  const { cmd, args = [], sudo, detached, stdin } = params;
  check(typeof cmd === 'string', 'cmd', 'a string');
  check(isStrings(args), 'args', 'an array of strings');
  check(!sudo, 'sudo', 'false: the sandbox has no root user');
  check(stdin !== true || detached === true, 'stdin', 'a stream, unless the command is detached');
  const command = new VercelCommand(sandbox, params);
  params.onStart?.(command);
  return detached ? command : command.wait();
}
