// The files of this folder run inside the JavaScript engine. `natives` is all that they have of the world outside.
import type { Natives } from '../protocol.ts';
import type { WorkerCalls } from '../worker/worker-calls.ts';

declare const natives: Natives;

export const sys = <Name extends keyof WorkerCalls>(
  name: Name,
  ...args: Parameters<WorkerCalls[Name]>
): ReturnType<WorkerCalls[Name]> => natives.call(name, args) as ReturnType<WorkerCalls[Name]>;

export const evaluate: Natives['evaluate'] = (source, name) => natives.evaluate(source, name);
