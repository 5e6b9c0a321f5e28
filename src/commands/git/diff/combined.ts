// A merge's result against all its parents at once: `diff --cc`.

import type { Task } from '../../../kernel/index.ts';
import { withoutNewline } from '../../../text/lines.ts';
import type { Repository } from '../repository.ts';
import { contentsOf, isBinary, linesIn } from '../store/contents.ts';
import type { GitEntry } from '../store/entries.ts';
import { NO_OID } from '../store/objects.ts';
import { octal } from '../wording.ts';
import { plainChanges, readableChanges } from './lines.ts';

/**
 * A line of the merge's result, or a parent's line that the result lacks. `parents` has a bit for each parent that
 * differs there.
 */
interface Row {
  readonly text: string;
  readonly lost?: boolean;
  parents: number;
}

const CONTEXT = 3;

/**
 * Makes a list of rows for each line of the result, and one for its end: the removed lines before it, and then the
 * line.
 */
function* alignRows(parents: string[][], result: string[]): Task<Row[][]> {
  const kept = result.map((text) => ({ text, parents: 0 }));
  const lost: Row[][] = [...result, ''].map(() => []);
  for (const [n, parent] of parents.entries()) {
    for (const { oldStart, oldEnd, newStart, newEnd } of yield* readableChanges(parent, result)) {
      for (const row of kept.slice(newStart, newEnd)) row.parents |= 1 << n;
      const [earlier, added] = [lost[newStart], parent.slice(oldStart, oldEnd)];
      const share = (start: number, end?: number): Row[] =>
        earlier.slice(start, end).map((row) => ({ ...row, parents: row.parents | (1 << n) }));
      let done = 0;
      const merged = (yield* plainChanges(
        earlier.map(({ text }) => text),
        added,
      )).flatMap((change) => {
        const shared = share(done, change.oldStart);
        done = change.oldEnd;
        return [
          ...shared,
          ...earlier.slice(change.oldStart, done),
          ...added.slice(change.newStart, change.newEnd).map((text) => ({ text, lost: true, parents: 1 << n })),
        ];
      });
      lost[newStart] = [...merged, ...share(done)];
    }
  }
  return lost.map((rows, i) => (i < kept.length ? [...rows, kept[i]] : rows));
}

/** The ranges to show: changes with their context, but not where the result just takes one parent's side. */
function denseRanges(slots: Row[][], everyParent: number): [number, number][] {
  const contextStart = (at: number): number => (slots[at].some((row) => !row.lost && row.parents) ? at + 1 : at);
  const groups: number[][] = [];
  for (const [at, rows] of slots.entries()) {
    if (!rows.some((row) => row.parents)) continue;
    const group = groups.at(-1);
    if (group && at < contextStart(group[group.length - 1]) + CONTEXT) group.push(at);
    else groups.push([at]);
  }
  const ranges: [number, number][] = [];
  for (const group of groups) {
    const kinds = new Set(group.flatMap((at) => slots[at].flatMap((row) => row.parents || [])));
    if (kinds.size === 1 && !kinds.has(everyParent)) continue;
    const [start, end] = [Math.max(0, group[0] - CONTEXT), contextStart(group[group.length - 1]) + CONTEXT];
    const last = ranges.at(-1);
    if (last && start <= last[1]) last[1] = end;
    else ranges.push([start, end]);
  }
  return ranges;
}

export function* formatCombined(
  repo: Repository,
  path: string,
  parents: (GitEntry | undefined)[],
  result: GitEntry | undefined,
): Task<string> {
  const { objects } = repo;
  const shortId = (entry?: GitEntry): string => objects.abbreviate(entry && !entry.blocks ? entry.oid : NO_OID);
  const modes = parents.map((entry) => octal(entry?.mode ?? 0));
  let event = '';
  if (!result) event = `deleted file mode ${modes}\n`;
  else if (!parents.some(Boolean)) event = `new file mode ${octal(result.mode)}\n`;
  const header = `diff --cc ${repo.quote(path)}\nindex ${parents.map(shortId)}..${shortId(result)}\n${event}`;
  const contents = yield* contentsOf(objects, [result, ...parents]);
  if (contents.some(isBinary)) return `${header}Binary files differ\n`;
  const [resultLines, ...parentLines] = yield* linesIn(objects, contents);
  const slots = yield* alignRows(parentLines, resultLines);
  const fence = '@'.repeat(parents.length + 1);
  const sides = [
    ...parents.map((_, n) => (row: Row) => !!row.lost === ((row.parents & (1 << n)) !== 0)),
    (row: Row) => !row.lost,
  ];
  const starts = sides.map(() => 1);
  let [body, done] = ['', 0];
  for (const [start, end] of denseRanges(slots, 2 ** parents.length - 1)) {
    const [skipped, rows] = [slots.slice(done, start).flat(), slots.slice(start, end).flat()];
    const ranges = sides.map((has, n) => {
      const [first, count] = [starts[n] + skipped.filter(has).length, rows.filter(has).length];
      starts[n] = first + count;
      return `${n < parents.length ? '-' : '+'}${first},${count}`;
    });
    const heading = skipped
      .findLast((row) => !row.lost && /^[a-z_$]/i.test(row.text))
      ?.text.slice(0, 40)
      .trimEnd()
      .slice(0, -1);
    body += `${fence} ${ranges.join(' ')} ${fence}${heading ? ` ${heading}` : ''}\n`;
    for (const row of rows) {
      const sign = row.lost ? '-' : '+';
      body += `${parents.map((_, n) => (row.parents & (1 << n) ? sign : ' ')).join('')}${withoutNewline(row.text)}\n`;
    }
    done = end;
  }
  return body || result?.blocks
    ? `${header}--- ${repo.quote(`a/${path}`)}\n+++ ${result ? repo.quote(`b/${path}`) : '/dev/null'}\n${body}`
    : '';
}
