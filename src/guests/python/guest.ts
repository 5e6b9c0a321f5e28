// CPython from Pyodide's binary, without Pyodide's JavaScript. Each run is a new instance with the real command line.
import { USER_ID } from '../../fs/inode.ts';
import { byteLength } from '../../text/codec.ts';
import { Descriptors, type Mount } from '../libc/descriptors.ts';
import { ERRNO } from '../libc/errno.ts';
import { systemImports } from '../libc/index.ts';
import { Memory } from '../libc/memory.ts';
import { type Imports, linkImports, type Program, statusOf, withErrno } from '../libc/program.ts';
import type { Session, StartGuest } from '../worker/session.ts';
import { jspi } from '../worker/suspension.ts';
import { runChild } from './children.ts';
import { type PythonApi, RENUMBERING, useLinuxErrorNumbers } from './error-numbers.ts';
import type { PythonRequest } from './layout.ts';
import { Library } from './library.ts';
import { addTrampoline } from './trampoline.ts';

interface Exports extends PythonApi {
  readonly memory: WebAssembly.Memory;
  readonly __indirect_function_table: WebAssembly.Table;
  readonly _PyRuntime: WebAssembly.Global;
  readonly _PyEM_EMSCRIPTEN_TRAMPOLINE_OFFSET: WebAssembly.Global;
  __wasm_call_ctors(): void;
  emscripten_builtin_memalign(alignment: number, size: number): number;
  Py_BytesMain(argc: number, argv: number): number;
}

const WAITING_CALLS = ['fd_read', 'fd_write', '__syscall_openat', '__syscall_poll', '_emscripten_system'];
const NO_ADDRESS = -2;

/** What CPython and Pyodide import beside the C library's calls. */
function interpreterImports(program: Program, exports: () => Exports): Imports {
  const { memory, session } = program;
  const functions: ((...args: number[]) => number)[] = [];
  const callPointer = (pointer: number, first: number, second: number, third: number): number => {
    functions[pointer] ??= exports().__indirect_function_table.get(pointer);
    return functions[pointer](first, second, third);
  };
  const nothing = (): number => 0;
  return {
    ...withErrno({ _emscripten_system: (order: number) => runChild(program, memory.text(order)) }),
    _PyEM_TrampolineCall_JS: callPointer,
    __call_sighandler: callPointer,
    __syscall_getuid32_js: () => USER_ID,
    __syscall_umask_js(mask: number) {
      const before = session.fs.umask;
      session.fs.umask = mask & 0o777;
      return before;
    },
    __syscall_socket: () => -ERRNO.ENOSYS,
    getaddrinfo: () => NO_ADDRESS,
    _maybe_poll_async: () => null,
    _try_fcntl64: nothing,
    _emscripten_get_progname: (buffer: number) => memory.setText(buffer, 'python3'),
    __hiwire_deduplicate_new: () => null,
    _setitimer_js: nothing,
    _dlopen_js: nothing,
    _Py_emscripten_runtime: nothing,
    _Py_CheckEmscriptenSignals_Helper: nothing,
    _emscripten_runtime_keepalive_clear: nothing,
  };
}

async function run(module: WebAssembly.Module, library: Mount, session: Session<PythonRequest>): Promise<number> {
  const { argv, watched } = session.request;
  const waits = session.canBlock || jspi !== undefined;
  if (!waits && !session.terminals[0]) await session.fillStdin(true);
  const memory = new Memory();
  const fds = new Descriptors(session, library);
  const allocatePages = (size: number): number => exports.emscripten_builtin_memalign(65_536, size);
  const program = { memory, session, fds, waits, allocatePages };
  const env = new Map(session.env).set('TABSHELL_PYTHON', `${session.pid} ${+watched} ${RENUMBERING}`);
  const imports = { ...systemImports(program, env), ...interpreterImports(program, () => exports) };
  const suspension = session.canBlock ? undefined : jspi;
  const instance = await WebAssembly.instantiate(
    module,
    linkImports(module, (name) =>
      suspension && WAITING_CALLS.includes(name) ? new suspension.Suspending(imports[name]) : imports[name],
    ),
  );
  const exports = instance.exports as unknown as Exports;
  memory.attach(exports.memory);
  const offset = memory.words[exports._PyEM_EMSCRIPTEN_TRAMPOLINE_OFFSET.value >> 2];
  memory.words[(exports._PyRuntime.value + offset) >> 2] = addTrampoline(
    exports.__indirect_function_table,
    exports.memory,
  );
  exports.__wasm_call_ctors();
  useLinuxErrorNumbers(exports, memory, exports.__indirect_function_table);
  const pointers = exports.malloc(argv.reduce((size, text) => size + byteLength(text) + 5, 0));
  memory.setTexts(pointers, pointers + argv.length * 4, argv);
  const main = suspension?.promising(exports.Py_BytesMain) ?? exports.Py_BytesMain;
  try {
    return await statusOf(() => main(argv.length, pointers));
  } finally {
    fds.closeAll();
  }
}

export const start: StartGuest<PythonRequest> = async ({ wasm, library }) => {
  // A compiled module cannot be sent into a frame of another origin, so there it comes as bytes.
  const module = wasm instanceof Uint8Array ? await WebAssembly.compile(wasm as Uint8Array<ArrayBuffer>) : wasm;
  const mount = { path: '/usr/lib', fs: new Library(library as Uint8Array) };
  return { run: (session) => run(module, mount, session) };
};
