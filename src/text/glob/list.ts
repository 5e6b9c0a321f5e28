import { addToGroup } from '../groups.ts';
import type { Glob } from './matcher.ts';

/** Many patterns at once. Those without wildcards are looked up, so that a list of thousands of names stays fast. */
export class GlobList {
  readonly #globs: Glob[] = [];
  readonly #byLiteral = new Map<string, number[]>();
  readonly #withWildcards: number[] = [];

  constructor(globs: Iterable<Glob> = []) {
    for (const glob of globs) this.add(glob);
  }

  get size(): number {
    return this.#globs.length;
  }

  /** How many patterns each text is tried on. Long work should count this towards its time slice. */
  get cost(): number {
    return 1 + this.#withWildcards.length;
  }

  add(glob: Glob): void {
    const index = this.#globs.push(glob) - 1;
    if (glob.literal === undefined) this.#withWildcards.push(index);
    else addToGroup(this.#byLiteral, glob.literal, index);
  }

  /** Whether any pattern matches the text. */
  matches(text: string): boolean {
    return this.#byLiteral.has(text) || this.#withWildcards.some((index) => this.#globs[index].matches(text));
  }

  /** The positions in the list of all patterns that match the text, in no particular order. */
  matching(text: string): number[] {
    const wild = this.#withWildcards.filter((index) => this.#globs[index].matches(text));
    return wild.concat(this.#byLiteral.get(text) ?? []);
  }
}
