import type { QuickJSContext, QuickJSHandle } from 'quickjs-emscripten-core';
import { SystemError } from '../../../fs/errors.ts';
import type { GuestProcess } from '../../system/process.ts';
import { RestartForInput } from '../../system/view.ts';
import insideSource from '../inside/quickjs/main.ts?script';
import {
  crossesAsText,
  type InsideHooks,
  KEPT_GLOBALS,
  type LoopWait,
  type NodeRequest,
  TEXT_REPLY,
} from '../protocol.ts';
import { libraryCalls } from './library-calls.ts';
import { Operations } from './operations.ts';
import { type DirectArguments, MEMORY_MIB, type QuickJsModule } from './quickjs-module.ts';
import { trackRejections } from './rejections.ts';
import { basicCalls, type WorkerCalls } from './worker-calls.ts';

/**
 * Enough for a depth of about 800 or 10,000 calls. Much more would overflow the worker's stack before QuickJS notices.
 */
const STACK_BYTES = { shallow: 160 * 1024, deep: 2 * 2 ** 20 };
/** A memory cannot shrink, so an engine that has grown beyond this is replaced. */
const MAX_KEPT_BYTES = 128 * 2 ** 20;

/** Reads a worker call in the form that inside/quickjs/bridge.ts gives it. */
function readCall(given: DirectArguments): { name: keyof WorkerCalls; args: unknown[] } {
  const text = given.text(0);
  const jsonStart = text.indexOf('[');
  const [name, ...values] = JSON.parse(text.slice(jsonStart));
  let nextApart = 1;
  const args = [...text.slice(0, jsonStart)].map((letter) => {
    if (letter === 'j') return values.shift();
    return letter === 't' ? given.text(nextApart++) : given.bytes(nextApart++);
  });
  return { name, args };
}

/** Runs programs on QuickJS. Its memory is put back whole after each run, so lasting handles need no disposal. */
export class QuickJsEngine {
  /** The exit status, once the program has ended. Worker calls fail from then on. */
  #status: number | undefined;
  /** What a system call threw to unwind the whole program. */
  #escaped: RestartForInput | undefined;
  readonly #context: QuickJSContext;
  readonly #memory: WebAssembly.Memory;
  readonly #hooks: QuickJSHandle;
  /** The memory as it was before any program ran. */
  readonly #pristine: Uint8Array;
  #calls: WorkerCalls | undefined;
  #proc: GuestProcess | undefined;

