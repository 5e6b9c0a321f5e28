// SQLite's official binary on this sandbox's C library. Its package's JavaScript, larger than it, is not needed.
import { byteLength, decode, encode } from '../../text/codec.ts';
import { addToTable, asWasmFunction } from '../libc/assemble.ts';
import type { Descriptors } from '../libc/descriptors.ts';
import { systemImports } from '../libc/index.ts';
import { MAX_MEMORY, Memory } from '../libc/memory.ts';
import { linkImports } from '../libc/program.ts';
import type { Session } from '../worker/session.ts';

const PAGE = 65_536;
const INITIAL_MEMORY = 8 * 2 ** 20;
/** As a destructor, this has SQLite copy the value. */
export const TRANSIENT = -1;

/** The C functions that are used, without their `sqlite3_`. */
type Name =
  | `column_${'count' | 'name' | 'type' | 'text' | 'bytes' | 'double'}`
  | `value_${'type' | 'text' | 'bytes' | 'int64'}`
  | `result_${'blob' | 'error' | 'int' | 'int64'}`
  | `backup_${'init' | 'step' | 'finish'}`
  | `bind_${'text' | 'blob' | 'null' | 'int64' | 'double' | 'parameter_count' | 'parameter_name'}`
  | `_wasm_db_config_ip`
  | 'open_v2'
  | 'close_v2'
  | 'prepare_v2'
  | 'step'
  | 'reset'
  | 'finalize'
  | 'errmsg'
  | 'errcode'
  | 'error_offset'
  | 'complete'
  | 'changes'
  | 'total_changes'
  | 'get_autocommit'
  | 'db_readonly'
  | 'stmt_isexplain'
  | 'keyword_check'
  | 'create_function'
  | 'create_module'
  | 'declare_vtab'
  | 'malloc'
  | 'free'
  | 'initialize';

type Functions = Record<Name, (...args: (number | bigint)[]) => number>;

export class Library {
  readonly memory: Memory;
  readonly c: Functions;
  /** Room for a few results. */
  readonly scratch: number;
  readonly #table: WebAssembly.Table;

  private constructor(memory: Memory, exports: WebAssembly.Exports) {
    this.memory = memory;
    this.c = Object.fromEntries(
      Object.entries(exports).map(([name, value]) => [name.replace('sqlite3_', ''), value]),
    ) as Functions;
    this.#table = exports.__indirect_function_table as WebAssembly.Table;
    (exports.__wasm_call_ctors as () => void)();
    this.c.initialize();
    this.scratch = this.c.malloc(16);
  }

  static async load(module: WebAssembly.Module, session: Session<unknown>, fds: Descriptors): Promise<Library> {
    const memory = new Memory();
    const linear = new WebAssembly.Memory({ initial: INITIAL_MEMORY / PAGE, maximum: MAX_MEMORY / PAGE });
    memory.attach(linear);
    const allocatePages = (size: number): number =>
      (exports.emscripten_builtin_memalign as Functions['malloc'])(PAGE, size);
    const imports = systemImports({ memory, session, fds, waits: false, allocatePages }, session.env);
    const linked = linkImports(module, (name) => (name === 'memory' ? linear : imports[name]));
    const { exports } = await WebAssembly.instantiate(module, linked);
    return new Library(memory, exports);
  }

  /** The caller frees it. */
  allocate(bytes: Uint8Array): number {
    const address = this.c.malloc(bytes.length + 1);
    if (address === 0) throw new RangeError('allocation failed');
    this.memory.bytes.set(bytes, address);
    this.memory.bytes[address + bytes.length] = 0;
    return address;
  }

  withText<Result>(text: string, use: (address: number, size: number) => Result): Result {
    const bytes = encode(text);
    const address = this.allocate(bytes);
    try {
      return use(address, bytes.length);
    } finally {
      this.c.free(address);
    }
  }

  /** Invalid UTF-8 survives, so this serves for blobs too. */
  text(address: number, size: number): string {
    return decode(this.memory.bytes.subarray(address, address + size));
  }

  pointerTo(call: (...args: number[]) => unknown, returns = true): number {
    return addToTable(this.#table, asWasmFunction(call, returns));
  }

  isComplete(sql: string): boolean {
    return this.withText(sql, (address) => this.c.complete(address)) !== 0;
  }

  /** Quotes a name only where SQL needs that. */
  identifier(name: string): string {
    const isPlain =
      /^[A-Za-z_]\w*$/.test(name) && !this.withText(name, (at) => this.c.keyword_check(at, byteLength(name)));
    return isPlain ? name : quoteName(name);
  }
}

export const quoteName = (name: string): string => `"${name.replaceAll('"', '""')}"`;
export const quoteText = (text: string): string => `'${text.replaceAll("'", "''")}'`;
