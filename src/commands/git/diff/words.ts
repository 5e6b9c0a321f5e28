// `--word-diff`: a hunk with its changed words marked.

import type { Task } from '../../../kernel/index.ts';
import type { Hunk, HunkLine } from '../../../text/diff/index.ts';
import { formatUnifiedHeader } from '../../../text/diff/index.ts';
import { splitLines, withoutNewline } from '../../../text/lines.ts';
import type { Regex } from '../../../text/regex/index.ts';
import { COLORED, COLORS } from '../colors.ts';
import { plainChanges } from './lines.ts';

type Mark = HunkLine['mark'];
type Span = readonly [start: number, end: number];

/** How each mode shows a piece of one line, and a line's end. */
const STYLES = {
  plain: {
    newline: '\n',
    show: (mark: Mark, run: string) => ({ ' ': run, '-': `[-${run}-]`, '+': `{+${run}+}` })[mark],
  },
  color: {
    newline: '\n',
    show: (mark: Mark, run: string) => (mark === ' ' ? run : COLORED(mark === '-' ? COLORS.red : COLORS.green, run)),
  },
  porcelain: { newline: '~\n', show: (mark: Mark, run: string) => `${mark}${run}\n` },
};

function wordsOf(text: string, pattern: Regex | undefined): Span[] {
  if (!pattern) return Array.from(text.matchAll(/[^ \t-\r]+/g), ({ 0: word, index }) => [index, index + word.length]);
  const words: Span[] = [];
  let start = 0;
  for (const line of splitLines(text)) {
    for (let match = pattern.exec(line); match; match = pattern.next(line, match))
      if (match.end > match.start) words.push([start + match.start, start + match.end]);
    start += line.length + 1;
  }
  return words;
}

function* compareWords(oldText: string, newText: string, pattern: Regex | undefined): Task<[Mark, string][]> {
  if (newText === '') return [['-', oldText]];
  const [oldWords, newWords] = [oldText, newText].map((text) => wordsOf(text, pattern));
  const span = (words: Span[], start: number, end: number): Span => {
    const last = words[end - 1]?.[1] ?? 0;
    return [start < end ? words[start][0] : last, last];
  };
  const pieces: [Mark, string][] = [];
  let done = 0;
  for (const change of yield* plainChanges(
    oldWords.map((word) => oldText.slice(...word)),
    newWords.map((word) => newText.slice(...word)),
  )) {
    const [start, end] = span(newWords, change.newStart, change.newEnd);
    pieces.push(
      [' ', newText.slice(done, start)],
      ['-', oldText.slice(...span(oldWords, change.oldStart, change.oldEnd))],
      ['+', newText.slice(start, end)],
    );
    done = end;
  }
  return [...pieces, [' ', newText.slice(done)]];
}

export function* formatWords(hunk: Hunk, mode: keyof typeof STYLES, pattern: Regex | undefined): Task<string> {
  const { newline, show } = STYLES[mode];
  let text = formatUnifiedHeader(hunk);
  let pending = { '-': '', '+': '' };
  for (const line of [...hunk.lines, undefined]) {
    if (line && line.mark !== ' ') {
      pending[line.mark] += `${withoutNewline(line.text)}\n`;
      continue;
    }
    for (const [mark, piece] of yield* compareWords(pending['-'], pending['+'], pattern))
      text += piece.replace(/[^\n]+|\n/g, (run) => (run === '\n' ? newline : show(mark, run)));
    if (line) text += show(' ', withoutNewline(line.text)) + newline;
    pending = { '-': '', '+': '' };
  }
  return text;
}
