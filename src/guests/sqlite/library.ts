// Runs SQLite's official binary on our C library. The package's JavaScript, which is larger than the binary, is not
// used.
import { byteLength, decode, encode } from '../../text/codec.ts';
import { integers } from '../libc/assemble.ts';
import { addToTable } from '../libc/function-table.ts';
import { asWasmFunction, repeating } from '../libc/glue.ts';
import { systemImports } from '../libc/index.ts';
import { MAX_MEMORY, ProgramMemory } from '../libc/memory.ts';
import type { CProgram } from '../libc/program.ts';
import { type EmscriptenExports, ReusableInstance } from '../libc/reusable-instance.ts';
import { adaptSqliteVfs } from '../libc/sqlite-vfs.ts';
import type { GuestProcess } from '../system/process.ts';
import type { Steps } from '../system/steps.ts';

const PAGE = 65_536;
const INITIAL_MEMORY = 8 * 2 ** 20;
/** The VFS to use. This build's default VFS has no locks, and so no write-ahead log. */
export const FILE_SYSTEM = 'unix';
/** As a destructor, this has SQLite copy the value. */
export const TRANSIENT = -1;
/** What `value_type` gives for NULL. */
export const NULL_TYPE = 5;

/** The C functions that are used, without their `sqlite3_`. */
type FunctionName =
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
  | 'reset'
  | 'finalize'
  | 'malloc'
  | 'free'
  | 'initialize';

/** The C functions that may use files, and so may wait for the kernel. `reset` and `finalize` do so only in mid-statement. */
const WAITING = [
  'open_v2',
  'close_v2',
  'prepare_v2',
  'reset',
  'finalize',
  'backup_init',
  'backup_step',
  'backup_finish',
] as const;

type WaitingFunctions = Record<(typeof WAITING)[number], (...args: number[]) => number | Promise<number>>;
type Functions = Record<FunctionName, (...args: (number | bigint)[]) => number>;

type SqliteExports = EmscriptenExports & WebAssembly.Exports;

export const createInstance = (module: WebAssembly.Module): ReusableInstance<SqliteExports> =>
  new ReusableInstance(module, {
    createMemory: () => new WebAssembly.Memory({ initial: INITIAL_MEMORY / PAGE, maximum: MAX_MEMORY / PAGE }),
  });

export class SqliteLibrary {
  readonly memory: ProgramMemory;
  readonly proc: GuestProcess;
  readonly c: Functions;
  readonly waiting: WaitingFunctions;
  /** A C function for `progress_handler`, which lets Ctrl-C interrupt a long statement. */
  readonly progressHandler: number;
  /** The address of 16 bytes for the out-parameters of C functions. */
  readonly scratch: number;
  readonly table: WebAssembly.Table;
  readonly linearMemory: WebAssembly.Memory;
  readonly #stepRepeatedly: WaitingFunctions['reset'];
  #goesOn = (_code: number): boolean => false;

  private constructor(program: CProgram, exports: SqliteExports) {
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
    this.table = exports.__indirect_function_table;
    this.linearMemory = exports.memory;
    this.#stepRepeatedly = kernel.entryOf(repeating(exports.sqlite3_step, (code) => this.#goesOn(code)));
    (exports.__wasm_call_ctors as () => void)();
    this.c.initialize();
    this.scratch = this.c.malloc(16);
    adaptSqliteVfs(program, this.table, this.withText(FILE_SYSTEM, this.c.vfs_find), this.c.malloc);
    this.progressHandler = this.pointerToWaiting(function* (_context) {
      kernel.flush();
      if (!kernel.isCurrent) yield* kernel.call('catchUp');
      return kernel.takeSignals().length;
    });
  }

  static async load(instance: ReusableInstance<SqliteExports>, proc: GuestProcess): Promise<SqliteLibrary> {
    const memory = new ProgramMemory();
    const allocatePages = (size: number): number =>
      (exports.emscripten_builtin_memalign as Functions['malloc'])(PAGE, size);
    const program = { memory, proc, allocatePages };
    const exports = await instance.start(systemImports(program));
    memory.attach(exports.memory);
    return new SqliteLibrary(program, exports);
  }

  /** Steps a statement until `goesOn` is false for a step's result code, and gives that code. */
  stepWhile(statement: number, goesOn: (code: number) => boolean): number | Promise<number> {
    this.#goesOn = goesOn;
    return this.proc.kernel.inBatches(() => this.#stepRepeatedly(statement));
  }

  /** Copies bytes into SQLite's memory with a NUL after them, and gives their address. The caller frees it. */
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
    return addToTable(this.table, asWasmFunction(call, integers(call.length, returns)));
  }

  /** As `pointerTo`, for a function that makes system calls. */
  pointerToWaiting(call: (...args: number[]) => Steps<unknown>, returns = true): number {
    return addToTable(this.table, asWasmFunction(this.proc.kernel.importOf(call), integers(call.length, returns)));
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
