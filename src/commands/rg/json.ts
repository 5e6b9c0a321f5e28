import type { Process, Task } from '../../kernel/index.ts';
import { toByteString } from '../../text/byte-strings.ts';
import { byteLength } from '../../text/codec.ts';
import type { Match } from '../../text/regex/index.ts';
import type { FoundLine } from '../shared/search.ts';
import { type SearchReport, SearchTotals } from './report.ts';

const data = (text: string) => (text.isWellFormed() ? { text } : { bytes: btoa(toByteString(text)) });

const duration = (ms: number) => ({
  secs: Math.floor(ms / 1000),
  nanos: Math.floor((ms % 1000) * 1e6),
  human: `${(ms / 1000).toFixed(6)}s`,
});

const statsOf = (totals: SearchTotals) => ({
  elapsed: duration(totals.elapsedMs),
  searches: totals.searches,
  searches_with_match: totals.searchesWithMatch,
  bytes_searched: totals.bytesSearched,
  bytes_printed: totals.bytesPrinted,
  matched_lines: totals.matchedLines,
  matches: totals.matches,
});

export class JsonReport implements SearchReport {
  readonly #proc: Process;
  #path = data('');
  #totals = new SearchTotals();

  constructor(proc: Process) {
    this.#proc = proc;
  }

  begin(path: string, totals: SearchTotals): void {
    this.#path = data(path);
    this.#totals = totals;
  }

  *line({ text, number, offset, selected, terminated }: FoundLine, matches: readonly Match[]): Task {
    if (this.#totals.bytesPrinted === 0) this.#send('begin', {});
    const whole = terminated ? `${text}\n` : text;
    const submatches: object[] = [];
    let counted = 0;
    let position = 0;
    for (const { start, end } of matches) {
      const match = whole.slice(start, end);
      position += byteLength(whole.slice(counted, start));
      counted = start;
      submatches.push({ match: data(match), start: position, end: position + byteLength(match) });
      if (this.#proc.due()) yield;
    }
    this.#send(selected ? 'match' : 'context', {
      lines: data(whole),
      line_number: number,
      absolute_offset: offset,
      submatches,
    });
  }

  end(binaryAt: number | undefined): void {
    if (this.#totals.bytesPrinted > 0)
      this.#send('end', { binary_offset: binaryAt ?? null, stats: statsOf(this.#totals) });
  }

  finish(totals: SearchTotals, elapsedMs: number): void {
    const summary = { data: { elapsed_total: duration(elapsedMs), stats: statsOf(totals) }, type: 'summary' };
    this.#proc.stdout.print(`${JSON.stringify(summary)}\n`);
  }

  #send(type: string, fields: object): void {
    const message = `${JSON.stringify({ type, data: { path: this.#path, ...fields } })}\n`;
    if (type !== 'end') this.#totals.bytesPrinted += byteLength(message);
    this.#proc.stdout.print(message);
  }
}
