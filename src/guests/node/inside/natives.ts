// The files of inside/ implement Node's API, in the same JavaScript engine as the user's program. `natives` is their
// only way out.
import type { Natives } from '../protocol.ts';
import type { WorkerCalls } from '../worker/worker-calls.ts';

declare const natives: Natives;

/** Makes a worker call: see worker/worker-calls.ts. */
export const sys = <Name extends keyof WorkerCalls>(
  name: Name,
  ...args: Parameters<WorkerCalls[Name]>
): ReturnType<WorkerCalls[Name]> => natives.call(name, args) as ReturnType<WorkerCalls[Name]>;

export const evaluate: Natives['evaluate'] = (source, name) => natives.evaluate(source, name);
