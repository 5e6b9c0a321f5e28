// All that a program can do. Each argument and each result is either bytes, or a value that JSON can carry.
import { SIGPIPE } from '../../../kernel/signals.ts';
import { type FinishedChild, type RunLimits, runChild } from '../../system/children.ts';
import type { GuestProcess } from '../../system/process.ts';
import type { Launch, NodeRequest } from '../protocol.ts';
import { compressionCalls } from './compression.ts';
import { CIPHER_CALLS } from './crypto/ciphers.ts';
import { HASH_CALLS } from './crypto/hashes.ts';
import { KEY_CALLS } from './crypto/keys.ts';
import { SIGNATURE_CALLS } from './crypto/signatures.ts';
import { fileCalls, runNow } from './files.ts';
import { libraryCalls } from './library.ts';
import { type ChildRequest, type OperationName, type Operations, planOf } from './operations.ts';
import { SYNTAX_CALLS } from './syntax/index.ts';

export function createSystem(proc: GuestProcess<NodeRequest>, operations: Operations) {
  const { kernel, request, env, pid } = proc;
  const files = fileCalls(proc);
  let lastOutputs: FinishedChild['outputs'] = [];
  kernel.post('setSignal', SIGPIPE, 'ignore');
  return {
    ...files,
    ...libraryCalls(),
    ...compressionCalls(),
    ...SYNTAX_CALLS,
    ...HASH_CALLS,
    ...CIPHER_CALLS,
    ...KEY_CALLS,
    ...SIGNATURE_CALLS,
    describeLaunch: (): Launch => ({
      ...request,
      env: Object.fromEntries(env),
      pid,
      terminals: [0, 1, 2].map((fd) => proc.isTerminal(fd)),
    }),
    /** Each engine sees to this one itself. */
    exit(_status: number): void {},
    now: (): number => performance.now(),
    /** Ends the event loop's present wait. */
    wake: (): void => operations.wake(),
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

export type System = ReturnType<typeof createSystem>;
