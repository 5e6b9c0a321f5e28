import { SystemError } from '../../../fs/errors.ts';
import { sleepNow } from '../../../platform/mailbox.ts';
import type { GuestProcess } from '../../system/process.ts';
import { type Hooks, KEPT_GLOBALS, type Natives, type NodeRequest } from '../protocol.ts';
import runtimeSource from '../runtime/browser/main.ts?script';
import { Operations } from './operations.ts';
import { createSystem, type System } from './system.ts';

// biome-ignore lint/security/noGlobalEval: running the program's code is this file's job, and the frame contains it
const globalEval = globalThis.eval;

const evaluate: Natives['evaluate'] = (source, name) => globalEval(`${source}\n//# sourceURL=${name}`);

const { scheduler } = globalThis as { scheduler?: { postTask(task: () => void): Promise<void> } };
const tasks = new MessageChannel();

/** Settles once all promise jobs have run. A message to itself does that too, at several times the cost. */
const nextTask = (): Promise<unknown> =>
  scheduler?.postTask(() => {}) ??
  new Promise((resolve) => {
    tasks.port1.onmessage = resolve;
    tasks.port2.postMessage(null);
  });

/** Runs one program in this worker's own global scope. */
export class BrowserEngine {
  readonly #hooks: Hooks;
  #system: System | undefined;
  #operations: Operations | undefined;

  /** Loads the runtime, which takes the browser's own globals away. */
  constructor() {
    const hear = (event: Event, tell: () => void): void => {
      event.preventDefault();
      this.#turn(tell);
      this.#operations?.wake();
    };
    self.addEventListener('error', (event) => hear(event, () => this.#hooks.onUncaught(event.error)));
    for (const type of ['unhandledrejection', 'rejectionhandled'] as const) {
      self.addEventListener(type, (event) =>
        hear(event, () => this.#hooks.onRejection(event.promise, event.reason, type === 'rejectionhandled')),
      );
    }
    const natives: Natives = { call: (name, args) => this.#call(name, args), evaluate };
    const load = evaluate(
      `(function (exports, natives) {${KEPT_GLOBALS}${runtimeSource}\nreturn exports.hooks;})`,
      'node:internal',
    );
    this.#hooks = (load as (exports: object, natives: Natives) => Hooks)({}, natives);
  }

  /** Never settles: the kernel ends this worker when the program exits. */
  async run(proc: GuestProcess<NodeRequest>): Promise<never> {
    const hooks = this.#hooks;
    const operations = new Operations(proc);
    function exit(status: number): never {
      proc.exit(status);
      // The program could catch anything that was thrown, and go on.
      for (;;) sleepNow(Infinity);
    }
    proc.kernel.view?.forbidRestart();
    this.#operations = operations;
    this.#system = { ...createSystem(proc, operations), exit };
    this.#turn(hooks.launch);
    for (;;) {
      do await nextTask();
      while (this.#turn(hooks.runTicks) !== false);
      // The browser tells of unhandled rejections in a task of its own, which this one follows.
      await nextTask();
      for (let wait = this.#turn(hooks.step); wait; wait = this.#turn(hooks.step)) {
        await operations.pause(wait.ms);
        if (wait.ms === 0) await nextTask();
      }
    }
  }

  #turn<Result>(hook: () => Result): Result | undefined {
    try {
      return hook();
    } catch (error) {
      this.#hooks.onUncaught(error);
      return undefined;
    }
  }

  #call(name: string, args: unknown[]): unknown {
    try {
      return Reflect.apply((this.#system as System)[name as keyof System], undefined, args);
    } catch (error) {
      throw error instanceof SystemError ? Object.assign(new Error(error.message), { code: error.code }) : error;
    }
  }
}
