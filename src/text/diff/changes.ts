import { setAside, slideChanges } from './heuristics.ts';
import { findEdits } from './myers.ts';

/** Old lines that give way to new ones. Lines count from 0, and an end is the first line after. */
export interface Change {
  readonly oldStart: number;
  readonly oldEnd: number;
  readonly newStart: number;
  readonly newEnd: number;
}

/** Marks the lines of two files that count as changed. Lines come as numbers below `kinds`, the same for equal ones. */
export type Alignment = (a: Int32Array, b: Int32Array, kinds: number) => Generator<undefined, Uint8Array[]>;

export interface DiffOptions {
  /** Takes the place of GNU diff's search. */
  readonly align?: Alignment;
  /** Lines count as equal where this gives the same for them. */
  readonly normalize?: (line: string) => string;
  /** Find the fewest changes, however long it takes. */
  readonly minimal?: boolean;
  /** How far a change may slide into the files' equal start and end. GNU diff takes its lines of context. */
  readonly horizon?: number;
}

export const alignMinimally: Alignment = (a, b) => findEdits(a, b, true);

/** Searches among the lines that are not yet marked as changed, and marks those that it leaves out. */
export function* alignRest(sides: Int32Array[], changed: Uint8Array[]): Generator<undefined, Uint8Array[]> {
  const [a, b] = sides.map((side, i) => side.filter((_, at) => !changed[i][at]));
  (yield* findEdits(a, b, false)).forEach((edits, i) => {
    for (let at = 0, searched = 0; at < changed[i].length; at++) changed[i][at] ||= edits[searched++];
  });
  return changed;
}

const alignAsGnu: Alignment = (a, b, kinds) => alignRest([a, b], [setAside(a, b, kinds), setAside(b, a, kinds)]);

/** The changes that turn one list of lines into another. */
export function* diffLines(
  oldLines: readonly string[],
  newLines: readonly string[],
  { align, normalize, minimal = false, horizon = 0 }: DiffOptions = {},
): Generator<undefined, Change[]> {
  const shorter = Math.min(oldLines.length, newLines.length);
  let head = 0;
  while (head < shorter && oldLines[head] === newLines[head]) head++;
  head = Math.max(0, head - horizon);
  let tail = 0;
  while (tail < shorter - head && oldLines.at(-1 - tail) === newLines.at(-1 - tail)) tail++;
  tail = Math.max(0, tail - horizon);

  const numbers = new Map<string, number>();
  const sides: Int32Array[] = [];
  for (const lines of [oldLines, newLines]) {
    const side = new Int32Array(lines.length - head - tail);
    for (let i = 0; i < side.length; i++) {
      const line = normalize ? normalize(lines[head + i]) : lines[head + i];
      side[i] = numbers.get(line) ?? numbers.set(line, numbers.size).size - 1;
      if (i % 4096 === 4095) yield;
    }
    sides.push(side);
  }

  const [a, b] = sides;
  const changed = yield* (align ?? (minimal ? alignMinimally : alignAsGnu))(a, b, numbers.size);
  slideChanges(sides[0], changed[0], changed[1]);
  slideChanges(sides[1], changed[1], changed[0]);
  return listChanges(changed[0], changed[1], head);
}

function listChanges(deleted: Uint8Array, inserted: Uint8Array, offset: number): Change[] {
  const changes: Change[] = [];
  for (let x = 0, y = 0; x < deleted.length || y < inserted.length; x++, y++) {
    if (!deleted[x] && !inserted[y]) continue;
    const [oldStart, newStart] = [offset + x, offset + y];
    while (deleted[x]) x++;
    while (inserted[y]) y++;
    changes.push({ oldStart, oldEnd: offset + x, newStart, newEnd: offset + y });
  }
  return changes;
}
