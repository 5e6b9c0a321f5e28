import type { Process, Task } from '../../kernel/index.ts';
import { BYTE_STRINGS, isValidUtf8, toByteString } from '../../text/byte-strings.ts';
import { byteLength } from '../../text/codec.ts';
import type { Regex } from '../../text/regex/index.ts';
import { allMatches, type FoundLine, type ShowLine } from '../shared/search.ts';
import { type GrepFlags, hasContext } from './options.ts';

const DEFAULT_COLORS = 'ms=01;31:mc=01;31:fn=35:ln=32:bn=32:se=36';

/** The colour of each part, under the names that GREP_COLORS uses. */
function readColors(proc: Process, { color = 'never' }: GrepFlags): Map<string, string> | undefined {
  if (color.startsWith('n') || (/auto|tty/.test(color) && !proc.stdout.file.terminal)) return undefined;
  const old = proc.env.get('GREP_COLOR');
  const colors = new Map<string, string>();
  for (const entry of `${DEFAULT_COLORS}:${old ? `mt=${old}` : ''}:${proc.env.get('GREP_COLORS') ?? ''}`.split(':')) {
    const [part, code = ''] = entry.split('=');
    for (const name of part === 'mt' ? ['ms', 'mc'] : [part]) colors.set(name, code);
  }
  return colors;
}

/** Lays out grep's output. */
export class GrepPrinter {
  /** The file had a line that is not text, which was left out. */
  heldBack = false;
  readonly #proc: Process;
  readonly #flags: GrepFlags;
  readonly #regex: Regex;
  readonly #colors: Map<string, string> | undefined;
  readonly #delimiter: string;
  readonly #checksText: boolean;
  readonly #marksGaps: boolean;
  readonly #readsByteStrings: boolean;
  #name: string | undefined;
  #numberWidth = 0;
  #nextNumber: number | undefined;

  /** With `readsByteStrings`, the lines come as byte strings, and so all that is printed must be one. */
  constructor(proc: Process, flags: GrepFlags, regex: Regex, checksText: boolean, readsByteStrings: boolean) {
    this.#readsByteStrings = readsByteStrings;
    if (readsByteStrings) proc.stdout.useCodec(BYTE_STRINGS);
    this.#proc = proc;
    this.#flags = flags;
    this.#regex = regex;
    this.#colors = readColors(proc, flags);
    this.#delimiter = flags.nullData ? '\0' : '\n';
    this.#checksText = checksText;
    this.#marksGaps = hasContext(flags) && !flags.noGroupSeparator;
  }

  /** `name` is left out where lines are not to show it. */
  startFile(name: string | undefined, size: number | undefined): void {
    const { initialTab, lineNumber } = this.#flags;
    this.#name = name && this.#spell(name);
    if (initialTab) this.#numberWidth = size === undefined ? 19 : String(lineNumber ? size + 1 : size).length;
    // Once anything has been printed, a new file's first line comes after a gap.
    this.#nextNumber &&= -1;
    this.heldBack = false;
  }

  printName(name: string): void {
    this.#proc.stdout.print(this.#paint('fn', this.#spell(name)) + (this.#flags.null ? '\0' : '\n'));
  }

  printCount(count: number): void {
    this.#proc.stdout.print(`${this.#namePrefix(':')}${count}\n`);
  }

