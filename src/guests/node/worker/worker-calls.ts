// The worker calls: all that the code in inside/ can ask of its worker, by way of `sys`.
// Each argument and each result is either bytes, or a value that JSON can carry.
import { SIGPIPE } from '../../../kernel/signals.ts';
import { type FinishedChild, type RunLimits, runChild } from '../../system/children.ts';
import type { GuestProcess } from '../../system/process.ts';
import type { NodeLaunch, NodeRequest } from '../protocol.ts';
import { ENCODING_CALLS } from './encodings.ts';
import { fileCalls, runNow, writeNow } from './files.ts';
import type { libraryCalls } from './library-calls.ts';
import { type ChildRequest, type OperationName, type Operations, planOf } from './operations.ts';
import { standardCalls } from './standard-calls.ts';

/** The worker calls of one run, other than those of library-calls.ts. */
export function basicCalls(proc: GuestProcess<NodeRequest>, operations: Operations) {
  const { kernel, request, env, pid } = proc;
  let lastOutputs: FinishedChild['outputs'] = [];
  kernel.post('setSignal', SIGPIPE, 'ignore');
  return {
    ...fileCalls(proc),
    ...standardCalls(),
    ...ENCODING_CALLS,
    describeLaunch: (): NodeLaunch => ({
      ...request,
      env: Object.fromEntries(env),
      pid,
      terminals: [0, 1, 2].map((fd) => proc.isTerminal(fd)),
    }),
    /** Only declared here. browser-engine.ts and quickjs-engine.ts each end the program in their own way. */
    exit(_status: number): void {},
    now: (): number => performance.now(),
    /** Ends the event loop's present wait. */
    wake: (): void => operations.wake(),
    /** Writes to stdout or stderr. */
    write(fd: number, data: string | Uint8Array): void {
      if (operations.brokenOutputs.has(fd)) throw operations.brokenOutputs.get(fd);
      operations.usedOutputs.add(fd);
      // With a view, running code is never interrupted, so gathered output could be held back for ever.
      writeNow(proc, fd, data, { mayGather: !kernel.view });
    },
    startOperation: (id: number, name: OperationName, ...args: unknown[]): void => operations.start(id, name, args),
    finishedOperations: (): number[] => operations.finished,
    takeOperation: (id: number): unknown => operations.take(id),
    /** Runs a child to its end. `lastChildOutput` then gives its output, since a result cannot mix bytes and JSON. */
    runChild(
      request: ChildRequest,
      limits: Omit<RunLimits, 'input'>,
      input: Uint8Array,
    ): Omit<FinishedChild, 'outputs'> {
      const copy = new Uint8Array(input);
      const { outputs, ...ending } = runNow(proc, () => runChild(proc, planOf(request), { ...limits, input: copy }));
      lastOutputs = outputs;
      return ending;
    },
    lastChildOutput: (fd: number): Uint8Array | undefined => lastOutputs[fd],
    /** The process id of a child whose `spawn` operation has not finished yet. */
    nthChild: (number: number): number => runNow(proc, () => kernel.call('nthChild', number)),
    kill: (target: number, signal: number): void => runNow(proc, () => kernel.call('kill', target, signal)),
    catchSignal: (signal: number, catches: boolean): void =>
      kernel.post('setSignal', signal, catches ? 'catch' : undefined),
    noteUnsupported: (): void => kernel.post('noteUnsupported'),
    takeSignals: (): number[] => kernel.takeSignals(),
  };
}

export type WorkerCalls = ReturnType<typeof basicCalls> & ReturnType<typeof libraryCalls>;
