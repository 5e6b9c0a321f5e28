/** So many items are sorted, or merged, between pauses. */
const RUN = 4096;

/** A stable sort that pauses now and then: drive it with `yield*`. It may reorder `items`. */
export function* sortInSteps<Item>(items: Item[], compare: (a: Item, b: Item) => number): Generator<undefined, Item[]> {
  if (items.length <= RUN) return items.sort(compare);
  const middle = items.length >> 1;
  const left = yield* sortInSteps(items.slice(0, middle), compare);
  yield;
  const right = yield* sortInSteps(items.slice(middle), compare);
  for (let i = 0, j = 0; i + j < items.length; ) {
    const at = i + j;
    items[at] = j === right.length || (i < middle && !(compare(left[i], right[j]) > 0)) ? left[i++] : right[j++];
    if (at % RUN === 0) yield;
  }
  return items;
}
