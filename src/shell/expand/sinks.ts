import { checkStringLength, LimitError, type Step } from '../../kernel/index.ts';
import { nextCharacter } from '../../text/characters.ts';
import { escapeGlob } from '../../text/glob/index.ts';
import { fieldSeparators } from '../state/read.ts';
import type { ShellState } from '../state/shell.ts';
import { expandPathnames, mayBeGlob } from './pathnames.ts';
import { separatorsOf } from './separators.ts';

/**
 * Receives the pieces of a word as it is expanded. `FieldSink` makes arguments of them, and `TextSink` one string or
 * pattern.
 */
export interface WordSink {
  /** Whether the word is the value of an assignment. */
  readonly assigns?: boolean;
  /** Unquoted text of the script itself: a pattern, but never split. */
  literal(text: string): void;
  quoted(text: string): void;
  /** The result of an unquoted expansion. */
  expanded(text: string): void;
  /** `$@`, `$*` and their kin. */
  list(items: readonly string[], star: boolean, quoted: boolean): void;
}

export type Emit = (sh: ShellState, sink: WordSink) => Step<void>;

function joinItems(sh: ShellState, items: readonly string[], separator: string): string {
  checkStringLength(
    sh.proc.limits,
    items.reduce((length, item) => length + item.length + 1, 0),
  );
  return items.join(separator);
}

export function firstSeparator(sh: ShellState): string {
  const separators = fieldSeparators(sh);
  return separators.slice(0, nextCharacter(separators, 0));
}

/** Makes one string. `protect` marks quoted text for whatever reads that string as a pattern. */
export class TextSink implements WordSink {
  text = '';
  assigns = false;
  readonly #sh: ShellState;
  readonly #protect: ((text: string) => string) | undefined;

  constructor(sh: ShellState, protect?: (text: string) => string) {
    this.#sh = sh;
    this.#protect = protect;
  }

  literal(text: string): void {
    checkStringLength(this.#sh.proc.limits, this.text.length + text.length);
    this.text += text;
  }

  quoted(text: string): void {
    this.literal(this.#protect ? this.#protect(text) : text);
  }

  expanded(text: string): void {
    this.literal(text);
  }

  list(items: readonly string[], star: boolean, quoted: boolean): void {
    const text = joinItems(this.#sh, items, star ? firstSeparator(this.#sh) : ' ');
    if (quoted) this.quoted(text);
    else this.literal(text);
  }
}

/** Makes a command's arguments: it splits at IFS and expands pathnames. */
export class FieldSink implements WordSink {
  readonly fields: string[] = [];
  readonly #sh: ShellState;
  #text = '';
  #started = false;
  #mayBeGlob = false;
  /** Pairs of offsets around the quoted stretches of the text. */
  #quotedRanges: number[] = [];
  /** White space has just ended a field, so a separator such as `:` that follows belongs to the same break. */
  #afterSpace = false;
  #size = 0;

  constructor(sh: ShellState) {
    this.#sh = sh;
  }

  literal(text: string): void {
    this.#add(text);
    this.#mayBeGlob ||= mayBeGlob(text);
  }

  quoted(text: string): void {
    this.#quotedRanges.push(this.#text.length, this.#text.length + text.length);
    this.#add(text);
  }

  expanded(text: string): void {
    const separators = separatorsOf(fieldSeparators(this.#sh));
    for (let start = 0; start < text.length; ) {
      const end = separators.find(text, start);
      if (end > start) this.literal(text.slice(start, end));
      if (end === text.length) return;
      if (separators.isSpace(text, end)) {
        const afterSpace = this.#afterSpace || this.#started;
        this.endField();
        this.#afterSpace = afterSpace;
      } else {
        this.#started ||= !this.#afterSpace;
        this.endField();
      }
      start = nextCharacter(text, end);
    }
  }

  list(items: readonly string[], star: boolean, quoted: boolean): void {
    const separator = quoted && !star ? '' : firstSeparator(this.#sh);
    if (quoted && star) this.quoted(joinItems(this.#sh, items, separator));
    else if (separator) this.expanded(joinItems(this.#sh, items, separator));
    else {
      for (let i = 0; i < items.length; i++) {
        if (i > 0) this.endField();
        if (quoted) this.quoted(items[i]);
        else this.expanded(items[i]);
      }
    }
  }

  /** Adds a finished field. */
  push(field: string): void {
    const { limits } = this.#sh.proc;
    this.#size += field.length;
    if (this.fields.length >= limits.words) throw new LimitError(limits, 'words');
    if (this.#size > limits.memoryBytes) throw new LimitError(limits, 'memoryBytes');
    this.fields.push(field);
  }

  endField(): void {
    this.#afterSpace = false;
    if (!this.#started) return;
    const paths =
      this.#mayBeGlob && !this.#sh.options.noglob ? expandPathnames(this.#sh, this.#pattern(), this.#text) : undefined;
    if (paths) for (const path of paths) this.push(path);
    else this.push(this.#text);
    this.#text = '';
    this.#started = false;
    this.#mayBeGlob = false;
    if (this.#quotedRanges.length > 0) this.#quotedRanges = [];
  }

  #add(text: string): void {
    checkStringLength(this.#sh.proc.limits, this.#text.length + text.length);
    this.#text += text;
    this.#started = true;
    this.#afterSpace = false;
  }

  #pattern(): string {
    let pattern = '';
    let from = 0;
    [...this.#quotedRanges, this.#text.length].forEach((to, i) => {
      const piece = this.#text.slice(from, to);
      pattern += i % 2 === 1 ? escapeGlob(piece) : piece;
      from = to;
    });
    return pattern;
  }
}
