import { directoriesOf, type Snapshot } from '../store/entries.ts';

/** For each directory that is gone, the one to which most of its files went. `parts` hold the files that are left. */
export function movedDirectories(
  renames: ReadonlyMap<string, string>,
  parts: readonly Snapshot[],
): Map<string, string> {
  const remaining = directoriesOf(renames.size > 0 ? parts.flatMap((files) => [...files.keys()]) : []);
  const votes = new Map<string, Map<string, number>>();
  for (const paths of renames) {
    const [from, to] = paths.map((path) => path.split('/').slice(0, -1));
    while (from.length > 0 && !remaining.has(from.join('/'))) {
      const counts = votes.get(from.join('/')) ?? new Map<string, number>();
      votes.set(from.join('/'), counts.set(to.join('/'), (counts.get(to.join('/')) ?? 0) + 1));
      if (from.pop() !== to.pop()) break;
    }
  }
  const moves = new Map<string, string>();
  for (const [from, counts] of votes) {
    const [[to, most], second] = [...counts].sort(([, a], [, b]) => b - a);
    if (most !== second?.[1]) moves.set(from, to);
  }
  return moves;
}
