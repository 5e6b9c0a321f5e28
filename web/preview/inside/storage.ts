// A frame without an origin has no storage and no cookies, so the pane keeps them.
import { CookieJar } from '../cookies.ts';
import type { PageStart, StorageName, Tell } from '../protocol.ts';

function createStorage(first: Record<string, string>, save: (items: Record<string, string>) => void): object {
  const items = new Map(Object.entries(first));
  const change = (work: () => unknown): true => {
    work();
    save(Object.fromEntries(items));
    return true;
  };
  const methods = {
    getItem: (key: unknown) => items.get(String(key)) ?? null,
    setItem: (key: unknown, value: unknown) => void change(() => items.set(String(key), String(value))),
    removeItem: (key: unknown) => void change(() => items.delete(String(key))),
    clear: () => void change(() => items.clear()),
    key: (index: number) => [...items.keys()][index] ?? null,
    get length() {
      return items.size;
    },
  };
  return new Proxy(methods, {
    get: (target, key) => Reflect.get(target, key) ?? items.get(String(key)),
    set: (_target, key, value) => change(() => items.set(String(key), String(value))),
    deleteProperty: (_target, key) => change(() => items.delete(String(key))),
    has: (target, key) => key in target || items.has(String(key)),
    ownKeys: () => [...items.keys()],
    getOwnPropertyDescriptor: (_target, key) =>
      items.has(String(key)) ? { value: items.get(String(key)), enumerable: true, configurable: true } : undefined,
  });
}

export function provideStorage({ stored, cookie }: PageStart, tell: Tell): void {
  for (const name of ['localStorage', 'sessionStorage'] satisfies StorageName[]) {
    const value = createStorage(stored[name] ?? {}, (items) => tell({ type: 'store', name, items }));
    Object.defineProperty(window, name, { value });
  }
  const jar = new CookieJar();
  for (const pair of cookie.split('; ')) jar.take(pair);
  Object.defineProperty(document, 'cookie', {
    get: () => jar.header(),
    set(text: string) {
      jar.take(String(text));
      tell({ type: 'cookie', text: String(text) });
    },
  });
}
