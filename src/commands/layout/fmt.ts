import {
  CommandError,
  defineCommand,
  forEachInput,
  type OptionValues,
  type Process,
  type Task,
  VERBOSE_WORDING,
  wholeNumber,
} from '../../kernel/index.ts';
import { BYTE_STRINGS, toByteString } from '../../text/byte-strings.ts';
import { splitAfterNewlines, withoutNewline } from '../../text/lines.ts';
import { chooseBreaks, endsInPeriod, type ParagraphWord } from './line-breaks.ts';

const MAX_WIDTH = 2500;
const WORD_BYTES = 96;

const options = {
  crownMargin: { short: 'c', help: 'keep the indents of the first two lines of a paragraph' },
  prefix: { short: 'p', value: 'STRING', default: '', help: 'refill only lines that start with STRING, and keep it' },
  splitOnly: { short: 's', help: 'break long lines, but join none' },
  taggedParagraph: { short: 't', help: "as -c, but a first line's indent must differ from the second's" },
  uniformSpacing: { short: 'u', help: 'put one space between words and two between sentences' },
  width: {
    short: 'w',
    value: 'NUM',
    parse: wholeNumber('invalid width'),
    help: 'keep lines under NUM columns instead of 75',
  },
  goal: {
    short: 'g',
    value: 'NUM',
    parse: wholeNumber('invalid width'),
    help: 'aim for NUM columns instead of 93% of the width',
  },
} as const;

type Flags = OptionValues<typeof options>;

export const fmt = defineCommand({
  name: 'fmt',
  summary: 'Refill paragraphs into lines of even length.',
  options,
  numberOption: 'width',
  *run(proc, flags, operands) {
    const { width = flags.goal === undefined ? 75 : flags.goal + 10, goal = Math.floor(width * 0.935) } = flags;
    if (width > MAX_WIDTH || goal > width)
      throw new CommandError(`invalid width: ‘${Math.max(width, goal)}’: Numerical result out of range`);
    proc.stdout.useCodec(BYTE_STRINGS);
    yield* forEachInput(
      proc,
      operands,
      function* (input) {
        const filler = new ParagraphFiller(proc, { ...flags, width, goal });
        input.codec = BYTE_STRINGS;
        for (let block = yield* input.readLineBlock(); block !== null; block = yield* input.readLineBlock()) {
          for (const line of splitAfterNewlines(block)) yield* filler.add(line);
        }
        yield* filler.flush();
      },
      VERBOSE_WORDING,
    );
  },
});

function columnAfter(blanks: string, start: number): number {
  let column = start;
  for (let i = 0; i < blanks.length; i++) column += blanks[i] === '\t' ? 8 - (column % 8) : 1;
  return column;
}

const isBlank = (code: number): boolean => code === 32 || code === 9;
const isSpace = (code: number): boolean => code === 32 || (code >= 9 && code <= 13);

function skipBlanks(line: string, from: number): number {
  let at = from;
  while (at < line.length && isBlank(line.charCodeAt(at))) at++;
  return at;
}

/** Gathers one file's lines into paragraphs, and prints them. */
class ParagraphFiller {
  readonly #proc: Process;
  readonly #flags: Flags & { width: number; goal: number };
  readonly #prefix: string;
  #words: ParagraphWord[] = [];
  #lineCount = 0;
  #prefixIndent = 0;
  #firstIndent = 0;
  #indent = 0;
  /** Once the input has had a tab, so has the output. */
  #usesTabs = false;

  constructor(proc: Process, flags: Flags & { width: number; goal: number }) {
    this.#proc = proc;
    this.#flags = flags;
    this.#prefix = toByteString(flags.prefix.trim());
  }

