import type { LineList } from './byte-lines.ts';
import type { Change } from './changes.ts';

export interface HunkLine {
  readonly mark: ' ' | '-' | '+';
  /** With its newline, where it has one. */
  readonly text: string;
  /** The new file's spelling of an unchanged line, where a difference was ignored. */
  readonly newText?: string;
}

/** Changes with the lines around them. */
export interface Hunk {
  /** How many lines of the file come before it. */
  readonly oldStart: number;
  readonly newStart: number;
  readonly lines: readonly HunkLine[];
  /** What follows the second `@@`, such as the enclosing function. */
  readonly heading?: string;
}

export const oldSide = ({ lines }: Hunk): HunkLine[] => lines.filter(({ mark }) => mark !== '+');
export const newSide = ({ lines }: Hunk): HunkLine[] => lines.filter(({ mark }) => mark !== '-');

/** Joins changes whose context touches, or is `gap` lines apart. A change that is `minor` shows only beside one that is not. */
export function groupHunks(
  oldLines: LineList,
  newLines: LineList,
  changes: readonly Change[],
  context: number,
  minor: (change: Change) => boolean = () => false,
  gap = 0,
): Hunk[] {
  const groups: Change[][] = [];
  changes.forEach((change, i) => {
    const joins = i > 0 && change.oldStart - changes[i - 1].oldEnd < (minor(change) ? context : 2 * context + gap + 1);
    if (joins) groups[groups.length - 1].push(change);
    else groups.push([change]);
  });
  return groups
    .filter((group) => !group.every(minor))
    .map((group) => {
      const lead = Math.min(context, group[0].oldStart, group[0].newStart);
      return hunkOf(oldLines, newLines, group, group[0].oldStart - lead, group[group.length - 1].oldEnd + context);
    });
}

/** Some changes, with the unchanged old lines from `start` up to `end` as their context. */
export function hunkOf(
  oldLines: LineList,
  newLines: LineList,
  changes: readonly Change[],
  start: number,
  end: number,
): Hunk {
  const lines: HunkLine[] = [];
  let next = start;
  const addContext = (stop: number, shift: number): void => {
    const newTexts = newLines.slice(next + shift, stop + shift);
    oldLines.slice(next, stop).forEach((text, i) => {
      const newText = newTexts[i];
      lines.push(newText === text ? { mark: ' ', text } : { mark: ' ', text, newText });
    });
  };
  for (const { oldStart, oldEnd, newStart, newEnd } of changes) {
    addContext(oldStart, newStart - oldStart);
    for (const text of oldLines.slice(oldStart, oldEnd)) lines.push({ mark: '-', text });
    for (const text of newLines.slice(newStart, newEnd)) lines.push({ mark: '+', text });
    next = oldEnd;
  }
  addContext(end, changes[changes.length - 1].newEnd - next);
  return { oldStart: start, newStart: start + changes[0].newStart - changes[0].oldStart, lines };
}

/** Heads each hunk with what `headingOf` makes of the nearest old line above it for which it gives anything. */
export function addHeadings(
  hunks: readonly Hunk[],
  oldLines: LineList,
  headingOf: (line: string) => string | undefined,
): Hunk[] {
  let heading: string | undefined;
  return hunks.map((hunk, i) => {
    let found: string | undefined;
    const searched = i > 0 ? hunks[i - 1].oldStart : 0;
    for (let at = hunk.oldStart - 1; at >= searched && found === undefined; at--)
      found = headingOf(oldLines.at(at) ?? '');
    heading = found ?? heading;
    return { ...hunk, heading };
  });
}

/** The hunk that undoes this one. */
export function reverseHunk({ oldStart, newStart, lines, heading }: Hunk): Hunk {
  const reversed: HunkLine[] = [];
  let added: HunkLine[] = [];
  const endChange = (): void => {
    for (const line of added) reversed.push(line);
    added = [];
  };
  for (const { mark, text } of lines) {
    if (mark === ' ') endChange();
    if (mark === '-') added.push({ mark: '+', text });
    else reversed.push({ mark: mark === '+' ? '-' : mark, text });
  }
  endChange();
  return { oldStart: newStart, newStart: oldStart, lines: reversed, heading };
}
