// The entry point of inside/ on QuickJS.
import './bridge.ts';
import './standards.ts';
import { installInspectors, type PromiseState } from '../builtins/inspectors.ts';
import { createHooks } from '../main.ts';
import { define } from '../properties.ts';
import { onUncaught } from '../uncaught.ts';

declare const promiseState: (promise: object) => PromiseState;

const { queueMicrotask: queueJob } = globalThis;

/**
 * Catches what a job throws, because QuickJS's bindings would mistake a thrown number for their count of finished jobs.
 */
function queueMicrotask(job: () => void): void {
  queueJob(() => {
    try {
      job();
    } catch (error) {
      onUncaught(error);
    }
  });
}

define(globalThis, { queueMicrotask });
installInspectors(promiseState);
// QuickJS has no threads, and packages take `self` for a sign of a browser.
for (const name of ['self', 'Atomics']) Reflect.deleteProperty(globalThis, name);

export const hooks = createHooks({ timeZone: 'UTC' });
