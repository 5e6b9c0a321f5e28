import { type Hunk, oldSide } from '../diff/index.ts';
import { splitAfterNewlines } from '../lines.ts';

/** How many unchanged lines a hunk has before its first change and after its last. */
export function contextOf({ lines }: Hunk): [leading: number, trailing: number] {
  const first = lines.findIndex(({ mark }) => mark !== ' ');
  return first < 0 ? [lines.length, 0] : [first, lines.length - 1 - lines.findLastIndex(({ mark }) => mark !== ' ')];
}

/** Places hunks in a text as GNU patch does, one after another from the top. */
export class Patcher {
  readonly lines: readonly string[];
  /** How far the last hunk lay from where it said. */
  offset = 0;
  /** How many lines the hunks so far have added. */
  growth = 0;
  readonly #normalize: (line: string) => string;
  readonly #comparable: readonly string[];
  readonly #result: string[] = [];
  /** How many lines have been dealt with. */
  #done = 0;

  constructor(text: string, normalize = (line: string) => line) {
    this.lines = splitAfterNewlines(text);
    this.#normalize = normalize;
    this.#comparable = this.lines.map(normalize);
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
    const highest = this.lines.length - wanted.length + skipLast;
    let steps = 0;
    const fits = (start: number): boolean => {
      if (start < 0 || start > highest || start < Math.min(lowest, guess)) return false;
      let i = skipFirst;
      while (i < wanted.length - skipLast && wanted[i] === this.#comparable[start + i]) i++;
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
      if (mark === '+') this.#add(text);
      else at++;
      if (mark === '-') this.#done = at;
      if (mark !== ' ') this.growth += mark === '+' ? 1 : -1;
    }
    return true;
  }

  finish(): string {
    this.#copyUpTo(this.lines.length);
    return this.#result.join('');
  }

  #copyUpTo(end: number): void {
    while (this.#done < Math.min(end, this.lines.length)) this.#add(this.lines[this.#done++]);
  }

  #add(line: string): void {
    if (this.#result.at(-1)?.endsWith('\n') === false) this.#result.push('\n');
    this.#result.push(line);
  }
}
