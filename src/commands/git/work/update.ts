// Takes the index and the work tree from one snapshot to another.

import { ancestorsOf } from '../../../fs/paths.ts';
import type { Task } from '../../../kernel/index.ts';
import { sortTexts } from '../../../text/characters.ts';
import { failure, fatal, GitError } from '../errors.ts';
import type { Repository } from '../repository.ts';
import { differingPaths, directoriesOf, GITLINK, pathsOf, type Snapshot, sameEntry } from '../store/entries.ts';
import { checkPath, type Index } from '../store/index-file.ts';
import { SKIP_WORKTREE } from '../store/index-format.ts';
import { indented, lines } from '../wording.ts';
import { nodeAt, possiblyChanged, readWorking, removeWorking, writeWorking } from './files.ts';
import { Ignores } from './ignores.ts';
import { Pathspec } from './pathspec.ts';
import { findStrays } from './untracked.ts';

/** Makes some paths as the snapshot has them, whatever they hold now. */
export function* overwrite(repo: Repository, paths: readonly string[], files: Snapshot, withIndex = true): Task {
  const { index, proc } = repo;
  index.checkUncontested();
  if (repo.config.flag('core.sparseCheckout') && repo.own.has('info/sparse-checkout'))
    throw fatal('sparse checkouts are not supported');
  paths.forEach(checkPath);
  for (const path of paths.filter((one) => !files.has(one))) {
    removeWorking(repo, path);
    if (withIndex) index.delete(path);
    if (proc.due(20)) yield;
  }
  // Attributes decide how the other files are written.
  const isAttributes = (path: string): boolean => path.endsWith('.gitattributes');
  for (const path of [...paths.filter(isAttributes), ...paths.filter((path) => !isAttributes(path))]) {
    const entry = files.get(path);
    if (!entry) continue;
    const present = yield* readWorking(repo, path, SKIP_WORKTREE);
    const written = present && sameEntry(present, entry) ? present : yield* writeWorking(repo, path, entry);
    const { mode, oid, stamp } = written;
    if (withIndex) index.set(path, { mode, oid, stamp, intended: false, blind: index.entries.get(path)?.blind });
    if (proc.due(8)) yield;
  }
  index.save();
}

/** The paths at which the index is not as a snapshot has it, in git's order. That includes all conflicts. */
function pathsToReset({ entries, conflicts, hasIntended }: Index, files: Snapshot): string[] {
  const intended = hasIntended ? [...entries.keys()].filter((path) => entries.get(path)?.intended) : [];
  return sortTexts([...new Set([...differingPaths(entries, files), ...conflicts.keys(), ...intended])]);
}

/** Makes the index and all tracked files as the snapshot has them. */
export function* resetHard(repo: Repository, files: Snapshot): Task {
  const { index } = repo;
  const paths = new Set([...pathsToReset(index, files), ...(yield* possiblyChanged(repo, index.paths()))]);
  yield* overwrite(repo, sortTexts([...paths]), files);
}

/** Makes the index, where the paths match, as the snapshot has it. */
export function resetIndex(
  { index }: Repository,
  files: Snapshot,
  matches: (path: string) => boolean = () => true,
): void {
  for (const path of pathsToReset(index, files).filter((one) => matches(one))) {
    const [entry, old] = [files.get(path), index.entries.get(path)];
    if (!entry) index.delete(path);
    else if (!sameEntry(entry, old) || old?.intended)
      index.set(path, { mode: entry.mode, oid: entry.oid, blind: (old?.blind ?? 0) & SKIP_WORKTREE });
  }
  index.save();
}

