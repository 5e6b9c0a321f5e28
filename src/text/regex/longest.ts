import { memoize } from '../cache.ts';
import { characterCount, previousCharacter } from '../characters.ts';
import type { Match, RegexEngine } from './engines.ts';
import { spellNative } from './spell.ts';
import type { Pattern } from './tree.ts';

/**
 * Finds the longest match of a POSIX pattern with the native engine, for texts that re2js cannot take. It takes the
 * first match, and asks for a longer one at the same place until there is none. Each such try goes through all of the
 * pattern's choices, so use it only where a failing search is quick.
 */
export class LengtheningEngine implements RegexEngine {
  readonly #native: RegexEngine;
  /** The pattern, made to end at least so many characters into the text. */
  readonly #reaching: (count: string) => RegExp;

  constructor(native: RegexEngine, pattern: Pattern) {
    const { source } = spellNative(pattern);
    this.#native = native;
    this.#reaching = memoize(
      (count) => new RegExp(`(?:${source})(?<=[^]{${count}})`, pattern.ignoreCase ? 'dyui' : 'dyu'),
    );
  }

  test(text: string): boolean {
    return this.#native.test(text);
  }

  exec(text: string, from: number): Match | null {
    const first = this.#native.exec(text, from);
    const longer = first && this.#lengthen(text, first);
    return longer ? { start: first.start, end: first.start + longer[0].length, groups: longer } : first;
  }

  groupStarts(text: string, from: number): (number | undefined)[] {
    const first = this.#native.exec(text, from);
    const longer = first && this.#lengthen(text, first);
    if (!first || !longer?.indices) return this.#native.groupStarts(text, from);
    return Array.from(longer.indices, (span) => span && span[0] + first.start - longer.index);
  }

  /** The longest match at the place of this one, if that is longer. Its positions count from the character before it. */
  #lengthen(text: string, { start, end }: Match): RegExpExecArray | undefined {
    // Boundaries and `^` look back by one character.
    const base = start === 0 ? 0 : previousCharacter(text, start);
    const rest = text.slice(base);
    let best: RegExpExecArray | undefined;
    for (let reached = end - base; ; reached = best.index + best[0].length) {
      const regExp = this.#reaching(String(characterCount(rest.slice(0, reached)) + 1));
      regExp.lastIndex = start - base;
      const found = regExp.exec(rest);
      if (!found) return best;
      best = found;
    }
  }
}
