import { concatBytes, NEWLINE } from '../bytes.ts';
import { encode } from '../codec.ts';
import { type ByteLines, type Hunk, oldSide } from '../diff/index.ts';

/** How many unchanged lines a hunk has before its first change and after its last. */
export function contextOf({ lines }: Hunk): [leading: number, trailing: number] {
  const first = lines.findIndex(({ mark }) => mark !== ' ');
  return first < 0 ? [lines.length, 0] : [first, lines.length - 1 - lines.findLastIndex(({ mark }) => mark !== ' ')];
}

/** Lines are decoded in pages of this many, when a search first reaches them. */
const PAGE_LINES = 16;

/** Places hunks in a file as GNU patch does, one after another from the top. */
export class Patcher {
  /** How far the last hunk lay from where it said. */
  offset = 0;
  /** How many lines the hunks so far have added. */
  growth = 0;
  readonly #lines: ByteLines;
  readonly #normalize: (line: string) => string;
  readonly #pages: (string[] | undefined)[];
  readonly #result: Uint8Array[] = [];
  /** How many lines have been dealt with. */
  #done = 0;

  constructor(lines: ByteLines, normalize = (line: string) => line) {
    this.#lines = lines;
    this.#normalize = normalize;
    this.#pages = new Array(Math.ceil(lines.length / PAGE_LINES));
  }

  /** The nearest line at which the hunk fits, where `fuzz` lines of context at each end need not match. */
  *locate(hunk: Hunk, fuzz: number): Generator<undefined, number | undefined> {
    const wanted = oldSide(hunk).map(({ text }) => this.#normalize(text));
    const guess = hunk.oldStart + this.offset;
    if (wanted.length === 0) return guess;
    const [leading, trailing] = contextOf(hunk);
    const spare = fuzz - Math.max(leading, trailing);
    const [skipFirst, skipLast] = [Math.max(0, leading + spare), Math.max(0, trailing + spare)];
    const lowest = Math.max(0, this.#done - (leading - skipFirst));
    const highest = this.#lines.length - wanted.length + skipLast;
    let steps = 0;
    const fits = (start: number): boolean => {
      if (start < 0 || start > highest || start < Math.min(lowest, guess)) return false;
      let i = skipFirst;
      while (i < wanted.length - skipLast && wanted[i] === this.#comparableAt(start + i)) i++;
      steps += i;
      return i >= wanted.length - skipLast;
    };
    // Less context on one side means that the file ended there.
    if (leading + spare < 0 && hunk.oldStart <= 0) return this.#done <= leading && fits(0) ? 0 : undefined;
    if (trailing + spare < 0) return highest >= lowest && fits(highest) ? highest : undefined;
    const middle = Math.max(0, Math.min(guess, highest));
    for (let distance = 0; distance <= Math.max(highest - middle, middle - lowest); distance++) {
      if (fits(middle + distance)) return middle + distance;
      if (fits(middle - distance)) return middle - distance;
      if (++steps < 50_000) continue;
      steps = 0;
      yield;
    }
    return undefined;
  }

  /** Gives `false` where the hunk would change lines that an earlier one has passed. */
  apply(hunk: Hunk, start: number): boolean {
    if (start + contextOf(hunk)[0] < this.#done) return false;
    this.offset = start - hunk.oldStart;
    let at = start;
    for (const { mark, text } of hunk.lines) {
      if (mark !== ' ') this.#copyUpTo(at);
      if (mark === '+') this.#add(encode(text));
      else at++;
      if (mark === '-') this.#done = at;
      if (mark !== ' ') this.growth += mark === '+' ? 1 : -1;
    }
    return true;
  }

  finish(): Uint8Array {
    this.#copyUpTo(this.#lines.length);
    return concatBytes(this.#result);
  }

  #comparableAt(index: number): string | undefined {
    const page = Math.floor(index / PAGE_LINES);
    this.#pages[page] ??= this.#lines.slice(page * PAGE_LINES, (page + 1) * PAGE_LINES).map(this.#normalize);
    return this.#pages[page][index % PAGE_LINES];
  }

  #copyUpTo(wanted: number): void {
    const end = Math.min(wanted, this.#lines.length);
    if (this.#done >= end) return;
    this.#add(this.#lines.bytesOf(this.#done, end));
    this.#done = end;
  }

  #add(lines: Uint8Array): void {
    const last = this.#result.at(-1);
    if (last && last.at(-1) !== NEWLINE) this.#result.push(Uint8Array.of(NEWLINE));
    this.#result.push(lines);
  }
}
