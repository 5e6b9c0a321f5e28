import { memoize } from '../../text/cache.ts';

import { WILDCARDS } from './pathnames.ts';

const SPACE = 1;
const OTHER = 2;

/** The characters of one value of IFS. */
class Separators {
  readonly #ascii = new Uint8Array(128);
  readonly #beyondAscii: string[] = [];
  readonly #separatorOrWildcard: RegExp;

  constructor(characters: string) {
    this.#separatorOrWildcard = new RegExp(`[${characters.replace(/[\\\]^-]/g, '\\$&')}${WILDCARDS}]`);
    for (const char of characters) {
      if (char.charCodeAt(0) < 128) this.#ascii[char.charCodeAt(0)] = /\s/.test(char) ? SPACE : OTHER;
      else this.#beyondAscii.push(char);
    }
  }

  /** Whether an unquoted expansion of this text is sure to be neither split nor globbed. */
  leavesWhole(text: string): boolean {
    return !this.#separatorOrWildcard.test(text);
  }

  /** The offset of the next separator, or the text's length. */
  find(text: string, from: number): number {
    const ascii = this.#ascii;
    for (let at = from; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (code < 128 ? ascii[code] !== 0 : this.#startsAt(text, at)) return at;
    }
    return text.length;
  }

  isSeparator(text: string, at: number): boolean {
    const code = text.charCodeAt(at);
    return code < 128 ? this.#ascii[code] !== 0 : this.#startsAt(text, at);
  }

  skipSpace(text: string, from: number): number {
    let at = from;
    while (at < text.length && this.isSpace(text, at)) at++;
    return at;
  }

  /** Runs of white space count as one separator, and as none at either end. */
  isSpace(text: string, at: number): boolean {
    const code = text.charCodeAt(at);
    return code < 128 && this.#ascii[code] === SPACE;
  }

  #startsAt(text: string, at: number): boolean {
    return this.#beyondAscii.some((char) => text.startsWith(char, at));
  }
}

export const separatorsOf = memoize((characters) => new Separators(characters), 50);
