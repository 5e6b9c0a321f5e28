// CPython from Pyodide's binary, without Pyodide's JavaScript. Each run is a new instance with the real command line.
import type { Files } from '../../fs/files.ts';
import { USER_ID } from '../../fs/inode.ts';
import { byteLength } from '../../text/codec.ts';
import { systemImports } from '../libc/index.ts';
import { Memory } from '../libc/memory.ts';
import { type Imports, linkImports, type Program, statusOf } from '../libc/program.ts';
import { socketImports } from '../libc/socket-calls.ts';
import { LocalFiles } from '../system/local-files.ts';
import type { GuestProcess } from '../system/process.ts';
import type { StartGuest } from '../worker/guest.ts';
import type { PythonExports } from './api.ts';
import { useLinuxErrorNumbers } from './error-numbers.ts';
import { addKernelModule } from './kernel-module.ts';
import type { PythonRequest } from './layout.ts';
import { Library } from './library.ts';
import { pythonCalls } from './python-calls.ts';
import { Signals } from './signals.ts';
import { addTrampoline } from './trampoline.ts';

/** What CPython and Pyodide import beside the C library's calls. */
function interpreterImports({ memory, proc }: Program, exports: () => PythonExports): Imports {
  const functions: ((...args: number[]) => number)[] = [];
  const nothing = (): number => 0;
  const noPromise = (): null => null;
  return {
    _PyEM_TrampolineCall_JS(pointer: number, first: number, second: number, third: number): number {
      functions[pointer] ??= exports().__indirect_function_table.get(pointer);
      return functions[pointer](first, second, third);
    },
    __syscall_getuid32_js: () => USER_ID,
    __syscall_umask_js(mask: number) {
      const before = proc.paths.umask;
      proc.paths.umask = mask;
      return before;
    },
    _emscripten_get_progname: (buffer: number) => memory.setText(buffer, 'python3'),
    // Pyodide offers these calls to its own sockets first. Declining leads to the ordinary system call.
    _maybe_poll_async: noPromise,
    _maybe_connect_async: noPromise,
    _maybe_recvfrom_async: noPromise,
    _maybe_sendto_async: noPromise,
    _try_fcntl64: nothing,
    _try_shutdown: nothing,
    __hiwire_deduplicate_new: noPromise,
    _setitimer_js: nothing,
    _dlopen_js: nothing,
    _Py_emscripten_runtime: nothing,
  };
}

async function run(module: WebAssembly.Module, library: Files, proc: GuestProcess<PythonRequest>): Promise<number> {
  const memory = new Memory();
  const signals = new Signals(proc, memory, () => c);
  const program: Program = {
    memory,
    proc,
    allocatePages: (size) => c.emscripten_builtin_memalign(65_536, size),
    handleSignals: () => signals.handle(),
    gathers: 'streams',
  };
  const libraryFiles = new LocalFiles(library);
  proc.paths.privateFiles = { path: '/usr/lib', files: libraryFiles };
  const imports = {
    ...systemImports(program),
    ...socketImports(program, (size) => c.malloc(size)),
    ...interpreterImports(program, () => c),
    ...signals.imports,
  };
  const instance = await WebAssembly.instantiate(
    module,
    linkImports(module, (name) => imports[name]),
  );
  const c: PythonExports = instance.exports as unknown as PythonExports;
  memory.attach(c.memory);
  const offset = memory.words[c._PyEM_EMSCRIPTEN_TRAMPOLINE_OFFSET.value >> 2];
  memory.words[(c._PyRuntime.value + offset) >> 2] = addTrampoline(c.__indirect_function_table, c.memory);
  c.__wasm_call_ctors();
  useLinuxErrorNumbers(c, memory, c.__indirect_function_table);
  addKernelModule(program, c, pythonCalls(program, c));
  signals.start();

  const { argv } = proc.request;
  const pointers = c.malloc(argv.reduce((size, text) => size + byteLength(text) + 5, 0));
  memory.setTexts(pointers, pointers + argv.length * 4, argv);
  try {
    return await signals.finish(await statusOf(() => proc.kernel.entryOf(c.Py_BytesMain)(argv.length, pointers)));
  } finally {
    libraryFiles.fds.closeAll();
  }
}

export const start: StartGuest<PythonRequest> = async ({ wasm, library }) => {
  const files = new Library(library as Uint8Array);
  return { run: (proc) => run(wasm, files, proc) };
};