  *add(whole: string): Task {
    const { prefix: given, splitOnly, crownMargin, taggedParagraph } = this.#flags;
    const prefix = this.#prefix;
    const line = withoutNewline(whole);
    const lead = prefix ? line.slice(0, skipBlanks(line, 0)) : '';
    const hasPrefix = line.startsWith(prefix, lead.length);
    const rest = line.slice(lead.length + (hasPrefix ? prefix.length : 0));
    const gap = rest.slice(0, skipBlanks(rest, 0));
    const text = rest.slice(gap.length);
    const prefixIndent = columnAfter(lead, 0);
    const indent = columnAfter(gap, prefixIndent + prefix.length);
    this.#usesTabs ||= (lead + gap).includes('\t');
    if (
      !hasPrefix ||
      text === '' ||
      prefixIndent < given.search(/[^ ]|$/) ||
      indent < prefixIndent + given.trimStart().length
    ) {
      yield* this.flush();
      let shown = '';
      if (text !== '') shown = this.#space(0, prefixIndent) + line.slice(lead.length);
      else if (hasPrefix && prefix) shown = this.#space(0, prefixIndent) + prefix;
      return this.#proc.stdout.print(shown + (whole.endsWith('\n') || (text === '' && line !== '') ? '\n' : ''));
    }
    const isSecond = this.#lineCount === 1 && (crownMargin || taggedParagraph);
    const fits = isSecond ? crownMargin || indent !== this.#firstIndent : indent === this.#indent;
    if (splitOnly || !fits || prefixIndent !== this.#prefixIndent) yield* this.flush();
    if (this.#lineCount++ === 0) {
      this.#prefixIndent = prefixIndent;
      this.#firstIndent = indent;
      if (!taggedParagraph || crownMargin || splitOnly) this.#indent = indent;
      else if (this.#indent === indent) this.#indent = indent === 0 ? 3 : 0;
    } else this.#indent = indent;
    yield* this.#addWords(text, indent);
  }

  *#addWords(line: string, column: number): Task {
    for (let at = 0; at < line.length; ) {
      let wordEnd = at + 1;
      while (wordEnd < line.length && !isSpace(line.charCodeAt(wordEnd))) wordEnd++;
      const text = line.slice(at, wordEnd);
      at = skipBlanks(line, wordEnd);
      const blanks = line.slice(wordEnd, at);
      const start = column + text.length;
      column = columnAfter(blanks, start);
      const endsLine = at === line.length;
      const endsSentence = endsInPeriod(text) && (endsLine || column - start > 1);
      this.#usesTabs ||= blanks !== ' ' && blanks.includes('\t');
      const uniformSpace = endsSentence ? 2 : 1;
      this.#proc.reserve(WORD_BYTES);
      this.#words.push({
        text,
        endsSentence,
        space: endsLine || this.#flags.uniformSpacing ? uniformSpace : column - start,
      });
      if (this.#proc.due()) yield;
    }
  }

  *flush(): Task {
    const words = this.#words;
    if (words.length === 0) return;
    words[words.length - 1] = { ...words[words.length - 1], endsSentence: true };
    const { width, goal } = this.#flags;
    const next = yield* chooseBreaks(words, { firstIndent: this.#firstIndent, indent: this.#indent, width, goal });
    for (let start = 0; start < words.length; start = next[start]) {
      let line = this.#space(0, this.#prefixIndent) + this.#prefix;
      let column = this.#prefixIndent + this.#prefix.length;
      let due = Math.max(column, start === 0 ? this.#firstIndent : this.#indent);
      for (let i = start; i < next[start]; i++) {
        const { text, space } = words[i];
        line += this.#space(column, due) + text;
        column = due + text.length;
        due = column + space;
      }
      this.#proc.stdout.print(`${line}\n`);
      if (this.#proc.due()) yield;
    }
    this.#proc.reserve(-WORD_BYTES * words.length);
    this.#words = [];
    this.#lineCount = 0;
  }

  #space(from: number, to: number): string {
    if (to === from + 1) return ' ';
    const usesTabs = this.#usesTabs && from + 1 < to - (to % 8);
    return usesTabs ? '\t'.repeat((to >> 3) - (from >> 3)) + ' '.repeat(to % 8) : ' '.repeat(to - from);
  }
}
