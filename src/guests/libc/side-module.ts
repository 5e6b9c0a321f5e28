// A shared library as Emscripten builds it: a WebAssembly module with a `dylink.0` section.
import {
  assemble,
  FUNCREF,
  KIND,
  list,
  MAGIC,
  NO_RESULT,
  name,
  number,
  OP,
  passOn,
  SECTION,
  signature,
  sized,
} from './assemble.ts';
import { type DeclaredImport, readImports, WasmReader } from './wasm-reader.ts';

const PART = { memory: 1, needed: 2, importFlags: 4, searchPath: 5 };
const WEAK = 1;

/** A reason why a library cannot be loaded, for `dlerror`. */
export class LinkFailure extends Error {}

export class SideModule {
  readonly module: WebAssembly.Module;
  readonly imports: readonly DeclaredImport[];
  readonly memorySize: number;
  readonly memoryAlignment: number;
  readonly tableSize: number;
  /** The names of the libraries that it needs, and the folders that it names for them. */
  readonly needed: readonly string[];
  readonly searchPath: readonly string[];
  /** Symbols that may stay undefined. */
  readonly weak: ReadonlySet<string>;
  readonly #types: readonly { readonly parameters: number; readonly bytes: number[] }[];
  #forwarders: { readonly key: string; readonly module: WebAssembly.Module } | undefined;

  constructor(bytes: Uint8Array) {
    if (MAGIC.some((byte, index) => bytes[index] !== byte))
      throw new LinkFailure('it is not WebAssembly, and code for other machines cannot run in this sandbox');
    this.module = new WebAssembly.Module(bytes as Uint8Array<ArrayBuffer>);
    const [description] = WebAssembly.Module.customSections(this.module, 'dylink.0');
    if (!description) throw new LinkFailure('it was not built as a shared library');
    const parts = new WasmReader(new Uint8Array(description)).sections();
    const listIn = <Item>(section: Uint8Array | undefined, read: (reader: WasmReader) => Item): Item[] => {
      const reader = new WasmReader(section ?? Uint8Array.of(0));
      return reader.list(() => read(reader));
    };
    const memory = new WasmReader(parts.get(PART.memory) ?? new Uint8Array(3));
    [this.memorySize, this.memoryAlignment, this.tableSize] = [memory.number(), 2 ** memory.number(), memory.number()];
    this.needed = listIn(parts.get(PART.needed), (reader) => reader.name());
    this.searchPath = listIn(parts.get(PART.searchPath), (reader) => reader.name());
    const flags = listIn(parts.get(PART.importFlags), (one) => [one.name(), one.name(), one.number()] as const);
    this.weak = new Set(flags.filter(([, , bits]) => bits & WEAK).map(([, symbol]) => symbol));

    const sections = new WasmReader(bytes.subarray(MAGIC.length)).sections();
    this.imports = readImports(sections.get(SECTION.import));
    this.#types = listIn(sections.get(SECTION.type), (reader) => {
      const [form, parameters, results] = [reader.number(), reader.sized(), reader.sized()];
      return { parameters: parameters.length, bytes: [form, ...sized(parameters), ...sized(results)] };
    });
  }

  /**
   * Makes functions for imports that are not defined yet, such as the library's own exports. Each asks `find` at its
   * first call. They are WebAssembly, because a program cannot be suspended across JavaScript.
   */
  forward(imports: readonly DeclaredImport[], find: (symbol: string) => unknown): unknown[] {
    if (imports.length === 0) return [];
    const key = imports.map((one) => one.name).join();
    if (this.#forwarders?.key !== key) this.#forwarders = { key, module: this.#assembleForwarders(imports) };
    const table = new WebAssembly.Table({ element: 'anyfunc', initial: imports.length });
    const bind = (index: number): void => table.set(index, find(imports[index].name));
    const { exports } = new WebAssembly.Instance(this.#forwarders.module, { js: { bind, table } });
    return imports.map((_, index) => exports[index]);
  }

  #assembleForwarders(imports: readonly DeclaredImport[]): WebAssembly.Module {
    const bodies = imports.map(({ type }, index) => {
      const slot = [OP.constant, ...number(index)];
      const bindOnce = [...slot, OP.tableGet, 0, OP.isNull, OP.if, NO_RESULT, ...slot, OP.call, 0, OP.end];
      const call = [...passOn(this.#types[type].parameters), ...slot, OP.callIndirect, ...number(type), 0];
      return sized([...list([]), ...bindOnce, ...call, OP.end]);
    });
    return assemble([
      [SECTION.type, [...this.#types.map(({ bytes }) => bytes), signature('i:')]],
      [
        SECTION.import,
        [
          [...name('js'), ...name('bind'), KIND.function, ...number(this.#types.length)],
          [...name('js'), ...name('table'), KIND.table, FUNCREF, 0, 0],
        ],
      ],
      [SECTION.function, imports.map(({ type }) => number(type))],
      [SECTION.export, imports.map((_, index) => [...name(String(index)), KIND.function, ...number(index + 1)])],
      [SECTION.code, bodies],
    ]);
  }
}
