import { expect, test } from 'vitest';
import { type Subscript, SubscriptMap } from '../../../src/commands/awk/execution/table.ts';

test.each([
  ['a queue', (i: number): [Subscript, Subscript] => [i + 1, i - 50]],
  ['a stack', (i: number): [Subscript, Subscript] => [i % 7, 6 - (i % 5)]],
  ['mixed keys', (i: number): [Subscript, Subscript] => [i % 3 ? (i * 7) % 40 : `k${i % 9}`, ((i * 11) % 43) - 2]],
])('a table holds what a map does when used as %s', (_name, keysAt) => {
  const table = new SubscriptMap<object>();
  const map = new Map<Subscript, object>();
  for (let i = 0; i < 3000; i++) {
    const [added, deleted] = keysAt(i);
    expect(table.get(added)).toBe(map.get(added));
    if (!map.has(added)) {
      const item = { i };
      table.add(added, item);
      map.set(added, item);
    }
    table.delete(deleted);
    map.delete(deleted);
    expect(table.size).toBe(map.size);
  }
  expect(new Map(table)).toEqual(map);
  expect(new Set(table.keys())).toEqual(new Set(map.keys()));
});
