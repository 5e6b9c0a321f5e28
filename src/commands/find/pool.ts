import { CommandError, type OpenFile, PARK, type Process, type Task } from '../../kernel/index.ts';
import { launch } from '../shared/launch.ts';

const STATUS = { someFailed: 123, gaveUp: 124, signalled: 125 };

/** The commands that xargs has running. */
export class CommandPool {
  /** The exit status of xargs, given the commands that have ended so far. */
  status = 0;
  readonly #proc: Process;
  readonly #size: number;
  readonly #stdin: OpenFile | undefined;
  readonly #slotVariable: string | undefined;
  readonly #running = new Map<number, { child: Process; name: string }>();

  constructor(proc: Process, size: number, stdin: OpenFile | undefined, slotVariable: string | undefined) {
    this.#proc = proc;
    // Half of the process limit is left for the processes that the commands start.
    this.#size = Math.min(size || Infinity, Math.ceil(proc.limits.processes / 2));
    this.#stdin = stdin;
    this.#slotVariable = slotVariable;
  }

  /** Starts a command, and waits until there is room for another. */
  *start(argv: string[]): Task {
    const proc = this.#proc;
    let slot = 0;
    while (this.#running.has(slot)) slot++;
    const env = this.#slotVariable === undefined ? undefined : new Map(proc.env).set(this.#slotVariable, String(slot));
    const child = launch(argv[0], () => proc.spawn(argv, { stdin: this.#stdin, env }));
    this.#running.set(slot, { child, name: argv[0] });
    yield* this.waitUntil(this.#size - 1);
  }

  /** Waits until at most `count` run. Throws where one ends in a way that must stop xargs. */
  *waitUntil(count: number): Task {
    for (;;) {
      for (const [slot, { child, name }] of this.#running) {
        if (child.status === undefined) continue;
        this.#running.delete(slot);
        if (child.endSignal)
          throw new CommandError(`${name}: terminated by signal ${child.endSignal}`, STATUS.signalled);
        if (child.status === 255) throw new CommandError(`${name}: exited with status 255; aborting`, STATUS.gaveUp);
        if (child.status !== 0) this.status = STATUS.someFailed;
      }
      if (this.#running.size <= count) return;
      for (const { child } of this.#running.values()) child.changed.add(this.#proc);
      yield PARK;
    }
  }

  /** Waits for the rest after a failure, however they end. */
  *abandon(): Task {
    for (const { child } of this.#running.values()) yield* this.#proc.wait(child);
  }
}
