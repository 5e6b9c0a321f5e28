// What the parts of the runtime that load later need to know of the program's start.
import type { NodeLaunch } from '../protocol.ts';

/** How a parent tells a worker thread, which is a process here, what it is. */
export const THREAD_VARIABLE = 'TABSHELL_THREAD';

export const launched = {
  request: undefined as unknown as NodeLaunch,
  /** The figures so far, where `node --test` runs this file. */
  testFigures: undefined as string | undefined,
  /** The settings of the worker thread that this process is, if it is one. */
  thread: undefined as string | undefined,
  /** Settles when the main module has run to its end, where that is an ES module. */
  mainEnded: undefined as Promise<unknown> | undefined,
};