  readonly printLine: ShowLine = (line) => {
    const { stdout } = this.#proc;
    const { onlyMatching, invertMatch, groupSeparator } = this.#flags;
    if (this.#marksGaps) {
      if ((this.#nextNumber ?? line.number) !== line.number)
        stdout.print(`${this.#paint('se', this.#spell(groupSeparator))}\n`);
      this.#nextNumber = line.number + 1;
    }
    if (onlyMatching) return line.selected === invertMatch ? undefined : this.#printMatches(line);
    if (!this.#isText(line.text)) return undefined;
    if (this.#colors) return this.#printHighlighted(line);
    stdout.print(this.#prefix(line, line.offset) + line.text + this.#delimiter);
    return undefined;
  };

  /**
   * Prints a run of lines unchanged. Returns `false`, and prints nothing, if they need prefixes, colours or checking
   * one by one.
   */
  readonly printRun = (lines: string): boolean => {
    const { lineNumber, byteOffset, onlyMatching } = this.#flags;
    const isDecorated = this.#name !== undefined || lineNumber || byteOffset || this.#colors || this.#marksGaps;
    if (isDecorated || onlyMatching || !this.#isValid(lines)) return false;
    this.#proc.stdout.print(lines);
    return true;
  };

  *#printMatches(line: FoundLine): Task {
    const { text, selected } = line;
    let { offset } = line;
    let counted = 0;
    for (let match = this.#regex.exec(text); match; match = this.#regex.next(text, match)) {
      const { start, groups } = match;
      if (this.#proc.due()) yield;
      if (!groups[0] || !this.#isText(groups[0])) continue;
      if (this.#flags.byteOffset) offset += byteLength(text.slice(counted, start));
      counted = start;
      this.#proc.stdout.print(
        this.#prefix(line, offset) + this.#paint(selected ? 'ms' : 'mc', groups[0]) + this.#delimiter,
      );
    }
  }

  #spell(text: string): string {
    return this.#readsByteStrings ? toByteString(text) : text;
  }

  #isValid(text: string): boolean {
    return !this.#checksText || (this.#readsByteStrings ? isValidUtf8(text) : text.isWellFormed());
  }

  #isText(text: string): boolean {
    if (this.#isValid(text)) return true;
    this.heldBack = true;
    return false;
  }

  #namePrefix(separator: string): string {
    if (this.#name === undefined) return '';
    return this.#paint('fn', this.#name) + (this.#flags.null ? '\0' : this.#paint('se', separator));
  }

  #prefix(line: FoundLine, offset: number): string {
    const { lineNumber, byteOffset, initialTab } = this.#flags;
    const separator = line.selected ? ':' : '-';
    let prefix = this.#namePrefix(separator);
    if (lineNumber) prefix += this.#position('ln', line.number, separator);
    if (byteOffset) prefix += this.#position('bn', offset, separator);
    return initialTab && prefix && line.text ? `${prefix}\t` : prefix;
  }

  #position(part: string, value: number, separator: string): string {
    return this.#paint(part, String(value).padStart(this.#numberWidth)) + this.#paint('se', separator);
  }

  *#printHighlighted(line: FoundLine): Task {
    const { stdout } = this.#proc;
    const { text, selected } = line;
    const { invertMatch } = this.#flags;
    const linePart = selected !== (invertMatch && this.#colors?.has('rv') === true) ? 'sl' : 'cx';
    const matchPart = selected ? 'ms' : 'mc';
    stdout.print(this.#prefix(line, line.offset));
    let at = 0;
    if (selected !== invertMatch && this.#colors?.get(matchPart)) {
      for (const { start, end } of allMatches(this.#regex, text)) {
        if (this.#proc.due()) yield;
        if (start === end) continue;
        stdout.print(this.#opener(linePart) + text.slice(at, start) + this.#paint(matchPart, text.slice(start, end)));
        at = end;
      }
    }
    const tailEnd = Math.max(at, text.endsWith('\r') ? text.length - 1 : text.length);
    if (at < tailEnd) stdout.print(this.#paint(linePart, text.slice(at, tailEnd)));
    stdout.print(text.slice(tailEnd) + this.#delimiter);
  }

  #escape(code: string): string {
    return `\x1b[${code}m${this.#colors?.has('ne') ? '' : '\x1b[K'}`;
  }

  #opener(part: string): string {
    const code = this.#colors?.get(part);
    return code ? this.#escape(code) : '';
  }

  #paint(part: string, text: string): string {
    return this.#colors?.get(part) ? this.#opener(part) + text + this.#escape('') : text;
  }
}
