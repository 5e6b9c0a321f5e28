import type { RE2JS } from 're2js';
import { startingAtRuns } from './opening.ts';
import { type Spelling, spellNative, spellRe2 } from './spell.ts';
import { type Pattern, RegexSyntaxError } from './tree.ts';

export interface Match {
  readonly start: number;
  readonly end: number;
  /** The whole match, then each group. */
  readonly groups: (string | undefined)[];
}

export interface RegexEngine {
  test(text: string): boolean;
  exec(text: string, from: number): Match | null;
  /** Where each group of the first match starts. */
  groupStarts(text: string, from: number): (number | undefined)[];
}

/** V8 can find an empty match, such as that of `\B`, between the two halves of a character above U+FFFF. */
const splitsCharacter = (text: string, at: number): boolean => at > 0 && (text.codePointAt(at - 1) ?? 0) > 0xffff;

export class NativeEngine implements RegexEngine {
  /** Searches onwards. If the pattern has an opening run, it starts only where such a run starts. */
  readonly #searching: RegExp;
  /** For a pattern with an opening run: tries one place, which may lie inside a run. */
  readonly #sticky: RegExp | undefined;
  readonly #spelling: Spelling;
  /** The RegExp's groups are just the pattern's. */
  readonly #isPlain: boolean;
  #withIndices: RegExp | undefined;

  constructor(pattern: Pattern) {
    this.#spelling = spellNative(pattern);
    const { source, slots, keepSlot } = this.#spelling;
    this.#isPlain = keepSlot === undefined && slots.every((slot, index) => slot === index);
    const searching = spellNative(startingAtRuns(pattern)).source;
    const flags = `u${pattern.ignoreCase ? 'i' : ''}${keepSlot ? 'd' : ''}`;
    try {
      this.#searching = new RegExp(searching, `g${flags}`);
      if (searching !== source) this.#sticky = new RegExp(source, `y${flags}`);
      // The engine finds that a pattern is too large only when it first runs it.
      if (source.length > 10_000) this.#searching.test('');
    } catch {
      throw new RegexSyntaxError('Regular expression too big');
    }
  }

  test(text: string): boolean {
    const regExp = this.#searching;
    regExp.lastIndex = 0;
    return regExp.test(text) && (!splitsCharacter(text, regExp.lastIndex) || this.exec(text, 0) !== null);
  }

  exec(text: string, from: number): Match | null {
    let found = this.#search(text, from);
    while (found && splitsCharacter(text, found.index)) found = this.#search(text, found.index + 1);
    if (!found) return null;
    const end = found.index + found[0].length;
    if (this.#isPlain) return { start: found.index, end, groups: found };
    const { slots, keepSlot } = this.#spelling;
    const start = found.indices?.[keepSlot ?? 0]?.[0] ?? found.index;
    return { start, end, groups: slots.map((slot) => (slot === 0 ? text.slice(start, end) : found[slot])) };
  }

  groupStarts(text: string, from: number): (number | undefined)[] {
    this.#withIndices ??= new RegExp(this.#spelling.source, `dgu${this.#searching.ignoreCase ? 'i' : ''}`);
    this.#withIndices.lastIndex = from;
    const indices = this.#withIndices.exec(text)?.indices;
    return this.#spelling.slots.map((slot) => indices?.[slot]?.[0]);
  }

  #search(text: string, from: number): RegExpExecArray | null {
    if (this.#sticky && from > 0) {
      this.#sticky.lastIndex = from;
      const found = this.#sticky.exec(text);
      if (found) return found;
    }
    this.#searching.lastIndex = from;
    return this.#searching.exec(text);
  }
}

/** re2js, whose time grows only with the length of the text. */
export class LinearEngine implements RegexEngine {
  readonly #program: RE2JS;
  readonly #spelling: Spelling;

  /** Gives nothing for what re2js lacks, such as counts above 1,000. */
  static create(library: typeof RE2JS, pattern: Pattern, longest: boolean): LinearEngine | undefined {
    const spelling = spellRe2(pattern);
    const flags =
      (longest ? library.LONGEST_MATCH : 0) |
      (pattern.ignoreCase ? library.CASE_INSENSITIVE : 0) |
      (spelling.source.includes('(?<') ? library.LOOKBEHINDS : 0);
    try {
      return new LinearEngine(library.compile(spelling.source, flags), spelling);
    } catch {
      return undefined;
    }
  }

  constructor(program: RE2JS, spelling: Spelling) {
    this.#program = program;
    this.#spelling = spelling;
  }

  test(text: string): boolean {
    return this.#program.test(text);
  }

  exec(text: string, from: number): Match | null {
    if (from > text.length || (from === 0 && !this.test(text))) return null;
    const matcher = this.#program.matcher(text);
    if (!matcher.find(from)) return null;
    const { slots, keepSlot } = this.#spelling;
    const start = Math.max(matcher.start(), matcher.start(keepSlot ?? 0));
    const end = matcher.end();
    const groups = slots.map((slot) => (slot === 0 ? text.slice(start, end) : (matcher.group(slot) ?? undefined)));
    return { start, end, groups };
  }

  groupStarts(text: string, from: number): (number | undefined)[] {
    const matcher = this.#program.matcher(text);
    const found = matcher.find(from);
    return this.#spelling.slots.map((slot) => (found && matcher.start(slot) >= 0 ? matcher.start(slot) : undefined));
  }
}
