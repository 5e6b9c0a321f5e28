// QuickJS's WebAssembly module, and a cheap way for its programs to call the worker.
import release from '@jitl/quickjs-ng-wasmfile-release-sync';
import {
  type BorrowedHeapCharPointer,
  type JSContextPointer,
  type JSValueConstPointer,
  type JSValuePointer,
  type JSVoidPointer,
  newQuickJSWASMModuleFromVariant,
  newVariant,
  type QuickJSContext,
  type QuickJSEmscriptenModule,
  type QuickJSFFI,
  type QuickJSHandle,
} from 'quickjs-emscripten-core';
import { TABLE_EXPORT } from './rejections.ts';

const PAGES_IN_MIB = 16;
/** QuickJS's own memory limit does not hold, but that of the WebAssembly memory does. */
export const MEMORY_MIB = 512;

const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
const encoder = new TextEncoder();

/** The arguments of a call from QuickJS, which hold only during that call. */
export interface DirectArguments {
  /** The argument must be a well-formed string without NUL. */
  text(index: number): string;
  /** A copy of an argument that is an ArrayBuffer. */
  bytes(index: number): Uint8Array;
}

/** Gives bytes, which arrive as an ArrayBuffer, or a well-formed string without NUL, or nothing. */
export type DirectFunction = (args: DirectArguments) => Uint8Array | string | undefined;

export class QuickJsModule {
  readonly context: QuickJSContext;
  readonly memory: WebAssembly.Memory;
  readonly table: WebAssembly.Table;
  readonly #module: QuickJSEmscriptenModule;
  readonly #ffi: QuickJSFFI;
  #bytes = new Uint8Array();

  private constructor(
    quickJs: Awaited<ReturnType<typeof newQuickJSWASMModuleFromVariant>>,
    module: QuickJSEmscriptenModule,
    memory: WebAssembly.Memory,
    table: WebAssembly.Table,
  ) {
    this.context = quickJs.newContext();
    this.memory = memory;
    this.table = table;
    this.#module = module;
    this.#ffi = quickJs.getFFI() as QuickJSFFI;
  }

  /** `wasm` must have gone through `exportTable`. */
  static async load(wasm: WebAssembly.Module): Promise<QuickJsModule> {
    const memory = new WebAssembly.Memory({ initial: 16 * PAGES_IN_MIB, maximum: MEMORY_MIB * PAGES_IN_MIB });
    let table: WebAssembly.Table | undefined;
    let module: QuickJSEmscriptenModule | undefined;
    function instantiateWasm(imports: WebAssembly.Imports, done: (instance: WebAssembly.Instance) => void) {
      const instance = new WebAssembly.Instance(wasm, imports);
      table = instance.exports[TABLE_EXPORT] as WebAssembly.Table;
      done(instance);
      return instance.exports;
    }
    const variant = newVariant(release, { wasmMemory: memory, emscriptenModule: { instantiateWasm } });
    const loadModule = (await variant.importModuleLoader()) as () => Promise<QuickJSEmscriptenModule>;
    const quickJs = await newQuickJSWASMModuleFromVariant({
      ...variant,
      importModuleLoader: async () => async () => {
        module = await loadModule();
        return module;
      },
    });
    return new QuickJsModule(quickJs, module as QuickJSEmscriptenModule, memory, table as WebAssembly.Table);
  }

  /**
   * As `context.newFunction`, which wraps each argument in a handle and converts text character by character. This goes
   * by the bindings' lower interface, at a fifth of the cost. What `work` throws becomes an Error in QuickJS.
   */
  newDirectFunction(name: string, work: DirectFunction): QuickJSHandle {
    const { callbacks } = this.#module;
    const { callFunction } = callbacks;
    let ownId: number | undefined;
    let failure: unknown;
    // The ordinary function is reached only after `work` has failed, to throw its error inside QuickJS.
    const handle = this.context.newFunction(name, () => {
      if (failure !== undefined) throw failure;
    });
    callbacks.callFunction = (asyncify, context, self, count, list, id) => {
      if (id === ownId) {
        try {
          return this.#toValue(context, work(this.#argumentsAt(context, list)));
        } catch (error) {
          failure = error;
        }
      }
      // The first call is the one below, and tells the function's id.
      ownId ??= id;
      return callFunction(asyncify, context, self, count, list, id);
    };
    this.context.callFunction(handle, this.context.undefined).dispose();
    return handle;
  }

  /** The memory as it is now. Any call into QuickJS may move it. */
  get #heap(): Uint8Array {
    if (this.#bytes.length === 0) this.#bytes = new Uint8Array(this.memory.buffer);
    return this.#bytes;
  }

  #argumentsAt(context: JSContextPointer, list: JSValueConstPointer): DirectArguments {
    const ffi = this.#ffi;
    return {
      text: (index) => {
        const start = checked(ffi.QTS_GetString(context, ffi.QTS_ArgvGetJSValueConstPointer(list, index)));
        const text = decoder.decode(this.#heap.subarray(start, this.#heap.indexOf(0, start)));
        ffi.QTS_FreeCString(context, start);
        return text;
      },
      bytes: (index) => {
        const value = ffi.QTS_ArgvGetJSValueConstPointer(list, index);
        const length = ffi.QTS_GetArrayBufferLength(context, value);
        if (length === 0) return new Uint8Array();
        const start = checked(ffi.QTS_GetArrayBuffer(context, value));
        const bytes = this.#heap.slice(start, start + length);
        this.#module._free(start);
        return bytes;
      },
    };
  }

  #toValue(context: JSContextPointer, result: ReturnType<DirectFunction>): JSValuePointer {
    if (result === undefined) return 0 as JSValuePointer;
    const bytes = typeof result === 'string' ? encoder.encode(result) : result;
    const start: number = checked(this.#module._malloc(bytes.length + 1));
    this.#heap.set(bytes, start);
    this.#heap[start + bytes.length] = 0;
    // An ArrayBuffer takes its memory over, while a string is a copy.
    if (typeof result !== 'string') return this.#ffi.QTS_NewArrayBuffer(context, start as JSVoidPointer, bytes.length);
    const value = this.#ffi.QTS_NewString(context, start as BorrowedHeapCharPointer);
    this.#module._free(start);
    return value;
  }
}

function checked<Pointer extends number>(pointer: Pointer): Pointer {
  if (pointer === 0) throw Object.assign(new Error('out of memory'), { name: 'InternalError' });
  return pointer;
}
