// The one gateway for users' regular expressions. The native engine runs a pattern wherever it is sure to be quick
// and to find the match that POSIX asks for; re2js, loaded on demand, runs the rest.
import type { RE2JS } from 're2js';
import { memoize } from '../cache.ts';
import { nextCharacter } from '../characters.ts';
import { matchesOnlyAscii } from './ascii.ts';
import { LinearEngine, type Match, NativeEngine, type RegexEngine } from './engines.ts';
import { LengtheningEngine } from './longest.ts';
import { requiredText } from './opening.ts';
import { isPerlLike, parsePattern } from './parse.ts';
import { type Plan, planFor } from './plan.ts';
import { contains, needsBacktracking, type Pattern, type RegexDialect, type RegexOptions, WORD } from './tree.ts';
import { isWordList, listMatchesOnlyAscii, MANY_WORDS, WordListEngine } from './word-list.ts';

export { RegexSyntaxError } from './tree.ts';
export type { Match, RegexDialect, RegexOptions };

/** Await `loadRegexEngine`, then compile again. */
export class RegexEngineNeeded extends Error {}

/** Every pattern that compiles without re2js is quick on texts this long. For longer ones, load it first. */
export const SHORT_TEXT = 250;

let library: typeof RE2JS | undefined;

export const isRegexEngineLoaded = (): boolean => library !== undefined;

export async function loadRegexEngine(): Promise<void> {
  library ??= (await import('re2js')).RE2JS;
}

const FOREIGN_LETTER = /(?![\0-\x7f])[\p{Alphabetic}\p{Nd}]/u;

export class Regex {
  readonly groupCount: number;
  readonly groupNames: ReadonlyMap<string, number>;
  /** The native engine takes texts up to this long. */
  readonly nativeLimit: number;
  /** One search in a longer text than this may be slow, so look at the clock after each. */
  readonly bulkLimit: number;
  /** Whether it may search a byte string in place of the decoded text. */
  readonly matchesOnlyAscii: boolean;
  readonly #usual: RegexEngine;
  readonly #pattern: Pattern;
  readonly #longest: boolean;
  /** A text without this cannot match. */
  readonly #required: string | undefined;
  /** It has word boundaries, which re2js knows only for ASCII. */
  readonly #findsWords: boolean;
  #linear: RegexEngine | undefined;
  #lengthening: RegexEngine | undefined;
  #looserPlan: Plan | undefined;

  constructor(sources: readonly string[], options: RegexOptions) {
    const isList = isWordList(sources, options);
    const pattern = parsePattern(isList ? [] : sources, options);
    this.#pattern = pattern;
    this.#required = requiredText(pattern);
    this.#longest = !isPerlLike(options) && !options.testOnly;
    this.#findsWords =
      pattern.word === WORD &&
      contains(pattern.root, (node) => node.kind === 'assert' && !/^(text|line)/.test(node.test));
    this.groupCount = pattern.groupCount;
    this.groupNames = pattern.groupNames;
    this.#usual = isList ? new WordListEngine(sources, options) : new NativeEngine(pattern);
    this.matchesOnlyAscii = isList ? listMatchesOnlyAscii(sources, options) : matchesOnlyAscii(pattern);
    const plan = needsBacktracking(pattern.root) ? undefined : planFor(pattern, this.#longest);
    this.nativeLimit = plan?.nativeLimit ?? Infinity;
    this.bulkLimit = plan?.bulkLimit ?? Infinity;
  }

  /** Does, with pauses, what would make the first search slow. */
  *prepare(): Generator<undefined> {
    if (this.#usual instanceof WordListEngine) yield* this.#usual.prepare();
  }

  test(text: string): boolean {
    if (!this.#mayMatch(text, 0)) return false;
    const engine = this.#engineFor(text);
    return (this.#findsStartNatively(engine, text) ? this.#usual : engine).test(text);
  }

  /** The first match that starts at `from` or later. What lies before `from` still counts for `^` and `\b`. */
  exec(text: string, from = 0): Match | null {
    if (!this.#mayMatch(text, from)) return null;
    const engine = this.#engineFor(text);
    if (!this.#findsStartNatively(engine, text)) return engine.exec(text, from);
    const some = this.#usual.exec(text, from);
    return some && engine.exec(text, some.start);
  }

  /**
   * Finds the first line of a block that may match. It surely does if the span ends within that line; otherwise `test` the
   * line. No line may be longer than `nativeLimit` or `bulkLimit`.
   */
  findInLines(block: string, from: number): Pick<Match, 'start' | 'end'> | null {
    if (this.#required === undefined) return this.#usual.exec(block, from);
    const start = block.indexOf(this.#required, from);
    return start < 0 ? null : { start, end: Infinity };
  }

  /** The match after `previous`. As in sed and awk, an empty match cannot touch the one before it. */
  next(text: string, previous: Match): Match | null {
    const { start, end } = previous;
    const match = start === end ? null : this.exec(text, end);
    if (start !== end && match?.end !== end) return match;
    return end < text.length ? this.exec(text, nextCharacter(text, end)) : null;
  }

  /** Where each group starts in the match that `exec` finds. */
  groupStarts(text: string, from = 0): (number | undefined)[] {
    return this.#engineFor(text).groupStarts(text, from);
  }

  #mayMatch(text: string, from: number): boolean {
    return this.#required === undefined || text.includes(this.#required, from);
  }

  /** How far the native engine could be trusted if any match would do, and not only the longest. */
  get #anyMatchPlan(): Plan {
    this.#looserPlan ??= planFor(this.#pattern, false);
    return this.#looserPlan;
  }

  /** Often re2js is needed only to find the longest match. The native engine then finds where it starts, much sooner. */
  #findsStartNatively(engine: RegexEngine, { length }: string): boolean {
    if (!(engine instanceof LinearEngine)) return false;
    return length <= this.#anyMatchPlan.nativeLimit && length <= this.#anyMatchPlan.bulkLimit;
  }

  #engineFor(text: string): RegexEngine {
    if (text.length <= this.nativeLimit || !library) return this.#usual;
    if (!this.#findsWords || !FOREIGN_LETTER.test(text)) {
      this.#linear ??= LinearEngine.create(library, this.#pattern, this.#longest) ?? this.#usual;
      if (this.#linear !== this.#usual) return this.#linear;
    }
    if (!this.#longest || text.length > this.#anyMatchPlan.nativeLimit) return this.#usual;
    this.#lengthening ??= new LengtheningEngine(this.#usual, this.#pattern);
    return this.#lengthening;
  }
}

const compileKey = memoize((key) => new Regex(...(JSON.parse(key) as [string[], RegexOptions])));

/** Compiles a pattern, or a list of which any may match. Throws `RegexSyntaxError` or `RegexEngineNeeded`. */
export function compileRegex(source: string | readonly string[], options: RegexOptions): Regex {
  const sources = typeof source === 'string' ? [source] : source;
  const regex =
    sources.length < MANY_WORDS ? compileKey(JSON.stringify([sources, options])) : new Regex(sources, options);
  if (regex.nativeLimit < SHORT_TEXT && !library) throw new RegexEngineNeeded();
  return regex;
}
