// Facts about the program's start, for the modules that load later.
import type { NodeLaunch } from '../protocol.ts';

/** A worker thread is a process here. Its parent passes the thread's settings in this variable. */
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
