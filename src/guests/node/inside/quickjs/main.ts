// The entry of the runtime inside QuickJS.
import './bridge.ts';
import './standards.ts';
import { installInspectors, type PromiseState } from '../builtins/inspectors.ts';
import { createHooks } from '../main.ts';
import { define } from '../properties.ts';
import { onUncaught } from '../uncaught.ts';

declare const promiseState: (promise: object) => PromiseState;

const { queueMicrotask: queueJob } = globalThis;

/** The bindings take a number that a job throws for the count of jobs that they ran. */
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