  constructor(module: QuickJsModule, hasDeepStack: boolean) {
    const { context, memory, table } = module;
    this.#context = context;
    this.#memory = memory;
    context.runtime.setMaxStackSize(hasDeepStack ? STACK_BYTES.deep : STACK_BYTES.shallow);
    trackRejections(context, memory, table, (promise, reason, isHandled) => {
      if (this.#status !== undefined) return;
      const args = [promise, reason, isHandled ? context.true : context.false];
      context.callMethod(this.#hooks, 'onRejection', args).dispose();
    });
    const natives = {
      callWorker: module.newDirectFunction('callWorker', (args) => this.#callWorker(args)),
      promiseState: context.newFunction('promiseState', (promise) => this.#promiseState(promise)),
      evaluate: context.newFunction('evaluate', (call) => this.#evaluate(call)),
    };
    const script = `(function (exports, ${Object.keys(natives)}) {const natives = {};${KEPT_GLOBALS}${insideSource}\nreturn exports.hooks;})`;
    const main = context.evalCode(script, 'node:internal', { type: 'global', strict: true }).unwrap();
    this.#hooks = context
      .callFunction(main, context.undefined, context.newObject(), ...Object.values(natives))
      .unwrap();
    context.runtime.setInterruptHandler(() => {
      this.#proc?.kernel.flushWhenDue();
      return this.#status !== undefined;
    });
    this.#pristine = new Uint8Array(memory.buffer).slice();
  }

  /** Gives the exit status. Call `reset` before the next run. */
  async run(proc: GuestProcess<NodeRequest>): Promise<number> {
    const operations = new Operations(proc);
    this.#proc = proc;
    this.#calls = { ...basicCalls(proc, operations), ...libraryCalls() };
    this.#turn('launch');
    while (this.#status === undefined) {
      const wait = this.#turn('step');
      if (wait && this.#status === undefined) await operations.pause(wait.ms);
    }
    if (this.#escaped) throw this.#escaped;
    return this.#status;
  }

  /** Forgets the last run, which is far faster than starting again. Gives false if the memory has grown too large to keep. */
  reset(): boolean {
    const bytes = new Uint8Array(this.#memory.buffer);
    if (bytes.length > MAX_KEPT_BYTES) return false;
    bytes.set(this.#pristine);
    bytes.fill(0, this.#pristine.length);
    this.#status = undefined;
    this.#escaped = undefined;
    return true;
  }

  /** Calls a hook, then runs all promise jobs. */
  #turn(name: keyof InsideHooks): LoopWait | undefined {
    const result = this.#context.callMethod(this.#hooks, name, []);
    if (result.error) this.#uncaught(result.error);
    const wait = result.error ? undefined : result.value.consume((handle) => this.#context.dump(handle));
    while (this.#status === undefined && this.#context.runtime.hasPendingJob()) {
      const { error } = this.#context.runtime.executePendingJobs();
      if (error) this.#uncaught(error);
    }
    return wait;
  }

  #uncaught(error: QuickJSHandle): void {
    if (this.#status !== undefined) return;
    const context = this.#context;
    // Without memory for an Error, QuickJS throws null. Converting that to text may fail too, which gives ''.
    const isFull =
      this.#memory.buffer.byteLength > 0.9 * MEMORY_MIB * 2 ** 20 && ['null', ''].includes(context.getString(error));
    // Reporting the error inside QuickJS can fail only for lack of memory.
    if (!isFull && !context.callMethod(this.#hooks, 'onUncaught', [error]).error) return;
    if (this.#status !== undefined) return;
    this.#calls?.write(2, `node: out of memory (limit of ${MEMORY_MIB} MiB)\n`);
    this.#status = 134;
  }

  #promiseState(promise: QuickJSHandle): QuickJSHandle {
    const context = this.#context;
    const state = context.getPromiseState(promise);
    const pair = context.newArray();
    context.newString(state.type).consume((type) => context.setProp(pair, 0, type));
    if (state.type !== 'pending') context.setProp(pair, 1, state.type === 'fulfilled' ? state.value : state.error);
    return pair;
  }

  #evaluate(call: QuickJSHandle) {
    const [source, name] = JSON.parse(this.#context.getString(call));
    return this.#context.evalCode(source, name, { type: 'global' });
  }

  /** Once the program has ended, this throws. The program could catch that, but not the interrupt that follows. */
  #callWorker(given: DirectArguments): Uint8Array | string | undefined {
    const { name, args } = readCall(given);
    if (name === 'exit') this.#status ??= args[0] as number;
    const reply = this.#status === undefined ? this.#replyTo(name, args) : undefined;
    if (this.#status !== undefined) throw new Error('The program has ended.');
    return reply;
  }

  #replyTo(name: keyof WorkerCalls, args: unknown[]): Uint8Array | string | undefined {
    try {
      const value: unknown = Reflect.apply((this.#calls as WorkerCalls)[name], undefined, args);
      if (value === undefined || value instanceof Uint8Array) return value;
      return typeof value === 'string' && crossesAsText(value) ? TEXT_REPLY + value : JSON.stringify({ value });
    } catch (error) {
      if (error instanceof RestartForInput) {
        this.#escaped = error;
        this.#status = 1;
      }
      const { name: kind, message } = error as Error;
      return JSON.stringify({
        failure: { kind, message, code: error instanceof SystemError ? error.code : undefined },
      });
    }
  }
}
