// Starting a child with pipes, as Node and sqlite3 do it. Python has code of its own for that.
import type { ChildPlan, FinishedChild, RunLimits } from '../../kernel/syscalls/child-calls.ts';
import type { ChildEnding } from '../../kernel/syscalls/process-calls.ts';
import type { GuestProcess } from './process.ts';
import { restarting, type Steps } from './steps.ts';

export type { ChildPlan, FinishedChild, RunLimits };

export interface StartedChild {
  readonly pid: number;
  /** The parent's end of each pipe, which it must close. Those after stderr go both ways. */
  readonly pipes: readonly (number | undefined)[];
}

function shareDescriptors({ fds }: GuestProcess, { stdio }: ChildPlan): void {
  fds.share(stdio.filter((kind): kind is number => typeof kind === 'number' && fds.find(kind) !== undefined));
}

export function* startChild(proc: GuestProcess, plan: ChildPlan): Steps<StartedChild> {
  let pid = 0;
  shareDescriptors(proc, plan);
  const fds = yield* proc.fds.create(plan.stdio.filter((kind) => kind === 'pipe').length, function* (...numbers) {
    const started = yield* proc.kernel.call('startChild', plan, numbers);
    pid = started.pid;
    return started.opened;
  });
  return { pid, pipes: plan.stdio.map((kind) => (kind === 'pipe' ? fds.shift() : undefined)) };
}

export const waitForChild = ({ kernel }: GuestProcess, pid: number): Steps<ChildEnding> =>
  restarting(() => kernel.call('wait', pid, true)) as Steps<ChildEnding>;

/** Runs a child to its end, and collects what it writes into pipes. */
export function runChild(proc: GuestProcess, plan: ChildPlan, limits: RunLimits = {}): Steps<FinishedChild> {
  shareDescriptors(proc, plan);
  return proc.kernel.call('runChild', plan, limits);
}
