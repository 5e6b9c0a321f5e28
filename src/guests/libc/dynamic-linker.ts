// `dlopen` and `dlsym`. A library can reach only the program's exports, other libraries' exports and the program's own
// imports. JavaScript that is embedded in a library never runs, because we do not supply the imports that would run it.

import { SystemError } from '../../fs/errors.ts';
import { dirName, resolvePath } from '../../fs/paths.ts';
import { type Steps, settled } from '../system/steps.ts';
import { KIND } from './assemble.ts';
import { addToTable } from './function-table.ts';
import { asWasmFunction } from './glue.ts';
import { type CProgram, type Imports, missingImport } from './program.ts';
import { LinkFailure, SideModule } from './side-module.ts';
import type { DeclaredImport } from './wasm-reader.ts';

/** What is needed of the program's exports. */
export type LinkerExports = Record<'emscripten_builtin_memalign' | 'malloc' | 'free' | '__dl_seterr', CFunction> & {
  readonly __indirect_function_table: WebAssembly.Table;
};
type CFunction = (...args: number[]) => number;

/** Where the fields of the C library's `struct dso` are. */
const HANDLE = { flags: 4, fileData: 28, name: 36 };
const RTLD_GLOBAL = 0x100;
/** The names of the libraries that are already linked into the program. */
const SYSTEM_LIBRARY = /^lib(c|m|dl|rt|pthread|c\+\+|stdc\+\+)\.so[.\d]*$/;
const INITIALIZERS = ['__wasm_apply_data_relocs', '__wasm_call_ctors'];

interface LoadedLibrary {
  readonly exports: WebAssembly.Exports;
  /** The addresses of the library's exported variables are relative to this. */
  readonly memoryBase: number;
  readonly needed: readonly LoadedLibrary[];
}

/** A function, or a variable's address. */
type Definition = CFunction | number;

/** A worker keeps compiled libraries for its later runs, by path. `version` changes whenever the file does. */
const compiled = new Map<string, { readonly version: string; readonly side: SideModule }>();

const withNeeded = (library: LoadedLibrary): LoadedLibrary[] => [
  ...new Set([library, ...library.needed.flatMap(withNeeded)]),
];

function definitionIn(scope: Iterable<LoadedLibrary>, symbol: string): Definition | undefined {
  for (const { exports, memoryBase } of scope) {
    const found = exports[symbol];
    if (found instanceof WebAssembly.Global) return memoryBase + found.value;
    if (typeof found === 'function') return found as CFunction;
  }
  return undefined;
}

export class DynamicLinker {
  readonly #program: CProgram;
  readonly #c: LinkerExports;
  readonly #ownImports: Imports;
  readonly #main: LoadedLibrary;
  /** The libraries whose symbols everyone sees. */
  readonly #global: Set<LoadedLibrary>;
  /** By inode number. A library that is still loading has no value yet. */
  readonly #loaded = new Map<number, LoadedLibrary | undefined>();
  readonly #byName = new Map<string, LoadedLibrary>();
  readonly #handles = new Map<number, LoadedLibrary>();
  /** C compares pointers to functions, so each function must have only one place in the table. */
  readonly #pointers = new Map<unknown, number>();
  #indexedSlots = 0;

  constructor(program: CProgram, exports: LinkerExports, ownImports: Imports) {
    this.#program = program;
    this.#c = exports;
    this.#ownImports = ownImports;
    this.#main = { exports, memoryBase: 0, needed: [] };
    this.#global = new Set([this.#main]);
  }

  /** `dlopen`. After a failure, sets the message for `dlerror` and gives 0. */
  *open(handle: number): Steps<number> {
    const { memory } = this.#program;
    const name = memory.text(handle + HANDLE.name);
    // The C library has read the file too, and would keep that copy for ever.
    this.#c.free(memory.words[(handle + HANDLE.fileData) >> 2]);
    memory.words[(handle + HANDLE.fileData) >> 2] = 0;
    try {
      const library = yield* this.#load(name, []);
      if (memory.words[(handle + HANDLE.flags) >> 2] & RTLD_GLOBAL)
        for (const one of withNeeded(library)) this.#global.add(one);
      this.#handles.set(handle, library);
      return 1;
    } catch (error) {
      const kinds = [LinkFailure, SystemError, WebAssembly.CompileError, WebAssembly.LinkError];
      if (!kinds.some((kind) => error instanceof kind)) throw error;
      return this.#fail(`${name}: ${(error as Error).message}`);
    }
  }

