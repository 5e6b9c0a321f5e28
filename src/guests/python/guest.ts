// CPython from Pyodide's binary, without Pyodide's JavaScript. Each run is a fresh interpreter with the real command line.
import type { Files } from '../../fs/files.ts';
import { byteLength } from '../../text/codec.ts';
import { DynamicLinker } from '../libc/dynamic-linker.ts';
import { foreignCallImports } from '../libc/foreign-calls.ts';
import { systemImports } from '../libc/index.ts';
import { ProgramMemory } from '../libc/memory.ts';
import { type CProgram, type Imports, statusOf } from '../libc/program.ts';
import { ReusableInstance } from '../libc/reusable-instance.ts';
import { socketImports } from '../libc/socket-calls.ts';
import { LocalFiles } from '../system/local-files.ts';
import type { GuestProcess } from '../system/process.ts';
import type { StartGuest } from '../worker/guest.ts';
import type { PythonExports } from './api.ts';
import { useLinuxErrorNumbers } from './error-numbers.ts';
import { interpreterImports } from './interpreter-imports.ts';
import { addKernelModule } from './kernel-module.ts';
import { PRIVATE_ROOT, type PythonRequest } from './layout.ts';
import { PythonLibraryFiles } from './library.ts';
import { pythonCalls } from './python-calls.ts';
import { PythonSignals } from './signals.ts';
import { installHooks } from './thread-hooks.ts';
import { PythonThreads } from './threads.ts';
import { installTrampoline, type Trampoline } from './trampoline.ts';

async function run(
  instance: ReusableInstance<PythonExports>,
  library: Files,
  proc: GuestProcess<PythonRequest>,
): Promise<number> {
  proc.kernel.preferSuspending();
  const memory = new ProgramMemory();
  const signals = new PythonSignals(proc, memory);
  const program: CProgram = {
    memory,
    proc,
    allocatePages: (size) => c.emscripten_builtin_memalign(65_536, size),
    handleSignals: () => signals.handle(),
    gathers: 'streams',
  };
  const libraryFiles = new LocalFiles(library);
  proc.paths.privateFiles = { path: PRIVATE_ROOT, files: libraryFiles };
  const imports: Imports = {
    ...systemImports(program),
    ...socketImports(program, (size) => c.malloc(size)),
    ...interpreterImports(program),
    ...foreignCallImports(
      program,
      () => c,
      (slot) => trampoline.forget(slot),
    ),
    ...signals.imports,
    _dlopen_js: proc.kernel.importOf((handle: number) => linker.open(handle)),
    _dlsym_js: (handle: number, name: number) => linker.find(handle, name),
  };
  const c: PythonExports = await instance.start(imports);
  memory.attach(c.memory);
  const linker: DynamicLinker = new DynamicLinker(program, c, imports);
  const threads = new PythonThreads(proc, memory, c);
  installHooks(program, c, threads);
  c.__wasm_call_ctors();
  const trampoline: Trampoline = installTrampoline(c, memory);
  useLinuxErrorNumbers(c, memory, c.__indirect_function_table);
  addKernelModule(program, c, threads, pythonCalls(program, c));
  signals.start(c, threads);

  const { argv } = proc.request;
  const pointers = c.malloc(argv.reduce((size, text) => size + byteLength(text) + 5, 0));
  memory.setTexts(pointers, pointers + argv.length * 4, argv);
  const main = async (): Promise<number> => proc.kernel.entryOf(c.Py_BytesMain)(argv.length, pointers);
  try {
    return await signals.finish(
      await statusOf(() => Promise.race([main(), threads.ended]).finally(() => threads.stop())),
    );
  } finally {
    libraryFiles.fds.closeAll();
  }
}

export const start: StartGuest<PythonRequest> = async ({ wasm, ...archives }) => {
  const files = new PythonLibraryFiles(Object.values(archives) as Uint8Array[]);
  const instance = new ReusableInstance<PythonExports>(wasm);
  return { run: (proc) => run(instance, files, proc), prepare: () => instance.reset() };
};
