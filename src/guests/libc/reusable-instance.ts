// A worker keeps its WebAssembly instance, and restores the memory, the stack and the table after each run.
// Instantiating a large program takes as long as a short run of it, and a new instance loses the JavaScript engine's
// optimizations.
import { restoreTable } from './function-table.ts';
import { forwardingTo } from './glue.ts';
import { type Imports, linkImports, missingImport } from './program.ts';

/** Neither a memory nor a table can shrink, so an instance that has grown beyond these is dropped. */
const MAX_KEPT_BYTES = 64 * 2 ** 20;
const MAX_ADDED_SLOTS = 200;

/** What is needed of a program that Emscripten built. `memory` is there even if the program imports it. */
export interface EmscriptenExports {
  readonly memory: WebAssembly.Memory;
  readonly __indirect_function_table: WebAssembly.Table;
  emscripten_stack_get_current(): number;
  _emscripten_stack_restore(pointer: number): void;
  /** Only a program that can move its stack has these. */
  emscripten_stack_init?(): void;
  emscripten_stack_get_end?(): number;
}

export interface InstanceOptions {
  /** For a program that imports its memory. */
  createMemory?(): WebAssembly.Memory;
  /** For a minified program: the real name of each import and export. */
  readonly importNames?: Readonly<Record<string, string>>;
  readonly exportNames?: Readonly<Record<string, string>>;
}

interface KeptInstance<Exports> {
  readonly exports: Exports;
  readonly forwarders: ReadonlyMap<string, ReturnType<typeof forwardingTo>>;
  /** The program's data as it was at first. All memory after it was zero. */
  readonly data: Uint8Array;
  readonly stackPointer: number;
  readonly ownSlots: number;
}

export class ReusableInstance<Exports extends EmscriptenExports> {
  readonly #module: WebAssembly.Module;
  readonly #options: InstanceOptions;
  #kept: KeptInstance<Exports> | undefined;

  constructor(module: WebAssembly.Module, options: InstanceOptions = {}) {
    this.#module = module;
    this.#options = options;
  }

  /**
   * Gives the exports of an instance that is as good as new, before its constructors have run. Each run must supply the
   * same imports, and `reset` must be called between two runs.
   */
  async start(imports: Imports): Promise<Exports> {
    this.#kept ??= await this.#instantiate(imports);
    for (const [name, { pointAt }] of this.#kept.forwarders) pointAt(imports[name]);
    return this.#kept.exports;
  }

  reset(): void {
    if (!this.#kept) return;
    const { exports, data, stackPointer, ownSlots } = this.#kept;
    const bytes = new Uint8Array(exports.memory.buffer);
    const table = exports.__indirect_function_table;
    if (bytes.length > MAX_KEPT_BYTES || table.length > ownSlots + MAX_ADDED_SLOTS) {
      this.#kept = undefined;
      return;
    }
    bytes.set(data);
    bytes.fill(0, data.length);
    exports.emscripten_stack_init?.();
    exports._emscripten_stack_restore(stackPointer);
    restoreTable(table, ownSlots);
  }

  async #instantiate(imports: Imports): Promise<KeptInstance<Exports>> {
    const { createMemory, importNames, exportNames } = this.#options;
    const memory = createMemory?.();
    const forwarders = new Map<string, ReturnType<typeof forwardingTo>>();
    const linked = linkImports(this.#module, (declared) => {
      const name = importNames?.[declared] ?? declared;
      if (name === 'memory') return memory;
      if (!imports[name]) return missingImport(name);
      if (!forwarders.has(name)) forwarders.set(name, forwardingTo(imports[name]));
      return forwarders.get(name)?.forwarder;
    });
    const instance = await WebAssembly.instantiate(this.#module, linked);
    const renamed = Object.entries(exportNames ?? {}).map(([declared, name]) => [name, instance.exports[declared]]);
    const added = Object.fromEntries(memory ? [...renamed, ['memory', memory]] : renamed);
    const exports: Exports = renamed.length > 0 || memory ? { ...instance.exports, ...added } : instance.exports;

    // Emscripten puts the data first, then the stack, which grows down, and then the heap.
    exports.emscripten_stack_init?.();
    const stackPointer = exports.emscripten_stack_get_current();
    const data = new Uint8Array(exports.memory.buffer).slice(0, exports.emscripten_stack_get_end?.() || stackPointer);
    return { exports, forwarders, data, stackPointer, ownSlots: exports.__indirect_function_table.length };
  }
}
