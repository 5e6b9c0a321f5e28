const KEPT = 500;

/** Earlier lines, and the place in them that the arrow keys or a search have reached. */
export class History {
  lines: readonly string[];
  /** What Ctrl-R is looking for, while it is. */
  query: string | undefined;
  found = true;
  #index: number;
  #draft = '';

  constructor(lines: readonly string[]) {
    this.lines = lines;
    this.#index = lines.length;
  }

  add(line: string): void {
    if (/^\S/.test(line) && line !== this.lines.at(-1)) this.lines = [...this.lines.slice(1 - KEPT), line];
    this.#index = this.lines.length;
  }

  /** The line one older or newer than `current`. */
  step(direction: -1 | 1, current: string): string {
    if (this.#index === this.lines.length) this.#draft = current;
    this.#index = Math.min(Math.max(this.#index + direction, 0), this.lines.length);
    return this.lines[this.#index] ?? this.#draft;
  }

  /** The newest line with the query that is no newer than the present one or, with `older`, before it. */
  search(query: string, older: boolean): string | undefined {
    this.query = query;
    const index = query ? this.lines.findLastIndex((line, i) => i <= this.#index - +older && line.includes(query)) : -1;
    this.found = index >= 0 || query === '';
    if (index >= 0) this.#index = index;
    return this.lines[index];
  }
}
