// Writes single files anew, for `checkout` and `restore`.

import type { OptionValues, Task } from '../../../kernel/index.ts';
import { failure } from '../errors.ts';
import { mergeContents } from '../merge/contents.ts';
import { PATHSPEC_FILE_OPTIONS } from '../options.ts';
import type { Repository } from '../repository.ts';
import type { GitEntry, Snapshot } from '../store/entries.ts';
import { pathsOf, sameEntry } from '../store/entries.ts';
import { SKIP_WORKTREE } from '../store/index-format.ts';
import { NO_OID } from '../store/objects.ts';
import { possiblyChanged, readWorking } from './files.ts';
import { Pathspec } from './pathspec.ts';
import { SWITCH_OPTIONS } from './switching.ts';
import { overwrite } from './update.ts';

/** The paths in the index or a snapshot that the operands match. Each operand must match one. */
export function knownPaths(repo: Repository, operands: readonly string[], files: Snapshot, withIndex = true): string[] {
  const spec = new Pathspec(repo, operands);
  const paths = (withIndex ? pathsOf(repo.index.entries, repo.index.conflicts, files) : pathsOf(files)).filter(
    spec.matches,
  );
  const unmatched = spec.unmatched(paths);
  if (unmatched) throw failure(`pathspec '${unmatched}' did not match any file(s) known to git`);
  return paths;
}

export const SIDE_OPTIONS = {
  ours: { short: '2', group: 'side', help: 'take our side of a conflict' },
  theirs: { short: '3', group: 'side', help: 'take their side of a conflict' },
  merge: SWITCH_OPTIONS.merge,
  conflict: SWITCH_OPTIONS.conflict,
  ...PATHSPEC_FILE_OPTIONS,
} as const;

interface Restoring extends OptionValues<typeof SIDE_OPTIONS> {
  readonly skipsUnmerged: boolean;
  /** Removes a file that the chosen side of a conflict lacks. */
  readonly removes: boolean;
}

/** Makes files as the index has them, and tells how many that changed. */
export function* restoreFromIndex(repo: Repository, operands: readonly string[], options: Restoring): Task<number> {
  const { ours, theirs, merge, conflict } = options;
  const { entries, conflicts } = repo.index;
  const files = new Map<string, GitEntry>();
  const gone: string[] = [];
  for (const path of yield* possiblyChanged(repo, knownPaths(repo, operands, entries))) {
    const stages = conflicts.get(path);
    let entry: GitEntry | undefined = entries.get(path);
    if (stages && (ours || theirs)) entry = stages[ours ? 1 : 2];
    if ((merge || conflict) && stages?.[1] && stages[2]) {
      const style = { labels: ['base', 'ours', 'theirs'], conflictStyle: conflict } as const;
      entry = { mode: stages[1].mode, oid: (yield* mergeContents(repo, path, stages, style)).oid };
    }
    if (entry) {
      if (stages || !sameEntry(entry, yield* readWorking(repo, path, SKIP_WORKTREE))) files.set(path, entry);
    } else if (options.skipsUnmerged) repo.tell(`warning: path '${path}' is unmerged`);
    else if ((ours || theirs) && options.removes) gone.push(path);
    else
      throw failure(
        `path '${path}' ${ours || theirs ? `does not have ${ours ? 'our' : 'their'} version` : 'is unmerged'}`,
      );
    if (repo.proc.due(4)) yield;
  }
  yield* overwrite(repo, [...gone, ...files.keys()], files, false);
  return files.size;
}

export function* afterRestoring(repo: Repository): Task<number> {
  const { head = NO_OID } = repo;
  return (yield* repo.runHook('post-checkout', [head, head, '0'])) ? 0 : 1;
}
