// The object that stands for an ES module's exports. Each is a getter, which is what keeps bindings live.

export type Namespace = Readonly<Record<string, unknown>>;

type Inspect = (value: unknown, options: object) => string;

function show(this: Namespace, depth: number, options: object, inspect: Inspect): string {
  const values = Object.assign(Object.create(null), this);
  return inspect(values, { ...options, depth }).replace('[Object: null prototype]', '[Module: null prototype]');
}

export const createNamespace = (): Namespace =>
  Object.create(null, {
    [Symbol.toStringTag]: { value: 'Module' },
    [Symbol.for('nodejs.util.inspect.custom')]: { value: show },
  });

export function sealNamespace(namespace: Namespace, getters: ReadonlyMap<string, () => unknown>): Namespace {
  for (const name of [...getters.keys()].sort())
    Object.defineProperty(namespace, name, { get: getters.get(name), enumerable: true });
  return Object.preventExtensions(namespace);
}
