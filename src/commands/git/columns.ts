// `--column`: a list of names, side by side.

import type { Repository } from './repository.ts';
import { lines, padTo, visibleWidth } from './wording.ts';

export const COLUMN_OPTION = {
  value: 'STYLE',
  implied: '',
  help: 'list in columns: row, dense, always or never',
} as const;

/**
 * Gathers the layout's words from `column.ui`, `column.TOPIC` and the option. Returns nothing where columns are off.
 */
export function columnStyle(
  repo: Repository,
  topic: string,
  given: string | undefined,
  isOff: boolean,
): string[] | undefined {
  const configured = ['ui', topic].flatMap((name) => repo.config.all(`column.${name}`));
  const parts = [...configured, ...(given === undefined ? [] : [`always ${given}`])].map((text) => text.split(/[ ,]+/));
  const isWhen = (word: string): boolean => /^(always|never|auto)$/.test(word);
  const words = parts.flatMap((part) =>
    part.some(isWhen) || !part.some((word) => /^(row|column|plain)$/.test(word)) ? part : ['always', ...part],
  );
  const when = words.findLast(isWhen);
  return !isOff && (when === 'always' || (when === 'auto' && repo.proc.fds.find(1)?.terminal)) ? words : undefined;
}

export const terminalWidth = ({ proc }: Repository): number =>
  Number(proc.env.get('COLUMNS')) || (proc.fds.find(1)?.terminal?.columns ?? 80);

export function formatColumns(
  repo: Repository,
  cells: readonly string[],
  style: readonly string[] | undefined,
  { indent = '', padding = 1 } = {},
): string {
  const layout = style?.findLast((word) => /^(row|column|plain)$/.test(word));
  if (!style || layout === 'plain' || cells.length === 0) return lines(cells, (cell) => indent + cell);
  const room = terminalWidth(repo) - 1 - indent.length;
  const widest = (some: readonly string[]): number =>
    some.reduce((most, cell) => Math.max(most, visibleWidth(cell)), 0);
  const cellWidth = widest(cells) + padding;
  const tableOf = (count: number, height = Math.ceil(cells.length / count)): string[][] =>
    Array.from({ length: count }, (_, x) =>
      cells.filter((_cell, at) => (layout === 'row' ? at % count : Math.floor(at / height)) === x),
    );
  let table = tableOf(Math.max(1, Math.floor(room / cellWidth)));
  const isDense = style.findLast((word) => word.endsWith('dense')) === 'dense';
  for (let height = table[0].length - 1; isDense && height > 0; height--) {
    const shorter = tableOf(Math.ceil(cells.length / height), height);
    if (shorter.reduce((sum, column) => sum + widest(column) + padding, 0) > room) break;
    table = shorter;
  }
  const widths = table.map((column) => (isDense ? widest(column) + padding : cellWidth));
  return lines(table[0].keys(), (y) => {
    const row = table.flatMap((column) => column[y] ?? []);
    return indent + lines(row.entries(), ([x, cell]) => (x < row.length - 1 ? padTo(cell, widths[x]) : cell), '');
  });
}
