import type { OptionValues, Task } from '../../../kernel/index.ts';
import { failure } from '../errors.ts';
import type { Repository } from '../repository.ts';
import { type Entry, pathsOf, type Snapshot, sameEntry } from '../store/trees.ts';
import { readWorking } from './files.ts';
import { Pathspec } from './pathspec.ts';
import { overwrite } from './update.ts';

/** The paths in the index or a snapshot that the operands match. Each operand must match one. */
export function knownPaths(repo: Repository, operands: readonly string[], files: Snapshot, withIndex = true): string[] {
  const spec = new Pathspec(repo, operands);
  const paths = (withIndex ? pathsOf(repo.index.entries, repo.index.conflicts, files) : pathsOf(files)).filter(
    spec.matches,
  );
  if (spec.unmatched(paths))
    throw failure(`pathspec '${spec.unmatched(paths)}' did not match any file(s) known to git`);
  return paths;
}

export const SIDE_OPTIONS = {
  ours: { help: 'take our side of a conflict' },
  theirs: { help: 'take their side of a conflict' },
} as const;

/** Makes files as the index has them, and tells how many that changed. */
export function* restoreFromIndex(
  repo: Repository,
  operands: readonly string[],
  { ours, theirs }: OptionValues<typeof SIDE_OPTIONS>,
): Task<number> {
  const { entries, conflicts } = repo.index;
  const files = new Map<string, Entry>();
  for (const path of knownPaths(repo, operands, entries)) {
    const entry = entries.get(path) ?? (ours || theirs ? conflicts.get(path)?.[ours ? 1 : 2] : undefined);
    if (!entry)
      throw failure(
        `path '${path}' ${ours || theirs ? `does not have ${ours ? 'our' : 'their'} version` : 'is unmerged'}`,
      );
    if (conflicts.has(path) || !sameEntry(entry, yield* readWorking(repo, path))) files.set(path, entry);
    if (repo.proc.due(4)) yield;
  }
  yield* overwrite(repo, [...files.keys()], files, false);
  return files.size;
}
