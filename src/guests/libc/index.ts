// The imports of a C program that Emscripten built, in the place of Emscripten's own JavaScript. Through them a program
// reaches only its own process in the sandbox, the clock and random bytes.
import { USER_ID } from '../../fs/inode.ts';
import { descriptorCalls } from './descriptor-calls.ts';
import { SharedMappings } from './mappings.ts';
import { MAX_MEMORY } from './memory.ts';
import { pathCalls } from './path-calls.ts';
import { abort, type CProgram, exit, type Imports, importsOf } from './program.ts';
import { timeFunctions } from './time.ts';
import { wasiImports } from './wasi-calls.ts';

export function systemImports(program: CProgram, env = program.proc.env): Imports {
  const { memory } = program;
  const time = timeFunctions(memory, env.get('TZ'));
  const mappings = new SharedMappings(program);
  return {
    ...wasiImports(program, env),
    ...importsOf(program, 'linux', { ...pathCalls(program), ...descriptorCalls(program, mappings), ...mappings.calls }),
    emscripten_date_now: Date.now,
    emscripten_get_now: () => performance.now(),
    emscripten_get_heap_max: () => MAX_MEMORY,
    emscripten_resize_heap: (size: number) => memory.growTo(size >>> 0),
    __syscall_geteuid32: () => USER_ID,
    __syscall_fadvise64: () => 0,
    _tzset_js: time.tzset,
    _gmtime_js: time.gmtime,
    _localtime_js: time.localtime,
    _mktime_js: time.mktime,
    _timegm_js: time.timegm,
    strptime: time.strptime,
    _abort_js: abort,
    __assert_fail: abort,
    exit,
  };
}
