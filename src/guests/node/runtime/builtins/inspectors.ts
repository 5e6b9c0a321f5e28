// The port of `inspect` cannot look into promises and iterators, as Node does with V8's help. These tell it what is there.
import { peek } from '../host.ts';

type Inspect = (value: unknown, options: object) => string;
type Options = { depth: number | null };

function showAs(prototype: object, show: (value: object, inner: (item: unknown) => string) => string): void {
  function value(this: object, depth: number, options: Options, inspect: Inspect): string {
    return show(this, (item) =>
      depth < 0 ? '…' : inspect(item, { ...options, depth: options.depth === null ? null : depth - 1 }),
    );
  }
  Object.defineProperty(prototype, Symbol.for('nodejs.util.inspect.custom'), {
    value,
    configurable: true,
    writable: true,
  });
}

/** For each iterator, the way to make another like it. So one that is partly used still shows all its items. */
const origins = new WeakMap<object, { readonly title: string; again(): Iterable<unknown> }>();

export function installInspectors(): void {
  showAs(Promise.prototype, (promise, inner) => {
    const [state, result] = peek(promise);
    return `Promise { ${state === 'pending' ? '<pending>' : `${state === 'rejected' ? '<rejected> ' : ''}${inner(result)}`} }`;
  });
  for (const kind of [Map, Set] as const) {
    showAs(Object.getPrototypeOf((kind === Map ? new Map() : new Set()).keys()), (iterator, inner) => {
      const { title = `${kind.name} Iterator`, again } = origins.get(iterator) ?? {};
      const items = again ? [...again()].map(inner).join(', ') : '<items unknown>';
      return `[${title}] { ${items} }`;
    });
    for (const name of ['keys', 'values', 'entries'] as const) {
      const original: (this: object) => Iterable<unknown> = kind.prototype[name];
      const title = `${kind.name} ${name === 'entries' ? 'Entries' : 'Iterator'}`;
      function value(this: object): object {
        const iterator = original.call(this);
        origins.set(iterator, { title, again: () => original.call(this) });
        return iterator;
      }
      Object.defineProperty(kind.prototype, name, { value });
    }
  }
}
