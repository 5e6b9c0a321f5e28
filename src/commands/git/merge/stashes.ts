// A stash is a commit of the work tree. Its parents are HEAD, a commit of the index and perhaps one of untracked files.

import { ancestorsOf } from '../../../fs/paths.ts';
import type { Task } from '../../../kernel/index.ts';
import { failure, GitError } from '../errors.ts';
import { oneline } from '../history/pretty.ts';
import { writeCommit } from '../history/record.ts';
import type { Repository } from '../repository.ts';
import type { Snapshot } from '../store/entries.ts';
import { snapshotOf, writeTree } from '../store/trees.ts';
import { lines } from '../wording.ts';
import { keep, nodeAt, workingSnapshot } from '../work/files.ts';
import { Pathspec } from '../work/pathspec.ts';
import { stagedChanges, unstagedChanges } from '../work/status.ts';
import { checkNoConflicts, overwrite, resetHard, resetIndex, WorkAtRisk } from '../work/update.ts';
import { listAutostash, unlistAutostash } from './stash-list.ts';
import type { MergeStyle } from './text.ts';
import { TreeMerge } from './trees.ts';

interface Stashing {
  readonly spec: Pathspec;
  readonly message?: string;
  readonly onlyStaged?: boolean;
  readonly untracked?: readonly string[];
}

/** Makes the commits of a stash and returns its id, without listing it. Returns nothing where there are no changes. */
export function* createStash(
  repo: Repository,
  { spec, message, onlyStaged, untracked }: Stashing,
): Task<string | undefined> {
  const { objects, head } = repo;
  if (!head) throw new GitError('You do not have the initial commit yet');
  repo.index.checkUncontested();
  checkNoConflicts(repo);
  if (repo.index.hasIntended)
    throw new GitError('Cannot save the current worktree state: a file from add -N is in the way');
  const changed = [
    ...(yield* stagedChanges(repo, head, spec.matches)),
    ...(onlyStaged ? [] : yield* unstagedChanges(repo, spec.matches, 'all')),
  ].map(({ path }) => path);
  if (changed.length === 0 && !untracked?.length) return undefined;
  function* commitOf(start: Snapshot, paths: readonly string[], parents: string[], text: string): Task<string> {
    const files = new Map(start);
    for (const path of paths) files.delete(path);
    for (const [path, entry] of yield* workingSnapshot(repo, paths)) {
      for (const above of ancestorsOf(path)) files.delete(above);
      files.set(path, yield* keep(repo, entry));
    }
    return yield* writeCommit(repo, { tree: yield* writeTree(objects, files), parents, message: text });
  }
  const branch = repo.branch ?? '(no branch)';
  const place = `${branch}: ${oneline(repo, head)}`;
  const parents = [head, yield* commitOf(repo.index.staged(), [], [head], `index on ${place}\n`)];
  if (untracked) parents.push(yield* commitOf(new Map(), untracked, [], `untracked files on ${place}\n`));
  return yield* commitOf(
    repo.index.staged(),
    onlyStaged ? [] : changed,
    parents,
    message ? `On ${branch}: ${message}` : `WIP on ${place}`,
  );
}

/** Merges a stash into the work tree, and tells whether that went without conflict. */
export function* applyStash(repo: Repository, oid: string, withIndex: boolean, quiet: boolean): Task<boolean> {
  const { objects } = repo;
  const [base, staged, extra] = objects.commit(oid).parents;
  checkNoConflicts(repo);
  const [baseFiles, ours, untracked] = [
    yield* snapshotOf(objects, base),
    repo.index.staged(),
    yield* snapshotOf(objects, extra),
  ];
  const style: MergeStyle = { labels: ['Stash base', 'Updated upstream', 'Stashed changes'] };
  const [indexMerge, merge] = [new TreeMerge(repo, style), new TreeMerge(repo, style)];
  const restoresIndex = withIndex && objects.commit(base).tree !== objects.commit(staged).tree;
  if (restoresIndex) yield* indexMerge.run(baseFiles, ours, yield* snapshotOf(objects, staged));
  if (indexMerge.conflicts.size > 0) throw failure('conflicts in index. Try without --index.');
  yield* merge.run(baseFiles, ours, yield* snapshotOf(objects, oid));
  let clean = false;
  try {
    yield* merge.apply(ours);
    clean = merge.conflicts.size === 0;
    if (objects.commit(base).tree === objects.commit(oid).tree) repo.print('Already up to date.\n');
    else if (!quiet) repo.print(merge.report);
  } catch (error) {
    if (!(error instanceof WorkAtRisk)) throw error;
    repo.tell(error.message);
  }
  if (clean) resetIndex(repo, restoresIndex ? indexMerge.files : ours, (path) => restoresIndex || ours.has(path));
  const blocked = [...untracked.keys()].filter((path) => nodeAt(repo, path));
  yield* overwrite(
    repo,
    [...untracked.keys()].filter((path) => !nodeAt(repo, path)),
    untracked,
    false,
  );
  if (blocked.length > 0)
    repo.tell(
      `${lines(blocked, (path) => `${path} already exists, no checkout`)}error: could not restore untracked files from stash`,
    );
  return clean && blocked.length === 0;
}

export function* createAutostash(repo: Repository): Task<string | undefined> {
  const oid = yield* createStash(repo, { spec: new Pathspec(repo), message: 'autostash' });
  if (!oid) return undefined;
  listAutostash(repo, oid);
  repo.print(`Created autostash: ${repo.objects.abbreviate(oid)}\n`);
  yield* resetHard(repo, yield* snapshotOf(repo.objects, repo.head));
  return oid;
}

export function* applyAutostash(repo: Repository, oid: string): Task {
  listAutostash(repo, oid);
  if (!(yield* applyStash(repo, oid, false, true)))
    return repo.tell(
      'Applying autostash resulted in conflicts.\nYour changes are safe in the stash.\nYou can run "git stash pop" or "git stash drop" at any time.',
    );
  unlistAutostash(repo, oid);
  repo.tell('Applied autostash.');
}

/**
 * Moves a merge's autostash, if it has one, to the list of stashes, where it stays until it has been applied. Returns
 * its id.
 */
export function takeMergeAutostash(repo: Repository): string | undefined {
  const oid = repo.refs.resolve('MERGE_AUTOSTASH');
  if (oid) listAutostash(repo, oid);
  repo.own.remove('MERGE_AUTOSTASH');
  return oid;
}
