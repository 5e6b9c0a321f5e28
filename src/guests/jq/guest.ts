// jq's binary on this sandbox's C library. Its package's JavaScript has no files and trims output, so it is not used.
import { byteLength } from '../../text/codec.ts';
import { systemImports } from '../libc/index.ts';
import { Memory } from '../libc/memory.ts';
import { abort, type Imports, linkImports, statusOf } from '../libc/program.ts';
import type { GuestProcess } from '../system/process.ts';
import type { StartGuest } from '../worker/guest.ts';
import { IMPORT_NAMES } from './names.ts';

interface Exports {
  readonly F: WebAssembly.Memory;
  G(): void;
  H(argc: number, argv: number): number;
}

async function run(module: WebAssembly.Module, proc: GuestProcess<readonly string[]>): Promise<number> {
  const memory = new Memory();
  const args = proc.request;
  const env = [...proc.env].map(([name, value]) => `${name}=${value}`);
  let argv = 0;
  const imports: Imports = {
    // jq's own buffer is so small that each of its writes would cost more than the work before it.
    ...systemImports({ memory, proc, gathers: 'all' }),
    // The binary exports no malloc and has a small stack, so the arguments ride in the environment's buffer.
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
    __call_sighandler: abort,
    _emscripten_runtime_keepalive_clear() {},
  };
  const instance = await WebAssembly.instantiate(
    module,
    linkImports(module, (letter) => imports[IMPORT_NAMES[letter]]),
  );
  const { F: linearMemory, G: initialize, H: main } = instance.exports as unknown as Exports;
  memory.attach(linearMemory);
  initialize();
  return statusOf(() => proc.kernel.entryOf(main)(args.length, argv));
}

export const start: StartGuest<readonly string[]> = async ({ wasm }) => ({ run: (proc) => run(wasm, proc) });
