// The ways in which git chooses the lines that two files share.

import { type Alignment, alignMinimally, alignRest } from '../../../text/diff/index.ts';
import { addToGroup } from '../groups.ts';

type Search<Result> = Generator<undefined, Result>;

/** Lines that both files have in a row, from `x` in the old one and from `y` in the new one. */
interface Run {
  readonly x: number;
  readonly y: number;
  readonly length: number;
}

const UNMATCHED = 0;
const MATCHED = 1;
const COMMON = 2;
const NEIGHBOURHOOD = 100;
/** The histogram search gives up on lines that occur more often. */
const MAX_OCCURRENCES = 64;
const STRIDE = 4096;

/** Whether a common line, such as `}`, lies so deep among lines without a match that it counts as changed. */
function isBuried(ranks: Uint8Array, at: number): boolean {
  const counts = [0, 0, 2];
  for (const step of [-1, 1]) {
    const before = counts[UNMATCHED];
    for (let i = at + step; Math.abs(i - at) <= NEIGHBOURHOOD && (ranks[i] ?? MATCHED) !== MATCHED; i += step)
      counts[ranks[i]]++;
    if (counts[UNMATCHED] === before) return false;
  }
  return counts[COMMON] * 3 < counts[UNMATCHED];
}

function* myers(a: Int32Array, b: Int32Array, kinds: number): Search<Uint8Array[]> {
  const shorter = Math.min(a.length, b.length);
  let head = 0;
  let tail = 0;
  while (head < shorter && a[head] === b[head]) head++;
  while (tail < shorter - head && a[a.length - 1 - tail] === b[b.length - 1 - tail]) tail++;
  const changed = [new Uint8Array(a.length), new Uint8Array(b.length)];
  // Most changes only add or only remove lines, or replace one line, and leave nothing to search for.
  if (head + tail === shorter || (a.length === b.length && head + tail + 1 === shorter))
    return changed.map((side) => side.fill(1, head, side.length - tail));
  const middles = [a, b].map((side) => side.subarray(head, side.length - tail));
  const marks = changed.map((side) => side.subarray(head, side.length - tail));
  for (const [i, other] of [b, a].entries()) {
    const matches = new Int32Array(kinds);
    for (let at = 0; at < other.length; at++) matches[other[at]]++;
    const many = Math.min(1024, 2 ** Math.ceil((32 - Math.clz32(changed[i].length)) / 2));
    const ranks = new Uint8Array(marks[i].length).fill(UNMATCHED);
    for (let at = 0; at < ranks.length; at++) {
      const count = matches[middles[i][at]];
      if (count > 0) ranks[at] = count < many ? MATCHED : COMMON;
    }
    for (let at = 0; at < ranks.length; at++) {
      if (ranks[at] === UNMATCHED || (ranks[at] === COMMON && isBuried(ranks, at))) marks[i][at] = 1;
      if (at % STRIDE === STRIDE - 1) yield;
    }
  }
  yield* alignRest(middles, marks);
  return changed;
}

function* placesOf(lines: Int32Array): Search<Map<number, number[]>> {
  const places = new Map<number, number[]>();
  for (let at = 0; at < lines.length; at++) {
    addToGroup(places, lines[at], at);
    if (at % STRIDE === STRIDE - 1) yield;
  }
  return places;
}

