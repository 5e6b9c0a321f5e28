// Picks lines and their context out of a stream of blocks, for grep and rg.
import { prepareForLines } from '../../kernel/command/regex.ts';
import type { Process, Task } from '../../kernel/index.ts';
import { byteLength } from '../../text/codec.ts';
import { hasLongLine } from '../../text/lines.ts';
import type { Match, Regex } from '../../text/regex/index.ts';

export interface SearchQuery {
  readonly regex: Regex;
  /** The pattern means the same within a block as on a line alone, so one search can leap over many lines. */
  readonly leaps: boolean;
  readonly invert: boolean;
  readonly delimiter: string;
  readonly before: number;
  readonly after: number;
  /** Every line that is not selected is context. */
  readonly showsAll?: boolean;
  readonly maxCount: number;
  /** Which positions a `FoundLine` needs. Context needs numbers. */
  readonly numbers: boolean;
  readonly offsets: boolean;
}

export interface FoundLine {
  /** Without its delimiter. */
  readonly text: string;
  readonly number: number;
  readonly offset: number;
  readonly terminated: boolean;
  /** Otherwise it is context. */
  readonly selected: boolean;
}

/** Prints a line at once, or gives a task that does. */
export type ShowLine = (line: FoundLine) => Task | undefined;

export function* allMatches(regex: Regex, text: string): Generator<Match> {
  for (let match = regex.exec(text); match; match = regex.next(text, match)) yield match;
}

/** The search of one file. */
export class LineSearch {
  /** How many lines are selected so far. */
  count = 0;
  maxCount: number;
  /** Takes each line to show. Without it, lines are only counted. */
  show: ShowLine | undefined;
  /**
   * May take a run of selected lines at once, each with its delimiter, where the query has no context. It gives `false`
   * to have them shown one by one.
   */
  showRun: ((lines: string) => boolean) | undefined;
  readonly #proc: Process;
  readonly #query: SearchQuery;
  #block = '';
  /** The place in the block that `#number` and `#offset` describe. They catch up only when asked for. */
  #counted = 0;
  #number = 1;
  #offset = 0;
  #afterLeft = 0;
  #held: FoundLine[] = [];
  #heldSize = 0;

  constructor(proc: Process, query: SearchQuery, show?: ShowLine) {
    this.#proc = proc;
    this.#query = query;
    this.maxCount = query.maxCount;
    this.show = show;
  }

