// Fits cells into lines.

export interface NameCell {
  readonly width: number;
  /** Called in the order of printing. */
  render(): string;
}

const GAP = 2;
const MIN_COLUMN = 3;

/** The widths of as many columns as fit, each but the last with its gap. */
function fitColumns(cells: NameCell[], lineWidth: number, across: boolean): number[] {
  for (let count = Math.min(cells.length, Math.ceil(lineWidth / MIN_COLUMN)); count > 1; count--) {
    const rows = Math.ceil(cells.length / count);
    const widths = new Array<number>(count).fill(MIN_COLUMN);
    let total = count * MIN_COLUMN;
    const fits = cells.every(({ width }, index) => {
      const column = across ? index % count : Math.floor(index / rows);
      const growth = width + (column === count - 1 ? 0 : GAP) - widths[column];
      if (growth <= 0) return true;
      widths[column] += growth;
      total += growth;
      return total < lineWidth;
    });
    if (fits) return widths;
  }
  return [0];
}

function padding(from: number, to: number, tabSize: number): string {
  let text = '';
  for (let at = from; at < to; ) {
    const useTab = tabSize > 0 && Math.floor(to / tabSize) > Math.floor((at + 1) / tabSize);
    text += useTab ? '\t' : ' ';
    at += useTab ? tabSize - (at % tabSize) : 1;
  }
  return text;
}

export function* inColumns(cells: NameCell[], lineWidth: number, across: boolean, tabSize: number): Generator<string> {
  const widths = fitColumns(cells, lineWidth, across);
  const rows = Math.ceil(cells.length / widths.length);
  for (let row = 0; row < rows; row++) {
    let line = '';
    let end = 0;
    for (let column = 0, start = 0; column < widths.length; start += widths[column++]) {
      const cell = cells[across ? row * widths.length + column : column * rows + row];
      if (!cell) break;
      line += padding(end, start, tabSize) + cell.render();
      end = start + cell.width;
    }
    yield line;
  }
}

/** Fills lines, with `separator` and a space between cells. */
export function* inRuns(cells: NameCell[], lineWidth: number, separator: string): Generator<string> {
  let line = '';
  let used = -1;
  for (const cell of cells) {
    if (used >= 0 && used + cell.width + GAP >= lineWidth) {
      yield line + separator;
      line = '';
      used = -1;
    }
    line += (used < 0 ? '' : `${separator} `) + cell.render();
    used += cell.width + (used < 0 ? 1 : GAP);
  }
  if (used >= 0) yield line;
}
