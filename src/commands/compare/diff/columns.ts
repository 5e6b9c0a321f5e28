// The output of `diff -y`.
import type { HunkLine, LineList } from '../../../text/diff/index.ts';
import { withoutNewline } from '../../../text/lines.ts';
import { characterWidth } from '../../../text/width.ts';
import type { DiffFlags } from './options.ts';
import type { LineRun } from './runs.ts';

const GUTTER = 3;

export function* formatColumns(
  runs: LineRun[],
  oldLines: LineList,
  newLines: LineList,
  flags: DiffFlags,
  paintRow: (mark: HunkLine['mark'], row: string) => string,
): Generator<string> {
  const formatRow = createRowFormatter(flags);
  for (const { oldStart, oldEnd, newStart, newEnd, equal } of runs) {
    if (equal && flags.suppressCommonLines) continue;
    const left = oldLines.slice(oldStart, oldEnd);
    const right = equal && flags.leftColumn ? [] : newLines.slice(newStart, newEnd);
    const paired = Math.min(left.length, right.length);
    for (let i = 0; i < paired; i++) yield formatRow(left[i], equal ? ' ' : '|', right[i]);
    for (const line of right.slice(paired)) yield paintRow(equal ? ' ' : '+', formatRow('', equal ? ')' : '>', line));
    for (const line of left.slice(paired)) yield paintRow(equal ? ' ' : '-', formatRow(line, equal ? '(' : '<', ''));
  }
}

function createRowFormatter({
  width,
  tabsize,
  expandTabs,
}: DiffFlags): (left: string, sign: string, right: string) => string {
  const step = expandTabs ? 1 : tabsize;
  const middle = Math.floor((width + step + GUTTER) / (2 * step)) * step;
  const half = Math.max(0, Math.min(middle - GUTTER, width - middle));
  const rightStart = half > 0 ? middle : width;
  const signColumn = (half + rightStart - 1) >> 1;

  const fill = (from: number, to: number): string => {
    const tabs = expandTabs ? 0 : Math.floor(to / tabsize) - Math.floor(from / tabsize);
    return tabs > 0 ? '\t'.repeat(tabs) + ' '.repeat(to % tabsize) : ' '.repeat(Math.max(0, to - from));
  };

  const clip = (line: string, indent: number): { text: string; column: number } => {
    let [text, wanted, column] = ['', 0, 0];
    const lastReturn = Math.max(line.lastIndexOf('\r'), line.lastIndexOf('\b'));
    let at = 0;
    for (const char of withoutNewline(line)) {
      if (wanted > half && at > lastReturn) break;
      at += char.length;
      if (char === '\t') {
        const stop = wanted + tabsize - (wanted % tabsize);
        if (wanted === column && (expandTabs || stop < half)) {
          text += expandTabs ? fill(column, Math.min(stop, half)) : char;
          column = Math.min(stop, half);
        }
        wanted = stop;
      } else if (char === '\r') {
        text += char + fill(0, indent);
        [wanted, column] = [0, 0];
      } else {
        wanted += char === '\b' ? -Math.sign(wanted) : Math.max(0, characterWidth(char.codePointAt(0) ?? 0));
        if (wanted > half) continue;
        text += char;
        column = wanted;
      }
    }
    return { text, column };
  };

  return (left, sign, right) => {
    let { text, column } = clip(left, 0);
    const [leftEnds, rightEnds] = [left.endsWith('\n'), right.endsWith('\n')];
    if (sign !== ' ') {
      // A slash marks a changed pair in which only one line ends in a newline.
      const slash = leftEnds ? '/' : '\\';
      text += fill(column, signColumn) + (sign === '|' && leftEnds !== rightEnds ? slash : sign);
      column = signColumn + 1;
    }
    if (right !== '' && right !== '\n') text += fill(column, rightStart) + clip(right, rightStart).text;
    return leftEnds || rightEnds ? `${text}\n` : text;
  };
}