  get done(): boolean {
    return this.count >= this.maxCount && (this.#afterLeft === 0 || !this.show);
  }

  /**
   * Searches a block of whole lines, and gives how much of it was needed. Where matches may span lines, `spans` gives
   * the end of each run of matched lines by its start, and the run counts as one line.
   */
  *feed(block: string, spans?: ReadonlyMap<number, number>): Task<number> {
    const { regex, invert, delimiter, before, after, showsAll } = this.#query;
    const hasLong = hasLongLine(block, Math.min(regex.nativeLimit, regex.bulkLimit), delimiter);
    if (hasLong) yield* prepareForLines(this.#proc, block, delimiter, regex.nativeLimit);
    const leaps = this.#query.leaps && !hasLong;
    let takesRuns = invert && this.maxCount === Infinity;
    this.#countTo(this.#block.length);
    this.#block = block;
    this.#counted = 0;
    let at = 0;
    let hitLine = -1;
    let hitEnd = Infinity;
    let contextStart = 0;
    while (at < block.length && !this.done) {
      if (leaps && hitLine < at) {
        const hit = regex.findInLines(block, at);
        hitLine = hit ? this.#startOfHitLine(at, hit.start) : block.length;
        hitEnd = hit?.end ?? 0;
        if (!invert && !showsAll) contextStart = this.#linesBack(hitLine, before, at);
      }
      if (at < contextStart && this.#afterLeft === 0) {
        at = contextStart;
        continue;
      }
      if (takesRuns && at < hitLine) {
        takesRuns = this.#takeRun(at, hitLine);
        if (takesRuns) at = hitLine;
        continue;
      }
      let end = spans?.get(at) ?? block.indexOf(delimiter, at);
      if (end < 0) end = block.length;
      // A hit that runs past the end of its line is no match within the line, so the line is then tested alone.
      const matches = spans?.has(at) ?? (at >= hitLine && (hitEnd <= end || regex.test(block.slice(at, end))));
      let showing: Task | undefined;
      if (matches !== invert && this.count < this.maxCount) {
        this.count++;
        if (this.show) {
          if (before > 0) yield* this.#showHeld(this.show);
          showing = this.show(this.#line(at, end, true));
          this.#afterLeft = after;
        }
      } else if (this.#afterLeft > 0 || showsAll) {
        if (this.#afterLeft > 0) this.#afterLeft--;
        showing = this.show?.(this.#line(at, end, false));
      } else if (before > 0 && this.show) this.#hold(this.#line(at, end, false));
      if (showing) yield* showing;
      if (this.#proc.due(end - at > regex.bulkLimit ? Infinity : 1)) yield;
      at = end + 1;
    }
    return at;
  }

  /** Where most lines match, the hit is on the line at `from`. Searching forward shows that faster than searching back. */
  #startOfHitLine(from: number, hit: number): number {
    return this.#block.indexOf(this.#query.delimiter, from) >= hit ? from : this.#startOfLine(hit);
  }

  #startOfLine(place: number): number {
    return place === 0 ? 0 : this.#block.lastIndexOf(this.#query.delimiter, place - 1) + 1;
  }

  /** The start of the line that is `count` lines above `lineStart`, but no earlier than `earliest`. */
  #linesBack(lineStart: number, count: number, earliest: number): number {
    let start = lineStart;
    for (let i = 0; i < count && start > earliest; i++) start = this.#startOfLine(start - 1);
    return start;
  }

  /** Selects all lines from `start` to `end` in one step. Gives `false` where they must be taken one by one. */
  #takeRun(start: number, end: number): boolean {
    const { delimiter } = this.#query;
    const block = this.#block;
    if (block[end - 1] !== delimiter) return false;
    if (this.show && !this.showRun?.(block.slice(start, end))) return false;
    for (let at = start; at < end; at = block.indexOf(delimiter, at) + 1) this.count++;
    return true;
  }

  #line(start: number, end: number, selected: boolean): FoundLine {
    this.#countTo(start);
    const terminated = end < this.#block.length;
    return { text: this.#block.slice(start, end), number: this.#number, offset: this.#offset, terminated, selected };
  }

  #countTo(place: number): void {
    const { numbers, offsets, delimiter } = this.#query;
    if (offsets) this.#offset += byteLength(this.#block.slice(this.#counted, place));
    for (let at = this.#counted; numbers && at < place; this.#number++) {
      at = this.#block.indexOf(delimiter, at) + 1 || place;
    }
    this.#counted = place;
  }

  #hold(line: FoundLine): void {
    const held = this.#held;
    // Held lines count against the memory limit only once there are many, as with a large -B.
    if (held.length > 1000) {
      this.#proc.reserve(line.text.length + 64);
      this.#heldSize += line.text.length + 64;
    }
    held.push(line);
    if (held.length > this.#query.before * 2 + 100) this.#keep(held.slice(-this.#query.before));
  }

  *#showHeld(show: ShowLine): Task {
    for (const line of this.#held.slice(-this.#query.before)) {
      yield* show(line) ?? [];
      if (this.#proc.due()) yield;
    }
    this.#keep([]);
  }

  #keep(lines: FoundLine[]): void {
    this.#held = lines;
    this.#proc.reserve(-this.#heldSize);
    this.#heldSize = 0;
  }
}

/** What -x or -w asks a match to fill. */
export function wholeMatchOf(flags: { lineRegexp: boolean; wordRegexp: boolean }): 'line' | 'word' | undefined {
  if (flags.lineRegexp) return 'line';
  return flags.wordRegexp ? 'word' : undefined;
}
