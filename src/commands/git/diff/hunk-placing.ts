// Finds where a patch's hunks fit in a file, by git's rules: a hunk may lie anywhere, but all its context must match.
import type { Process, Task } from '../../../kernel/index.ts';
import { type Hunk, newSide, oldSide } from '../../../text/diff/index.ts';
import { contextOf } from '../../../text/patch/index.ts';

export interface PlacingRules {
  /** Hunks may lack context, so a lack of it does not tie one to the start or the end of the file. */
  readonly unidiffZero?: boolean;
  /** Lines count as equal where this gives the same for them. */
  readonly normalize?: (line: string) => string;
}

/**
 * Lines that are split at the last edit, so that an edit costs its distance from that one and not the file's length.
 */
class EditedLines {
  readonly #before: string[] = [];
  /** In reverse order. */
  readonly #after: string[];

  constructor(lines: readonly string[]) {
    this.#after = lines.toReversed();
  }

  get length(): number {
    return this.#before.length + this.#after.length;
  }

  at(index: number): string {
    return index < this.#before.length ? this.#before[index] : this.#after[this.length - 1 - index];
  }

  replace(start: number, count: number, lines: readonly string[]): void {
    while (this.#before.length < start) this.#before.push(this.#after.pop() as string);
    while (this.#before.length > start) this.#after.push(this.#before.pop() as string);
    this.#after.length -= count;
    for (const line of lines) this.#before.push(line);
  }

  join(): string {
    return this.#before.join('') + this.#after.toReversed().join('');
  }
}

/** The line nearest to the hunk's own number at which it fits. */
function* locate(proc: Process, file: EditedLines, hunk: Hunk, rules: PlacingRules): Task<number | undefined> {
  const { unidiffZero, normalize = (line) => line } = rules;
  const wanted = oldSide(hunk).map((line) => normalize(line.text));
  const last = file.length - wanted.length;
  function fits(start: number): boolean {
    if (start < 0 || start > last) return false;
    let matched = 0;
    while (matched < wanted.length && wanted[matched] === normalize(file.at(start + matched))) matched++;
    return matched === wanted.length;
  }
  const mustStartFile = !unidiffZero && hunk.oldStart <= 0;
  const mustEndFile = !unidiffZero && contextOf(hunk)[1] === 0;
  if (mustStartFile) return fits(0) && (!mustEndFile || last === 0) ? 0 : undefined;
  if (mustEndFile) return fits(last) ? last : undefined;
  const guess = Math.max(0, Math.min(hunk.newStart, last));
  for (let distance = 0; distance <= last; distance++) {
    if (fits(guess + distance)) return guess + distance;
    if (fits(guess - distance)) return guess - distance;
    if (distance % 64 === 63 && proc.due(wanted.length)) yield;
  }
  return undefined;
}

/** Returns the new text, and the hunks that fit nowhere. */
export function* placeHunks(
  proc: Process,
  lines: readonly string[],
  hunks: readonly Hunk[],
  rules: PlacingRules,
): Task<{ text: string; rejected: Hunk[] }> {
  const file = new EditedLines(lines);
  const rejected: Hunk[] = [];
  for (const hunk of hunks) {
    const start = yield* locate(proc, file, hunk, rules);
    if (proc.due()) yield;
    if (start === undefined) {
      rejected.push(hunk);
      continue;
    }
    // Context stays as the file has it, which matters where whitespace is ignored.
    const old = oldSide(hunk);
    const context: string[] = [];
    for (let at = old.length - 1; at >= 0; at--) if (old[at].mark === ' ') context.push(file.at(start + at));
    const replacement = newSide(hunk).map((line) => (line.mark === ' ' ? (context.pop() as string) : line.text));
    file.replace(start, old.length, replacement);
  }
  return { text: file.join(), rejected };
}
