// The three formats of a hunk that patch reads: unified, context and normal.
import { withoutNewline } from '../lines.ts';
import { type Hunk, type HunkLine, newSide, oldSide } from './hunks.ts';

export interface HunkStyle {
  /** Colours a line, which comes without its newline. `@` stands for a line of numbers. */
  paint?(role: HunkLine['mark'] | '@', line: string): string;
  /** In the context format, prints a side that has no changes too. */
  readonly bothSides?: boolean;
  /** Joins a line to its prefix. */
  lead?(prefix: string, line: string): string;
}

const numbers = (text: string, { paint }: HunkStyle): string => paint?.('@', text) ?? text;
const headingOf = ({ heading }: Hunk): string => (heading ? ` ${heading}` : '');

function formatLine(prefix: string, { mark, text }: HunkLine, { paint, lead }: HunkStyle): string {
  const line = lead?.(prefix, withoutNewline(text)) ?? prefix + withoutNewline(text);
  return `${paint?.(mark, line) ?? line}\n${text.endsWith('\n') ? '' : '\\ No newline at end of file\n'}`;
}

export function formatUnifiedHeader(hunk: Hunk, style: HunkStyle = {}): string {
  const range = (start: number, count: number): string =>
    count === 1 ? `${start + 1}` : `${count > 0 ? start + 1 : start},${count}`;
  const ranges = `@@ -${range(hunk.oldStart, oldSide(hunk).length)} +${range(hunk.newStart, newSide(hunk).length)} @@`;
  return `${numbers(ranges, style)}${headingOf(hunk)}\n`;
}

export const formatUnifiedLines = (lines: readonly HunkLine[], style: HunkStyle = {}): string =>
  lines.map((line) => formatLine(line.mark, line, style)).join('');

export const formatUnifiedHunk = (hunk: Hunk, style: HunkStyle = {}): string =>
  formatUnifiedHeader(hunk, style) + formatUnifiedLines(hunk.lines, style);

/** `first,last`; an empty range names the line before it. */
export const lineRange = (start: number, count: number): string =>
  count > 1 ? `${start + 1},${start + count}` : `${start + count}`;

export function formatContextHunk(hunk: Hunk, style: HunkStyle = {}): string {
  const marks = hunk.lines.map(({ mark }) => mark).join('');
  const prefixes = marks.replace(/[-+]+/g, (run) =>
    run.includes('-') && run.includes('+') ? '!'.repeat(run.length) : run,
  );
  const side = (own: '-' | '+'): string => {
    const show = (line: HunkLine, i: number): string =>
      line.mark === own || line.mark === ' '
        ? formatLine(`${prefixes[i]} `, { mark: own, text: (own === '+' && line.newText) || line.text }, style)
        : '';
    return style.bothSides || marks.includes(own) ? hunk.lines.map(show).join('') : '';
  };
  const oldRange = numbers(`*** ${lineRange(hunk.oldStart, oldSide(hunk).length)} ****`, style);
  const newRange = numbers(`--- ${lineRange(hunk.newStart, newSide(hunk).length)} ----`, style);
  return `***************${headingOf(hunk)}\n${oldRange}\n${side('-')}${newRange}\n${side('+')}`;
}

/** For a hunk without context. */
export function formatNormalHunk(hunk: Hunk, style: HunkStyle = {}): string {
  const [removed, added] = [oldSide(hunk), newSide(hunk)];
  const letter = removed.length === 0 ? 'a' : added.length === 0 ? 'd' : 'c';
  const command = lineRange(hunk.oldStart, removed.length) + letter + lineRange(hunk.newStart, added.length);
  const side = (prefix: string, lines: HunkLine[]): string =>
    lines.map((line) => formatLine(prefix, line, style)).join('');
  return `${numbers(command, style)}\n${side('< ', removed)}${letter === 'c' ? '---\n' : ''}${side('> ', added)}`;
}
