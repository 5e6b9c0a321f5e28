// Line diffs with git's choice among equally short ones.

import { BLOCK_SIZE, type Task } from '../../../kernel/index.ts';
import { firstDifference, NEWLINE, viewOf } from '../../../text/bytes.ts';
import { ByteLines, type Change, diffByteLines, diffLines, type LineList } from '../../../text/diff/index.ts';
import { linesIn } from '../store/contents.ts';
import type { ObjectStore } from '../store/objects.ts';
import type { DiffAlgorithm } from './alignments.ts';
import { ALIGNMENTS } from './alignments.ts';

const BLANK = -1;
const MAX_BLANKS = 20;
const MAX_SLIDE = 100;
/**
 * How many equal lines before and after the changes a diff looks at. Git looks at all, to count how common each line
 * is.
 */
const HORIZON = 10_000;
/** Enough where one file has at most one changed line, since there is then next to nothing to weigh. */
const NEAR_HORIZON = 100;
/** About what a diff takes for one line that stays in its file's bytes. */
const BYTE_LINE_BYTES = 32;

const lineAt = (lines: LineList, index: number): string | undefined => (index < 0 ? undefined : lines.at(index));

function indentOf(line = ''): number {
  let width = 0;
  for (const char of line) {
    if (!' \t\r\n\f\v'.includes(char) || width >= 200) return width;
    if (char === ' ') width++;
    if (char === '\t') width += 8 - (width % 8);
  }
  return BLANK;
}

/** The count of blank lines from `start` on, and the indent of the line after them. */
function scan(lines: LineList, start: number, step: number): [blanks: number, indent: number] {
  for (let blanks = 0; blanks < MAX_BLANKS; blanks++) {
    const line = lineAt(lines, start + blanks * step);
    if (line === undefined || indentOf(line) !== BLANK) return [blanks, indentOf(line)];
  }
  return [MAX_BLANKS, 0];
}

/** How badly a change's edge fits before a line, with the weights of git's indent heuristic. */
function scoreEdge(lines: LineList, at: number): { indent: number; penalty: number } {
  const own = indentOf(lineAt(lines, at));
  const [blanksAbove, above] = scan(lines, at - 1, -1);
  const [furtherBlanks, below] = scan(lines, at + 1, 1);
  const blanksBelow = own === BLANK ? 1 + furtherBlanks : 0;
  const blanks = blanksAbove + blanksBelow;
  const indent = own === BLANK ? below : own;
  let penalty = (at === 0 ? 1 : 0) + (at >= lines.length ? 21 : 0) - 30 * blanks + 6 * blanksBelow;
  if (indent !== BLANK && above !== BLANK && indent > above) penalty += blanks ? 10 : -4;
  else if (indent !== BLANK && indent < above && blanks) penalty += 17;
  else if (indent !== BLANK && indent < above) penalty += below > indent ? 24 : 23;
  return { indent, penalty };
}

/** How far up a block of changed lines, which lies as low as it can, reads best. */
function bestSlide(
  lines: LineList,
  start: number,
  end: number,
  room: number,
  same: (a: string, b: string) => boolean,
): number {
  let most = 0;
  while (
    most < Math.min(room, end - start + 1, MAX_SLIDE) &&
    same(lines.at(start - most - 1) as string, lines.at(end - most - 1) as string)
  )
    most++;
  let best = { slide: 0, indent: Infinity, penalty: Infinity };
  for (let slide = most; slide >= 0 && most > 0; slide--) {
    const [top, bottom] = [scoreEdge(lines, start - slide), scoreEdge(lines, end - slide)];
    const score = { slide, indent: top.indent + bottom.indent, penalty: top.penalty + bottom.penalty };
    if (60 * Math.sign(score.indent - best.indent) + score.penalty - best.penalty <= 0) best = score;
  }
  return best.slide;
}

interface Matching {
  readonly normalize?: (line: string) => string;
  readonly algorithm?: DiffAlgorithm;
}

