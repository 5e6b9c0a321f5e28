/** Keeps values by key, up to a fixed number. When it is full it drops them all, so a hit needs no bookkeeping. */
export class Cache<Value> {
  readonly #values = new Map<string, Value>();
  readonly #capacity: number;

  constructor(capacity = 500) {
    this.#capacity = capacity;
  }

  get(key: string): Value | undefined {
    return this.#values.get(key);
  }

  /** Stores a value, and returns it. */
  keep(key: string, value: Value): Value {
    if (this.#values.size >= this.#capacity) this.#values.clear();
    if (key.length < 10_000) this.#values.set(key, value);
    return value;
  }
}

/** Remembers what `compute` gave for recent keys. */
export function memoize<Value>(compute: (key: string) => Value, capacity?: number): (key: string) => Value {
  const cache = new Cache<Value>(capacity);
  return (key) => cache.get(key) ?? cache.keep(key, compute(key));
}
