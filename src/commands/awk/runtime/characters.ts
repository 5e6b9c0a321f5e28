import { characterCount, previousCharacter, skipCharacters } from '../../../text/characters.ts';
import type { Memory } from './memory.ts';

/**
 * Finds places in a text by character. A loop over a text's characters asks about the same text again and again, so
 * this keeps its place in the last one.
 */
export class CharacterCursor {
  readonly #memory: Memory;
  #text = '';
  #count = 0;
  #position = 0;
  #offset = 0;

  constructor(memory: Memory) {
    this.#memory = memory;
  }

  count(text: string): number {
    if (text !== this.#text) {
      // Reading a joined text makes a copy of it.
      this.#memory.add(text.length);
      this.#count = characterCount(text);
      this.#position = 0;
      this.#offset = 0;
    }
    this.#text = text;
    return this.#count;
  }

  slice(text: string, start: number, length: number): string {
    if (this.count(text) === text.length) return text.slice(start, start + length);
    if (start >= this.#count || !(length > 0)) return '';
    for (; this.#position > start; this.#position--) this.#offset = previousCharacter(text, this.#offset);
    this.#offset = skipCharacters(text, this.#offset, start - this.#position);
    this.#position = start;
    return text.slice(this.#offset, skipCharacters(text, this.#offset, length));
  }
}
