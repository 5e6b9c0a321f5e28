// Runs jq's binary on our C library. The package's own JavaScript is not used, because it has no files and trims
// output.
import { byteLength } from '../../text/codec.ts';
import { number, SECTION } from '../libc/assemble.ts';
import { systemImports } from '../libc/index.ts';
import { ProgramMemory } from '../libc/memory.ts';
import { abort, type Imports, statusOf } from '../libc/program.ts';
import { type EmscriptenExports, ReusableInstance } from '../libc/reusable-instance.ts';
import { changeSection } from '../libc/wasm-reader.ts';
import type { GuestProcess } from '../system/process.ts';
import type { StartGuest } from '../worker/guest.ts';
import { EXPORT_NAMES, IMPORT_NAMES } from './names.ts';

export interface JqRequest {
  readonly argv: readonly string[];
  /** The value of `limits.jqMemoryBytes`. */
  readonly memoryBytes: number;
}

interface JqExports extends EmscriptenExports {
  __wasm_call_ctors(): void;
  main(argc: number, argv: number): number;
}

/** 4 GiB less one page, so that the size of the memory fits 32 bits too. */
const MOST_PAGES = 65_535;
const MOST_BYTES = MOST_PAGES * 65_536;
const HAS_MAXIMUM = 1;

/** The binary declares that its memory never exceeds 256 MiB, which is too little to slurp 30 MB of JSON. */
const withLargestMemory = (binary: Uint8Array): Uint8Array<ArrayBuffer> =>
  changeSection(binary, SECTION.memory, (section) => {
    const [count, _flags, initialPages] = [section.number(), section.number(), section.number()];
    return Uint8Array.of(count, HAS_MAXIMUM, ...number(initialPages), ...number(MOST_PAGES));
  });

function describeShortage(wanted: number, limit: number): string {
  const remedy = 'read the input in parts, with `inputs` or --stream';
  if (wanted > MOST_BYTES) return `out of memory (jq can address only 4 GiB): ${remedy}`;
  if (wanted <= limit) return `out of memory (this machine has no more to give): ${remedy}`;
  return `out of memory (limit jqMemoryBytes = ${limit}): raise it in the sandbox's \`limits\`, or ${remedy}`;
}

async function run(instance: ReusableInstance<JqExports>, proc: GuestProcess<JqRequest>): Promise<number> {
  const memory = new ProgramMemory();
  const { argv: args, memoryBytes } = proc.request;
  const env = [...proc.env].map(([name, value]) => `${name}=${value}`);
  let hasToldOfShortage = false;
  let argv = 0;
  const imports: Imports = {
    // jq's own buffer is so small that each of its writes would cost more than the work before it.
    ...systemImports({ memory, proc, gathers: 'all' }),
    // The binary exports no malloc and has a small stack, so the arguments are stored in the environment's buffer.
    environ_sizes_get(count: number, size: number): number {
      memory.words[count >> 2] = env.length;
      memory.words[size >> 2] = [...env, ...args].reduce((sum, text) => sum + byteLength(text) + 5, 4);
      return 0;
    },
    environ_get(pointers: number, buffer: number): number {
      argv = buffer;
      memory.words[(argv >> 2) + args.length] = 0;
      memory.setTexts(pointers, memory.setTexts(argv, argv + (args.length + 1) * 4, args), env);
      return 0;
    },
    __assert_fail(condition: number): never {
      proc.kernel.post('warn', `assertion failed: ${memory.text(condition)}`);
      return abort();
    },
    emscripten_resize_heap(size: number): boolean {
      if (memory.growTo(size >>> 0, Math.min(memoryBytes, MOST_BYTES))) return true;
      if (!hasToldOfShortage) proc.kernel.post('warn', describeShortage(size >>> 0, memoryBytes));
      hasToldOfShortage = true;
      return false;
    },
    __call_sighandler: abort,
    _emscripten_runtime_keepalive_clear() {},
  };
  const c = await instance.start(imports);
  memory.attach(c.memory);
  c.__wasm_call_ctors();
  return statusOf(() => proc.kernel.entryOf(c.main)(args.length, argv));
}

export const start: StartGuest<JqRequest> = async ({ binary, wasm: compiled }) => {
  const wasm = compiled ?? (await WebAssembly.compile(withLargestMemory(binary as Uint8Array)));
  const instance = new ReusableInstance<JqExports>(wasm, { importNames: IMPORT_NAMES, exportNames: EXPORT_NAMES });
  return { derived: { wasm }, run: (proc) => run(instance, proc), prepare: () => instance.reset() };
};
