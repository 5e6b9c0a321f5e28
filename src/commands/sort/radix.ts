import type { Process, Task } from '../../kernel/index.ts';

/** Byte strings side by side. Each is followed by `gap` bytes that are no part of it, and then by the next. */
export interface PackedStrings {
  readonly bytes: Uint8Array;
  /** Where each string starts, and as a last entry where the next one would. */
  readonly starts: Int32Array;
  readonly gap: number;
}

const INSERTION_BELOW = 16;
/** Bounds the work of one step, so that the sort can pause between steps. */
const MAX_SKIP = 32;

/** Orders two strings whose first `depth` bytes are equal. */
export function compareStrings({ bytes, starts, gap }: PackedStrings, a: number, b: number, depth = 0): number {
  const endA = starts[a + 1] - gap;
  const endB = starts[b + 1] - gap;
  let atA = starts[a] + depth;
  let atB = starts[b] + depth;
  for (; atA < endA && atB < endB; atA++, atB++) if (bytes[atA] !== bytes[atB]) return bytes[atA] - bytes[atB];
  return endA - atA - (endB - atB);
}

/** The strings' indices in order. A stable radix sort, from the first byte on. */
export function* sortStrings(proc: Process, strings: PackedStrings): Task<Int32Array> {
  const count = strings.starts.length - 1;
  proc.reserve(count * 10);
  const order = new Int32Array(count);
  for (let i = 0; i < count; i++) order[i] = i;
  yield* sortRanges(proc, strings, order, [0, count, 0]);
  return order;
}

function* sortRanges(proc: Process, strings: PackedStrings, order: Int32Array, pending: number[]): Task {
  const sorter = new RadixSorter(strings, order, pending);
  while (pending.length > 0) if (proc.due(sorter.step() >> 6)) yield;
}

/** In an order that is sorted by `keys`, sorts each run of equal keys by `strings`. */
export function* breakTies(
  proc: Process,
  order: Int32Array,
  keys: PackedStrings,
  strings: PackedStrings,
  reverses: boolean,
): Task {
  const ties: number[] = [];
  for (let start = 0, end = 1; end <= order.length; end++) {
    if (end % 1024 === 0 && proc.due(32)) yield;
    if (end < order.length && compareStrings(keys, order[start], order[end]) === 0) continue;
    if (end - start > 1) ties.push(start, end, 0);
    start = end;
  }
  proc.reserve(ties.length * 16);
  yield* sortRanges(proc, strings, order, ties.slice());
  for (let i = 0; reverses && i < ties.length; i += 3) order.subarray(ties[i], ties[i + 1]).reverse();
}

class RadixSorter {
  readonly order: Int32Array;
  /** The ranges of `order` that are left to sort, each as start, end and depth. */
  readonly pending: number[];
  readonly #strings: PackedStrings;
  readonly #spare: Int32Array;
  /** Each string's bucket in this step: 0 where it has ended, else its byte plus one. */
  readonly #buckets: Uint16Array;
  readonly #sizes = new Int32Array(257);
  /** The range of buckets in use. */
  #lowest = 0;
  #highest = 0;

  constructor(strings: PackedStrings, order: Int32Array, pending: number[]) {
    this.#strings = strings;
    this.order = order;
    this.pending = pending;
    this.#spare = new Int32Array(order.length);
    this.#buckets = new Uint16Array(order.length);
  }

  /** Works on one range, and gives a measure of the work done. */
  step(): number {
    const depth = this.pending.pop() ?? 0;
    const end = this.pending.pop() ?? 0;
    const start = this.pending.pop() ?? 0;
    if (end - start < INSERTION_BELOW) this.#insert(start, end, depth);
    else this.#distribute(start, end, depth + this.#sharedLength(start, end, depth));
    return 64 + end - start;
  }

  #insert(start: number, end: number, depth: number): void {
    const { order } = this;
    for (let i = start + 1; i < end; i++) {
      const item = order[i];
      let at = i;
      for (; at > start && compareStrings(this.#strings, order[at - 1], item, depth) > 0; at--)
        order[at] = order[at - 1];
      order[at] = item;
    }
  }

  #sharedLength(start: number, end: number, depth: number): number {
    const { bytes, starts, gap } = this.#strings;
    const model = starts[this.order[start]] + depth;
    let shared = MAX_SKIP;
    for (let i = start; i < end && shared > 0; i++) {
      const from = starts[this.order[i]] + depth;
      const most = Math.min(shared, starts[this.order[i] + 1] - gap - from);
      for (shared = 0; shared < most && bytes[from + shared] === bytes[model + shared]; ) shared++;
    }
    return shared;
  }

  // Each long loop is last in a method of its own: V8 optimises a loop while it runs, and must start over when it
  // reaches code after the loop.
  #distribute(start: number, end: number, depth: number): void {
    this.#lowest = 256;
    this.#highest = 0;
    this.#count(start, end, depth);
    const sizes = this.#sizes;
    for (let bucket = this.#lowest, next = start; bucket <= this.#highest; bucket++) {
      const size = sizes[bucket];
      if (size > 1 && bucket > 0) this.pending.push(next, next + size, depth + 1);
      sizes[bucket] = next;
      next += size;
    }
    this.#scatter(start, end);
    sizes.fill(0, this.#lowest, this.#highest + 1);
  }

  #count(start: number, end: number, depth: number): void {
    const { bytes, starts, gap } = this.#strings;
    for (let i = start; i < end; i++) {
      const item = this.order[i];
      const at = starts[item] + depth;
      const bucket = at < starts[item + 1] - gap ? bytes[at] + 1 : 0;
      this.#buckets[i] = bucket;
      this.#spare[i] = item;
      this.#sizes[bucket]++;
      this.#lowest = Math.min(this.#lowest, bucket);
      this.#highest = Math.max(this.#highest, bucket);
    }
  }

  #scatter(start: number, end: number): void {
    for (let i = start; i < end; i++) this.order[this.#sizes[this.#buckets[i]]++] = this.#spare[i];
  }
}
