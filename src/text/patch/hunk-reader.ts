import type { Hunk, HunkLine } from '../diff/index.ts';
import { splitAfterNewlines, withoutNewline } from '../lines.ts';

export type PatchFormat = 'unified' | 'context' | 'normal';

/** A patch that cannot be read. */
export class PatchError extends Error {
  /** The line at fault, counted from 1. */
  readonly line: number;

  constructor(message: string, line: number) {
    super(message);
    this.line = line;
  }
}

const UNIFIED_RANGES = /^@@ -(\d+)(?:,(\d+))? ?\+(\d+)(?:,(\d+))? ?@@? ?(.*)/;
const NORMAL_COMMAND = /^(\d+)(?:,(\d+))?([acd])(\d+)(?:,(\d+))?\s*$/;

/** A range starts with the number of its first line. An empty range names the line before it instead. */
const linesBefore = (first: string | number, hasLines: boolean): number => Number(first) - (hasLines ? 1 : 0);

/** Goes through a patch's lines and reads the hunks among them. */
export class HunkReader {
  readonly lines: readonly string[];
  at = 0;
  /** Whether to take the CR off each line, because the patch's own line ends were converted. */
  stripsReturns = false;
  /** The width of the blanks that the whole patch is indented by. */
  indent = 0;

  /** Whether to count the lines of a unified hunk instead of trusting its header. */
  recounts = false;

  constructor(text: string) {
    this.lines = splitAfterNewlines(text);
  }

  peek(ahead = 0): string {
    let line = this.lines[this.at + ahead] ?? '';
    if (this.indent > 0) line = line.slice(Math.min(this.indent, line.search(/[^ \t]|$/)));
    return this.stripsReturns ? line.replace(/\r\n$/, '\n') : line;
  }

  /** The format of the hunk that starts here, if one does. */
  formatAhead(): PatchFormat | undefined {
    if (this.peek().startsWith('@@ -')) return 'unified';
    if (this.peek().startsWith('********') && this.peek(1).startsWith('*** ')) return 'context';
    return NORMAL_COMMAND.test(this.peek()) && /^[<>]/.test(this.peek(1)) ? 'normal' : undefined;
  }

  read(format: PatchFormat): Hunk {
    if (format === 'unified') return this.#readUnified();
    return format === 'context' ? this.#readContext() : this.#readNormal();
  }

  #malformed(): PatchError {
    const at = Math.min(this.at, this.lines.length - 1);
    const line = this.at > at ? ' \n' : this.lines[at];
    return new PatchError(`malformed patch at line ${at + 1}: ${line}`, at + 1);
  }

  #takeMatch(pattern: RegExp): RegExpExecArray {
    const match = pattern.exec(this.peek());
    if (!match) throw this.#malformed();
    this.at++;
    return match;
  }

  /** Takes a line without its prefix, and heeds a `\ No newline` after it. */
  #takeText(prefixLength: number): string {
    const line = this.peek();
    this.at++;
    const lacksNewline = this.peek().startsWith('\\');
    if (lacksNewline) this.at++;
    else if (line.length > prefixLength && line.endsWith('\n')) return line.slice(prefixLength);
    return withoutNewline(line).slice(prefixLength) + (lacksNewline ? '' : '\n');
  }

  #countAhead(): number[] {
    const counts = [0, 0];
    for (let ahead = 0; /^[-+ \\\n]/.test(this.peek(ahead)); ahead++) {
      const [mark] = this.peek(ahead);
      if (mark === '-' && this.peek(ahead + 1).startsWith('+++ ') && this.peek(ahead + 2).startsWith('@@ ')) break;
      if (mark !== '+' && mark !== '\\') counts[0]++;
      if (mark !== '-' && mark !== '\\') counts[1]++;
    }
    return counts;
  }

  #readUnified(): Hunk {
    const [, oldFirst, oldCount = '1', newFirst, newCount = '1', heading] = this.#takeMatch(UNIFIED_RANGES);
    let [oldLeft, newLeft] = this.recounts ? this.#countAhead() : [Number(oldCount), Number(newCount)];
    const oldStart = linesBefore(oldFirst, oldLeft > 0);
    const newStart = linesBefore(newFirst, newLeft > 0);
    const lines: HunkLine[] = [];
    while (oldLeft > 0 || newLeft > 0) {
      // Editors and mail drop the blank that starts an empty line of context, and such lines at the very end.
      const first = this.peek()[0] ?? (newLeft <= 3 ? '\n' : undefined);
      if (first === undefined) throw new PatchError('unexpected end of file in patch', this.lines.length);
      const mark = first === '\n' || first === '\t' ? ' ' : first;
      if (mark !== '+') oldLeft--;
      if (mark !== '-') newLeft--;
      if ((mark !== ' ' && mark !== '-' && mark !== '+') || oldLeft < 0 || newLeft < 0) throw this.#malformed();
      lines.push({ mark, text: this.#takeText(mark === first ? 1 : 0) });
    }
    return { oldStart, newStart, lines, heading };
  }

  #readContext(): Hunk {
    const [, heading] = this.#takeMatch(/^\*+ ?(.*)/);
    const readSide = (ranges: RegExp, prefixes: RegExp) => {
      const [, first, last = first] = this.#takeMatch(ranges);
      const lines: { changed: boolean; text: string }[] = [];
      while (lines.length <= Number(last) - Number(first) && prefixes.test(this.peek())) {
        lines.push({ changed: /^[-+!]/.test(this.peek()), text: this.#takeText(2) });
      }
      return { first: Number(first), lines };
    };
    const before = readSide(/^\*\*\* (\d+)(?:,(\d+))?/, /^[-! ][ \t\n]/);
    const after = readSide(/^--- (\d+)(?:,(\d+))?/, /^[+! ][ \t\n]/);
    const lines: HunkLine[] = [];
    for (let x = 0, y = 0; x < before.lines.length || y < after.lines.length; ) {
      if (before.lines[x]?.changed) lines.push({ mark: '-', text: before.lines[x++].text });
      else if (after.lines[y]?.changed) lines.push({ mark: '+', text: after.lines[y++].text });
      else {
        lines.push({ mark: ' ', text: (before.lines[x] ?? after.lines[y]).text });
        x++;
        y++;
      }
    }
    const hasOldLines = lines.some(({ mark }) => mark !== '+');
    const hasNewLines = lines.some(({ mark }) => mark !== '-');
    return {
      oldStart: linesBefore(before.first, hasOldLines),
      newStart: linesBefore(after.first, hasNewLines),
      lines,
      heading,
    };
  }

  #readNormal(): Hunk {
    const [, oldFirst, oldLast = oldFirst, letter, newFirst, newLast = newFirst] = this.#takeMatch(NORMAL_COMMAND);
    const lines: HunkLine[] = [];
    const readSide = (mark: '-' | '+', prefix: string, first: string, last: string): void => {
      for (let line = Number(first); line <= Number(last); line++) {
        if (!this.peek().startsWith(prefix))
          throw new PatchError(`'${prefix}' expected at line ${this.at + 1} of patch`, this.at + 1);
        lines.push({ mark, text: this.#takeText(2) });
      }
    };
    if (letter !== 'a') readSide('-', '<', oldFirst, oldLast);
    if (letter === 'c') this.#takeMatch(/^---/);
    if (letter !== 'd') readSide('+', '>', newFirst, newLast);
    return { oldStart: linesBefore(oldFirst, letter !== 'a'), newStart: linesBefore(newFirst, letter !== 'd'), lines };
  }
}
