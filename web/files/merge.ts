// Merges the editor's text with a version from elsewhere, by lines.
import { Chunk } from '@codemirror/merge';
import { Text } from '@codemirror/state';

/** Beyond these, a diff gets coarser, so that a large file does not stall the page. */
export const DIFF_LIMITS = { scanLimit: 5000, timeout: 200 };

/** Lines that both sides changed, each in its own way. */
export interface Conflict {
  readonly mine: string;
  readonly theirs: string;
}

/** A merged text in pieces. Every line of it ends in a newline, which `resolve` takes off the last. */
export type Merged = readonly (string | Conflict)[];

/** One side's replacement for the whole lines of the base between `from` and `to`. */
interface Hunk {
  readonly side: keyof Conflict;
  readonly from: number;
  readonly to: number;
  readonly text: string;
}

/** The lengths of the whole lines that two texts share at their start and at their end. */
function sharedEnds(a: string, b: string): [start: number, end: number] {
  const shorter = Math.min(a.length, b.length);
  let [start, end] = [0, 0];
  while (start < shorter && a.charCodeAt(start) === b.charCodeAt(start)) start++;
  start = start > 0 ? a.lastIndexOf('\n', start - 1) + 1 : 0;
  while (end < shorter - start && a.charCodeAt(a.length - 1 - end) === b.charCodeAt(b.length - 1 - end)) end++;
  return [start, end > 0 ? a.length - 1 - a.indexOf('\n', a.length - end) : 0];
}

function hunksOf(side: Hunk['side'], wholeBase: string, wholeChanged: string): Hunk[] {
  // Splitting a large file into lines would take longer than all the rest.
  const [offset, tail] = sharedEnds(wholeBase, wholeChanged);
  const [base, changed] = [wholeBase, wholeChanged].map((text) => text.slice(offset, text.length - tail));
  const [a, b] = [base, changed].map((text) => Text.of(text.split('\n')));
  return Chunk.build(a, b, DIFF_LIMITS).flatMap(({ fromA, toA, fromB, toB }) => {
    const [old, lines] = [base.slice(fromA, toA), changed.slice(fromB, toB)].map(
      (text): string[] => text.match(/[^\n]*\n/g) ?? [],
    );
    // A chunk may take in unchanged lines at its ends, which would make changes meet that are apart.
    let [start, end] = [0, 0];
    const common = Math.min(old.length, lines.length);
    while (start < common && old[start] === lines[start]) start++;
    while (start + end < common && old.at(-1 - end) === lines.at(-1 - end)) end++;
    const from = offset + fromA + old.slice(0, start).join('').length;
    const to = from + old.slice(start, old.length - end).join('').length;
    return { side, from, to, text: lines.slice(start, lines.length - end).join('') };
  });
}

/** Groups the hunks that replace the same lines, or that add lines at the same place. */
function groupMeeting(hunks: Hunk[]): { from: number; to: number; hunks: Hunk[] }[] {
  const groups: ReturnType<typeof groupMeeting> = [];
  for (const hunk of hunks.sort((a, b) => a.from - b.from || a.to - b.to)) {
    const last = groups.at(-1);
    if (last && (hunk.from < last.to || hunk.to === last.from)) {
      last.to = Math.max(last.to, hunk.to);
      last.hunks.push(hunk);
    } else groups.push({ from: hunk.from, to: hunk.to, hunks: [hunk] });
  }
  return groups;
}

/** The merged lines, or the conflict if both sides have changed them in different ways. */
function settle(old: string, both: Conflict): string | Conflict {
  if (both.mine === old) return both.theirs;
  return both.theirs === old || both.theirs === both.mine ? both.mine : both;
}

export function mergeTexts(baseText: string, mine: string, theirs: string): Merged {
  if (mine === baseText) return [`${theirs}\n`];
  const base = `${baseText}\n`;
  const pieces: (string | Conflict)[] = [];
  let end = 0;
  const groups = groupMeeting([...hunksOf('mine', base, `${mine}\n`), ...hunksOf('theirs', base, `${theirs}\n`)]);
  for (const { from, to, hunks } of groups) {
    const versionOf = (side: Hunk['side']): string => {
      let text = '';
      let at = from;
      for (const hunk of hunks.filter((one) => one.side === side)) {
        text += base.slice(at, hunk.from) + hunk.text;
        at = hunk.to;
      }
      return text + base.slice(at, to);
    };
    const both = { mine: versionOf('mine'), theirs: versionOf('theirs') };
    pieces.push(base.slice(end, from), settle(base.slice(from, to), both));
    end = to;
  }
  return [...pieces, base.slice(end)];
}

export const conflictsOf = (merged: Merged): Conflict[] => merged.filter((piece) => typeof piece !== 'string');

/** The merged text, with these sides of each conflict. */
export const resolve = (merged: Merged, sides: readonly (keyof Conflict)[]): string =>
  merged
    .map((piece) => (typeof piece === 'string' ? piece : sides.map((side) => piece[side]).join('')))
    .join('')
    .slice(0, -1);
