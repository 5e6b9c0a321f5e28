// What CPython and Pyodide import beside the C library's calls on files and sockets.
import { USER_ID } from '../../fs/inode.ts';
import type { CProgram, Imports } from '../libc/program.ts';
import { waitForChild } from '../system/children.ts';
import type { Steps } from '../system/steps.ts';

export function interpreterImports({ memory, proc }: CProgram): Imports {
  const nothing = (): number => 0;
  const noPromise = (): null => null;
  const log = (text: number): void => proc.kernel.post('warn', memory.text(text));

  /** C's `system`, for compiled packages. */
  function* system(command: number): Steps<number> {
    if (!command) return 1;
    const descriptors = [0, 1, 2].filter((fd) => proc.fds.find(fd)).map((fd) => [fd, fd] as const);
    const launch = { program: '/bin/sh', argv: ['sh', '-c', memory.text(command)], env: proc.env, descriptors };
    const { signal, status } = yield* waitForChild(proc, yield* proc.spawn(launch));
    return signal ?? status << 8;
  }

  return {
    __syscall_getuid32_js: () => USER_ID,
    __syscall_umask_js(mask: number) {
      const before = proc.paths.umask;
      proc.paths.umask = mask;
      return before;
    },
    _emscripten_get_progname: (buffer: number) => memory.setText(buffer, 'python3'),
    _emscripten_system: proc.kernel.importOf(system),
    _emscripten_log_formatted: (_flags: number, text: number) => log(text),
    emscripten_log_impl_js: log,
    // Pyodide offers these calls to its own sockets first. Declining leads to the ordinary system call.
    _maybe_poll_async: noPromise,
    _maybe_connect_async: noPromise,
    _maybe_recvfrom_async: noPromise,
    _maybe_sendto_async: noPromise,
    _try_fcntl64: nothing,
    _try_shutdown: nothing,
    __hiwire_deduplicate_new: noPromise,
    _setitimer_js: nothing,
    _Py_emscripten_runtime: nothing,
    emscripten_debugger: nothing,
    emscripten_runtime_keepalive_push: nothing,
    emscripten_runtime_keepalive_pop: nothing,
  };
}
