// `diagnostics_channel`, from its polyfill, with a channel's stores added.
import polyfill from 'unenv/node/diagnostics_channel';
import type { AsyncLocalStorage } from './async-hooks.ts';

type Store = AsyncLocalStorage<unknown>;
type Transform = (data: unknown) => unknown;

const stores = new WeakMap<object, Map<Store, Transform>>();

Object.assign((polyfill as { Channel: { prototype: object } }).Channel.prototype, {
  bindStore(store: Store, transform: Transform = (data) => data): void {
    stores.set(this, (stores.get(this) ?? new Map()).set(store, transform));
  },
  unbindStore(store: Store): boolean {
    return stores.get(this)?.delete(store) ?? false;
  },
  runStores(this: { publish: Transform }, data: unknown, work: Transform, self?: unknown, ...args: unknown[]): unknown {
    let run = (): unknown => {
      this.publish(data);
      return Reflect.apply(work, self, args);
    };
    for (const [store, transform] of stores.get(this) ?? []) {
      const inner = run;
      run = () => store.run(transform(data), inner);
    }
    return run();
  },
});

export const diagnostics = polyfill;
