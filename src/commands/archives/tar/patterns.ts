import { compileGlob, GlobList } from '../../../text/glob/index.ts';
import { tailsOf } from '../../shared/name-lists.ts';

export interface PatternStyle {
  /** It must match from the start of a name, and not just after any slash. */
  readonly anchored: boolean;
  /** It also chooses all that lies below a directory that it matches. */
  readonly recursive: boolean;
  readonly ignoreCase?: boolean;
}

/** tar's operands or its exclusions: patterns for the names of members, each in the style in force where it was given. */
export class MemberPatterns {
  readonly #globs = new GlobList();
  readonly #styles: PatternStyle[] = [];

  get size(): number {
    return this.#globs.size;
  }

  /** What one name counts towards a time slice. */
  get cost(): number {
    return this.#globs.cost;
  }

  add(pattern: string, style: PatternStyle): void {
    this.#globs.add(compileGlob(pattern, { ignoreCase: style.ignoreCase }));
    this.#styles.push(style);
  }

  /** The positions of the patterns that choose this name, in the order in which they were added. */
  matching(name: string): number[] {
    if (this.size === 0) return [];
    const found = new Set<number>();
    for (const tail of tailsOf(name)) {
      for (let end = tail.length; end >= 0; end = end === 0 ? -1 : tail.lastIndexOf('/', end - 1)) {
        for (const index of this.#globs.matching(tail.slice(0, end))) {
          const { anchored, recursive } = this.#styles[index];
          if ((!anchored || tail === name) && (recursive || end === tail.length)) found.add(index);
        }
      }
    }
    return [...found].sort((a, b) => a - b);
  }
}
