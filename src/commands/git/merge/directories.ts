import { ancestorsOf } from '../../../fs/paths.ts';
import type { Snapshot } from '../store/trees.ts';

/** For each directory that is gone, the one to which most of its files went. */
export function movedDirectories(renames: ReadonlyMap<string, string>, files: Snapshot): Map<string, string> {
  const remaining = new Set(renames.size > 0 ? [...files.keys()].flatMap(ancestorsOf) : []);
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
