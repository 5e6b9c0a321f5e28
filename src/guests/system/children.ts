// Starting a child with pipes, as Node and sqlite3 do it. Python has code of its own for that.
import { asSystemError } from '../../fs/errors.ts';
import { SIGPIPE, SIGTERM } from '../../kernel/signals.ts';
import type { ChildEnding, ChildLaunch } from '../../kernel/syscalls/process-calls.ts';
import { POLL } from '../../kernel/syscalls/protocol.ts';
import { concatBytes } from '../../text/bytes.ts';
import type { GuestProcess } from './process.ts';
import { restarting, type Steps } from './steps.ts';

const BLOCK = 1024 * 1024;

export interface ChildPlan extends Omit<ChildLaunch, 'descriptors' | 'defaultSignals'> {
  /** For each of the child's descriptors from 0 on: a new pipe, /dev/null, or one of the parent's. */
  readonly stdio: readonly ('pipe' | 'ignore' | number)[];
}

export interface StartedChild {
  readonly pid: number;
  /** The parent's end of each pipe, which it must close. Those after stderr go both ways. */
  readonly pipes: readonly (number | undefined)[];
}

export interface FinishedChild extends ChildEnding {
  /** What came through each pipe. */
  readonly outputs: readonly (Uint8Array | undefined)[];
  readonly timedOut: boolean;
}

export interface RunLimits {
  readonly input?: Uint8Array;
  readonly timeoutMs?: number;
  /** What the child gets when its time is up. */
  readonly signal?: number;
}

/** Gives the child's end and the parent's. */
function* openEnds({ fds, kernel }: GuestProcess, kind: 'pipe' | 'ignore', childFd: number): Steps<number[]> {
  if (kind === 'ignore') return [yield* fds.open('/dev/null', { read: true, write: true })];
  if (childFd > 2) return yield* fds.create(2, (first, second) => kernel.call('socketPair', first, second));
  const ends = yield* fds.pipe();
  return childFd === 0 ? ends : ends.reverse();
}

export function* startChild(proc: GuestProcess, { stdio, ...launch }: ChildPlan): Steps<StartedChild> {
  const descriptors: [number, number][] = [];
  const pipes: (number | undefined)[] = [];
  const toClose: (number | undefined)[] = [];
  try {
    for (const [fd, kind] of stdio.entries()) {
      const [childEnd, ownEnd] = typeof kind === 'number' ? [kind] : yield* openEnds(proc, kind, fd);
      if (typeof kind !== 'number') toClose.push(childEnd);
      if (proc.fds.find(childEnd)) descriptors.push([fd, childEnd]);
      pipes.push(ownEnd);
    }
    return { pid: yield* proc.spawn({ ...launch, descriptors, defaultSignals: [SIGPIPE] }), pipes };
  } catch (error) {
    toClose.push(...pipes);
    throw error;
  } finally {
    for (const fd of toClose) if (fd !== undefined) yield* proc.fds.close(fd);
  }
}

export const waitForChild = ({ kernel }: GuestProcess, pid: number): Steps<ChildEnding> =>
  restarting(() => kernel.call('wait', pid, true)) as Steps<ChildEnding>;

/** A pipe takes any one write whole, so this never waits. A child that has already left does not need its input. */
function* feed({ fds }: GuestProcess, fd: number, input: Uint8Array | undefined): Steps {
  try {
    if (input) yield* fds.write(fd, input, { mayWait: false });
  } catch (error) {
    if (asSystemError(error).code !== 'EPIPE') throw error;
  }
  yield* fds.close(fd);
}

/** Runs a child to its end, and collects what it writes into pipes. */
export function* runChild(proc: GuestProcess, plan: ChildPlan, limits: RunLimits = {}): Steps<FinishedChild> {
  const { fds, kernel } = proc;
  const { pid, pipes } = yield* startChild(proc, plan);
  const deadline = performance.now() + (limits.timeoutMs ?? Infinity);
  const [watch] = yield* fds.create(1, (fd) => kernel.call('watchProcess', fd, pid));
  if (pipes[0] !== undefined) yield* feed(proc, pipes[0], limits.input);
  const blocks = new Map(pipes.slice(1).flatMap((fd) => (fd === undefined ? [] : [[fd, [] as Uint8Array[]] as const])));
  const open = new Set([watch, ...blocks.keys()]);
  while (open.size > 0 && performance.now() < deadline) {
    const wanted = [...open].map((fd) => [fd, POLL.in] as const);
    const events = yield* restarting(() => fds.poll(wanted, deadline - performance.now()));
    for (const [fd] of wanted.filter((_, index) => events[index] !== 0)) {
      const block = fd === watch ? undefined : yield* fds.read(fd, BLOCK);
      if (block?.length) blocks.get(fd)?.push(block);
      else open.delete(fd);
    }
  }
  const timedOut = open.size > 0;
  if (timedOut) yield* kernel.call('kill', pid, limits.signal ?? SIGTERM);
  for (const fd of [watch, ...blocks.keys()]) yield* fds.close(fd);
  const outputs = pipes.map((fd, index) =>
    fd === undefined || index === 0 ? undefined : concatBytes(blocks.get(fd) ?? []),
  );
  return { ...(yield* waitForChild(proc, pid)), outputs, timedOut };
}
