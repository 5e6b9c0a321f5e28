// Ranges of lines, as `-L` names them, and their history.

import { loadPattern } from '../../../kernel/command/pattern.ts';
import type { Task } from '../../../kernel/index.ts';
import { UsageError } from '../../../kernel/index.ts';
import type { Change } from '../../../text/diff/index.ts';
import { formatUnifiedLines, hunkOf, oldSide } from '../../../text/diff/index.ts';
import { withoutNewline } from '../../../text/lines.ts';
import { plural } from '../../../text/sizes.ts';
import type { Delta } from '../diff/deltas.ts';
import { compareTrees } from '../diff/deltas.ts';
import { headingsOf } from '../diff/headings.ts';
import { plainChanges } from '../diff/lines.ts';
import { findRenames } from '../diff/renames.ts';
import { fatal } from '../errors.ts';
import type { Repository } from '../repository.ts';
import type { Commit } from '../store/commits.ts';
import { linesOf } from '../store/contents.ts';
import { pathsOf } from '../store/entries.ts';
import type { ObjectStore } from '../store/objects.ts';
import { entryAt } from '../store/trees.ts';
import { pathFromTop } from '../work/pathspec.ts';
import type { WalkedCommit } from './visits.ts';

/** The first and the last line of `START,END`, where each may be a number or `/REGEX/`, or of `:FUNCTION`. */
export function* parseRange(repo: Repository, text: string, path: string, texts: readonly string[]): Task<number[]> {
  function* search(source: string, from: number, test: (line: string) => unknown = Boolean): Task<number> {
    const pattern = yield* loadPattern(repo.proc, source, { dialect: 'basic' });
    const found = texts.findIndex((line, at) => at >= from && test(line) && pattern.test(line));
    if (found < 0) throw fatal(`-L parameter '${source}' starting at line ${from + 1}: no match`);
    return found + 1;
  }
  if (/^\^?:/.test(text)) {
    const headingOf = yield* headingsOf(repo, path);
    const start = yield* search(text.replace(/^\^?:/, ''), 0, headingOf);
    const next = texts.findIndex((line, at) => at >= start && headingOf(line));
    return [start, next < 0 ? texts.length : next];
  }
  const [whole, from, first, sign, to, last] =
    /^(?:(\d*)|\^?\/(.+?)\/)(?:,(?:([-+]?)(\d*)|\/(.+)\/))?$/.exec(text) ?? [];
  if (!whole) throw new UsageError(`-L takes START,END, START,+COUNT or :FUNCTION, not '${text}'`);
  const start = first ? yield* search(first, 0) : Number(from || 1);
  if (start === 0 || to === '0') throw fatal('-L invalid line number: 0');
  if (start > texts.length) throw fatal(`file ${path} has only ${plural(texts.length, 'line')}`);
  let end = Number(to || texts.length);
  if (last) end = yield* search(last, start);
  else if (sign) end = start + (sign === '-' ? -1 : 1) * (Number(to) - 1);
  return [start, end].sort((a, b) => a - b);
}

/** From a first line, counted from 0, up to but not including another. */
type Range = readonly [start: number, end: number];

/** The ranges that are followed, by path. */
type Followed = ReadonlyMap<string, readonly Range[]>;

function joined(ranges: readonly Range[]): Range[] {
  const result: Range[] = [];
  for (const [start, end] of ranges.filter(([from, to]) => from < to).sort((a, b) => a[0] - b[0])) {
    const last = result.at(-1);
    if (last && start <= last[1]) result[result.length - 1] = [last[0], Math.max(last[1], end)];
    else result.push([start, end]);
  }
  return result;
}

