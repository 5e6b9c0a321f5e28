// The three-way merge of lines.

import type { Task } from '../../../kernel/index.ts';
import type { Change } from '../../../text/diff/index.ts';
import type { DiffAlgorithm } from '../diff/alignments.ts';
import { plainChanges } from '../diff/lines.ts';

export interface MergeStyle {
  readonly labels: readonly [base: string, ours: string, theirs: string];
  /** The side whose lines settle a conflict: `ours`, `theirs`, or `union` for both. */
  readonly favor?: string;
  /** With `diff3` and `zdiff3`, conflicts show the ancestor's lines too. */
  readonly conflictStyle?: string;
  readonly markerSize?: number;
  /** Lines that this makes equal count as unchanged. */
  readonly normalize?: (line: string) => string;
  readonly algorithm?: DiffAlgorithm;
}

/** A stretch of the merged file: lines that neither side changed, that one changed, or that are in conflict. */
interface Region {
  readonly kind: 'same' | 'changed' | 'conflict';
  readonly ours: string[];
  readonly theirs: string[];
  readonly base?: string[];
}

/** Conflicts this close together read better as one. */
const SHORT_GAP = 3;

const changesOf = (
  oldLines: string[],
  newLines: string[],
  { normalize, algorithm = 'histogram' }: Partial<MergeStyle> = {},
): Task<Change[]> => plainChanges(oldLines, newLines, { algorithm, normalize });

const settled = (kind: Region['kind'], lines: string[]): Region => ({ kind, ours: lines, theirs: lines });

function* findRegions(base: string[], sides: string[][], style: MergeStyle): Task<Region[]> {
  const pending = [
    (yield* changesOf(base, sides[0], style)).reverse(),
    (yield* changesOf(base, sides[1], style)).reverse(),
  ];
  const nextStart = (side: number): number => pending[side].at(-1)?.oldStart ?? Infinity;
  const regions: Region[] = [];
  const shifts = [0, 0];
  let end = 0;
  while (pending.some((changes) => changes.length > 0)) {
    const start = Math.min(nextStart(0), nextStart(1));
    regions.push(settled('same', sides[0].slice(end + shifts[0], start + shifts[0])));
    const starts = shifts.map((shift) => start + shift);
    const touched = new Set<number>();
    for (end = start; Math.min(nextStart(0), nextStart(1)) <= end; ) {
      const side = nextStart(0) <= end ? 0 : 1;
      const [{ oldEnd, newEnd }] = pending[side].splice(-1);
      end = Math.max(end, oldEnd);
      shifts[side] = newEnd - oldEnd;
      touched.add(side);
    }
    const [ours, theirs] = sides.map((lines, side) => lines.slice(starts[side], end + shifts[side]));
    if (touched.size === 1) regions.push(settled('changed', touched.has(0) ? ours : theirs));
    else
      regions.push(
        ours.join('') === theirs.join('')
          ? settled('same', ours)
          : { kind: 'conflict', ours, theirs, base: base.slice(start, end) },
      );
  }
  return [...regions, settled('same', sides[0].slice(end + shifts[0]))];
}

/** Takes what both sides share out of conflicts, and joins those that end up close together. */
function* narrow(regions: Region[]): Task<Region[]> {
  const result: Region[] = [];
  const add = (region: Region): void => {
    const [before, last] = [result.at(-2), result.at(-1)];
    const followsCloseConflict = before?.kind === 'conflict' && last?.kind === 'same' && last.ours.length <= SHORT_GAP;
    // How many of the latest regions this one is joined with.
    let count = 0;
    if (region.kind === 'same' && last?.kind === 'same') count = 1;
    else if (region.kind === 'conflict' && followsCloseConflict) count = 2;
    const parts = [...result.splice(result.length - count), region];
    const joined = (side: 'ours' | 'theirs'): string[] => ([] as string[]).concat(...parts.map((part) => part[side]));
    result.push({ kind: region.kind, ours: joined('ours'), theirs: joined('theirs') });
  };
  for (const region of regions) {
    const { kind, ours, theirs } = region;
    let done = 0;
    for (const { oldStart, oldEnd, newStart, newEnd } of kind === 'conflict' ? yield* changesOf(ours, theirs) : []) {
      add(settled('same', ours.slice(done, oldStart)));
      add({ kind, ours: ours.slice(oldStart, oldEnd), theirs: theirs.slice(newStart, newEnd) });
      done = oldEnd;
    }
    add(kind === 'conflict' ? settled('same', ours.slice(done)) : region);
  }
  return result;
}

/** Moves the lines that both sides start and end with out of a conflict. */
function trimEnds(region: Region): Region[] {
  const { kind, ours, theirs } = region;
  if (kind !== 'conflict') return [region];
  const most = Math.min(ours.length, theirs.length);
  let [head, tail] = [0, 0];
  while (head < most && ours[head] === theirs[head]) head++;
  while (tail < most - head && ours.at(-1 - tail) === theirs.at(-1 - tail)) tail++;
  const middle = (all: string[]): string[] => all.slice(head, all.length - tail);
  return [
    settled('same', ours.slice(0, head)),
    { ...region, ours: middle(ours), theirs: middle(theirs) },
    settled('same', ours.slice(ours.length - tail)),
  ];
}

export function* mergeLines(
  [base, ...sides]: string[][],
  style: MergeStyle,
): Task<{ text: string; conflicts: number }> {
  const { labels, favor, conflictStyle = 'merge', markerSize = 7 } = style;
  const showsBase = conflictStyle !== 'merge';
  const marker = (sign: string, label = ''): string => sign.repeat(markerSize) + (label && ` ${label}`) + newline;
  const found = yield* findRegions(base, sides, style);
  const newline = sides.every(([first]) => first?.endsWith('\r\n')) ? '\r\n' : '\n';
  const closed = (lines: string[] = []): string =>
    lines.join('') + (lines.at(-1)?.endsWith('\n') === false ? newline : '');
  let [text, conflicts] = ['', 0];
  let regions = found;
  if (conflictStyle === 'zdiff3') regions = found.flatMap(trimEnds);
  else if (!showsBase) regions = yield* narrow(found);
  for (const region of regions) {
    if (region.kind !== 'conflict' || favor === 'ours') text += region.ours.join('');
    else if (favor) text += (favor === 'union' ? closed(region.ours) : '') + region.theirs.join('');
    else {
      const ancestor = showsBase ? marker('|', labels[0]) + closed(region.base) : '';
      text +=
        marker('<', labels[1]) +
        closed(region.ours) +
        ancestor +
        marker('=') +
        closed(region.theirs) +
        marker('>', labels[2]);
      conflicts++;
    }
  }
  return { text, conflicts };
}
