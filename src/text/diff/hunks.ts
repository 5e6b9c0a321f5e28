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

/** Joins changes whose context touches. A change that is `minor` shows only beside one that is not. */
export function groupHunks(
  oldLines: readonly string[],
  newLines: readonly string[],
  changes: readonly Change[],
  context: number,
  minor: (change: Change) => boolean = () => false,
): Hunk[] {
  const groups: Change[][] = [];
  changes.forEach((change, i) => {
    const joins = i > 0 && change.oldStart - changes[i - 1].oldEnd < (minor(change) ? context : 2 * context + 1);
    if (joins) groups[groups.length - 1].push(change);
    else groups.push([change]);
  });
  return groups
    .filter((group) => !group.every(minor))
    .map((group) => {
      const lines: HunkLine[] = [];
      const add = (mark: HunkLine['mark'], source: readonly string[], start: number, end: number): void => {
        for (const text of source.slice(start, end)) lines.push({ mark, text });
      };
      const lead = Math.min(context, group[0].oldStart, group[0].newStart);
      const addContext = (start: number, end: number, shift: number): void => {
        oldLines.slice(start, end).forEach((text, i) => {
          const newText = newLines[start + shift + i];
          lines.push(newText === text ? { mark: ' ', text } : { mark: ' ', text, newText });
        });
      };
      let next = group[0].oldStart - lead;
      for (const { oldStart, oldEnd, newStart, newEnd } of group) {
        addContext(next, oldStart, newStart - oldStart);
        add('-', oldLines, oldStart, oldEnd);
        add('+', newLines, newStart, newEnd);
        next = oldEnd;
      }
      addContext(next, next + context, group[group.length - 1].newEnd - next);
      return { oldStart: group[0].oldStart - lead, newStart: group[0].newStart - lead, lines };
    });
}

/** Heads each hunk with what `headingOf` makes of the nearest old line above it for which it gives anything. */
export function addHeadings(
  hunks: readonly Hunk[],
  oldLines: readonly string[],
  headingOf: (line: string) => string | undefined,
): Hunk[] {
  let heading: string | undefined;
  return hunks.map((hunk, i) => {
    let found: string | undefined;
    const searched = i > 0 ? hunks[i - 1].oldStart : 0;
    for (let at = hunk.oldStart - 1; at >= searched && found === undefined; at--) found = headingOf(oldLines[at]);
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
