// The lines that `log --graph` draws beside commits.

type RowKind = 'plain' | 'merge' | 'collapse';
const NONE = -1;

/** Lays commits out in columns. A column stands for the commit that its line leads to, and is two cells wide. */
export class Graph {
  #commit = '';
  #parents: readonly string[] = [];
  #before: string[] = [];
  #after: string[] = [];
  /** For each cell, the column in which the line that passes through it must end up. */
  #targets: number[] = [];
  #drawnTargets: number[] = [];
  #index = 0;
  /** Which way a merge's lines lean: 0 where its first parent lies to its left, and otherwise 1. */
  #lean = NONE;
  #addedEdges = 0;
  #last = { kind: 'plain' as RowKind, index: 0, addedEdges: 0 };
  width = 0;

  /** Moves on to the next commit. */
  place(commit: string, parents: readonly string[]): void {
    this.#last = { kind: this.#last.kind, index: this.#index, addedEdges: this.#addedEdges };
    [this.#commit, this.#parents, this.#before, this.#after] = [commit, parents, this.#after, []];
    this.#targets = new Array(2 * (this.#before.length + parents.length)).fill(NONE);
    [this.width, this.#addedEdges, this.#lean] = [0, 0, NONE];
    this.#index = this.#columns().indexOf(commit);
    for (const column of this.#columns()) {
      if (column !== commit) this.#route(column, false);
      else if (parents.length === 0) this.width += 2;
      else for (const parent of parents) this.#route(parent, parents.length > 1);
    }
    while (this.#targets.length > 1 && this.#targets.at(-1) === NONE) this.#targets.pop();
  }

  /** The row for a blank line before the commit. */
  gap(): string {
    this.#last.kind = 'plain';
    return '| '.repeat(this.#before.length).padEnd(this.width);
  }

  /** The row for any line after the commit's own rows. */
  get filler(): string {
    return '| '.repeat(this.#after.length).padEnd(this.width);
  }

  /** The commit's row, with those that make room for it before and those that lead to its parents after. */
  draw(mark: string): { lead: string[]; rows: string[] } {
    const dashes = this.#parents.length > 2 ? 2 * (this.#parents.length + this.#lean - 3) : 0;
    const lead = Array.from({ length: this.#index < this.#before.length - 1 ? dashes : 0 }, (_, row) =>
      this.#widenRow(row),
    );
    if (lead.length > 0) this.#last.kind = 'plain';
    const rows = [this.#commitRow(mark + (dashes > 0 ? '.'.padStart(dashes, '-') : ''))];
    this.#last.kind = this.#parents.length > 1 ? 'merge' : 'plain';
    if (this.#parents.length > 1) rows.push(this.#mergeRow());
    while (this.#targets.some((target, cell) => target !== NONE && target !== cell >> 1)) {
      rows.push(this.#collapseRow());
      this.#last.kind = 'collapse';
    }
    const pad = (row: string): string => row.padEnd(this.width);
    return { lead: lead.map(pad), rows: rows.map(pad) };
  }

  #columns(): string[] {
    return this.#before.includes(this.#commit) ? this.#before : [...this.#before, this.#commit];
  }

  #route(commit: string, fromMerge: boolean): void {
    if (!this.#after.includes(commit)) this.#after.push(commit);
    const target = this.#after.indexOf(commit);
    let cell = this.width;
    if (fromMerge && this.#lean === NONE) {
      const distance = this.#index - target;
      this.#lean = distance > 0 ? 0 : 1;
      this.#addedEdges = this.#parents.length + this.#lean - 2;
      if (distance > 0) cell -= Math.max(1, 2 * distance - 3);
      else this.width += 2;
    } else if (this.#addedEdges > 0 && this.#targets[cell - 2] === target) {
      cell -= 2;
      this.#addedEdges = -1;
    } else this.width += 2;
    this.#targets[cell] = target;
  }

  #widenRow(row: number): string {
    const slants = (i: number): boolean =>
      i > this.#index && (row > 0 || (this.#last.kind === 'merge' && this.#last.index < i));
    const otherCell = (i: number): string => (slants(i) ? '\\ ' : '| ');
    return this.#before.map((_, i) => (i === this.#index ? `|${' '.repeat(row)} ` : otherCell(i))).join('');
  }

  #commitRow(mark: string): string {
    const { kind, index, addedEdges } = this.#last;
    const edge = (i: number): string => {
      if (i > this.#index && this.#addedEdges > 0)
        return this.#addedEdges > 1 || (kind === 'merge' && addedEdges > 0 && index < i) ? '\\' : '|';
      return kind === 'collapse' && this.#drawnTargets[2 * i + 1] === i && (this.#targets[2 * i] ?? NONE) < i
        ? '/'
        : '|';
    };
    return this.#columns()
      .map((_, i) => `${i === this.#index ? mark : edge(i)} `)
      .join('');
  }

  #mergeRow(): string {
    const firstParent = this.#before.indexOf(this.#parents[0]);
    const fan = this.#parents.map(
      (_, n) => ['/', '|'][n + this.#lean] ?? (this.#addedEdges > 0 || n < this.#parents.length - 1 ? '\\ ' : '\\'),
    );
    return this.#columns()
      .map((_, i) => {
        if (i === this.#index) return fan.join('') + (this.#addedEdges === 0 ? ' ' : '');
        if (i > this.#index) return this.#addedEdges > 0 ? '\\ ' : '| ';
        if (this.#lean === 0 && i === this.#index - 1) return '|';
        return firstParent >= 0 && firstParent < i ? '|_' : '| ';
      })
      .join('');
  }

  /**
   * Draws a row in which lines move one cell left, towards their columns. One of them may run sideways, across others.
   */
  #collapseRow(): string {
    const cells = this.#targets.map(() => NONE);
    let level: { end: number; target: number } | undefined;
    for (const [cell, target] of this.#targets.entries()) {
      if (target === NONE) continue;
      if (target * 2 === cell) cells[cell] = target;
      else if (cells[cell - 1] !== target) {
        const end = cells[cell - 1] === NONE ? cell : cell - 1;
        cells[end - 1] = target;
        for (let at = target * 2 + 3; !level && at < cell - 2; at += 2) cells[at] = target;
        level ??= { end, target };
      }
    }
    this.#drawnTargets = [...cells];
    if (cells.at(-1) === NONE) cells.pop();
    this.#targets = [...cells];
    let ranLevel = false;
    return cells
      .map((target, cell) => {
        if (target === NONE || target * 2 === cell) return target === NONE ? ' ' : '|';
        const isLevel = target === level?.target && cell !== level.end - 1;
        if (isLevel ? cell !== target * 2 + 3 : ranLevel && cell < (level?.end ?? 0)) this.#targets[cell] = NONE;
        ranLevel ||= isLevel;
        return isLevel ? '_' : '/';
      })
      .join('');
  }
}
