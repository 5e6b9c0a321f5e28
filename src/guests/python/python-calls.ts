// The calls behind `_kernel.call`. patches/_processes.py and others build Python's own functions on them.
// Python code can pass any arguments, but the kernel allows it no more than any other process.
import { scrypt } from '@noble/hashes/scrypt.js';
import { bytesToHex, hexToBytes } from '@noble/hashes/utils.js';
import { asSystemError } from '../../fs/errors.ts';
import type { LockKind } from '../../kernel/locks.ts';
import type { Direction } from '../../kernel/net/socket.ts';
import type { ProgramLaunch } from '../../kernel/syscalls/process-calls.ts';
import { type CProgram, exit } from '../libc/program.ts';
import { adaptSqliteVfs } from '../libc/sqlite-vfs.ts';
import type { GuestProcess } from '../system/process.ts';
import type { Steps } from '../system/steps.ts';
import type { PythonExports } from './api.ts';
import { RENUMBERING } from './error-numbers.ts';
import type { PythonCalls } from './kernel-module.ts';
import type { PythonRequest } from './layout.ts';
import { zoneNames } from './zone-files.ts';

type Pairs<Item> = readonly (readonly [Item, Item])[];

const launchOf = (program: string, argv: readonly string[], env: Pairs<string>): ProgramLaunch => ({
  program: String(program),
  argv: argv.map(String),
  env: new Map(env.map(([name, value]) => [String(name), String(value)])),
});

function processCalls(proc: GuestProcess): PythonCalls {
  const { kernel, fds } = proc;
  return {
    /** Unless `closesOthers`, the child also gets each descriptor that is not marked to close on exec. */
    spawn(
      launch: Parameters<typeof launchOf>,
      given: Pairs<number>,
      closesOthers: number,
      [cwd, umask, group, defaultSignals]: [string?, number?, number?, number[]?],
    ) {
      const inherited = fds.numbers.filter((fd) => !fds.closeOnExec.has(fd) && (fd <= 2 || !closesOthers));
      const descriptors = [...new Map([...inherited.map((fd) => [fd, fd] as const), ...given])];
      return proc.spawn({ ...launchOf(...launch), descriptors, cwd: cwd?.toString(), umask, group, defaultSignals });
    },
    *exec(launch: Parameters<typeof launchOf>) {
      yield* kernel.call('exec', launchOf(...launch));
      for (const fd of [...fds.closeOnExec]) yield* fds.close(fd);
      fds.share(fds.numbers);
      exit(0);
    },
    /** Gives the child's id and its status as C has it, or zeros where none has ended. */
    *wait(pid: number, mayWait: number) {
      const ending = yield* kernel.call('wait', pid, mayWait !== 0);
      return ending ? [ending.pid, ending.signal ?? ending.status << 8] : [0, 0];
    },
    *watch_process(pid: number) {
      const [fd] = yield* fds.create(1, (free) => kernel.call('watchProcess', free, pid));
      fds.closeOnExec.add(fd);
      return fd;
    },
    kill: (pid: number, signal: number) => kernel.call('kill', pid, signal),
    *process_ids(pid: number) {
      const { parent, group } = yield* kernel.call('processIds', pid);
      return [parent, group];
    },
    set_group: (pid: number, group: number) => kernel.call('setGroup', pid, Number(group)),
    *set_signal(signal: number, disposition?: 'catch' | 'ignore') {
      kernel.post('setSignal', signal, disposition);
    },
    set_alarm: (ms: number, intervalMs: number) => kernel.call('setAlarm', Number(ms), Number(intervalMs)),
    /** Sleeps. A signal ends the sleep early, without an error. */
    *sleep(ms: number) {
      try {
        yield* proc.sleep(ms);
      } catch (error) {
        if (asSystemError(error).code !== 'EINTR') throw error;
      }
    },
  };
}

export function pythonCalls(program: CProgram, c: PythonExports): PythonCalls {
  const proc = program.proc as GuestProcess<PythonRequest>;
  const { kernel, fds, paths } = proc;
  return {
    ...processCalls(proc),
    *describe() {
      return [proc.pid, Number(proc.request.watched), Number(kernel.suspends), RENUMBERING];
    },
    *memory_size() {
      return program.memory.bytes.length;
    },
    *zone_names() {
      return zoneNames();
    },
    /** Bytes go in and out in hexadecimal. */
    *scrypt(password: string, salt: string, N: number, r: number, p: number, dkLen: number) {
      const [key, saltBytes] = [password, salt].map(hexToBytes);
      return bytesToHex(scrypt(key, saltBytes, { N, r, p, dkLen, maxmem: 2 ** 31 }));
    },
    /** The URL that a socket's requests go to, if it leads out of the sandbox. */
    *outside_origin(fd: number) {
      return (yield* kernel.call('socketState', fd)).origin;
    },
    link: (from: string, to: string, follow: number) => paths.change('link', from, to, follow !== 0),
    mkfifo: (path: string, mode: number) => paths.change('mkfifo', path, mode),
    *path_at(fd: number, below: string) {
      return fds.pathAt(fd, below);
    },
    lock_file: (fd: number, kind: LockKind, mayWait: number) => kernel.call('lockFile', fd, kind, mayWait !== 0),
    *socket_pair(): Steps<number[]> {
      const pair = yield* fds.create(2, (first, second) => kernel.call('socketPair', first, second));
      for (const fd of pair) fds.closeOnExec.add(fd);
      return pair;
    },
    shut_down: (fd: number, direction: Direction) => kernel.call('shutDown', fd, direction),
    *prepare_sqlite() {
      adaptSqliteVfs(program, c.__indirect_function_table, c.sqlite3_vfs_find(0), c.malloc);
    },
  };
}
