import { type ByteLines, countEqualHead, LineNumbering } from './byte-lines.ts';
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

export interface LineDiffOptions {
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

function unchangedOf(lines: Int32Array, changed: Uint8Array): Int32Array {
  const unchanged = new Int32Array(lines.length);
  let count = 0;
  for (let at = 0; at < lines.length; at++) if (changed[at] === 0) unchanged[count++] = lines[at];
  return unchanged.subarray(0, count);
}

/** Searches among the lines that are not yet marked as changed, and marks those that it leaves out. */
export function* alignRest(sides: Int32Array[], changed: Uint8Array[]): Generator<undefined, Uint8Array[]> {
  const [a, b] = sides.map((side, i) => unchangedOf(side, changed[i]));
  (yield* findEdits(a, b, false)).forEach((edits, i) => {
    for (let at = 0, searched = 0; at < changed[i].length; at++) changed[i][at] ||= edits[searched++];
  });
  return changed;
}

const alignAsGnu: Alignment = (a, b, kinds) => alignRest([a, b], [setAside(a, b, kinds), setAside(b, a, kinds)]);

/** Two files, as the search for changes sees them. A line is named by its file, 0 or 1, and its index. */
interface FilePair {
  readonly lengths: readonly number[];
  /** How many lines at the start are equal. */
  readonly equalHead: number;
  /** Whether an old line and a new one are spelled the same. */
  areEqual(oldIndex: number, newIndex: number): boolean;
  /** Gives a function that numbers up to `count` lines from 0 on, with the same number for those that count as equal. */
  startNumbering(count: number): (file: number, index: number) => number;
}

const LINES_BETWEEN_PAUSES = 4096;

/** The changes that turn one list of lines into another. */
export function diffLines(
  oldLines: readonly string[],
  newLines: readonly string[],
  options: LineDiffOptions = {},
): Generator<undefined, Change[]> {
  const { normalize } = options;
  let equalHead = 0;
  while (equalHead < oldLines.length && oldLines[equalHead] === newLines[equalHead]) equalHead++;
  const numbers = new Map<string, number>();
  const numberOf = (file: number, index: number): number => {
    const written = (file === 0 ? oldLines : newLines)[index];
    const line = normalize ? normalize(written) : written;
    return numbers.get(line) ?? numbers.set(line, numbers.size).size - 1;
  };
  const areEqual = (oldIndex: number, newIndex: number): boolean => oldLines[oldIndex] === newLines[newIndex];
  return findChanges(
    { lengths: [oldLines.length, newLines.length], equalHead, areEqual, startNumbering: () => numberOf },
    options,
  );
}

/**
 * As `diffLines`, and several times as fast on large files. `normalized` holds the same lines in the form in which
 * they are compared.
 */
export function diffByteLines(
  oldLines: ByteLines,
  newLines: ByteLines,
  options: Omit<LineDiffOptions, 'normalize'> = {},
  normalized?: readonly ByteLines[],
): Generator<undefined, Change[]> {
  const written = new LineNumbering([oldLines, newLines]);
  const numbering = normalized ? new LineNumbering(normalized) : written;
  const files: FilePair = {
    lengths: [oldLines.length, newLines.length],
    equalHead: countEqualHead(oldLines, newLines),
    areEqual: (oldIndex, newIndex) => written.areEqual(0, oldIndex, 1, newIndex),
    startNumbering(count) {
      numbering.makeRoom(count);
      return (file, index) => numbering.numberOf(file, index);
    },
  };
  return findChanges(files, options);
}

function* findChanges(
  files: FilePair,
  { align, minimal = false, horizon = 0 }: LineDiffOptions,
): Generator<undefined, Change[]> {
  const [oldLength, newLength] = files.lengths;
  const head = Math.max(0, files.equalHead - horizon);
  const tail = Math.max(0, countEqualTail(files, Math.min(oldLength, newLength) - head) - horizon);
  const sides = files.lengths.map((length) => new Int32Array(length - head - tail));
  const [a, b] = sides;
  const numberOf = files.startNumbering(a.length + b.length);
  let kinds = 0;
  const numberLines = (file: number, start: number, end: number): void => {
    const side = sides[file];
    for (let i = start; i < end; i++) {
      side[i] = numberOf(file, head + i);
      if (side[i] === kinds) kinds++;
    }
  };
  for (const [file, { length }] of sides.entries()) {
    for (let start = 0; start < length; start += LINES_BETWEEN_PAUSES) {
      if (start > 0) yield;
      numberLines(file, start, Math.min(length, start + LINES_BETWEEN_PAUSES));
    }
  }
  const changed = yield* (align ?? (minimal ? alignMinimally : alignAsGnu))(a, b, kinds);
  slideChanges(a, changed[0], changed[1]);
  slideChanges(b, changed[1], changed[0]);
  return listChanges(changed[0], changed[1], head);
}

function countEqualTail({ lengths: [oldLength, newLength], areEqual }: FilePair, most: number): number {
  let count = 0;
  while (count < most && areEqual(oldLength - 1 - count, newLength - 1 - count)) count++;
  return count;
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
