// Custom inspectors for promises, iterators and URLs. Node's `inspect` looks into those with V8's help; its polyfill
// cannot.

/** The state is `unknown` in a browser, whose JavaScript engine does not reveal it. */
export type PromiseState = [state: 'pending' | 'fulfilled' | 'rejected' | 'unknown', result: unknown];

type Inspect = (value: unknown, options: object) => string;
type Options = { depth: number | null };

const URL_PARTS = 'href origin protocol username password host hostname port pathname search searchParams hash'.split(
  ' ',
);

export function showHeaders(prototype: object): void {
  showAs(prototype, (headers, inner) => `Headers ${inner(Object.fromEntries(headers as Headers))}`);
}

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

/**
 * For each iterator, a function that makes a fresh copy to show. An iterator that is partly used still shows all its
 * items.
 */
const origins = new WeakMap<object, { readonly title: string; again(): Iterable<unknown> }>();

export function installInspectors(peek: (promise: object) => PromiseState): void {
  showAs(
    URL.prototype,
    (url, inner) => `URL ${inner(Object.fromEntries(URL_PARTS.map((part) => [part, Reflect.get(url, part)])))}`,
  );
  showAs(URLSearchParams.prototype, (query, inner) => {
    const pairs = Array.from(query as URLSearchParams, (pair) => pair.map(inner).join(' => '));
    return `URLSearchParams {${pairs.length > 0 ? ` ${pairs.join(', ')} ` : ''}}`;
  });
  showAs(Promise.prototype, (promise, inner) => {
    const [state, result] = peek(promise);
    if (state === 'pending' || state === 'unknown') return `Promise { <${state}> }`;
    return `Promise { ${state === 'rejected' ? '<rejected> ' : ''}${inner(result)} }`;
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
