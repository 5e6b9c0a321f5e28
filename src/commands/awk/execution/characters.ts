import { characterCount, previousCharacter, skipCharacters } from '../../../text/characters.ts';
import type { MemoryMeter } from './memory-meter.ts';

/**
 * Counts and slices a text by character. A loop over a text's characters asks about the same text again and again, so
 * the cursor remembers its position in the last text.
 */
export class CharacterCursor {
  readonly #memory: MemoryMeter;
  #text = '';
  #count = 0;
  #position = 0;
  #offset = 0;

  constructor(memory: MemoryMeter) {
    this.#memory = memory;
  }

  count(text: string): number {
    if (text !== this.#text) {
      // Reading a concatenated string makes the JavaScript engine copy it into one piece.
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
