// SQLite's official binary on this sandbox's C library. Its package's JavaScript, larger than it, is not needed.
import { byteLength, decode, encode } from '../../text/codec.ts';
import { addToTable, asWasmFunction, integers } from '../libc/assemble.ts';
import { systemImports } from '../libc/index.ts';
import { MAX_MEMORY, Memory } from '../libc/memory.ts';
import { linkImports, type Program } from '../libc/program.ts';
import { makeSqliteSleep } from '../libc/sqlite-sleep.ts';
import type { GuestProcess } from '../system/process.ts';
import type { Steps } from '../system/steps.ts';

const PAGE = 65_536;
const INITIAL_MEMORY = 8 * 2 ** 20;
/** The default file system of this build has no locks, and so no write-ahead log. */
export const FILE_SYSTEM = 'unix';
/** As a destructor, this has SQLite copy the value. */
export const TRANSIENT = -1;

/** The C functions that are used, without their `sqlite3_`. */
type Name =
  | `column_${'count' | 'name' | 'type' | 'text' | 'bytes' | 'double'}`
  | `value_${'type' | 'text' | 'bytes' | 'int64'}`
  | `result_${'blob' | 'error' | 'int' | 'int64'}`
  | `bind_${'text' | 'blob' | 'null' | 'int64' | 'double' | 'parameter_count' | 'parameter_name'}`
  | `_wasm_db_config_ip`
  | 'busy_timeout'
  | 'progress_handler'
  | 'vfs_find'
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

/** The C functions that may use files, and so may wait for the kernel. */
const WAITING = [
  'open_v2',
  'close_v2',
  'prepare_v2',
  'step',
  'reset',
  'finalize',
  'backup_init',
  'backup_step',
  'backup_finish',
] as const;

type WaitingFunctions = Record<(typeof WAITING)[number], (...args: number[]) => number | Promise<number>>;
type Functions = Record<Name, (...args: (number | bigint)[]) => number>;

export class Library {
  readonly memory: Memory;
  readonly proc: GuestProcess;
  readonly c: Functions;
  readonly waiting: WaitingFunctions;
  /** For `progress_handler`: lets a long statement hear of Ctrl-C. */
  readonly progressHandler: number;
  /** Room for a few results. */
  readonly scratch: number;
  readonly #table: WebAssembly.Table;

  private constructor(program: Program, exports: WebAssembly.Exports) {
    const { memory, proc } = program;
    const { kernel } = proc;
    this.memory = memory;
    this.proc = proc;
    this.c = Object.fromEntries(
      Object.entries(exports).map(([name, value]) => [name.replace('sqlite3_', ''), value]),
    ) as Functions;
    this.waiting = Object.fromEntries(
      WAITING.map((name) => [name, kernel.entryOf(exports[`sqlite3_${name}`] as Functions['malloc'])]),
    ) as WaitingFunctions;
    this.#table = exports.__indirect_function_table as WebAssembly.Table;
    (exports.__wasm_call_ctors as () => void)();
    this.c.initialize();
    this.scratch = this.c.malloc(16);
    makeSqliteSleep(program, this.#table, this.withText(FILE_SYSTEM, this.c.vfs_find));
    this.progressHandler = this.pointerToWaiting(function* (_context) {
      kernel.flush();
      if (!kernel.isCurrent) yield* kernel.call('catchUp');
      return kernel.takeSignals().length;
    });
  }

  static async load(module: WebAssembly.Module, proc: GuestProcess): Promise<Library> {
    const memory = new Memory();
    const linear = new WebAssembly.Memory({ initial: INITIAL_MEMORY / PAGE, maximum: MAX_MEMORY / PAGE });
    memory.attach(linear);
    const allocatePages = (size: number): number =>
      (exports.emscripten_builtin_memalign as Functions['malloc'])(PAGE, size);
    const program = { memory, proc, allocatePages };
    const imports = systemImports(program);
    const linked = linkImports(module, (name) => (name === 'memory' ? linear : imports[name]));
    const { exports } = await WebAssembly.instantiate(module, linked);
    return new Library(program, exports);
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

  /** As `withText`, for a call that may wait. */
  async withLastingText<Result>(text: string, use: (address: number) => Result | Promise<Result>): Promise<Result> {
    const address = this.allocate(encode(text));
    try {
      return await use(address);
    } finally {
      this.c.free(address);
    }
  }

  /** Invalid UTF-8 survives, so this serves for blobs too. */
  text(address: number, size: number): string {
    return decode(this.memory.bytes.subarray(address, address + size));
  }

  pointerTo(call: (...args: number[]) => unknown, returns = true): number {
    return addToTable(this.#table, asWasmFunction(call, integers(call.length, returns)));
  }

  /** As `pointerTo`, for a function that makes system calls. */
  pointerToWaiting(call: (...args: number[]) => Steps<unknown>, returns = true): number {
    return addToTable(this.#table, asWasmFunction(this.proc.kernel.importOf(call), integers(call.length, returns)));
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
