// The system below a C program that Emscripten built, in the place of Emscripten's JavaScript: a program linked to
// this reaches the mirror, its standard streams and the clock, and nothing else.

import type { SystemError } from '../../fs/errors.ts';
import { USER_ID } from '../../fs/inode.ts';
import { byteLength } from '../../text/codec.ts';
import { MAX_MEMORY, type Memory } from './memory.ts';
import { pathCalls } from './path-calls.ts';
import { abort, exit, type Imports, type Program, withErrno } from './program.ts';
import { streamCalls } from './stream-calls.ts';
import { timeFunctions } from './time.ts';

const REALTIME_CLOCK = 0;
const MAX_RANDOM_BYTES = 65_536;

function randomBytes(memory: Memory, address: number, size: number): number {
  for (let at = address; at < address + size; at += MAX_RANDOM_BYTES) {
    crypto.getRandomValues(memory.bytes.subarray(at, Math.min(at + MAX_RANDOM_BYTES, address + size)));
  }
  return 0;
}

export function systemImports(program: Program, env: ReadonlyMap<string, string>): Imports {
  const { memory, session } = program;
  const variables = [...env].map(([name, value]) => `${name}=${value}`);
  const time = timeFunctions(memory, env.get('TZ'));
  let hasExplained = false;
  // A program takes this error for a missing file, as `os.path.exists` does, or has no words for it.
  function explainRemote({ code, path, message }: SystemError): void {
    if (code !== 'EREMOTE' || hasExplained) return;
    hasExplained = true;
    session.write(2, `${path}: ${message}\n`);
  }
  return {
    ...withErrno({ ...pathCalls(program), ...streamCalls(program) }, explainRemote),
    environ_sizes_get(count: number, size: number) {
      memory.words[count >> 2] = variables.length;
      memory.words[size >> 2] = variables.reduce((sum, text) => sum + byteLength(text) + 1, 0);
      return 0;
    },
    environ_get(pointers: number, buffer: number) {
      memory.setTexts(pointers, buffer, variables);
      return 0;
    },
    clock_time_get(clock: number, _precision: bigint, result: number) {
      const ms = clock === REALTIME_CLOCK ? performance.timeOrigin + performance.now() : performance.now();
      memory.setLong(result, ms * 1e6);
      return 0;
    },
    clock_res_get(_clock: number, result: number) {
      memory.setLong(result, 1000);
      return 0;
    },
    random_get: (address: number, size: number) => randomBytes(memory, address, size),
    emscripten_date_now: Date.now,
    emscripten_get_now: () => performance.now(),
    emscripten_get_heap_max: () => MAX_MEMORY,
    emscripten_resize_heap: (size: number) => memory.growTo(size >>> 0),
    __syscall_geteuid32: () => USER_ID,
    _tzset_js: time.tzset,
    _gmtime_js: time.gmtime,
    _localtime_js: time.localtime,
    _mktime_js: time.mktime,
    _timegm_js: time.timegm,
    _abort_js: abort,
    __assert_fail: abort,
    exit,
    proc_exit: exit,
  };
}
