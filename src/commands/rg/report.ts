import type { Task } from '../../kernel/index.ts';
import type { Match } from '../../text/regex/index.ts';
import type { FoundLine } from '../shared/search.ts';

export class Totals {
  searches = 0;
  searchesWithMatch = 0;
  bytesSearched = 0;
  bytesPrinted = 0;
  matchedLines = 0;
  matches = 0;
  elapsedMs = 0;

  add(other: Totals): void {
    for (const key of Object.keys(other) as Exclude<keyof Totals, 'add'>[]) this[key] += other[key];
  }
}

/** One of rg's forms of output. */
export interface Report {
  /** `totals` are the file's own, and grow as it is searched. */
  begin(path: string, totals: Totals): void;
  line(line: FoundLine, matches: readonly Match[]): Task | undefined;
  /** `binaryAt` is the offset of the file's first NUL. */
  end(binaryAt: number | undefined): void;
  finish(totals: Totals, elapsedMs: number): void;
}
