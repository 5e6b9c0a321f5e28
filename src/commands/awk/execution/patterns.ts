import { loadRegex, prepareForLines } from '../../../kernel/command/regex.ts';
import type { Process, Task } from '../../../kernel/index.ts';
import { memoize } from '../../../text/cache.ts';
import { hasLongLine } from '../../../text/lines.ts';
import {
  compileRegex,
  isRegexEngineLoaded,
  type Regex,
  type RegexOptions,
  RegexSyntaxError,
} from '../../../text/regex/index.ts';
import type { MemoryMeter } from './memory-meter.ts';
import { type Splitter, splitAtBlanks, splitAtMatches, splitAtText, splitCharacters } from './splitters.ts';
import { AwkError } from './values.ts';

/** The part of the program's state that its regexes depend on. */
interface PatternContext {
  readonly proc: Process;
  readonly memory: MemoryMeter;
  readonly bytes: boolean;
  readonly ignoreCase: boolean;
}

/** The program's regexes. An expression cannot wait for the regex engine to load, so each is prepared beforehand. */
export class ProgramRegexes {
  readonly #context: PatternContext;
  /** A caching compiler for each mix of two options: add 1 to the index for `testOnly`, and 2 for `ignoreCase`. */
  readonly #compilers: ((source: string) => Regex)[];
  /** The current block of input has a record longer than `#bulkLimit`. */
  #hasLongRecord = false;
  #nativeLimit = Infinity;
  #bulkLimit = Infinity;

  constructor(context: PatternContext) {
    this.#context = context;
    this.#compilers = [0, 1, 2, 3].map((bits) =>
      memoize((source) => {
        try {
          return compileRegex(source, this.#options((bits & 1) > 0, (bits & 2) > 0));
        } catch (error) {
          throw error instanceof RegexSyntaxError
            ? new AwkError(`invalid regexp: ${error.message}: /${source}/`)
            : error;
        }
      }),
    );
  }

  /** Whether some text is so long that one search in it may be slow. */
  get mayBeSlow(): boolean {
    return this.#hasLongRecord || this.#context.memory.longestText > this.#bulkLimit;
  }

  /** Whether the program has made a text on which a backtracker might stall. */
  get needsEngine(): boolean {
    return this.#context.memory.longestText > this.#nativeLimit && !isRegexEngineLoaded();
  }

  get(source: string, testOnly = false): Regex {
    return this.#compilers[(testOnly ? 1 : 0) | (this.#context.ignoreCase ? 2 : 0)](source);
  }

  /** Loads what the pattern needs. Returns the message of its syntax error, if it has one. */
  *prepare(source: string, testOnly = false): Task<string | undefined> {
    try {
      const regex = yield* loadRegex(this.#context.proc, source, this.#options(testOnly, false));
      this.#nativeLimit = Math.min(this.#nativeLimit, regex.nativeLimit);
      this.#bulkLimit = Math.min(this.#bulkLimit, regex.bulkLimit);
      return undefined;
    } catch (error) {
      if (!(error instanceof RegexSyntaxError)) throw error;
      return error.message;
    }
  }

  prepareForInput(block: string, delimiter: string): Task {
    this.#hasLongRecord = hasLongLine(block, this.#bulkLimit, delimiter);
    return prepareForLines(this.#context.proc, block, delimiter, this.#nativeLimit);
  }

  /** What a value of FS, or the third argument of `split`, means. */
  splitterFor(separator: string): Splitter {
    if (separator === ' ') return splitAtBlanks;
    if (separator === '') return splitCharacters;
    return separator.length === 1 ? splitAtText(separator) : splitAtMatches(this.get(separator));
  }

  #options(testOnly: boolean, ignoreCase: boolean): RegexOptions {
    return { dialect: 'awk', testOnly, ignoreCase, bytes: this.#context.bytes };
  }
}
