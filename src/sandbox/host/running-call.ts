import { encode, toBytes } from '../../text/codec.ts';
import type { RunReply, RunRequest, StreamName } from '../protocol.ts';
import { type EngineLink, EngineLost } from './engine-link.ts';
import type { ExecOptions, ExecResult } from './exec-options.ts';
import type { SandboxHost } from './sandbox-host.ts';
import { StreamDecoder } from './stream-decoder.ts';
import { Transcript } from './transcript.ts';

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
