import { type AsyncContext, bound, context, followPromises, runIn } from '../async-context.ts';
import { withMissing } from '../errors.ts';

type Callable = (this: unknown, ...args: unknown[]) => unknown;

export class AsyncLocalStorage<Store> {
  static bind = bound;

  constructor() {
    followPromises();
  }

  static snapshot(): (work: Callable, ...args: unknown[]) => unknown {
    return bound((work: Callable, ...args: unknown[]) => work(...args));
  }

  getStore(): Store | undefined {
    return context.current?.get(this) as Store | undefined;
  }

  run<Result>(store: Store | undefined, work: (...args: unknown[]) => Result, ...args: unknown[]): Result {
    return runIn(new Map(context.current).set(this, store), () => work(...args));
  }

  exit<Result>(work: (...args: unknown[]) => Result, ...args: unknown[]): Result {
    return this.run(undefined, work, ...args);
  }

  enterWith(store: Store | undefined): void {
    context.current = new Map(context.current).set(this, store);
  }

  disable(): void {
    this.enterWith(undefined);
  }
}

let lastId = 0;

class AsyncResource {
  readonly #context: AsyncContext = context.current;
  readonly #id = ++lastId;

  static bind(work: Callable, _type?: string, self?: unknown): Callable {
    return new AsyncResource().bind(work, self);
  }

  runInAsyncScope(work: Callable, self?: unknown, ...args: unknown[]): unknown {
    return runIn(this.#context, () => work.apply(self, args));
  }

  bind(work: Callable, self?: unknown): Callable {
    const resource = this;
    return function (...args) {
      return resource.runInAsyncScope(work, self ?? this, ...args);
    };
  }

  asyncId(): number {
    return this.#id;
  }

  /** Does nothing, because hooks cannot be enabled here. */
  emitDestroy(): this {
    return this;
  }
}

export const asyncHooks = withMissing(
  'async_hooks',
  {
    AsyncLocalStorage,
    AsyncResource,
    /** Packages make a hook as they load, and turn it on only to debug. */
    createHook: () => withMissing('A hook of async_hooks', { disable() {} }, 'enable'),
  },
  'executionAsyncId executionAsyncResource triggerAsyncId',
);
