// Helpers that give our objects and classes the shape of Node's built-in ones.

/** Sets properties as the built-in ones are: changeable, but not listed. */
export function define(target: object, values: object): void {
  for (const name of Reflect.ownKeys(values))
    Object.defineProperty(target, name, { value: Reflect.get(values, name), writable: true, configurable: true });
}

/** As `define`, for values that are made when they are first read. */
export function defineLazily(target: object, makers: Record<string, () => unknown>, enumerable = false): void {
  for (const [name, make] of Object.entries(makers)) {
    function set(this: object, value: unknown): void {
      Reflect.defineProperty(this, name, { value, writable: true, configurable: true, enumerable });
    }
    function get(): unknown {
      const value = make();
      set.call(target, value);
      return value;
    }
    Object.defineProperty(target, name, { get, set, configurable: true, enumerable });
  }
}

/** Lets a class be called as Node's older ones can: without `new`, or as `Class.call(this)`. It must have no `#` fields. */
export function callable<Class extends abstract new (...args: never[]) => object>(kind: Class): Class {
  const proxy: Class = new Proxy(kind, {
    apply(target, self: unknown, args) {
      const made: object = Reflect.construct(target, args);
      if (!(self instanceof kind)) return made;
      return void Object.defineProperties(self, Object.getOwnPropertyDescriptors(made));
    },
  });
  define(kind.prototype, { constructor: proxy });
  return proxy;
}
