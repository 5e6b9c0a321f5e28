import release from '@jitl/quickjs-ng-wasmfile-release-sync';
import {
  newQuickJSWASMModuleFromVariant,
  newVariant,
  type QuickJSContext,
  type QuickJSHandle,
} from 'quickjs-emscripten-core';
import { SystemError } from '../../../fs/errors.ts';
import { compactBytes } from '../../../text/bytes.ts';
import { InputWanted } from '../../system/view.ts';
import { type Hooks, KEPT_GLOBALS, type Wait } from '../protocol.ts';
import runtimeSource from '../runtime/quickjs/main.ts?script';
import { TABLE_EXPORT, trackRejections } from './rejections.ts';
import type { System } from './system.ts';

const PAGES_IN_MIB = 16;
/** QuickJS's own memory limit does not hold, but that of the WebAssembly memory does. */
const MEMORY_MIB = 512;
/** About 800 calls, or 10,000. Much more would overflow the worker's own stack before QuickJS notices. */
const STACK_BYTES = { shallow: 160 * 1024, deep: 2 * 2 ** 20 };

/** QuickJS with the runtime loaded. Its memory is put back whole after each run, so lasting handles need no disposal. */
export class Machine {
  /** Set once the program has ended. From then on it can do nothing. */
  status: number | undefined;
  /** What a system call threw to unwind the whole program. */
  escaped: InputWanted | undefined;
  readonly #context: QuickJSContext;
  readonly #memory: WebAssembly.Memory;
  readonly #hooks: QuickJSHandle;
  readonly #track: (isOn: boolean) => void;
  /** The memory as it was with the runtime loaded. */
  readonly #pristine: Uint8Array;
  #system: System | undefined;

  private constructor(
    context: QuickJSContext,
    memory: WebAssembly.Memory,
    table: WebAssembly.Table,
    stackBytes: number,
  ) {
    this.#context = context;
    this.#memory = memory;
    const { runtime } = context;
    runtime.setMaxStackSize(stackBytes);
    const natives = {
      syscall: context.newFunction('syscall', (call, ...buffers) => this.#syscall(call, buffers)),
      promiseState: context.newFunction('promiseState', (promise) => this.#promiseState(promise)),
      evaluate: context.newFunction('evaluate', (call) => this.#evaluate(call)),
    };
    const script = `(function (exports, ${Object.keys(natives)}) {const natives = {};${KEPT_GLOBALS}${runtimeSource}\nreturn exports.hooks;})`;
    const main = context.evalCode(script, 'node:internal', { type: 'global', strict: true }).unwrap();
    this.#hooks = context
      .callFunction(main, context.undefined, context.newObject(), ...Object.values(natives))
      .unwrap();
    this.#track = trackRejections(context, memory, table, (promise, reason, isHandled) => {
      context
        .callMethod(this.#hooks, 'onRejection', [promise, reason, isHandled ? context.true : context.false])
        .dispose();
    });
    this.#pristine = new Uint8Array(memory.buffer).slice();
  }

  static async create(wasm: WebAssembly.Module, hasDeepStack: boolean): Promise<Machine> {
    const memory = new WebAssembly.Memory({ initial: 16 * PAGES_IN_MIB, maximum: MEMORY_MIB * PAGES_IN_MIB });
    let table: WebAssembly.Table | undefined;
    const instantiateWasm = (imports: WebAssembly.Imports, done: (instance: WebAssembly.Instance) => void) => {
      const instance = new WebAssembly.Instance(wasm, imports);
      table = instance.exports[TABLE_EXPORT] as WebAssembly.Table;
      done(instance);
      return instance.exports;
    };
    const variant = newVariant(release, { wasmMemory: memory, emscriptenModule: { instantiateWasm } });
    const context = (await newQuickJSWASMModuleFromVariant(variant)).newContext();
    return new Machine(context, memory, table as WebAssembly.Table, STACK_BYTES[hasDeepStack ? 'deep' : 'shallow']);
  }

  /** Forgets the last run, which is far faster than loading the runtime again. Memory that has grown cannot shrink. */
  reset(): boolean {
    if (this.#memory.buffer.byteLength > this.#pristine.length) return false;
    this.#context.runtime.removeInterruptHandler();
    new Uint8Array(this.#memory.buffer).set(this.#pristine);
    this.status = undefined;
    this.escaped = undefined;
    return true;
  }

  launch(system: System): void {
    this.#track(true);
    this.#system = system;
    this.#turn('launch');
  }

  step(): Wait | undefined {
    return this.status === undefined ? this.#turn('step') : undefined;
  }

  /** Calls a hook, then runs all promise jobs. */
  #turn(name: keyof Hooks): Wait | undefined {
    const result = this.#context.callMethod(this.#hooks, name, []);
    if (result.error) this.#uncaught(result.error);
    const wait = result.error ? undefined : result.value.consume((handle) => this.#context.dump(handle));
    while (this.status === undefined && this.#context.runtime.hasPendingJob()) {
      const { error } = this.#context.runtime.executePendingJobs();
      if (error) this.#uncaught(error);
    }
    return wait;
  }

  #uncaught(error: QuickJSHandle): void {
    if (this.status !== undefined) return;
    const context = this.#context;
    // With no memory left for an error, QuickJS throws null, and may have none for that word either.
    const isFull =
      this.#memory.buffer.byteLength > 0.9 * MEMORY_MIB * 2 ** 20 && ['null', ''].includes(context.getString(error));
    // Nothing else keeps the runtime from telling of an error itself.
    if (!isFull && !context.callMethod(this.#hooks, 'onUncaught', [error]).error) return;
    if (this.status !== undefined) return;
    this.#system?.write(2, `node: out of memory (limit of ${MEMORY_MIB} MiB)\n`);
    this.status = 134;
  }

  /** A program could catch this error and go on, but not the interrupt that follows. */
  #halt(): never {
    this.#track(false);
    this.#context.runtime.setInterruptHandler(() => true);
    throw new Error('The program has ended.');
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

  /** Takes `[name, arguments, places]` as JSON, and apart from that the bytes for those places. Gives bytes, or JSON. */
  #syscall(call: QuickJSHandle, buffers: QuickJSHandle[]): QuickJSHandle {
    const context = this.#context;
    const [name, args, places] = JSON.parse(context.getString(call));
    if (name === 'exit') this.status ??= args[0];
    if (this.status !== undefined) return this.#halt();
    for (const [index, buffer] of buffers.entries())
      args[places[index]] = context.getArrayBuffer(buffer).consume(({ value }) => value.slice());
    let reply: object;
    try {
      const value: unknown = Reflect.apply((this.#system as System)[name as keyof System], this.#system, args);
      if (value === undefined) return context.undefined;
      if (value instanceof Uint8Array) return context.newArrayBuffer(compactBytes(value).buffer);
      reply = { value };
    } catch (error) {
      if (error instanceof InputWanted) {
        [this.escaped, this.status] = [error, 1];
        return this.#halt();
      }
      const { name: kind, message } = error as Error;
      reply = { failure: { kind, message, code: error instanceof SystemError ? error.code : undefined } };
    }
    return context.newString(JSON.stringify(reply));
  }
}
