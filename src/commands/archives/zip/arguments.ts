import { compileGlob, escapeGlob, GlobList } from '../../../text/glob/index.ts';

/** In zip and unzip, an option such as `-x` takes all the words up to the next option. This repeats it for each. */
export const spreadLists =
  (lists: RegExp) =>
  (args: readonly string[]): string[] => {
    let option: string | undefined;
    return args.flatMap((arg) => {
      if (!/^-./.test(arg)) return option ? [option, arg] : arg;
      option = lists.test(arg) ? arg : undefined;
      return option ? [] : arg;
    });
  };

/** Patterns for the names of entries. Their wildcards match slashes too, and each also matches its own text. */
export class EntryPatterns {
  readonly #globs: GlobList;
  readonly #texts: GlobList;

  constructor(patterns: readonly string[], ignoreCase = false) {
    this.#globs = new GlobList(patterns.map((pattern) => compileGlob(pattern, { ignoreCase })));
    this.#texts = new GlobList(patterns.map((pattern) => compileGlob(escapeGlob(pattern))));
  }

  /** What one name counts towards a time slice. */
  get cost(): number {
    return this.#globs.cost;
  }

  matches(name: string): boolean {
    return this.#texts.matches(name) || this.#globs.matches(name);
  }

  /** The positions of the patterns that match. One may come twice. */
  matching(name: string): number[] {
    return this.#texts.matching(name).concat(this.#globs.matching(name));
  }
}
