// All that a program inside QuickJS can do. Arguments and results are JSON, or bytes.
import { type FinishedChild, type RunLimits, runChild } from '../../system/children.ts';
import type { GuestProcess } from '../../system/process.ts';
import { fileCalls, runNow } from './files.ts';
import { libraryCalls } from './library.ts';
import { type ChildRequest, type OperationName, type Operations, planOf } from './operations.ts';

export function createSystem(proc: GuestProcess, operations: Operations) {
  const { kernel } = proc;
  const files = fileCalls(proc);
  let lastOutputs: FinishedChild['outputs'] = [];
  return {
    ...files,
    ...libraryCalls(),
    /** The machine itself sees to this one. */
    exit(_status: number): void {},
    now: (): number => performance.now(),
    /** Writes to stdout or stderr. */
    write(fd: number, data: string | Uint8Array): void {
      if (operations.brokenOutputs.has(fd)) throw operations.brokenOutputs.get(fd);
      operations.usedOutputs.add(fd);
      files.writeTo(fd, null, data);
    },
    startOperation: (id: number, name: OperationName, ...args: unknown[]): void => operations.start(id, name, args),
    finishedOperations: (): number[] => operations.finished,
    takeOperation: (id: number): unknown => operations.take(id),
    /** `lastChildOutput` gives what it wrote. */
    runChild(
      request: ChildRequest,
      limits: Omit<RunLimits, 'input'>,
      input?: Uint8Array,
    ): Omit<FinishedChild, 'outputs'> {
      const { outputs, ...ending } = runNow(proc, () => runChild(proc, planOf(request), { ...limits, input }));
      lastOutputs = outputs;
      return ending;
    },
    lastChildOutput: (fd: number): Uint8Array | undefined => lastOutputs[fd],
    /** Throws ESRCH where there is no such process. */
    probeProcess: (pid: number): void => runNow(proc, () => kernel.call('kill', pid, 0)),
    catchSignal: (signal: number, catches: boolean): void =>
      kernel.post('setSignal', signal, catches ? 'catch' : undefined),
    takeSignals: (): number[] => kernel.takeSignals(),
  };
}

export type System = ReturnType<typeof createSystem>;
