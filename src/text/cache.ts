/** Remembers what `compute` gave for recent keys. It forgets all at once, which keeps a hit to one look-up. */
export function memoize<Value>(compute: (key: string) => Value, capacity = 500): (key: string) => Value {
  const values = new Map<string, Value>();
  return (key) => {
    let value = values.get(key);
    if (value === undefined) {
      value = compute(key);
      if (values.size >= capacity) values.clear();
      if (key.length < 10_000) values.set(key, value);
    }
    return value;
  };
}