export const plainChanges = (
  oldLines: readonly string[],
  newLines: readonly string[],
  { normalize, algorithm = 'myers' }: Matching = {},
): Task<Change[]> => diffLines(oldLines, newLines, { normalize, align: ALIGNMENTS[algorithm], horizon: HORIZON });

/** Moves each change that only adds or only removes lines to where it reads best, as git's indent heuristic does. */
function slideForReading(oldLines: LineList, newLines: LineList, changes: Change[], { normalize }: Matching): Change[] {
  const same = (a: string, b: string): boolean => (normalize ? normalize(a) === normalize(b) : a === b);
  let floor = 0;
  return changes.map(({ oldStart, oldEnd, newStart, newEnd }) => {
    const room = oldStart - floor;
    let slide = 0;
    if (oldStart === oldEnd) slide = bestSlide(newLines, newStart, newEnd, room, same);
    else if (newStart === newEnd) slide = bestSlide(oldLines, oldStart, oldEnd, room, same);
    floor = oldEnd - slide + 1;
    return { oldStart: oldStart - slide, oldEnd: oldEnd - slide, newStart: newStart - slide, newEnd: newEnd - slide };
  });
}

export function* readableChanges(
  oldLines: readonly string[],
  newLines: readonly string[],
  matching: Matching = {},
): Task<Change[]> {
  return slideForReading(oldLines, newLines, yield* plainChanges(oldLines, newLines, matching), matching);
}

/** Whether all differences lie within one line of one of the files. */
function differsInOneLine(a: Uint8Array, b: Uint8Array): boolean {
  const head = firstDifference(a, b, 0);
  const most = Math.min(a.length, b.length) - head;
  const [viewA, viewB] = [viewOf(a), viewOf(b)];
  let tail = 0;
  while (tail + 4 <= most && viewA.getInt32(a.length - tail - 4) === viewB.getInt32(b.length - tail - 4)) tail += 4;
  while (tail < most && a[a.length - tail - 1] === b[b.length - tail - 1]) tail++;
  return [a, b].some((bytes) => !bytes.subarray(head, bytes.length - tail).includes(NEWLINE));
}

/** A walk through history compares each version of a file twice. */
const linesByContent = new WeakMap<Uint8Array, ByteLines>();

function* byteLinesOf({ inUse }: ObjectStore, bytes: Uint8Array): Task<ByteLines> {
  const lines = linesByContent.get(bytes) ?? (yield* ByteLines.of(bytes));
  if (bytes.length > BLOCK_SIZE) linesByContent.set(bytes, lines);
  inUse.add(lines.length * BYTE_LINE_BYTES);
  return lines;
}

/**
 * As `readableChanges`, for two contents that were just read. It makes strings only of the lines that are asked for.
 */
export function* diffContents(
  objects: ObjectStore,
  contents: readonly Uint8Array[],
  matching: Matching = {},
): Task<{ oldLines: LineList; newLines: LineList; changes: Change[] }> {
  const [oldBytes, newBytes] = contents;
  const isOneSided = (oldBytes.length === 0) !== (newBytes.length === 0);
  if (matching.normalize || isOneSided) {
    const [oldLines, newLines] = yield* linesIn(objects, contents);
    const whole = { oldStart: 0, oldEnd: oldLines.length, newStart: 0, newEnd: newLines.length };
    return { oldLines, newLines, changes: isOneSided ? [whole] : yield* readableChanges(oldLines, newLines, matching) };
  }
  const [oldLines, newLines] = [yield* byteLinesOf(objects, oldBytes), yield* byteLinesOf(objects, newBytes)];
  const { algorithm = 'myers' } = matching;
  const horizon = algorithm === 'myers' && differsInOneLine(oldBytes, newBytes) ? NEAR_HORIZON : HORIZON;
  const changes = yield* diffByteLines(oldLines, newLines, { align: ALIGNMENTS[algorithm], horizon });
  return { oldLines, newLines, changes: slideForReading(oldLines, newLines, changes, matching) };
}
