import type { OptionValues, Task } from '../../../kernel/index.ts';
import { failure } from '../errors.ts';
import { mergeLines } from '../merge/text.ts';
import type { Repository } from '../repository.ts';
import { linesOf } from '../store/contents.ts';
import { SKIP_WORKTREE } from '../store/index-file.ts';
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
  merge: { short: 'm', help: "write a conflict's markers anew" },
  conflict: { value: 'STYLE', choices: ['merge', 'diff3'], help: 'as -m, in this style' },
} as const;

/** Makes files as the index has them, and tells how many that changed. */
export function* restoreFromIndex(
  repo: Repository,
  operands: readonly string[],
  { ours, theirs, merge, conflict }: OptionValues<typeof SIDE_OPTIONS>,
): Task<number> {
  const { entries, conflicts } = repo.index;
  const files = new Map<string, Entry>();
  for (const path of knownPaths(repo, operands, entries)) {
    const stages = conflicts.get(path);
    let entry = ours || theirs ? (stages?.[ours ? 1 : 2] ?? entries.get(path)) : entries.get(path);
    if ((merge || conflict) && stages?.[1] && stages[2]) {
      const showsBase = /diff3/.test(conflict ?? repo.config.get('merge.conflictStyle') ?? '');
      const { text } = yield* mergeLines(yield* linesOf(repo.objects, stages), {
        labels: ['base', 'ours', 'theirs'],
        showsBase,
      });
      entry = { mode: stages[1].mode, oid: yield* repo.objects.write('blob', text) };
    }
    if (!entry)
      throw failure(
        `path '${path}' ${ours || theirs ? `does not have ${ours ? 'our' : 'their'} version` : 'is unmerged'}`,
      );
    if (conflicts.has(path) || !sameEntry(entry, yield* readWorking(repo, path, SKIP_WORKTREE))) files.set(path, entry);
    if (repo.proc.due(4)) yield;
  }
  yield* overwrite(repo, [...files.keys()], files, false);
  return files.size;
}
