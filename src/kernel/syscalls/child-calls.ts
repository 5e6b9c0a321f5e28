// The calls that start a child with pipes, for node and sqlite3. Each job takes one call, because waiting is slow in a
// frame.
import { asSystemError, SystemError } from '../../fs/errors.ts';
import { compactBytes, concatBytes } from '../../text/bytes.ts';
import { Socket } from '../net/socket.ts';
import { openFile } from '../open.ts';
import type { OpenFile } from '../open-file.ts';
import { createPipe } from '../pipe.ts';
import type { Process } from '../process.ts';
import { SIGPIPE, SIGTERM } from '../signals.ts';
import { PARK, settle, type Task } from '../task.ts';
import type { Caller } from './caller.ts';
import { describeOpenFile, install } from './descriptor-calls.ts';
import type { DescriptorFacts } from './descriptor-facts.ts';
import { type ChildEnding, type ChildLaunch, startProcess } from './process-calls.ts';

const BLOCK = 1024 * 1024;

export interface ChildPlan extends Omit<ChildLaunch, 'descriptors' | 'defaultSignals'> {
  /** For each of the child's descriptors from 0 on: a new pipe, /dev/null, or one of the parent's. */
  readonly stdio: readonly ('pipe' | 'ignore' | number)[];
}

export interface FinishedChild extends ChildEnding {
  /** What came through each pipe. */
  readonly outputs: readonly (Uint8Array | undefined)[];
  readonly timedOut: boolean;
}

export interface RunLimits {
  readonly input?: Uint8Array;
  readonly timeoutMs?: number;
  /** The signal that the child gets when its time is up. */
  readonly signal?: number;
}

/** Gives the child's end and the parent's. Pipes after stderr go both ways. */
function* openEnds(caller: Caller, kind: 'pipe' | 'ignore' | number, childFd: number): Task<(OpenFile | undefined)[]> {
  if (typeof kind === 'number') return [caller.fds.find(kind)];
  if (kind === 'ignore') return [yield* settle(openFile(caller, '/dev/null', { read: true, write: true }))];
  if (childFd > 2) {
    const socket = new Socket();
    return [socket, socket.pair()];
  }
  const { reader, writer } = createPipe();
  return childFd === 0 ? [reader, writer] : [writer, reader];
}

function* startPiped(caller: Caller, plan: ChildPlan): Task<{ child: Process; ownEnds: (OpenFile | undefined)[] }> {
  const ends: (OpenFile | undefined)[][] = [];
  for (const [fd, kind] of plan.stdio.entries()) ends.push(yield* openEnds(caller, kind, fd));
  const files = ends.flatMap(([file], fd) => (file ? [[fd, file] as const] : []));
  const child = startProcess(caller, { ...plan, defaultSignals: [SIGPIPE] }, files);
  return { child, ownEnds: ends.map(([, own]) => own) };
}

/**
 * Waits for output, the child's end or the deadline. A caught signal is postponed, so that the child is still
 * collected.
 */
function* awaitChange(caller: Caller, deadline: number): Task {
  try {
    if (deadline === Infinity) yield PARK;
    else yield* caller.parkUntil(deadline);
  } catch (error) {
    asSystemError(error);
    caller.postponeSignals();
  }
}

/** Reads the outputs to their ends and waits for the child. Says whether that was done before the deadline. */
function* collect(
  caller: Caller,
  child: Process,
  outputs: Map<OpenFile, Uint8Array[]>,
  deadline: number,
): Task<boolean> {
  const open = new Map(outputs);
  let size = 0;
  for (;;) {
    for (const [file, blocks] of open) {
      let block = file.read(BLOCK);
      for (; block?.length; block = file.read(BLOCK)) {
        blocks.push(block);
        size += block.length;
      }
      if (block) open.delete(file);
      else file.changed.add(caller);
    }
    caller.proc.checkRoom(size);
    if (open.size === 0 && child.status !== undefined) return true;
    if (performance.now() >= deadline) return false;
    child.changed.add(caller);
    yield* awaitChange(caller, deadline);
  }
}

export const CHILD_CALLS = {
  /** The parent's ends of the pipes get the numbers in `fds`, in order. */
  *startChild(
    caller: Caller,
    plan: ChildPlan,
    fds: readonly number[],
  ): Task<{ pid: number; opened: DescriptorFacts[] }> {
    const number = caller.startedChildren.push(undefined) - 1;
    const { child, ownEnds } = yield* startPiped(caller, plan);
    const pipes = ownEnds.filter((end) => end !== undefined);
    caller.startedChildren[number] = child.pid;
    for (const [index, end] of pipes.entries()) install(caller, fds[index], end);
    return { pid: child.pid, opened: pipes.map(describeOpenFile) };
  },

  /**
   * The process id from an earlier `startChild`, counting from 0, for a program that needs it before the answer has
   * come.
   */
  nthChild({ startedChildren }: Caller, number: number): number {
    const pid = startedChildren[number];
    if (pid === undefined) throw new SystemError('ESRCH');
    return pid;
  },

  /** Runs a child to its end, and collects what it writes into pipes. */
  *runChild(
    caller: Caller,
    plan: ChildPlan,
    { input, timeoutMs = Infinity, signal = SIGTERM }: RunLimits,
  ): Task<FinishedChild> {
    const { child, ownEnds } = yield* startPiped(caller, plan);
    const [feed, ...rest] = ownEnds.map((end) => end?.retain());
    const outputs = new Map(rest.flatMap((end) => (end ? [[end, [] as Uint8Array[]] as const] : [])));
    let isInTime = false;
    // A pipe accepts a single write of any size, so this never has to wait.
    if (input) feed?.write(input);
    feed?.release();
    try {
      isInTime = yield* collect(caller, child, outputs, performance.now() + timeoutMs);
      if (!isInTime) child.kill(signal);
    } finally {
      for (const end of outputs.keys()) end.release();
    }
    yield* collect(caller, child, new Map(), Infinity);
    caller.children.delete(child.pid);
    caller.resumeSignals();
    const outputOf = (end: OpenFile | undefined): Uint8Array | undefined =>
      end && compactBytes(concatBytes(outputs.get(end) ?? []));
    return {
      pid: child.pid,
      status: child.status as number,
      signal: child.endSignal,
      outputs: [undefined, ...rest.map(outputOf)],
      timedOut: !isInTime,
    };
  },
};
