// CPython's lowest functions on threads and locks, written over `PythonThreads`. hooks.ts says how the binary reaches them.

import { addToTable } from '../libc/function-table.ts';
import { asWasmFunction } from '../libc/glue.ts';
import type { ProgramMemory } from '../libc/memory.ts';
import { type CProgram, exit } from '../libc/program.ts';
import type { Steps } from '../system/steps.ts';
import type { PythonExports } from './api.ts';
import { SEMAPHORE, THREAD_START } from './binary-layout.ts';
import { HOOKS, type PythonHookName } from './hooks.ts';
import { PythonStacks } from './stacks.ts';
import type { PythonThreads } from './threads.ts';

const PARK = { done: 0, timedOut: -2, interrupted: -3 };
const LOCK = { failed: 0, acquired: 1, interrupted: 2 };

const deadlineOf = (timeout: bigint, unitsPerMs: number): number =>
  timeout < 0n ? Infinity : performance.now() + Number(timeout) / unitsPerMs;

/** Call this before anything else is added to the function table, because the patched binary expects fixed slots. */
export function installHooks(program: CProgram, c: PythonExports, threads: PythonThreads): void {
  const { memory, proc } = program;
  const { kernel } = proc;
  const stacks = new PythonStacks(kernel, memory, c);

  function* handleSignals(): Steps {
    if (kernel.hasSignals && program.handleSignals) yield* program.handleSignals();
  }

  function* wait(isReady: () => boolean, deadline: number, isInterruptible: boolean): Steps {
    if (!kernel.suspends && deadline === Infinity && !isReady()) {
      kernel.post('warn', 'this wait for a lock can never end: threads cannot take turns here');
      exit(1);
    }
    yield* threads.waitUntil(isReady, deadline, isInterruptible);
    yield* handleSignals();
  }

  function* waitForSemaphore(semaphore: number, nanoseconds: bigint): Steps<number> {
    const count = (semaphore + SEMAPHORE.counter) >> 2;
    const deadline = deadlineOf(nanoseconds, 1e6);
    yield* wait(() => memory.words[count] > 0, deadline, true);
    if (memory.words[count] === 0) return performance.now() < deadline ? PARK.interrupted : PARK.timedOut;
    memory.words[count]--;
    return PARK.done;
  }

  function* waitForLock(lock: number, microseconds: bigint, isInterruptible: number): Steps<number> {
    const deadline = deadlineOf(microseconds, 1e3);
    if (microseconds !== 0n) yield* wait(() => memory.bytes[lock] === 0, deadline, isInterruptible !== 0);
    if (memory.bytes[lock] !== 0) return performance.now() < deadline ? LOCK.interrupted : LOCK.failed;
    memory.bytes[lock] = 1;
    return LOCK.acquired;
  }

  function startJoinable(pointer: number, boot: number, idAt: number, handleAt: number): number {
    // The binary's `pthread_join` always fails. Python has waited for the thread's end by then, so it can be left out.
    const skipJoin = ({ words }: ProgramMemory): void => {
      words[(words[(boot + THREAD_START.handle) >> 2] + THREAD_START.has_os_handle) >> 2] = 0;
    };
    const id = threads.start(pointer, boot, skipJoin);
    memory.setLong(idAt, id);
    memory.words[handleAt >> 2] = id;
    return id ? 0 : -1;
  }

  const hooks: Record<PythonHookName, unknown> = {
    PyThread_get_thread_ident: () => threads.id,
    PyThread_get_thread_ident_ex: () => BigInt(threads.id),
    PyThread_start_joinable_thread: startJoinable,
    PyThread_start_new_thread: (pointer: number, argument: number) => threads.start(pointer, argument) || -1,
    _PySemaphore_Wait: kernel.importOf(waitForSemaphore),
    PyThread_acquire_lock_timed: kernel.importOf(waitForLock),
    _PyEval_EvalFrameDefault: kernel.importOf(stacks.evaluate.bind(stacks)),
  };
  for (const [name, letters] of Object.entries(HOOKS))
    addToTable(c.__indirect_function_table, asWasmFunction(hooks[name as PythonHookName], letters));
}
