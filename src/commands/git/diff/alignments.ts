// The ways in which git chooses the lines that two files share.

import { type Alignment, alignMinimally, alignRest } from '../../../text/diff/index.ts';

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

/** Where each kind of line occurs in a stretch of a file. One object serves all the stretches of a search, in turn. */
class LinePlaces {
  /** By kind: how often it occurs, and where first. */
  readonly counts: Int32Array;
  readonly first: Int32Array;
  /** By place: the next place of the same kind. The last place of a kind holds no meaningful value. */
  readonly next: Int32Array;
  #lines: Int32Array = new Int32Array(0);

  constructor(kinds: number, longest: number) {
    this.counts = new Int32Array(kinds);
    this.first = new Int32Array(kinds);
    this.next = new Int32Array(longest);
  }

  read(lines: Int32Array): void {
    const { counts, first, next } = this;
    const earlier = this.#lines;
    for (let at = 0; at < earlier.length; at++) counts[earlier[at]] = 0;
    for (let at = lines.length - 1; at >= 0; at--) {
      const kind = lines[at];
      next[at] = first[kind];
      first[kind] = at;
      counts[kind]++;
    }
    this.#lines = lines;
  }
}

type RunFinder = (a: Int32Array, b: Int32Array, inOld: LinePlaces, inNew: LinePlaces) => Run[];

/** The run around the rarest shared line, or a longer one. */
const rarestRun: RunFinder = (a, b, inOld) => {
  inOld.read(a);
  const { counts, first, next: nextPlace } = inOld;
  let best: Run | undefined;
  let fewest = MAX_OCCURRENCES + 1;
  for (let at = 0; at < b.length; ) {
    const occurrences = counts[b[at]];
    let next = at + 1;
    let covered = 0;
    let place = first[b[at]];
    for (let left = occurrences > fewest ? 0 : occurrences; left > 0; left--, place = nextPlace[place]) {
      if (place < covered) continue;
      let x = place;
      let y = at;
      let length = 1;
      let count = occurrences;
      for (; x > 0 && y > 0 && a[x - 1] === b[y - 1]; length++, y--) count = Math.min(count, counts[a[--x]]);
      const most = Math.min(a.length - x, b.length - y);
      for (; length < most && a[x + length] === b[y + length]; length++)
        if (count > 1) count = Math.min(count, counts[a[x + length]]);
      if (length > (best?.length ?? 1) || count < fewest) {
        best = { x, y, length };
        fewest = count;
      }
      next = Math.max(next, y + length);
      covered = x + length;
    }
    at = next;
  }
  return best && fewest <= MAX_OCCURRENCES ? [best] : [];
};

/** The longest series of lines that each file has once, with the equal lines around them. */
const uniqueRuns: RunFinder = (a, b, inOld, inNew) => {
  interface Link extends Omit<Run, 'length'> {
    readonly previous: Link | undefined;
  }
  inOld.read(a);
  inNew.read(b);
  const piles: Link[] = [];
  for (let x = 0; x < a.length; x++) {
    if (inOld.counts[a[x]] !== 1 || inNew.counts[a[x]] !== 1) continue;
    const y = inNew.first[a[x]];
    let low = 0;
    for (let high = piles.length; low < high; ) {
      const middle = (low + high) >> 1;
      if (piles[middle].y < y) low = middle + 1;
      else high = middle;
    }
    piles[low] = { x, y, previous: piles[low - 1] };
  }
  const anchors: Run[] = [];
  for (let link = piles.at(-1); link; link = link.previous) anchors.push({ x: link.x, y: link.y, length: 1 });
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
};

/**
 * Makes an alignment that matches the runs from `findRuns`, and then searches between them. Where it finds none, it
 * uses Myers's.
 */
const dividingAt = (findRuns: RunFinder): Alignment =>
  function* (oldLines, newLines, kinds) {
    const changed = [oldLines, newLines].map(({ length }) => new Uint8Array(length));
    const [inOld, inNew] = [oldLines, newLines].map(({ length }) => new LinePlaces(kinds, length));
    const pending = [{ left: 0, top: 0, a: oldLines, b: newLines }];
    for (let box = pending.pop(); box; box = pending.pop()) {
      const { left, top, a, b } = box;
      const runs = findRuns(a, b, inOld, inNew);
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
