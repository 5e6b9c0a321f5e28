// Any program that was built for WASI preview 1. It gets the same system calls as the other guests, and no more.
import { FOR_READING } from '../../kernel/open.ts';
import { ProgramMemory } from '../libc/memory.ts';
import { type Imports, importsOf, linkImports, statusOf } from '../libc/program.ts';
import { textListCalls, wasiImports } from '../libc/wasi-calls.ts';
import type { GuestProcess } from '../system/process.ts';
import type { Steps } from '../system/steps.ts';
import type { StartGuest } from '../worker/guest.ts';
import { fileCalls } from './file-calls.ts';
import { pollCalls } from './poll-calls.ts';
import { WasiRoot } from './root.ts';

type WasiProcess = GuestProcess<readonly string[]>;

const [CANNOT_RUN, ABORTED] = [126, 134];

/** The last compiled program, which this worker is likely to run again. */
let compiled: { readonly version: string; readonly module: WebAssembly.Module } | undefined;

function* load({ fds, request: [path] }: WasiProcess): Steps<WebAssembly.Module> {
  const fd = yield* fds.open(path, FOR_READING);
  const { ino, ctimeMs } = yield* fds.get(fd).stat(fd);
  const version = `${ino} ${ctimeMs}`;
  if (compiled?.version !== version) {
    const bytes = (yield* fds.readAll(fd)) as Uint8Array<ArrayBuffer>;
    compiled = { version, module: (yield WebAssembly.compile(bytes)) as WebAssembly.Module };
  }
  yield* fds.close(fd);
  return compiled.module;
}

/** Says why a module cannot run, if it cannot. An unknown imported function is allowed, and fails only when called. */
function findObstacle(module: WebAssembly.Module): string | undefined {
  const foreign = WebAssembly.Module.imports(module).find(({ kind }) => kind !== 'function');
  if (foreign) return `it imports ${foreign.module}.${foreign.name}, which is not part of WASI preview 1`;
  const exported = WebAssembly.Module.exports(module).map(({ name }) => name);
  const missing = ['_start', 'memory'].find((name) => !exported.includes(name));
  return missing && `it is no WASI command: it does not export ${missing}`;
}

async function execute(module: WebAssembly.Module, proc: WasiProcess): Promise<number> {
  const { kernel } = proc;
  const memory = new ProgramMemory();
  const program = { memory, proc };
  const root = await kernel.later(WasiRoot.open(proc));
  const imports: Imports = {
    ...wasiImports(program, proc.env),
    ...textListCalls(memory, 'args', proc.request),
    ...importsOf(program, 'wasi', { ...fileCalls(program, root), ...pollCalls(program) }),
    sched_yield: () => 0,
  };
  const { exports } = await WebAssembly.instantiate(
    module,
    linkImports(module, (name) => imports[name]),
  );
  memory.attach(exports.memory as WebAssembly.Memory);
  const start = kernel.entryOf(exports._start as () => void);
  return statusOf(async () => {
    await start();
    return 0;
  });
}

async function run(proc: WasiProcess): Promise<number> {
  const fail = (status: number, message: string): number => {
    proc.kernel.post('warn', message);
    return status;
  };
  try {
    const module = await proc.kernel.later(load(proc));
    const obstacle = findObstacle(module);
    return obstacle ? fail(CANNOT_RUN, `cannot run: ${obstacle}`) : await execute(module, proc);
  } catch (error) {
    if (error instanceof WebAssembly.CompileError) return fail(CANNOT_RUN, `cannot run: ${error.message}`);
    if (error instanceof WebAssembly.RuntimeError) return fail(ABORTED, `the program crashed: ${error.message}`);
    throw error;
  }
}

export const start: StartGuest<readonly string[]> = async () => ({ run });
