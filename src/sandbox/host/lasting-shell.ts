import type { RunRequest, ShellState, TerminalSize } from '../protocol.ts';
import type { Core } from './core.ts';
import type { Link } from './link.ts';
import { type ExecOptions, Run } from './run.ts';

/** A shell in the engine as the host tracks it: its turns go in order, and a new engine gets it back. */
export class LastingShell {
  readonly id: number;
  state: ShellState;
  size: TerminalSize | undefined;
  current: Run | undefined;
  readonly #core: Core;
  #openOn: Link | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  #closed = false;

  constructor(core: Core, state: ShellState, size?: TerminalSize) {
    this.id = core.takeId();
    this.state = state;
    this.size = size;
    this.#core = core;
  }

  /** The running engine, with this shell open in it. */
  get link(): Link {
    if (this.#closed) throw new Error('The shell has been closed.');
    const { link } = this.#core;
    if (link !== this.#openOn) link.notify('openShell', this.id, this.state, this.size);
    this.#openOn = link;
    return link;
  }

  inTurn<Result>(work: (link: Link) => Promise<Result>): Promise<Result> {
    const result = this.#queue.then(() => work(this.link));
    this.#queue = result.catch(() => {});
    return result;
  }

  run(request: Pick<RunRequest, 'command' | 'log'>, options: ExecOptions): Promise<Run> {
    return this.inTurn(async () => {
      const run = new Run(this.#core, { ...request, shell: this.id }, options);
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
