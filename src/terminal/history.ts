const KEPT = 500;

/** Earlier lines, and the place in them that the arrow keys or a search have reached. */
export class History {
  lines: readonly string[];
  /** The text that Ctrl-R is looking for. It is `undefined` outside a search. */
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

  /**
   * Finds the newest line that holds the query, going back from the present line or, with `older`, from the line
   * before.
   */
  search(query: string, older: boolean): string | undefined {
    this.query = query;
    const newest = older ? this.#index - 1 : this.#index;
    const index = query ? this.lines.findLastIndex((line, i) => i <= newest && line.includes(query)) : -1;
    this.found = index >= 0 || query === '';
    if (index >= 0) this.#index = index;
    return this.lines[index];
  }
}
