import { SystemError } from '../../../fs/errors.ts';
import { sleepNow } from '../../../platform/mailbox.ts';
import type { GuestProcess } from '../../system/process.ts';
import insideSource from '../inside/browser/main.ts?script';
import { type InsideHooks, KEPT_GLOBALS, type Natives, type NodeRequest } from '../protocol.ts';
import { Operations } from './operations.ts';
import { basicCalls } from './worker-calls.ts';

// biome-ignore lint/security/noGlobalEval: running the program's code is this file's job, and the frame contains it
const globalEval = globalThis.eval;

const evaluate: Natives['evaluate'] = (source, name) => globalEval(`${source}\n//# sourceURL=${name}`);

/** The groups of library-calls.ts, most used first. The bundler makes each `require` run its file on first use. */
const LIBRARY_CALLS: readonly (() => object)[] = [
  () => require('./syntax/index.ts').SYNTAX_CALLS,
  () => require('./crypto/hashes.ts').HASH_CALLS,
  () => require('./compression.ts').compressionCalls(),
  () => require('./syntax/typescript.ts').TYPESCRIPT_CALLS,
  () => require('./crypto/ciphers.ts').CIPHER_CALLS,
  () => require('./crypto/keys.ts').KEY_CALLS,
  () => require('./crypto/signatures.ts').SIGNATURE_CALLS,
];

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
  readonly #hooks: InsideHooks;
  readonly #calls: Record<string, (...args: never[]) => unknown> = Object.create(null);
  readonly #unloadedGroups = LIBRARY_CALLS.values();
  #operations: Operations | undefined;

  /** Loads the code of inside/, which hides the browser's own globals. */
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
      `(function (exports, natives) {${KEPT_GLOBALS}${insideSource}\nreturn exports.hooks;})`,
      'node:internal',
    );
    this.#hooks = (load as (exports: object, natives: Natives) => InsideHooks)({}, natives);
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
    Object.assign(this.#calls, basicCalls(proc, operations), { exit });
    this.#turn(hooks.launch);
    for (;;) {
      do await nextTask();
      while (this.#turn(hooks.runTicks) !== false);
      // The browser reports unhandled rejections in a task of its own, so wait for one more task.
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
    while (!this.#calls[name]) {
      const load = this.#unloadedGroups.next().value;
      if (!load) throw new Error(`The worker call ${name} is in no group that the browser's engine loads.`);
      Object.assign(this.#calls, load());
    }
    try {
      return Reflect.apply(this.#calls[name], undefined, args);
    } catch (error) {
      throw error instanceof SystemError ? Object.assign(new Error(error.message), { code: error.code }) : error;
    }
  }
}
