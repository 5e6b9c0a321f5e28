import type { Policy } from '../../kernel/policy.ts';
import { encode, toBytes } from '../../text/codec.ts';
import type { EnvVariables, RunReply, RunRequest, StreamName } from '../protocol.ts';
import { check, checkKeys, checkPlace, isData } from './arguments.ts';
import { type EngineLink, EngineLost } from './engine-link.ts';
import type { SandboxHost } from './sandbox-host.ts';
import { StreamDecoder, Transcript } from './transcript.ts';

export interface ExecOptions {
  /** 30,000 by default; `Infinity` for none. A time-out gives exit code 124. */
  readonly timeoutMs?: number;
  /** An abort gives exit code 130. */
  readonly signal?: AbortSignal;
  readonly stdin?: string | Uint8Array;
  readonly cwd?: string;
  readonly env?: EnvVariables;
  /** Gets output as it is written. While a promise that it returns is pending, a fast writer is held back. */
  readonly onOutput?: (text: string, stream: StreamName) => unknown;
  /** What to refuse, in this call and in all that it starts. */
  readonly policy?: Policy;
  /** A name of your choice for whoever makes this call. `diff` and `undo` can pick out the changes that carry it. */
  readonly author?: string;
}

export interface ExecResult {
  readonly stdout: string;
  readonly stderr: string;
  /** Both streams, in the order written. */
  readonly output: string;
  readonly exitCode: number;
  readonly timedOut: boolean;
  readonly durationMs: number;
  /** The output passed `limits.outputBytes`, so its middle is left out. */
  readonly truncated: boolean;
  /** The reasons for which the policy refused something. */
  readonly refusals: readonly string[];
  /** The programs that were asked for and do not exist. */
  readonly missingPrograms: readonly string[];
}

interface RunOptions extends ExecOptions {
  /** Gets the output as it was written, invalid UTF-8 included. */
  readonly onBytes?: (bytes: Uint8Array, stream: StreamName) => unknown;
  /** The input comes by `writeInput`, and not from `stdin`. */
  readonly keepsInputOpen?: boolean;
}

type CallRequest = Pick<RunRequest, 'command' | 'shell' | 'log'>;

const TIMED_OUT = 124;
const ABORTED = 130;
const KILLED = 137;
const WATCHDOG_MS = 1000;
const MAX_TIMER_MS = 2 ** 31 - 1;

export function checkExec(command: unknown, options: ExecOptions): void {
  check(typeof command === 'string', 'script', 'a string');
  checkKeys(options, 'options', ['timeoutMs', 'signal', 'stdin', 'cwd', 'env', 'onOutput', 'policy', 'author']);
  checkPlace(options);
  const { timeoutMs = 1, signal, stdin = '', onOutput, policy = [], author = '' } = options;
  check(typeof timeoutMs === 'number' && timeoutMs > 0, 'timeoutMs', 'a number above 0');
  check(signal === undefined || typeof signal?.addEventListener === 'function', 'signal', 'an AbortSignal');
  check(typeof author === 'string', 'author', 'a string');
  check(isData(stdin), 'stdin', 'a string or Uint8Array');
  check(onOutput === undefined || typeof onOutput === 'function', 'onOutput', 'a function');
  check(
    Array.isArray(policy) && policy.every((rule) => typeof rule?.reason === 'string'),
    'policy',
    'an array of rules with a reason',
  );
}

/**
 * One call as the host follows it: it gathers the output, and keeps the time-out. If the engine does not answer a
 * signal or an abort within `WATCHDOG_MS`, its worker is replaced.
 */
export class RunningCall {
  readonly #id: number;
  readonly #link: EngineLink;
  readonly result: Promise<ExecResult & Pick<RunReply, 'pid' | 'state'>>;
  #abortedWith: number | undefined;

  constructor(host: SandboxHost, request: CallRequest, options: RunOptions) {
    this.#id = host.takeId();
    this.#link = host.link;
    this.result = this.#follow(host, request, options);
  }

  /** `null` ends the input. Settles when the reader has room for more. */
  writeInput(bytes: Uint8Array | null): Promise<void> {
    return this.#link.request('writeInput', this.#id, bytes);
  }

  signal(name: string): void {
    this.#link.watch(this.#link.request('signal', this.#id, name), WATCHDOG_MS);
  }

  abort(status: number): void {
    this.#abortedWith ??= status;
    this.#link.watch(this.#link.request('abort', this.#id, status), WATCHDOG_MS);
  }

  async #follow(host: SandboxHost, request: CallRequest, options: RunOptions): RunningCall['result'] {
    const { timeoutMs = 30_000, signal, stdin, cwd, env, onOutput, policy, author } = options;
    const startedAt = performance.now();
    const transcript = new Transcript(host.limits.outputBytes);
    const live = onOutput && new StreamDecoder();
    const output = (stream: StreamName, bytes: Uint8Array): unknown => {
      transcript.add(stream, bytes);
      const text = live?.decode(stream, bytes);
      const shown = text && onOutput?.(text, stream);
      return options.onBytes?.(bytes, stream) ?? shown;
    };
    const stopListening = host.listenToStream(this.#id, { output });
    const onAbort = (): void => this.abort(ABORTED);
    const timer = timeoutMs <= MAX_TIMER_MS ? setTimeout(() => this.abort(TIMED_OUT), timeoutMs) : undefined;
    signal?.addEventListener('abort', onAbort);
    let reply: RunReply = { exitCode: ABORTED, refusals: [], missingPrograms: [] };
    try {
      const input = stdin === undefined ? undefined : new Uint8Array(toBytes(stdin));
      const origin = { id: this.#id, author, checkpoint: host.checkpoints.latestId };
      if (!signal?.aborted)
        reply = await this.#link.request('run', {
          ...origin,
          stdin: options.keepsInputOpen ? 'open' : input,
          cwd,
          env,
          policy,
          ...request,
        });
    } catch (error) {
      if (!(error instanceof EngineLost)) throw error;
      output(
        'stderr',
        encode(`tabshell: ${error.message} Running processes are gone; the files of finished calls are kept.\n`),
      );
      reply = { ...reply, exitCode: this.#abortedWith ?? KILLED };
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', onAbort);
      stopListening();
    }
    if (host.saved) await host.saved;
    const timedOut = this.#abortedWith === TIMED_OUT && reply.exitCode === TIMED_OUT;
    const durationMs = performance.now() - startedAt;
    const { exitCode, refusals } = reply;
    host.emit('call', { command: request.command, author, exitCode, timedOut, durationMs, refusals });
    return Object.assign(transcript.read(), reply, { timedOut, durationMs });
  }
}

export async function resultOf(call: RunningCall): Promise<ExecResult> {
  const { pid: _pid, state: _state, ...result } = await call.result;
  return result;
}
