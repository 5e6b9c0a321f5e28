import type { RunRequest, ShellEnvironment, TerminalSize } from '../protocol.ts';
import type { EngineLink } from './engine-link.ts';
import type { ExecOptions } from './exec-options.ts';
import { RunningCall } from './running-call.ts';
import type { SandboxHost } from './sandbox-host.ts';

/**
 * The host's handle on a lasting shell. It runs the shell's calls in order, and opens the shell again in a new engine.
 */
export class LastingShell {
  readonly id: number;
  state: ShellEnvironment;
  size: TerminalSize | undefined;
  current: RunningCall | undefined;
  readonly #host: SandboxHost;
  #openOn: EngineLink | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  #closed = false;

  constructor(host: SandboxHost, state: ShellEnvironment, size?: TerminalSize) {
    this.id = host.takeId();
    this.state = state;
    this.size = size;
    this.#host = host;
  }

  /** The running engine, with this shell open in it. */
  get link(): EngineLink {
    if (this.#closed) throw new Error('The shell has been closed.');
    const { link } = this.#host;
    if (link !== this.#openOn) link.notify('openShell', this.id, this.state, this.size);
    this.#openOn = link;
    return link;
  }

  inTurn<Result>(work: (link: EngineLink) => Promise<Result>): Promise<Result> {
    const result = this.#queue.then(() => work(this.link));
    this.#queue = result.catch(() => {});
    return result;
  }

  run(request: Pick<RunRequest, 'command' | 'log'>, options: ExecOptions): Promise<RunningCall> {
    return this.inTurn(async () => {
      const run = new RunningCall(this.#host, { ...request, shell: this.id }, options);
      this.current = run;
      const { state } = await run.result;
      this.state = state ?? this.state;
      this.current = undefined;
      return run;
    });
  }

  close(): void {
    this.#closed = true;
    this.#openOn?.notify('closeShell', this.id);
  }
}
