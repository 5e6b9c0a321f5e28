// Which commit each line of a file comes from.

import type { Task } from '../../../kernel/index.ts';
import type { Change } from '../../../text/diff/index.ts';
import { compareTrees } from '../diff/deltas.ts';
import { diffContents } from '../diff/lines.ts';
import { findRenames } from '../diff/renames.ts';
import type { Commit } from '../store/commits.ts';
import { contentsOf, linesOf } from '../store/contents.ts';
import { type GitEntry, TREE } from '../store/entries.ts';
import type { ObjectStore } from '../store/objects.ts';
import { entryAt } from '../store/trees.ts';

export interface LineOrigin {
  readonly commit: Commit;
  readonly path: string;
  /** The line's place in that commit, from 0. */
  readonly line: number;
  /** The line's number in the file that is blamed, from 1. */
  readonly number: number;
  /** The parent commit that has the file, and the file's path there. */
  readonly previous?: { readonly oid: string; readonly path: string };
}

/** Lines in a row. They start at `final` in the file being blamed, and at `here` in a suspect's version. */
interface LineRun {
  readonly final: number;
  readonly here: number;
  readonly count: number;
}

/** A version of the file, with the lines that no newer commit has changed, in the order of their place here. */
interface Suspect {
  readonly commit: Commit;
  readonly path: string;
  readonly entry: GitEntry;
  readonly held: readonly LineRun[];
}

interface Tracing {
  readonly normalize?: (line: string) => string;
  /** Commits that get no blame. A line that one of them changed is traced on as the line that it replaced. */
  readonly ignored: ReadonlySet<string>;
  readonly firstParent: boolean;
}

const NO_LINES: readonly LineRun[] = [];
/** About what tracing takes for one line. */
const ORIGIN_BYTES = 200;

function* versionIn(
  objects: ObjectStore,
  parent: Commit,
  { commit, path }: Suspect,
): Task<[string, GitEntry | undefined]> {
  const entry = entryAt(objects, parent.tree, path);
  if (entry) return [path, entry];
  const delta = (yield* findRenames(objects, yield* compareTrees(objects, parent.tree, commit.tree))).find(
    (one) => one.path === path,
  );
  return [delta?.oldPath ?? path, delta?.before];
}

/** Splits a suspect's lines into those that its parent has too, with their place there, and those that it changed. */
function divide(
  held: readonly LineRun[],
  changes: readonly Change[],
  isIgnored: boolean,
): { passed: LineRun[]; kept: LineRun[] } {
  const passed: LineRun[] = [];
  const kept: LineRun[] = [];
  let next = 0;
  for (const run of held) {
    for (let { final, here, count: left } = run; left > 0; ) {
      while (next < changes.length && changes[next].newStart <= here) next++;
      const { oldStart = 0, oldEnd = 0, newStart = 0, newEnd = 0 } = changes[next - 1] ?? {};
      let count = 1;
      if (here >= newEnd) {
        count = Math.min(left, (changes[next]?.newStart ?? Infinity) - here);
        passed.push({ final, here: here + oldEnd - newEnd, count });
      } else if (isIgnored && oldStart < oldEnd) {
        passed.push({ final, here: Math.min(oldStart + here - newStart, oldEnd - 1), count });
      } else {
        count = Math.min(left, newEnd - here);
        kept.push({ final, here, count });
      }
      final += count;
      here += count;
      left -= count;
    }
  }
  return { passed, kept };
}

/** The origin of each line of a file, which is `entry` at `path` in `commit`. */
export function* traceLines(
  objects: ObjectStore,
  commit: Commit,
  path: string,
  entry: GitEntry,
  { normalize, ignored, firstParent }: Tracing,
): Task<LineOrigin[]> {
  const { proc } = objects;
  const [{ length }] = yield* linesOf(objects, [entry]);
  proc.reserve(length * ORIGIN_BYTES);
  const origins = new Array<LineOrigin>(length);
  const suspects: Suspect[] = [{ commit, path, entry, held: [{ final: 0, here: 0, count: length }] }];
  for (let suspect = suspects.pop(); suspect; suspect = suspects.pop()) {
    let { held } = suspect;
    let previous: LineOrigin['previous'];
    for (const oid of suspect.commit.parents.slice(0, firstParent ? 1 : undefined)) {
      const parent = objects.commit(oid);
      const [oldPath, old] = yield* versionIn(objects, parent, suspect);
      if (!old || old.mode === TREE) continue;
      previous ??= { oid, path: oldPath };
      let division = { passed: held, kept: NO_LINES };
      if (old.oid !== suspect.entry.oid) {
        const contents = yield* contentsOf(objects, [old, suspect.entry]);
        const { changes } = yield* diffContents(objects, contents, { normalize });
        division = divide(held, changes, ignored.has(suspect.commit.oid));
      }
      if (division.passed.length > 0)
        suspects.push({ commit: parent, path: oldPath, entry: old, held: division.passed });
      held = division.kept;
      if (held.length === 0) break;
    }
    for (const { final, here, count } of held) {
      for (let i = 0; i < count; i++) {
        origins[final + i] = {
          commit: suspect.commit,
          path: suspect.path,
          line: here + i,
          number: final + i + 1,
          previous,
        };
        if (proc.due()) yield;
      }
    }
    if (proc.due(16)) yield;
  }
  return origins;
}
