// Repeats or undoes one commit's change on top of HEAD.

import type { Task } from '../../../kernel/index.ts';
import { failure } from '../errors.ts';
import { endOperation, writeCommit } from '../history/record.ts';
import type { Repository } from '../repository.ts';
import type { Commit } from '../store/commits.ts';
import type { Signature } from '../store/signatures.ts';
import { snapshotOf, writeTree } from '../store/trees.ts';
import { resetMerge } from '../work/update.ts';
import { strategyOf } from './contents.ts';
import { TreeMerge } from './trees.ts';

interface Replay {
  readonly reverts?: boolean;
  readonly strategy?: string;
  readonly strategyOption: readonly string[];
  /** Which parent of a merge to compare with, from 1. */
  readonly mainline?: number;
}

/** Brings the change into the index and the work tree. Conflicts stay in the index. */
export function* replay(
  repo: Repository,
  commit: Commit,
  { reverts, strategy, strategyOption, mainline }: Replay,
): Task<TreeMerge> {
  const { objects } = repo;
  if (commit.parents.length > 1 && !mainline)
    throw failure(`commit ${commit.oid} is a merge but no -m option was given.`, 128);
  if (mainline && mainline > Math.max(1, commit.parents.length))
    throw failure(`commit ${commit.oid} does not have parent ${mainline}`, 128);
  const label = `${objects.abbreviate(commit.oid)} (${commit.message.split('\n', 1)[0]})`;
  const ends = [
    {
      oid: commit.parents[(mainline ?? 1) - 1],
      label: commit.parents.length > 0 ? `parent of ${label}` : '(empty tree)',
    },
    { oid: commit.oid, label },
  ];
  const [base, theirs] = reverts ? ends.reverse() : ends;
  const merge = new TreeMerge(repo, {
    labels: [base.label, 'HEAD', theirs.label],
    ...strategyOf(repo, strategyOption),
  });
  const ours = repo.index.staged();
  yield* merge.run(
    yield* snapshotOf(objects, base.oid),
    ours,
    yield* snapshotOf(objects, strategy === 'ours' ? base.oid : theirs.oid),
  );
  yield* merge.apply(ours);
  return merge;
}

/** Commits the index on top of HEAD. */
export function* commitIndex(
  repo: Repository,
  message: string,
  author: Signature | undefined,
  action: string,
  parents: readonly string[] = repo.head ? [repo.head] : [],
  committer?: Signature,
): Task<string> {
  const oid = yield* writeCommit(repo, {
    tree: yield* writeTree(repo.objects, repo.index.staged()),
    parents,
    message,
    author,
    committer,
  });
  repo.refs.update('HEAD', oid, `${action}: ${message.split('\n', 1)[0]}`);
  return oid;
}

/** Aborts a merge, a cherry-pick or a revert, and resets HEAD to a commit. Unstaged changes stay. */
export function* abandon(repo: Repository, oid: string, name = oid): Task {
  yield* resetMerge(repo, yield* snapshotOf(repo.objects, oid));
  repo.refs.update('HEAD', oid, `reset: moving to ${name}`);
  endOperation(repo);
}
