// Runs a C library that Emscripten has compiled, without its JavaScript. An instance does one job at a time.
import { BLOCK_SIZE, CommandError, LimitError, type Process, type Task } from '../../../kernel/index.ts';
import { bytesOfDataUrl } from './inline-binary.ts';
import type { ByteSink } from './streams.ts';

const PAGE = 65536;

/** The names in one build. A minified build changes them from release to release, which a test notices. */
export interface LibraryBuild {
  /** The module, as a `data:` URL. */
  readonly url: string;
  readonly memory: string;
  readonly start: string;
  readonly malloc: string;
  readonly free: string;
  /** The import that asks for more memory. */
  readonly resize: string;
}

/** Memory never shrinks, so an instance that has grown beyond this is not used again. */
const MOST_IDLE_BYTES = 64 * 2 ** 20;

/** Starting an instance costs more than compressing a small file, so the last one is kept until garbage collection. */
const idle = new Map<LibraryBuild, WeakRef<CompressionLibrary>>();
const modules = new Map<LibraryBuild, Promise<WebAssembly.Module>>();

function compile({ url }: LibraryBuild): Promise<WebAssembly.Module> {
  return WebAssembly.compile(bytesOfDataUrl(url));
}

export class CompressionLibrary {
  #proc: Process | undefined;
  readonly #build: LibraryBuild;
  readonly #allocated = new Set<number>();
  #exports: WebAssembly.Exports = {};

  private constructor(build: LibraryBuild) {
    this.#build = build;
  }

  /** Runs a job on an instance, and then frees all that it allocated here. An instance whose job fails is dropped. */
  static *use(proc: Process, build: LibraryBuild, job: (library: CompressionLibrary) => Task): Task {
    const library = idle.get(build)?.deref() ?? (yield* CompressionLibrary.#start(proc, build));
    if (idle.get(build)?.deref() === library) idle.delete(build);
    library.#proc = proc;
    yield* job(library);
    for (const address of library.#allocated) library.free(address);
    library.#proc = undefined;
    if (library.bytes.length <= MOST_IDLE_BYTES) idle.set(build, new WeakRef(library));
  }

  static *#start(proc: Process, build: LibraryBuild): Task<CompressionLibrary> {
    const compiling = modules.get(build) ?? compile(build);
    modules.set(build, compiling);
    const module = yield* proc.await(compiling);
    const library = new CompressionLibrary(build);
    const imports: Record<string, WebAssembly.ModuleImports> = {};
    for (const { module: space, name } of WebAssembly.Module.imports(module))
      imports[space] = { ...imports[space], [name]: library.#provide(name) };
    library.#exports = (yield* proc.await(WebAssembly.instantiate(module, imports))).exports;
    library.call(build.start);
    return library;
  }

  #provide(name: string): (...args: number[]) => unknown {
    if (name === 'emscripten_memcpy_big') return (to, from, size) => void this.bytes.copyWithin(to, from, from + size);
    if (name === this.#build.resize) return (size) => this.#grow(size >>> 0);
    return () => {
      throw new CommandError('the compression library gave up');
    };
  }

  #grow(size: number): boolean {
    this.#user.checkRoom(size);
    try {
      this.#memory.grow(Math.ceil((size - this.bytes.length) / PAGE));
      return true;
    } catch {
      return false;
    }
  }

  get #user(): Process {
    if (!this.#proc) throw new Error('the compression library is used outside a job');
    return this.#proc;
  }

  get #memory(): WebAssembly.Memory {
    return this.#exports[this.#build.memory] as WebAssembly.Memory;
  }

  /** A view of the memory. Any call can make it stale. */
  get bytes(): Uint8Array {
    return new Uint8Array(this.#memory.buffer);
  }

  /** As `bytes`, for 32-bit fields. The index is the address divided by 4. */
  get words(): Uint32Array {
    return new Uint32Array(this.#memory.buffer);
  }

  call(name: string, ...args: number[]): number {
    return Number((this.#exports[name] as (...values: unknown[]) => unknown)(...args));
  }

  allocate(size: number): number {
    const address = this.call(this.#build.malloc, size) >>> 0;
    if (address === 0) throw new LimitError(this.#user.limits, 'memoryBytes');
    this.#allocated.add(address);
    return address;
  }

  free(address: number): void {
    this.#allocated.delete(address);
    this.call(this.#build.free, address);
  }

  store(bytes: Uint8Array): number {
    const address = this.allocate(bytes.length + 1);
    this.bytes.set(bytes, address);
    return address;
  }

  /** Hands over a copy of some memory, block by block. */
  *send(sink: ByteSink, address: number, size: number): Task {
    for (let at = 0; at < size; at += BLOCK_SIZE) {
      yield* sink(this.bytes.slice(address + at, address + Math.min(at + BLOCK_SIZE, size)));
      if (this.#user.due(32)) yield;
    }
  }

  /**
   * For a library that needs room for all its output at once. `fill` gives the size, or nothing where the room is too
   * small.
   */
  *sendWhole(sink: ByteSink, guess: number, fill: (address: number, room: number) => number | undefined): Task {
    const { limits } = this.#user;
    // The rest of the limit is left for the input and the library's own tables.
    const most = Math.floor(limits.memoryBytes * 0.6);
    for (let room = Math.min(guess, most); ; room = Math.min(room * 4, most)) {
      const address = this.allocate(room);
      const size = fill(address, room);
      yield* this.send(sink, address, size ?? 0);
      this.free(address);
      if (size !== undefined) return;
      if (room === most)
        throw new CommandError(
          `the data expands to more than ${most} bytes (limit memoryBytes = ${limits.memoryBytes})`,
        );
      yield;
    }
  }
}
