import { memoize } from '../../text/cache.ts';

const SPACE = 1;
const OTHER = 2;

/** The characters of one value of IFS. */
export class Separators {
  readonly #ascii = new Uint8Array(128);
  readonly #beyondAscii: string[] = [];

  constructor(characters: string) {
    for (const char of characters) {
      if (char.charCodeAt(0) < 128) this.#ascii[char.charCodeAt(0)] = /\s/.test(char) ? SPACE : OTHER;
      else this.#beyondAscii.push(char);
    }
  }

  /** The offset of the next separator, or the text's length. */
  find(text: string, from: number): number {
    for (let at = from; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (code < 128 ? this.#ascii[code] !== 0 : this.#startsAt(text, at)) return at;
    }
    return text.length;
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
