// Line diffs with git's choice among equally short ones.

import type { Task } from '../../../kernel/index.ts';
import { type Change, diffLines } from '../../../text/diff/index.ts';
import type { Algorithm } from './alignments.ts';
import { ALIGNMENTS } from './alignments.ts';

const BLANK = -1;
const MAX_BLANKS = 20;
const MAX_SLIDE = 100;
/** Git weighs a line by how often the whole file has it. Equal lines this far from any change hardly count. */
const HORIZON = 10_000;

function indentOf(line = ''): number {
  let width = 0;
  for (const char of line) {
    if (!' \t\r\n\f\v'.includes(char) || width >= 200) return width;
    width += char === ' ' ? 1 : char === '\t' ? 8 - (width % 8) : 0;
  }
  return BLANK;
}

/** The count of blank lines from `start` on, and the indent of the line after them. */
function scan(lines: readonly string[], start: number, step: number): [blanks: number, indent: number] {
  for (let blanks = 0; blanks < MAX_BLANKS; blanks++) {
    const line = lines[start + blanks * step];
    if (line === undefined || indentOf(line) !== BLANK) return [blanks, indentOf(line)];
  }
  return [MAX_BLANKS, 0];
}

/** How badly a change's edge fits before a line, with the weights of git's indent heuristic. */
function scoreEdge(lines: readonly string[], at: number): { indent: number; penalty: number } {
  const own = indentOf(lines[at]);
  const [blanksAbove, above] = scan(lines, at - 1, -1);
  const [furtherBlanks, below] = scan(lines, at + 1, 1);
  const blanksBelow = own === BLANK ? 1 + furtherBlanks : 0;
  const blanks = blanksAbove + blanksBelow;
  const indent = own === BLANK ? below : own;
  let penalty = Number(at === 0) + (at >= lines.length ? 21 : 0) - 30 * blanks + 6 * blanksBelow;
  if (indent !== BLANK && above !== BLANK && indent > above) penalty += blanks ? 10 : -4;
  else if (indent !== BLANK && indent < above) penalty += blanks ? 17 : below > indent ? 24 : 23;
  return { indent, penalty };
}

/** How far up a block of changed lines, which lies as low as it can, reads best. */
function bestSlide(
  lines: readonly string[],
  start: number,
  end: number,
  room: number,
  same: (a: string, b: string) => boolean,
): number {
  let most = 0;
  while (most < Math.min(room, end - start + 1, MAX_SLIDE) && same(lines[start - most - 1], lines[end - most - 1]))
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
  readonly algorithm?: Algorithm;
}

export const plainChanges = (
  oldLines: readonly string[],
  newLines: readonly string[],
  { normalize, algorithm = 'myers' }: Matching = {},
): Task<Change[]> => diffLines(oldLines, newLines, { normalize, align: ALIGNMENTS[algorithm], horizon: HORIZON });

export function* readableChanges(
  oldLines: readonly string[],
  newLines: readonly string[],
  matching: Matching = {},
): Task<Change[]> {
  const { normalize } = matching;
  const same = (a: string, b: string): boolean => (normalize ? normalize(a) === normalize(b) : a === b);
  let floor = 0;
  return (yield* plainChanges(oldLines, newLines, matching)).map(({ oldStart, oldEnd, newStart, newEnd }) => {
    const room = oldStart - floor;
    const slide =
      oldStart === oldEnd
        ? bestSlide(newLines, newStart, newEnd, room, same)
        : newStart === newEnd
          ? bestSlide(oldLines, oldStart, oldEnd, room, same)
          : 0;
    floor = oldEnd - slide + 1;
    return { oldStart: oldStart - slide, oldEnd: oldEnd - slide, newStart: newStart - slide, newEnd: newEnd - slide };
  });
}
