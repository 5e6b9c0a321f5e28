import type { Task } from '../../kernel/index.ts';
import type { Match } from '../../text/regex/index.ts';
import type { FoundLine } from '../shared/search.ts';

export class SearchTotals {
  searches = 0;
  searchesWithMatch = 0;
  bytesSearched = 0;
  bytesPrinted = 0;
  matchedLines = 0;
  matches = 0;
  elapsedMs = 0;

  add(other: SearchTotals): void {
    for (const key of Object.keys(other) as Exclude<keyof SearchTotals, 'add'>[]) this[key] += other[key];
  }
}

/**
 * One of rg's forms of output. Each file gets `begin`, any number of `line` calls and then `end`, which is skipped if
 * the file is binary or unreadable. `finish` comes once, after all files.
 */
export interface SearchReport {
  /** `totals` are the file's own, and grow as it is searched. */
  begin(path: string, totals: SearchTotals): void;
  /** `matches` is empty unless the options need them. The caller must run the task, if one is returned. */
  line(line: FoundLine, matches: readonly Match[]): Task | undefined;
  /** `binaryAt` is the offset of the file's first NUL. */
  end(binaryAt: number | undefined): void;
  finish(totals: SearchTotals, elapsedMs: number): void;
}
