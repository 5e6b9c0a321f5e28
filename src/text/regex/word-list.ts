import { previousCharacter, toLower } from '../characters.ts';
import { byteLength, splitIntoBytes } from '../codec.ts';
import type { Match, RegexEngine } from './engines.ts';
import { isPerlLike } from './parse.ts';
import { type RegexOptions, WORD } from './tree.ts';

/** From this many words on, a trie beats a RegExp, which tries them one by one. */
export const MANY_WORDS = 24;
const WORDS_BETWEEN_PAUSES = 300;
/** The most characters at the start of each word that the table of skips describes. */
const MAX_WINDOW = 32;
const PAIR_SLOTS = 2 ** 13;
const ROOT = 1;
/** Slots for each character of the words, so that a search for a free one is short. */
const SLACK = 1.4;
const WORD_CHARACTER = new RegExp(`[${WORD}]`, 'uy');

function isWordAt(text: string, at: number): boolean {
  WORD_CHARACTER.lastIndex = at;
  return at >= 0 && WORD_CHARACTER.test(text);
}

/** Whether the patterns are a long list of plain words, as `grep -f` often gets. */
export const isWordList = (sources: readonly string[], { dialect }: RegexOptions): boolean =>
  sources.length >= MANY_WORDS && (dialect === 'fixed' || !sources.some((source) => /[\\^$.*+?()[{|]/.test(source)));

/** As `matchesOnlyAscii`, for such a list. */
export const listMatchesOnlyAscii = (words: readonly string[], { ignoreCase, whole }: RegexOptions): boolean =>
  !ignoreCase && whole !== 'word' && words.every((word) => /^[\0-\x7f]+$/.test(word));

/** A slot for the two characters that end at `at`. Different pairs may share one. */
const pairSlot = (text: string, at: number): number =>
  ((text.charCodeAt(at - 1) << 6) ^ text.charCodeAt(at)) & (PAIR_SLOTS - 1);

/** About what a list's trie takes for each character. */
export const TRIE_BYTES = 10;

/** Finds the leftmost, longest of many words. Its trie is a hash table, in which a node is the number of its slot. */
export class WordListEngine implements RegexEngine {
  /** 0 in a free slot. */
  readonly #parents: Int32Array;
  readonly #characters: Uint16Array;
  readonly #isWordEnd: Uint8Array;
  readonly #words: readonly string[];
  readonly #options: RegexOptions;
  /** Every word has at least so many characters. */
  readonly #window: number;
  /** By the pair of characters that ends a window of the text: how far on the next word could start, at the nearest. */
  readonly #skips: Uint8Array;
  #added = 0;
  /** A block is searched once for each match, and should change its case only once. */
  #lastFolded = { text: '', folded: '' };

  constructor(words: readonly string[], options: RegexOptions) {
    const length = words.reduce((sum, word) => sum + (options.bytes ? byteLength(word) : word.length), 0);
    const size = Math.ceil(length * SLACK) + 16;
    this.#parents = new Int32Array(size);
    this.#characters = new Uint16Array(size);
    this.#isWordEnd = new Uint8Array(size);
    this.#parents.fill(-1, 0, ROOT + 1);
    this.#window = words.reduce((least, word) => Math.min(least, word.length), MAX_WINDOW);
    this.#skips = new Uint8Array(PAIR_SLOTS).fill(Math.max(0, this.#window - 1));
    this.#words = words;
    this.#options = options;
  }

  /** Builds the trie with pauses. Otherwise the first search builds it. */
  *prepare(): Generator<undefined> {
    while (this.#added < this.#words.length) {
      this.#addNext();
      if (this.#added % WORDS_BETWEEN_PAUSES === 0) yield;
    }
  }

  test(text: string): boolean {
    return this.exec(text, 0) !== null;
  }

  exec(text: string, from: number): Match | null {
    while (this.#added < this.#words.length) this.#addNext();
    const folded = this.#options.ignoreCase ? this.#fold(text) : text;
    for (let start = this.#nextStart(folded, from); start <= text.length; start = this.#nextStart(folded, start + 1)) {
      let end = -1;
      for (let at = start, node = ROOT; this.#parents[node] !== 0; at++) {
        if (this.#isWordEnd[node] && this.#isWhole(text, start, at)) end = at;
        if (at === text.length) break;
        node = this.#slotOf(node, folded.charCodeAt(at));
      }
      if (end >= 0) return { start, end, groups: [text.slice(start, end)] };
    }
    return null;
  }

  groupStarts(text: string, from: number): (number | undefined)[] {
    return [this.exec(text, from)?.start];
  }

  #fold(text: string): string {
    if (text !== this.#lastFolded.text) this.#lastFolded = { text, folded: toLower(text) };
    return this.#lastFolded.folded;
  }

  /** Passes over the places where no word can start, as Wu and Manber's search does. */
  #nextStart(text: string, from: number): number {
    const last = this.#window - 1;
    if (last < 1) return from;
    const skips = this.#skips;
    for (let end = from + last; end < text.length; ) {
      const skip = skips[pairSlot(text, end)];
      if (skip === 0) return end - last;
      end += skip;
    }
    return text.length + 1;
  }

  #addNext(): void {
    const given = this.#words[this.#added++];
    const spelled = this.#options.bytes ? splitIntoBytes(given) : given;
    const word = this.#options.ignoreCase ? toLower(spelled) : spelled;
    for (let end = 1; end < this.#window; end++) {
      const slot = pairSlot(word, end);
      this.#skips[slot] = Math.min(this.#skips[slot], this.#window - 1 - end);
    }
    let node = ROOT;
    for (let i = 0; i < word.length; i++) {
      // In Perl's way the first word that matches wins, so one that goes on from an earlier one never does.
      if (this.#isWordEnd[node] && isPerlLike(this.#options) && !this.#options.whole) return;
      const child = this.#slotOf(node, word.charCodeAt(i));
      this.#parents[child] = node;
      this.#characters[child] = word.charCodeAt(i);
      node = child;
    }
    this.#isWordEnd[node] = 1;
  }

  /** A node's child, or the free slot where that would go. */
  #slotOf(parent: number, character: number): number {
    const parents = this.#parents;
    let slot = (Math.imul(Math.imul(parent, 0x85ebca6b) ^ character, 0x9e3779b1) >>> 1) % parents.length;
    while (parents[slot] !== 0 && (parents[slot] !== parent || this.#characters[slot] !== character)) {
      slot = (slot + 1) % parents.length;
    }
    return slot;
  }

  #isWhole(text: string, start: number, end: number): boolean {
    const { whole, multiline } = this.#options;
    if (whole === 'word') return !isWordAt(text, previousCharacter(text, start)) && !isWordAt(text, end);
    const isEdge = (char: string | undefined): boolean => char === undefined || (multiline === true && char === '\n');
    return whole === undefined || (isEdge(text[start - 1]) && isEdge(text[end]));
  }
}
