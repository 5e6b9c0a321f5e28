// Counts of changes: `--stat`, `--numstat`, `--shortstat` and `--summary`.

import type { Hunk } from '../../../text/diff/index.ts';
import { plural } from '../../../text/sizes.ts';
import { displayWidth } from '../../../text/width.ts';
import type { Paint } from '../colors.ts';
import { COLORS } from '../colors.ts';
import type { Repository } from '../repository.ts';
import { lines, octal } from '../wording.ts';
import type { Delta } from './deltas.ts';
import { isPair } from './deltas.ts';

export interface Tally {
  readonly name: string;
  readonly added: number;
  readonly deleted: number;
  /** A binary file's sizes before and after. */
  readonly sizes?: readonly number[];
  readonly unmerged?: boolean;
}

export function countLines(hunks: readonly Hunk[]): { added: number; deleted: number } {
  const count = (wanted: string): number =>
    hunks.reduce((sum, hunk) => sum + hunk.lines.filter(({ mark }) => mark === wanted).length, 0);
  return { added: count('+'), deleted: count('-') };
}

/** A file's name in a table. For a rename it is like `dir/{old => new}/file`. */
export function labelOf(repo: Repository, { oldPath, path }: Pick<Delta, 'oldPath' | 'path'>): string {
  if (oldPath === path) return repo.quote(path);
  if (repo.quote(oldPath + path)[0] === '"') return `${repo.quote(oldPath)} => ${repo.quote(path)}`;
  let [head, tail] = [0, 0];
  for (let i = 0; i < path.length && oldPath[i] === path[i]; i++) if (path[i] === '/') head = i + 1;
  const room = Math.min(oldPath.length, path.length) - Math.max(0, head - 1);
  for (let i = 1; i <= room && oldPath.at(-i) === path.at(-i); i++) if (path.at(-i) === '/') tail = i;
  const middle = [oldPath, path].map((name) => name.slice(head, name.length - tail)).join(' => ');
  return head + tail > 0 ? `${path.slice(0, head)}{${middle}}${path.slice(path.length - tail)}` : middle;
}

export const formatNumstat = (tallies: readonly Tally[], end = '\n'): string =>
  lines(tallies, ({ name, added, deleted, sizes }) => `${sizes ? '-\t-' : `${added}\t${deleted}`}\t${name}`, end);

export function formatTotals(tallies: readonly Tally[]): string {
  const [added, deleted] = (['added', 'deleted'] as const).map((key) =>
    tallies.reduce((sum, tally) => sum + tally[key], 0),
  );
  const files = tallies.filter(({ unmerged }) => !unmerged).length;
  const parts = [
    `${plural(files, 'file')} changed`,
    files && (added || !deleted) && `${plural(added, 'insertion')}(+)`,
    files && (deleted || !added) && `${plural(deleted, 'deletion')}(-)`,
  ];
  return ` ${parts.filter(Boolean).join(', ')}\n`;
}

/**
 * The table of `--stat`. `sizes` limits its whole width, that of the names and of the bars, and the number of files.
 */
export function formatStat(
  all: readonly Tally[],
  sizes: Record<'columns' | 'name' | 'chart' | 'count', number>,
  paint: Paint,
): string {
  const { columns, name: longestName, chart: longestChart } = sizes;
  const tallies = all.slice(0, sizes.count);
  const widest = (measure: (tally: Tally) => number): number =>
    tallies.reduce((most, tally) => Math.max(most, measure(tally)), 0);
  const mostChanges = widest(({ added, deleted }) => added + deleted);
  const numberWidth = Math.max(
    `${mostChanges}`.length,
    widest(({ sizes }) => (sizes ? 3 : 0)),
  );
  const width = Math.max(columns, 22 + numberWidth);
  const room = width - numberWidth - 6;
  let nameWidth = Math.min(
    longestName,
    widest(({ name }) => displayWidth(name)),
  );
  const widestSizes = widest(({ sizes }) => (sizes ? 10 + sizes.join('').length : 0));
  let chartWidth = Math.max(
    mostChanges,
    widestSizes,
    widest(({ unmerged }) => (unmerged ? 4 : 0)),
  );
  chartWidth = Math.min(chartWidth, longestChart);
  if (nameWidth + chartWidth > room) {
    chartWidth = Math.min(chartWidth, Math.max(6, Math.floor((width * 3) / 8) - numberWidth - 6));
    if (nameWidth > room - chartWidth) nameWidth = room - chartWidth;
    else chartWidth = Math.min(longestChart, room - nameWidth);
  }
  const scale = (count: number): number => count && 1 + Math.floor((count * (chartWidth - 1)) / mostChanges);
  const bar = (color: string, sign: string, count: number): string =>
    count > 0 ? paint(color, sign.repeat(count)) : '';

  function chart({ added, deleted, sizes, unmerged }: Tally): string {
    if (unmerged) return 'Unmerged';
    if (sizes) return 'Bin'.padStart(numberWidth) + (sizes.some(Boolean) ? ` ${sizes.join(' -> ')} bytes` : '');
    let [pluses, minuses] = [added, deleted];
    if (chartWidth <= mostChanges) {
      const total = Math.max(scale(added + deleted), added && deleted ? 2 : 0);
      [pluses, minuses] =
        added < deleted ? [scale(added), total - scale(added)] : [total - scale(deleted), scale(deleted)];
    }
    return `${`${added + deleted}`.padStart(numberWidth)}${added + deleted ? ' ' : ''}${bar(COLORS.green, '+', pluses)}${bar(COLORS.red, '-', minuses)}`;
  }

  const rows = lines(tallies, (tally) => {
    const name =
      displayWidth(tally.name) > nameWidth
        ? `...${tally.name.slice(3 - nameWidth).replace(/^[^/]*(?=\/)/, '')}`
        : tally.name;
    return ` ${name}${' '.repeat(Math.max(0, nameWidth - displayWidth(name)))} | ${chart(tally)}`;
  });
  return rows + (all.length > tallies.length ? ' ...\n' : '') + formatTotals(all);
}

export function formatSummary(repo: Repository, delta: Delta): string {
  const { before, after } = delta;
  const name = labelOf(repo, delta);
  if (!before) return after ? ` create mode ${octal(after.mode)} ${name}\n` : '';
  if (!after) return ` delete mode ${octal(before.mode)} ${name}\n`;
  const modes = before.mode === after.mode ? '' : ` mode change ${octal(before.mode)} => ${octal(after.mode)}`;
  return isPair(delta)
    ? ` ${delta.status === 'R' ? 'rename' : 'copy'} ${name} (${delta.similarity}%)\n${modes && `${modes}\n`}`
    : modes && `${modes} ${name}\n`;
}
