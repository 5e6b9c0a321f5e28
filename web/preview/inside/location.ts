import { LOCATION_FILTER } from './scripts.ts';

const URL_PARTS = ['href', 'protocol', 'host', 'hostname', 'port', 'pathname', 'search', 'hash'] as const;

interface PageAddress {
  /** The page's address. */
  current(): string;
  visit(url: URL): void;
}

/** The frame's own `location` is `about:srcdoc`, so scripts get this one in its place. */
export function provideLocation({ current, visit }: PageAddress): void {
  const assign = (url: string | URL): void => visit(new URL(url, document.baseURI));
  const own = {
    assign,
    replace: assign,
    reload: () => location.reload(),
    toString: current,
    get origin() {
      return new URL(current()).origin;
    },
  };
  for (const part of URL_PARTS) {
    Object.defineProperty(own, part, {
      enumerable: true,
      get: () => new URL(current())[part],
      set(value: string) {
        if (part === 'href') return assign(value);
        // An empty hash must keep its `#`, or the page would load anew.
        assign(Object.assign(new URL(current()), { [part]: part === 'hash' && !value ? '#' : value }));
      },
    });
  }
  Object.assign(window, { [LOCATION_FILTER]: (value: unknown) => (value === location ? own : value) });
}
