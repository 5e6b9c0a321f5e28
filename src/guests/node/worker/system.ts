// All that a program inside QuickJS can do. Arguments and results are JSON, or bytes.
import { SystemError } from '../../../fs/errors.ts';
import type { Child, ChildResult, Failure, OutputFd } from '../../protocol.ts';
import type { Session } from '../../worker/session.ts';
import { NEEDS_WEBCONTAINER } from '../protocol.ts';
import { fileCalls } from './files.ts';
import { libraryCalls } from './library.ts';

/** The children that run now. */
export type Pending = Set<Promise<unknown>>;

export interface ChildRequest extends Omit<Child, 'env' | 'input' | 'umask'> {
  readonly env: Readonly<Record<string, string>>;
}

function childCalls(session: Session<unknown>, pending: Pending) {
  const results = new Map<number, ChildResult | Failure>();
  const childOf = (request: ChildRequest, input?: Uint8Array): Child => ({
    ...request,
    env: new Map(Object.entries(request.env)),
    umask: session.fs.umask,
    input,
  });
  return {
    runChild(id: number, request: ChildRequest, input?: Uint8Array): void {
      if (!session.canBlock)
        throw new Error(`In a browser, running a program synchronously ${NEEDS_WEBCONTAINER}. exec and execFile work.`);
      if (!input) session.returnStdin();
      results.set(id, session.askNow('run', childOf(request, input)));
    },
    startChild(id: number, request: ChildRequest, input?: Uint8Array): void {
      const hadAllStdin = !input && session.returnStdin();
      const running = session.ask('run', childOf(request, input)).then(async (result) => {
        if (hadAllStdin) await session.fillStdin(true);
        results.set(id, result);
        pending.delete(running);
      });
      pending.add(running);
    },
    endedChildren: (): number[] => [...results.keys()],
    childOutput: (id: number, which: 'first' | 'second'): Uint8Array => (results.get(id) as ChildResult)[which],
    childOutcome(id: number): Failure | Pick<ChildResult, 'status' | 'timedOut'> {
      const result = results.get(id) as ChildResult | Failure;
      return 'error' in result ? result : { status: result.status, timedOut: result.timedOut };
    },
    forgetChild: (id: number): boolean => results.delete(id),
  };
}

export function createSystem(session: Session<unknown>, pending: Pending) {
  return {
    ...fileCalls(session),
    ...libraryCalls(),
    ...childCalls(session, pending),
    /** The machine itself sees to this one. */
    exit(_status: number): void {},
    now: (): number => performance.now(),
    write: (fd: OutputFd, data: string | Uint8Array): void =>
      session.write(fd, typeof data === 'string' ? data.toWellFormed() : data),
    /** No bytes at the end, and `null` where none have come yet. */
    pollInput: (): Uint8Array | null => session.readStdin(64 * 1024),
    readInput(max: number): Uint8Array {
      let bytes = session.readStdin(max);
      if (!bytes && session.canBlock) {
        session.fillStdinNow();
        bytes = session.readStdin(max);
      }
      if (!bytes)
        throw new SystemError(
          'EAGAIN',
          undefined,
          'the local node cannot wait for input here; read process.stdin instead',
        );
      return bytes;
    },
  };
}

export type System = ReturnType<typeof createSystem>;
