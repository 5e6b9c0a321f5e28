// The values of every `AsyncLocalStorage`, and how they follow a program through callbacks and promises.
import { HOOK_NAMES } from '../protocol.ts';
import { define } from './properties.ts';

export type AsyncContext = ReadonlyMap<object, unknown> | undefined;

const EnginePromise = Promise;
const { then } = Promise.prototype;
const resolved = Promise.resolve();

export const context = {
  current: undefined as AsyncContext,
  /** Whether code that is loaded from now on is rewritten so that its `await`s keep the context. */
  rewritesAwaits: false,
};

export function runIn<Result>(entered: AsyncContext, work: () => Result): Result {
  const outer = context.current;
  context.current = entered;
  try {
    return work();
  } finally {
    context.current = outer;
  }
}

/** Makes a callback run in the present context, whoever calls it. */
export function bound<Callback extends (...args: never[]) => unknown>(callback: Callback): Callback {
  const captured = context.current;
  if (!captured) return callback;
  return function (this: unknown, ...args: never[]) {
    return runIn(captured, () => callback.apply(this, args));
  } as Callback;
}

const leave = (): void => {
  context.current = undefined;
};

/**
 * Rewritten code awaits the result of this. Reactions run in order, so `enter` restores the context just before it
 * resumes.
 */
function suspend(value: unknown): Promise<unknown> {
  const captured = context.current;
  const promise = EnginePromise.resolve(value);
  function enter(): void {
    context.current = captured;
    if (captured) then.call(resolved, leave);
  }
  then.call(promise, enter, enter);
  return promise;
}

function iterate(source: AsyncIterable<unknown> & Iterable<unknown>): AsyncIterable<unknown> {
  const asAsync = async function* (): AsyncGenerator<unknown> {
    yield* source;
  };
  const iterator = source?.[Symbol.asyncIterator] ? source[Symbol.asyncIterator]() : asAsync();
  const steps = {
    next: () => suspend(iterator.next()),
    return: () => suspend(iterator.return ? iterator.return() : {}),
  };
  return { [Symbol.asyncIterator]: () => steps as AsyncIterator<unknown> };
}

define(globalThis, { [HOOK_NAMES.suspend]: suspend, [HOOK_NAMES.iterate]: iterate });

/**
 * Makes `then` and `queueMicrotask` keep the context. That slows promises down, so call this only when it is needed.
 */
export function followPromises(): void {
  if (EnginePromise.prototype.then !== then) return;
  const { queueMicrotask: queue } = globalThis;
  const inContext = (callback: unknown): unknown => {
    const captured = context.current;
    return typeof callback === 'function' ? (value: unknown) => runIn(captured, () => callback(value)) : callback;
  };
  define(EnginePromise.prototype, {
    // biome-ignore lint/suspicious/noThenProperty: this is the promises' own `then`
    then(this: Promise<unknown>, onValue: unknown, onError: unknown) {
      return Reflect.apply(then, this, [inContext(onValue), inContext(onError)]);
    },
  });
  define(globalThis, { queueMicrotask: (callback: () => void) => queue(bound(callback)) });
}
