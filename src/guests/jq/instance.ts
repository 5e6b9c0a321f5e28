// One run of jq's binary. Its package's JavaScript has no files and trims output, so the imports are supplied here,
// under the minified names of the pinned version.
import { byteLength } from '../../text/codec.ts';
import { ERRNO } from '../libc/errno.ts';
import { Memory } from '../libc/memory.ts';
import { abort, exit, statusOf } from '../libc/program.ts';
import { timeFunctions } from '../libc/time.ts';
import type { Session } from '../worker/session.ts';
import { type JqRequest, type Streams, systemCalls } from './system.ts';

type Call = (...args: never[]) => number;

/** How a system call that throws `Wanted` comes by what it wants. */
export interface Waiting extends Streams {
  wrapCall(call: Call): unknown;
  wrapMain(main: (argc: number, argv: number) => number): (argc: number, argv: number) => number | Promise<number>;
  now(): number;
}

interface Exports {
  readonly F: WebAssembly.Memory;
  G(): void;
  H(argc: number, argv: number): number;
}

export async function runJq(
  module: WebAssembly.Module,
  session: Session<JqRequest>,
  waiting: Waiting,
): Promise<number> {
  const memory = new Memory();
  const calls = systemCalls(memory, session, waiting);
  const time = timeFunctions(memory, session.env.get('TZ'));
  const env = [...session.env].map(([name, value]) => `${name}=${value}`);
  const args = ['jq', ...session.request.args];
  let argv = 0;

  // The binary exports no malloc and has a small stack, so the arguments ride in the environment's buffer.
  function measureEnvironment(count: number, size: number): number {
    memory.words[count >> 2] = env.length;
    memory.words[size >> 2] = [...env, ...args].reduce((sum, text) => sum + byteLength(text) + 5, 4);
    return 0;
  }
  function writeEnvironment(pointers: number, buffer: number): number {
    argv = buffer;
    memory.words[(argv >> 2) + args.length] = 0;
    memory.setTexts(pointers, memory.setTexts(argv, argv + (args.length + 1) * 4, args), env);
    return 0;
  }
  function failAssertion(condition: number): never {
    session.write(2, `jq: assertion failed: ${memory.text(condition)}\n`);
    return abort();
  }

  const { wrapCall } = waiting;
  const imports = {
    a: failAssertion,
    b: exit,
    c: calls.close,
    d: wrapCall(calls.write),
    e: () => 0, // fcntl
    f: wrapCall(calls.open),
    g: waiting.now,
    h: wrapCall(calls.read),
    i: calls.ioctl,
    j: writeEnvironment,
    k: (size: number) => memory.growTo(size >>> 0),
    l: measureEnvironment,
    m: () => -ERRNO.EINVAL, // readlink: the engine follows links itself
    n: (buffer: number) => memory.setText(buffer, session.cwd),
    o: abort, // a signal handler
    p: exit,
    q: () => {},
    r: time.gmtime,
    s: time.localtime,
    t: time.mktime,
    u: time.timegm,
    v: time.tzset,
    w: time.strptime,
    x: () => ERRNO.ESPIPE, // seek
    y: calls.fdstat,
    z: (buffer: number, size: number) => void crypto.getRandomValues(memory.bytes.subarray(buffer, buffer + size)),
    A: wrapCall(calls.stat),
    B: wrapCall(calls.fstatat),
    C: wrapCall(calls.stat),
    D: calls.fstat,
    E: abort,
  };
  const instance = await WebAssembly.instantiate(module, { a: imports as WebAssembly.ModuleImports });
  const { F: linearMemory, G: initialize, H: main } = instance.exports as unknown as Exports;
  memory.attach(linearMemory);
  initialize();
  return statusOf(() => waiting.wrapMain(main)(args.length, argv));
}
