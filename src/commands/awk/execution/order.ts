// The orders in which an array's keys can come.
import type { Task } from '../../../kernel/index.ts';
import { compareText, toLower } from '../../../text/characters.ts';
import { encode } from '../../../text/codec.ts';
import { sortInSteps } from '../../../text/sorting.ts';
import type { ProgramState } from './program-state.ts';
import { AwkArray, type AwkValue, isNumeric, type Scalar, type Subscript, toNumber } from './values.ts';

const TABLE_SIZES = [13, 127, 1021, 8191];
/** A table grows once it has this many keys to a bucket. */
const LOAD = 3;
/** Above this many keys, gawk's hash order is not imitated. The keys come as they were added, which is faster. */
const MOST_REPLAYED = 20_000;

function hashText(key: Subscript): number {
  let hash = 0;
  for (const byte of encode(String(key))) hash = Math.imul(hash, 65_599) + ((byte << 24) >> 24);
  return hash >>> 0;
}

function hashInteger(key: Subscript): number {
  let hash = Number(key);
  for (const [left, right] of [
    [3, 5],
    [4, 17],
    [25, 6],
  ]) {
    hash ^= hash << left;
    hash += hash >>> right;
  }
  return hash >>> 0;
}

/** Replays the insertions into a table whose chains grow at the front, `width` keys to a link. */
function inTableOrder(keys: Subscript[], hash: (key: Subscript) => number, width: number): Subscript[] {
  if (keys.length < 2 || keys.length > MOST_REPLAYED) return keys;
  const hashes = keys.map(hash);
  let order: number[] = [];
  for (let step = 0; order.length < keys.length; step++) {
    const size = TABLE_SIZES[step];
    const end = Math.min(keys.length, size * LOAD - 1);
    while (order.length < end) order.push(order.length);
    const heights = new Uint32Array(size);
    const links = new Uint32Array(keys.length);
    for (const i of order) links[i] = Math.floor(heights[hashes[i] % size]++ / width);
    order = order.sort((a, b) => (hashes[a] % size) - (hashes[b] % size) || links[b] - links[a]);
  }
  return order.map((i) => keys[i]);
}

function* inNumericOrder(keys: number[]): Task<number[]> {
  const isSorted = keys.every((key, i) => i === 0 || keys[i - 1] < key);
  return isSorted ? keys : yield* sortInSteps(keys, (a, b) => a - b);
}

/**
 * The order of gawk's `for (key in array)`. No standard promises it, but people's expected outputs have it.
 * The first key picks a structure, and the keys that do not fit there come first, in a structure of their own.
 */
export function* inNaturalOrder(keys: Subscript[]): Task<Subscript[]> {
  const [first] = keys;
  if (typeof first !== 'number') return inTableOrder(keys, hashText, 1);
  const fits = (key: Subscript): boolean => typeof key === 'number' && (first < 0 || key >= 0);
  const own = keys.filter(fits);
  const ordered = first < 0 ? inTableOrder(own, hashInteger, 2) : yield* inNumericOrder(own as number[]);
  return (yield* inNaturalOrder(keys.filter((key) => !fits(key)))).concat(ordered);
}

/** `@val_type` sorts unset values first, then numbers, then strings. */
function typeRank(value: Scalar): number {
  if (value === undefined) return 0;
  return isNumeric(value) ? 1 : 2;
}

/** Sorts by a name such as `@val_num_desc`. Gives nothing for any other name. */
export function* inNamedOrder(state: ProgramState, array: AwkArray, name: string): Task<Subscript[] | undefined> {
  if (name === '@unsorted') return yield* inNaturalOrder(array.keys());
  const [, by, direction] = /^@(ind_str|ind_num|val_type|val_str|val_num)_(asc|desc)$/.exec(name) ?? [];
  if (!by) return undefined;
  // Equal values go by their subscripts, but in an array of integers they stay in order.
  const keepsTies = by.startsWith('val') && array.isOfIntegers;
  const fold = (text: string): string => (state.ignoreCase ? toLower(text) : text);
  const rowOf = (key: Subscript, subject: AwkValue) => {
    const index = keepsTies ? '' : String(key);
    if (subject instanceof AwkArray) return { key, index, rank: 3, number: 0, text: '' };
    const rank = by === 'val_type' ? typeRank(subject) : 0;
    const number = by.endsWith('num') || rank === 1 ? toNumber(subject) : 0;
    return { key, index, rank, number, text: rank === 1 ? '' : fold(state.text(subject)) };
  };
  const sign = direction === 'asc' ? 1 : -1;
  const rows: ReturnType<typeof rowOf>[] = [];
  for (const key of keepsTies ? yield* inNaturalOrder(array.keys()) : array.keys()) {
    rows.push(rowOf(key, by.startsWith('ind') ? key : array.get(key)?.value));
    if (state.proc.due()) yield;
  }
  const sorted = yield* sortInSteps(
    rows,
    (a, b) =>
      sign * (a.rank - b.rank || a.number - b.number || compareText(a.text, b.text) || compareText(a.index, b.index)),
  );
  return sorted.map(({ key }) => key);
}

/** A stable sort by a comparison that may have to wait. */
export function* sortByTask(
  keys: Subscript[],
  compare: (a: Subscript, b: Subscript) => Task<number>,
): Task<Subscript[]> {
  if (keys.length < 2) return keys;
  const left = yield* sortByTask(keys.slice(0, keys.length >> 1), compare);
  const right = yield* sortByTask(keys.slice(keys.length >> 1), compare);
  const merged: Subscript[] = [];
  let i = 0;
  let j = 0;
  while (i < left.length && j < right.length)
    merged.push((yield* compare(left[i], right[j])) > 0 ? right[j++] : left[i++]);
  return merged.concat(left.slice(i), right.slice(j));
}
