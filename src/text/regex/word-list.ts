import { previousCharacter, toLower } from '../characters.ts';
import type { Engine, Match } from './engines.ts';
import { type RegexOptions, WORD } from './tree.ts';

/** From this many words on, a trie beats a RegExp, which tries them one by one. */
const MANY_WORDS = 300;
const ROOT = 0;
const WORD_CHARACTER = new RegExp(`[${WORD}]`, 'uy');

function isWordAt(text: string, at: number): boolean {
  WORD_CHARACTER.lastIndex = at;
  return at >= 0 && WORD_CHARACTER.test(text);
}

/** Whether the patterns are a long list of plain words, as `grep -f` often gets. */
export const isWordList = (sources: readonly string[], { dialect }: RegexOptions): boolean =>
  sources.length >= MANY_WORDS && (dialect === 'fixed' || !sources.some((source) => /[\\^$.*+?()[{|]/.test(source)));

/** Finds the leftmost, longest of many words. */
export class WordListEngine implements Engine {
  /** For each character, the node that it leads to from each node. */
  readonly #edges = new Map<number, Map<number, number>>();
  readonly #wordEnds = new Set<number>();
  readonly #options: RegexOptions;

  constructor(words: readonly string[], options: RegexOptions) {
    this.#options = options;
    let nodeCount = 1;
    for (const given of words) {
      const word = options.ignoreCase ? toLower(given) : given;
      let node = ROOT;
      for (let i = 0; i < word.length; i++) {
        const edges = this.#edges.get(word.charCodeAt(i)) ?? new Map<number, number>();
        if (edges.size === 0) this.#edges.set(word.charCodeAt(i), edges);
        if (!edges.has(node)) edges.set(node, nodeCount++);
        node = edges.get(node) as number;
      }
      this.#wordEnds.add(node);
    }
  }

  test(text: string): boolean {
    return this.exec(text, 0) !== null;
  }

  exec(text: string, from: number): Match | null {
    const folded = this.#options.ignoreCase ? toLower(text) : text;
    for (let start = from; start <= text.length; start++) {
      let end = -1;
      for (let at = start, node: number | undefined = ROOT; node !== undefined; at++) {
        if (this.#wordEnds.has(node) && this.#isWhole(text, start, at)) end = at;
        node = this.#edges.get(folded.charCodeAt(at))?.get(node);
      }
      if (end >= 0) return { start, end, groups: [text.slice(start, end)] };
    }
    return null;
  }

  groupStarts(text: string, from: number): (number | undefined)[] {
    return [this.exec(text, from)?.start];
  }

  #isWhole(text: string, start: number, end: number): boolean {
    const { whole, multiline } = this.#options;
    if (whole === 'word') return !isWordAt(text, previousCharacter(text, start)) && !isWordAt(text, end);
    const isEdge = (char: string | undefined): boolean => char === undefined || (multiline === true && char === '\n');
    return whole === undefined || (isEdge(text[start - 1]) && isEdge(text[end]));
  }
}