  find(handle: number, name: number): number {
    const symbol = this.#program.memory.text(name);
    const library = this.#handles.get(handle);
    const found = definitionIn(library ? [...withNeeded(library), this.#main] : this.#global, symbol);
    return found === undefined ? this.#fail(`undefined symbol: ${symbol}`) : this.#addressOf(found);
  }

  #fail(message: string): number {
    const format = message.replaceAll('%', '%%');
    const address = this.#c.malloc(format.length * 3 + 1);
    this.#program.memory.setText(address, format);
    this.#c.__dl_seterr(address, 0);
    this.#c.free(address);
    return 0;
  }

  #addressOf(definition: Definition): number {
    if (typeof definition === 'number') return definition;
    const table = this.#c.__indirect_function_table;
    for (; this.#indexedSlots < table.length; this.#indexedSlots++) {
      const entry: unknown = table.get(this.#indexedSlots);
      if (entry && !this.#pointers.has(entry)) this.#pointers.set(entry, this.#indexedSlots);
    }
    const pointer = this.#pointers.get(definition) ?? addToTable(table, definition);
    this.#pointers.set(definition, pointer);
    return pointer;
  }

  /** A name without a slash is looked for in `folders`, and then on LD_LIBRARY_PATH. */
  *#load(name: string, folders: readonly string[]): Steps<LoadedLibrary> {
    const known = SYSTEM_LIBRARY.test(name) ? this.#main : this.#byName.get(name);
    if (known) return known;
    const { paths, env } = this.#program.proc;
    const places = [...folders, ...(env.get('LD_LIBRARY_PATH')?.split(':') ?? []), '/usr/local/lib'];
    for (const candidate of name.includes('/') ? [name] : places.map((folder) => `${folder || '.'}/${name}`)) {
      const facts = yield* paths.find(candidate);
      if (facts?.type !== 'file') continue;
      const { ino, size, mtimeMs, ctimeMs } = facts;
      const path = resolvePath(yield* paths.getcwd(), candidate);
      const loaded = this.#loaded.get(ino);
      if (loaded) return loaded;
      if (this.#loaded.has(ino)) throw new LinkFailure(`${name} needs itself`);
      this.#loaded.set(ino, undefined);
      try {
        const library = yield* this.#link(path, yield* this.#compile(path, [ino, size, mtimeMs, ctimeMs].join()));
        this.#loaded.set(ino, library);
        if (!name.includes('/')) this.#byName.set(name, library);
        return library;
      } finally {
        if (!this.#loaded.get(ino)) this.#loaded.delete(ino);
      }
    }
    throw new LinkFailure(`cannot open shared object file${folders.length > 0 ? ` ${name}` : ''}: No such file`);
  }

  *#compile(path: string, version: string): Steps<SideModule> {
    const kept = compiled.get(path);
    if (kept?.version === version) return kept.side;
    const { fds } = this.#program.proc;
    const fd = yield* fds.open(path, { read: true });
    try {
      const side = new SideModule(yield* fds.readAll(fd));
      compiled.set(path, { version, side });
      return side;
    } finally {
      yield* fds.close(fd);
    }
  }

  *#link(path: string, side: SideModule): Steps<LoadedLibrary> {
    const origin = dirName(path);
    const folders = [...side.searchPath.map((folder) => folder.replace(/^\$\{?ORIGIN\}?/, () => origin)), origin];
    // An environment's own libraries are in the `lib` that holds its packages.
    folders.push(origin.replace(/\/python[\d.]+\/site-packages\b.*/, ''));
    const needed: LoadedLibrary[] = [];
    for (const name of side.needed) needed.push(yield* this.#load(name, folders));
    const library = this.#instantiate(side, needed);
    for (const name of INITIALIZERS) {
      const initialize = library.exports[name] as CFunction | undefined;
      if (initialize) yield* settled(this.#program.proc.kernel.entryOf(initialize)());
    }
    return library;
  }

  #instantiate(side: SideModule, needed: readonly LoadedLibrary[]): LoadedLibrary {
    const c = this.#c;
    const memoryBase = c.emscripten_builtin_memalign(Math.max(side.memoryAlignment, 16), side.memorySize + 1);
    if (!memoryBase) throw new SystemError('ENOMEM');
    this.#program.memory.bytes.fill(0, memoryBase, memoryBase + side.memorySize);
    const bases: Imports = {
      __memory_base: memoryBase,
      __table_base: c.__indirect_function_table.grow(side.tableSize),
    };
    // The library itself joins this scope once it is instantiated. Until then, functions that are not found are bound
    // late.
    const scope = [...this.#global, ...needed.flatMap(withNeeded)];
    const own = (from: Imports, symbol: string): unknown => (Object.hasOwn(from, symbol) ? from[symbol] : undefined);

    const imports: Record<string, Imports> = Object.create(null);
    const offsets: [symbol: string, isFunction: boolean, entry: WebAssembly.Global][] = [];
    const late: DeclaredImport[] = [];
    for (const declared of side.imports) {
      const { space, name, kind } = declared;
      let value: unknown;
      if (space.startsWith('GOT.')) {
        value = new WebAssembly.Global({ value: 'i32', mutable: true });
        offsets.push([name, space === 'GOT.func', value as WebAssembly.Global]);
      } else if (kind === KIND.function) value = definitionIn(scope, name) ?? own(this.#ownImports, name);
      else value = own(bases, name) ?? scope.find(({ exports }) => name in exports)?.exports[name];
      imports[space] ??= Object.create(null);
      imports[space][name] = value;
      if (value === undefined && kind === KIND.function) late.push(declared);
    }
    const findLate = (symbol: string): unknown =>
      definitionIn([...scope, ...this.#global], symbol) ?? missingImport(symbol)();
    for (const [index, forwarder] of side.forward(late, findLate).entries())
      imports[late[index].space][late[index].name] = forwarder;

    const { exports } = new WebAssembly.Instance(side.module, imports as WebAssembly.Imports);
    const library = { exports, memoryBase, needed };
    scope.splice(this.#global.size, 0, library);
    for (const [symbol, isFunction, entry] of offsets) {
      const found = definitionIn(scope, symbol);
      if (found === undefined && side.weak.has(symbol)) continue;
      if (found === undefined && !isFunction) throw new LinkFailure(`undefined symbol: ${symbol}`);
      // A library may hold a pointer to a function that we lack, and never call it.
      const standIn = (): unknown => asWasmFunction(own(this.#ownImports, symbol) ?? missingImport(symbol), 'i:');
      entry.value = this.#addressOf(found ?? (standIn() as CFunction));
    }
    return library;
  }
}