/** The run around the rarest shared line, or a longer one. */
function* rarestRun(a: Int32Array, b: Int32Array): Search<Run[]> {
  const places = yield* placesOf(a);
  const countAt = (x: number): number => places.get(a[x])?.length ?? 0;
  let best: Run | undefined;
  let fewest = MAX_OCCURRENCES + 1;
  for (let at = 0, turns = 1; at < b.length; turns++) {
    const candidates = places.get(b[at]) ?? [];
    let [next, covered] = [at + 1, 0];
    for (const place of candidates.length > fewest ? [] : candidates) {
      if (place < covered) continue;
      let [x, y, length, count] = [place, at, 1, candidates.length];
      for (; x > 0 && y > 0 && a[x - 1] === b[y - 1]; length++, y--) count = Math.min(count, countAt(--x));
      for (; x + length < a.length && a[x + length] === b[y + length]; length++)
        count = Math.min(count, countAt(x + length));
      if (length > (best?.length ?? 1) || count < fewest) [best, fewest] = [{ x, y, length }, count];
      [next, covered] = [Math.max(next, y + length), x + length];
    }
    at = next;
    if (turns % STRIDE === 0) yield;
  }
  return best && fewest <= MAX_OCCURRENCES ? [best] : [];
}

/** The longest series of lines that each file has once, with the equal lines around them. */
function* uniqueRuns(a: Int32Array, b: Int32Array): Search<Run[]> {
  interface Link extends Omit<Run, 'length'> {
    readonly previous: Link | undefined;
  }
  const [inOld, inNew] = [yield* placesOf(a), yield* placesOf(b)];
  const piles: Link[] = [];
  for (const [line, [x, ...again]] of inOld) {
    const places = inNew.get(line);
    if (again.length > 0 || places?.length !== 1) continue;
    let low = 0;
    for (let high = piles.length; low < high; ) {
      const middle = (low + high) >> 1;
      if (piles[middle].y < places[0]) low = middle + 1;
      else high = middle;
    }
    piles[low] = { x, y: places[0], previous: piles[low - 1] };
  }
  const anchors: Run[] = [];
  for (let link = piles.at(-1); link; link = link.previous) anchors.push({ ...link, length: 1 });
  if (anchors.length === 0) return [];
  const runs: Run[] = [];
  let [left, top] = [0, 0];
  for (let { x, y, length } of [...anchors.reverse(), { x: a.length, y: b.length, length: 0 }]) {
    for (; length > 0 && x > left && y > top && a[x - 1] === b[y - 1]; x--, y--) length++;
    let shared = 0;
    while (left + shared < x && top + shared < y && a[left + shared] === b[top + shared]) shared++;
    runs.push({ x: left, y: top, length: shared }, { x, y, length });
    [left, top] = [x + length, y + length];
  }
  return runs;
}

/**
 * Makes an alignment that matches the runs from `findRuns`, and then searches between them. Where it finds none, it
 * uses Myers's.
 */
const dividingAt = (findRuns: (a: Int32Array, b: Int32Array) => Search<Run[]>): Alignment =>
  function* (oldLines, newLines, kinds) {
    const changed = [oldLines, newLines].map(({ length }) => new Uint8Array(length));
    const pending = [{ left: 0, top: 0, a: oldLines, b: newLines }];
    for (let box = pending.pop(); box; box = pending.pop()) {
      const { left, top, a, b } = box;
      const runs = yield* findRuns(a, b);
      let [x, y] = [0, 0];
      for (const run of runs.length > 0 ? [...runs, { x: a.length, y: b.length, length: 0 }] : []) {
        if (run.x > x || run.y > y)
          pending.push({ left: left + x, top: top + y, a: a.subarray(x, run.x), b: b.subarray(y, run.y) });
        [x, y] = [run.x + run.length, run.y + run.length];
      }
      if (runs.length === 0) {
        const olds = new Set(a);
        const marks = b.some((line) => olds.has(line))
          ? yield* myers(a, b, kinds)
          : [a, b].map(({ length }) => new Uint8Array(length).fill(1));
        changed[0].set(marks[0], left);
        changed[1].set(marks[1], top);
      }
      yield;
    }
    return changed;
  };

export const ALIGNMENTS = {
  myers,
  minimal: alignMinimally,
  patience: dividingAt(uniqueRuns),
  histogram: dividingAt(rarestRun),
} satisfies Record<string, Alignment>;

export type DiffAlgorithm = keyof typeof ALIGNMENTS;
