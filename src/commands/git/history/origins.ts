// Which commit each line of a file comes from.

import type { Task } from '../../../kernel/index.ts';
import { compareTrees, findRenames } from '../diff/deltas.ts';
import { readableChanges } from '../diff/lines.ts';
import { linesOf } from '../store/contents.ts';
import type { Commit, ObjectStore } from '../store/objects.ts';
import { type Entry, entryAt, TREE } from '../store/trees.ts';

export interface Origin {
  readonly commit: Commit;
  readonly path: string;
  /** The line's place in that commit, from 0. */
  readonly line: number;
  /** Its place in the end, from 1. */
  readonly number: number;
  /** The version before it. */
  readonly previous?: { readonly oid: string; readonly path: string };
}

/** A version of the file, with the lines that it must answer for: their place in the end, and their place here. */
interface Suspect {
  readonly commit: Commit;
  readonly path: string;
  readonly entry: Entry;
  held: [final: number, here: number][];
}

interface Tracing {
  readonly normalize?: (line: string) => string;
  /** A line that one of these changed counts as the line at the same place in the block that it replaced. */
  readonly ignored: ReadonlySet<string>;
  readonly firstParent: boolean;
}

/** About what tracing takes for one line. */
const ORIGIN_BYTES = 200;

function* versionIn(
  objects: ObjectStore,
  parent: Commit,
  { commit, path }: Suspect,
): Task<[string, Entry | undefined]> {
  const entry = entryAt(objects, parent.tree, path);
  if (entry) return [path, entry];
  const delta = (yield* findRenames(objects, yield* compareTrees(objects, parent.tree, commit.tree))).find(
    (one) => one.path === path,
  );
  return [delta?.oldPath ?? path, delta?.before];
}

export function* traceLines(
  objects: ObjectStore,
  commit: Commit,
  path: string,
  entry: Entry,
  { normalize, ignored, firstParent }: Tracing,
): Task<Origin[]> {
  const [finalLines] = yield* linesOf(objects, [entry]);
  const origins: Origin[] = [];
  const { proc } = objects;
  const held: Suspect['held'] = [];
  proc.reserve(finalLines.length * ORIGIN_BYTES);
  for (const at of finalLines.keys()) {
    held.push([at, at]);
    origins.push({ commit, path, line: at, number: at + 1 });
    if (proc.due()) yield;
  }
  const suspects: Suspect[] = [{ commit, path, entry, held }];
  for (let suspect = suspects.pop(); suspect; suspect = suspects.pop()) {
    let previous: Origin['previous'];
    for (const parent of suspect.commit.parents
      .slice(0, firstParent ? 1 : undefined)
      .map((oid) => objects.commit(oid))) {
      const [oldPath, old] = yield* versionIn(objects, parent, suspect);
      if (!old || old.mode === TREE) continue;
      previous ??= { oid: parent.oid, path: oldPath };
      const [oldLines, newLines] =
        old.oid === suspect.entry.oid ? [[], []] : yield* linesOf(objects, [old, suspect.entry]);
      const changes = yield* readableChanges(oldLines, newLines, { normalize });
      const [passed, kept]: Suspect['held'][] = [[], []];
      let next = 0;
      for (const [final, here] of suspect.held) {
        while (changes[next]?.newStart <= here) next++;
        const { oldStart = 0, oldEnd = 0, newStart = 0, newEnd = 0 } = changes[next - 1] ?? {};
        if (here < newEnd && oldStart < oldEnd && ignored.has(suspect.commit.oid))
          passed.push([final, Math.min(oldStart + here - newStart, oldEnd - 1)]);
        else if (here < newEnd) kept.push([final, here]);
        else passed.push([final, here + oldEnd - newEnd]);
        if (proc.due()) yield;
      }
      suspect.held = kept;
      if (passed.length > 0) suspects.push({ commit: parent, path: oldPath, entry: old, held: passed });
    }
    for (const [final, line] of suspect.held) {
      origins[final] = { commit: suspect.commit, path: suspect.path, line, number: final + 1, previous };
      if (proc.due()) yield;
    }
    if (proc.due(200)) yield;
  }
  return origins;
}