/** Undoes what is staged or unmerged, and keeps changes that are only in the work tree, as `reset --merge` does. */
export function* resetMerge(repo: Repository, files: Snapshot): Task {
  const { entries, conflicts } = repo.index;
  const paths = pathsOf(entries, conflicts, files).filter(
    (path) => conflicts.has(path) || !sameEntry(entries.get(path), files.get(path)),
  );
  const ignores = new Ignores(repo);
  for (const path of paths.filter((one) => !repo.index.has(one)))
    for (const stray of yield* straysInTheWay(repo, path, ignores))
      throw failure(
        `Untracked working tree file '${stray}' would be overwritten by merge.\nfatal: Could not reset index file to revision 'HEAD'.`,
        128,
      );
  for (const path of paths.filter((one) => entries.has(one))) {
    const present = yield* readWorking(repo, path);
    if (present && present.mode !== GITLINK && !sameEntry(present, entries.get(path)))
      throw failure(
        `Entry '${path}' not uptodate. Cannot merge.\nfatal: Could not reset index file to revision 'HEAD'.`,
        128,
      );
  }
  yield* overwrite(repo, paths, files);
}

/** The files that git does not know and that writing a path would destroy. */
function* straysInTheWay(repo: Repository, path: string, ignores: Ignores): Task<string[]> {
  const node = nodeAt(repo, path);
  if (node?.type === 'directory')
    return (yield* findStrays(repo, new Pathspec(repo, [`:(top,literal)${path}`]), { ignores })).untracked;
  const blocker = node
    ? path
    : ancestorsOf(path).find((above) => (nodeAt(repo, above)?.type ?? 'directory') !== 'directory');
  return blocker && !repo.index.has(blocker) && ignores.explain(blocker, false)?.negated !== false ? [blocker] : [];
}

export function checkNoConflicts(repo: Repository): void {
  if (repo.index.conflicts.size === 0) return;
  repo.print(lines(repo.index.conflicts.keys(), (path) => `${path}: needs merge`));
  throw failure('you need to resolve your current index first');
}

/** Uncommitted work is in the way. This is thrown before any file or the index is changed. */
export class WorkAtRisk extends GitError {}

/**
 * Applies the difference between two snapshots to the index and the work tree. Throws `WorkAtRisk` where local changes
 * are in the way.
 */
export function* advance(repo: Repository, from: Snapshot, to: Snapshot, action: 'checkout' | 'merge'): Task {
  const { entries } = repo.index;
  const ignores = new Ignores(repo);
  const differing = sortTexts(differingPaths(from, to));
  const paths = differing.filter((path) => !sameEntry(entries.get(path), to.get(path)));
  const changed = new Set<string>();
  const untracked = new Set<string>();
  const directories = directoriesOf(paths.filter((path) => to.has(path)));
  for (const path of paths) {
    const staged = entries.get(path);
    const present = staged && (yield* readWorking(repo, path, 0));
    if (!sameEntry(staged, from.get(path)) || (present && present.mode !== GITLINK && !sameEntry(present, staged)))
      changed.add(path);
    else if (!present && to.has(path) && to.get(path)?.mode !== GITLINK)
      for (const stray of yield* straysInTheWay(repo, path, ignores)) untracked.add(stray);
    if (repo.proc.due(20)) yield;
  }
  // A newly staged file may be where a directory must go, or the other way round.
  const addsFiles = differing.some((path) => !from.has(path));
  for (const path of addsFiles ? entries.keys() : directories) {
    if (
      entries.has(path) &&
      !from.has(path) &&
      !to.has(path) &&
      (directories.has(path) || ancestorsOf(path).some((above) => to.has(above) && !from.has(above)))
    )
      changed.add(path);
  }
  for (const path of differing) {
    if (!to.has(path) && !entries.has(path) && nodeAt(repo, path)?.type === 'file')
      for (const stray of yield* straysInTheWay(repo, path, ignores)) untracked.add(stray);
  }
  const goal = action === 'checkout' ? 'switch branches' : action;
  const complain = (what: string, found: Set<string>, advice: string): string =>
    found.size > 0
      ? `error: ${what} would be overwritten by ${action}:\n${indented([...found])}${repo.advises('commitBeforeMerge') ? `Please ${advice} before you ${goal}.\n` : ''}`
      : '';
  const complaints =
    complain('Your local changes to the following files', changed, 'commit your changes or stash them') +
    complain('The following untracked working tree files', untracked, 'move or remove them');
  if (complaints) throw new WorkAtRisk(`${complaints}Aborting`);
  yield* overwrite(repo, paths, to);
}
