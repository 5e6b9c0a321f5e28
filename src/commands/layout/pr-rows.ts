// One row of pr's columns. As in GNU's, blanks become tabs wherever two or more reach a tab stop.
import { CommandError } from '../../kernel/index.ts';

export interface RowLayout {
  readonly columns: number;
  readonly indent: number;
  readonly width: number;
  readonly separator: string | undefined;
  /** Whether cells are cut and padded to one width. */
  readonly aligned: boolean;
}

const nextStop = (column: number): number => column + 8 - (column % 8);

function blanksAsTabs(run: string, start: number): string {
  const end = start + run.length;
  let [tabs, column] = ['', start];
  for (; end - column > 1 && nextStop(column) <= end; column = nextStop(column)) tabs += '\t';
  return tabs + ' '.repeat(end - column);
}

export function layOutRow(cells: string[], { columns, indent, width, separator = ' ', aligned }: RowLayout): string {
  const margin = ' '.repeat(indent);
  if (!aligned) return margin + cells.join(separator);
  const cellWidth = Math.floor((width - (columns - 1) * separator.length) / columns);
  if (cellWidth < 1) throw new CommandError('page width too narrow');
  const fitted = cells.map((cell, i) => {
    const text = cell
      .slice(0, cellWidth)
      .split('\t')
      .reduce((done, piece) => done.padEnd(nextStop(done.length)) + piece)
      .slice(0, cellWidth);
    return i < cells.length - 1 ? text.padEnd(cellWidth) : text.replace(/ +$/, '');
  });
  return (margin + fitted.join(separator)).replace(/ +/g, blanksAsTabs);
}