/** Where some ranges were in the old version of a file, and the patch of those that have changed. */
function* traceRanges(
  objects: ObjectStore,
  { before, after, path, oldPath }: Delta,
  ranges: readonly Range[],
): Task<{ earlier: Range[]; patch: string }> {
  const [oldLines, newLines] = yield* linesOf(objects, [before, after]);
  const changes = yield* plainChanges(oldLines, newLines);
  const shifted = (line: number, passed: Change | undefined): number =>
    line + (passed ? passed.oldEnd - passed.newEnd : 0);
  const earlier: Range[] = [];
  let patch = '';
  for (const [start, end] of ranges) {
    const own = changes.filter(({ newStart, newEnd }) => newStart < end && newEnd > start);
    const passed = changes.findLast(({ newEnd }) => newEnd <= start);
    const from = own[0]?.newStart <= start ? own[0].oldStart : shifted(start, passed);
    const last = own.at(-1);
    earlier.push([from, last && last.newEnd >= end ? last.oldEnd : shifted(end, last ?? passed)]);
    if (!last) continue;
    const clipped = own.map((change) => ({
      ...change,
      newStart: Math.max(start, change.newStart),
      newEnd: Math.min(end, change.newEnd),
    }));
    const hunk = hunkOf(oldLines, newLines, clipped, from, earlier[earlier.length - 1][1]);
    const count = oldSide(hunk).length;
    patch += `@@ -${from === 0 && count === 0 ? 0 : from + 1},${count} +${start + 1},${end - start} @@\n${formatUnifiedLines(hunk.lines)}`;
  }
  return {
    earlier,
    patch:
      patch &&
      `diff --git a/${oldPath} b/${path}\n--- ${before ? `a/${oldPath}` : '/dev/null'}\n+++ b/${path}\n${patch}`,
  };
}

function* traceToParent(
  objects: ObjectStore,
  commit: Commit,
  parent: string | undefined,
  followed: Followed,
): Task<{ earlier: Followed; patch: string }> {
  let deltas = yield* compareTrees(objects, parent, commit.oid);
  if (deltas.some(({ path, status }) => status === 'A' && followed.has(path)))
    deltas = yield* findRenames(objects, deltas);
  const earlier = new Map<string, readonly Range[]>();
  let patch = '';
  for (const path of pathsOf(followed)) {
    const [delta, ranges = []] = [deltas.find((one) => one.path === path), followed.get(path)];
    const traced = delta ? yield* traceRanges(objects, delta, ranges) : { earlier: ranges, patch: '' };
    if (joined(traced.earlier).length > 0) earlier.set(delta?.oldPath ?? path, joined(traced.earlier));
    patch += traced.patch;
  }
  return { earlier, patch };
}

/**
 * Keeps the commits that change some ranges of lines. They must come children first, from the commit that the ranges
 * refer to.
 */
export function* followLines(
  repo: Repository,
  stops: readonly WalkedCommit[],
  typed: readonly string[],
): Task<WalkedCommit[]> {
  const { objects } = repo;
  const waiting = new Map<string, Map<string, readonly Range[]>>();
  function handOn(oid: string, followed: Followed): void {
    const all = waiting.get(oid) ?? new Map<string, readonly Range[]>();
    for (const [path, ranges] of followed) all.set(path, joined([...(all.get(path) ?? []), ...ranges]));
    waiting.set(oid, all);
  }
  for (const text of stops.length > 0 ? typed : []) {
    const [, range, name] = /^(\^?:(?:[^:\\]|\\.)+|(?:\/(?:[^/\\]|\\.)*\/|[^:/])*):(.+)$/.exec(text) ?? [];
    if (!name) throw fatal(`-L argument not 'start,end:file' or ':funcname:file': ${text}`);
    const path = pathFromTop(repo, name);
    const entry = entryAt(objects, stops[0].commit.tree, path);
    if (!entry) throw fatal(`There is no path ${path} in the commit`);
    const texts = (yield* linesOf(objects, [entry]))[0].map(withoutNewline);
    const [first, last] = yield* parseRange(repo, range, path, texts);
    handOn(stops[0].commit.oid, new Map([[path, [[first - 1, Math.min(last, texts.length)]]]]));
  }
  const kept: WalkedCommit[] = [];
  for (const stop of stops) {
    const followed = waiting.get(stop.commit.oid);
    if (!followed?.size) continue;
    const { parents } = stop.commit;
    const traces = [];
    for (const parent of parents.length > 0 ? parents : [undefined])
      traces.push({ parent, ...(yield* traceToParent(objects, stop.commit, parent, followed)) });
    const same = traces.find(({ patch }) => !patch);
    for (const { parent, earlier } of same ? [same] : traces) if (parent) handOn(parent, earlier);
    if (!same) kept.push({ ...stop, lineChanges: parents.length > 1 ? '' : traces[0].patch });
  }
  return kept;
}
