// The three-way merge of lines.

import type { Task } from '../../../kernel/index.ts';
import type { Change } from '../../../text/diff/index.ts';
import { plainChanges } from '../diff/lines.ts';

export interface MergeStyle {
  readonly labels: readonly [base: string, ours: string, theirs: string];
  /** Who wins a conflict; with `union`, both. */
  readonly favor?: string;
  /** Conflicts show the ancestor's lines too. */
  readonly showsBase?: boolean;
}

/** Lines that both agree on, that one side changed, or that they contest. */
interface Region {
  readonly kind: 'same' | 'changed' | 'conflict';
  readonly ours: string[];
  readonly theirs: string[];
  readonly base?: string[];
}

/** Conflicts this close together read better as one. */
const SHORT_GAP = 3;

const changesOf = (oldLines: string[], newLines: string[]): Task<Change[]> =>
  plainChanges(oldLines, newLines, { algorithm: 'histogram' });

const settled = (kind: Region['kind'], lines: string[]): Region => ({ kind, ours: lines, theirs: lines });

function* findRegions(base: string[], sides: string[][]): Task<Region[]> {
  const pending = [(yield* changesOf(base, sides[0])).reverse(), (yield* changesOf(base, sides[1])).reverse()];
  const nextStart = (side: number): number => pending[side].at(-1)?.oldStart ?? Infinity;
  const regions: Region[] = [];
  const shifts = [0, 0];
  let end = 0;
  while (pending.some((changes) => changes.length > 0)) {
    const start = Math.min(nextStart(0), nextStart(1));
    regions.push(settled('same', base.slice(end, start)));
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
  return [...regions, settled('same', base.slice(end))];
}

/** Takes what both sides share out of conflicts, and joins those that end up close together. */
function* narrow(regions: Region[]): Task<Region[]> {
  const result: Region[] = [];
  const add = (region: Region): void => {
    const [before, last] = [result.at(-2), result.at(-1)];
    const count =
      region.kind === 'same' && last?.kind === 'same'
        ? 1
        : region.kind === 'conflict' &&
            before?.kind === 'conflict' &&
            last?.kind === 'same' &&
            last.ours.length <= SHORT_GAP
          ? 2
          : 0;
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

export function* mergeLines(
  [base, ...sides]: string[][],
  { labels, favor, showsBase }: MergeStyle,
): Task<{ text: string; conflicts: number }> {
  const found = yield* findRegions(base, sides);
  const newline = sides.every(([first]) => first?.endsWith('\r\n')) ? '\r\n' : '\n';
  const closed = (lines: string[] = []): string =>
    lines.join('') + (lines.at(-1)?.endsWith('\n') === false ? newline : '');
  let [text, conflicts] = ['', 0];
  for (const region of showsBase ? found : yield* narrow(found)) {
    if (region.kind !== 'conflict' || favor === 'ours') text += region.ours.join('');
    else if (favor) text += (favor === 'union' ? closed(region.ours) : '') + region.theirs.join('');
    else {
      const ancestor = showsBase ? `||||||| ${labels[0]}${newline}${closed(region.base)}` : '';
      text += `<<<<<<< ${labels[1]}${newline}${closed(region.ours)}${ancestor}=======${newline}${closed(region.theirs)}>>>>>>> ${labels[2]}${newline}`;
      conflicts++;
    }
  }
  return { text, conflicts };
}
