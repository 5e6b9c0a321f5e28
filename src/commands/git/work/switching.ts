// Moves HEAD between branches and commits, for `checkout` and `switch`.

import type { OptionValues, Task } from '../../../kernel/index.ts';
import { plural } from '../../../text/sizes.ts';
import { compare } from '../diff/deltas.ts';
import { fatal } from '../errors.ts';
import { oneline } from '../history/pretty.ts';
import { endOperation, reflogAction } from '../history/record.ts';
import { commitsOfRefs, expandBranchName, findStartPoint } from '../history/revisions.ts';
import { walk } from '../history/walk.ts';
import { TreeMerge } from '../merge/trees.ts';
import { checkExclusive, NO_SUBMODULES, PROGRESS } from '../options.ts';
import { describeStanding, mirrorOf, remotesOf, standingOf } from '../remote/tracking.ts';
import type { Repository } from '../repository.ts';
import type { GitEntry, Snapshot } from '../store/entries.ts';
import { NO_OID } from '../store/objects.ts';
import { snapshotOf } from '../store/trees.ts';
import { QUIET } from '../subcommand.ts';
import { lines } from '../wording.ts';
import type { TrackingOptions } from './branches.ts';
import { checkNewBranch, createBranch, holderOf, TRACK_OPTIONS } from './branches.ts';
import { keep, workingSnapshot } from './files.ts';
import { stagedChanges } from './status.ts';
import { advance, checkNoConflicts, resetHard, resetIndex, WorkAtRisk } from './update.ts';

export const SWITCH_OPTIONS = {
  detach: { short: 'd', help: 'leave the branch behind' },
  merge: { short: 'm', help: 'merge local changes, or with paths write the markers of a conflict anew' },
  conflict: { value: 'STYLE', choices: ['merge', 'diff3', 'zdiff3'], help: 'as -m, in this style' },
  noGuess: { help: "make no branch after a remote's" },
  ignoreOtherWorktrees: { help: 'take a branch that another work tree has' },
  noRecurseSubmodules: NO_SUBMODULES,
  progress: PROGRESS,
  ...TRACK_OPTIONS,
  quiet: QUIET,
} as const;

export interface SwitchOptions
  extends TrackingOptions,
    Partial<Omit<OptionValues<typeof SWITCH_OPTIONS>, keyof TrackingOptions>> {
  readonly create?: string;
  readonly forceCreate?: string;
  readonly orphan?: string;
  readonly force?: boolean;
}

/** The one remote branch of this name, where there is just one. */
export function remoteNamesake(repo: Repository, name: string): string | undefined {
  const mirrorAt = (remote: string): string => mirrorOf(repo, remote, `refs/heads/${name}`) ?? '';
  const found = remotesOf(repo).filter((remote) => repo.refs.resolve(mirrorAt(remote)));
  const remote = found.length > 1 ? found.find((one) => one === repo.config.get('checkout.defaultRemote')) : found[0];
  if (found.length > 1 && !remote) throw fatal(`'${name}' matched multiple (${found.length}) remote tracking branches`);
  return remote && repo.refs.shorten(mirrorAt(remote));
}

export const guessesBranches = (repo: Repository, { noGuess }: SwitchOptions, isAsked: boolean): boolean =>
  isAsked || (!noGuess && repo.config.flag('checkout.guess', true));

function announce(
  repo: Repository,
  branch: string | undefined,
  previous: string | undefined,
  { create, forceCreate, orphan }: SwitchOptions,
  existed: boolean,
): string {
  if (!branch) return `HEAD is now at ${oneline(repo, repo.head ?? '')}`;
  if (create || orphan || (forceCreate && !existed)) return `Switched to a new branch '${branch}'`;
  if (forceCreate) return branch === previous ? `Reset branch '${branch}'` : `Switched to and reset branch '${branch}'`;
  return branch === previous ? `Already on '${branch}'` : `Switched to branch '${branch}'`;
}

/** Carries the work tree's changes over to another commit's files, with conflicts where they must be. */
function* mergeLocalChanges(
  repo: Repository,
  from: Snapshot,
  to: Snapshot,
  label: string,
  conflictStyle: string | undefined,
): Task {
  const staged = yield* stagedChanges(repo);
  if (staged.length > 0)
    throw fatal(
      `cannot continue with staged changes in the following files:\n${staged.map(({ path }) => path).join(' ')}`,
    );
  const local = new Map<string, GitEntry>();
  for (const [path, entry] of yield* workingSnapshot(repo)) local.set(path, yield* keep(repo, entry));
  const base = repo.branch ?? repo.objects.abbreviate(repo.head ?? NO_OID);
  const merge = new TreeMerge(repo, { labels: [base, label, 'local'], conflictStyle });
  yield* merge.run(from, to, local);
  const before = new Map(repo.index.entries);
  resetIndex(repo, local);
  try {
    yield* advance(repo, local, merge.files, 'checkout');
  } catch (error) {
    resetIndex(repo, before);
    throw error;
  }
  resetIndex(repo, to);
  for (const [path, stages] of merge.conflicts) repo.index.setConflict(path, stages);
  repo.index.save();
}

function* moveFiles(repo: Repository, oid: string | undefined, label: string, options: SwitchOptions): Task {
  const { objects } = repo;
  const to = yield* snapshotOf(objects, oid);
  if (options.force) return yield* resetHard(repo, to);
  checkNoConflicts(repo);
  // After `clone --no-checkout` there is no index, and every file is still to be written.
  const from = yield* snapshotOf(objects, repo.fs.find(repo.indexPath) ? repo.head : undefined);
  try {
    yield* advance(repo, from, to, 'checkout');
  } catch (error) {
    if (!(error instanceof WorkAtRisk && (options.merge || options.conflict))) throw error;
    yield* mergeLocalChanges(repo, from, to, label, options.conflict);
  }
  if (!options.quiet)
    repo.print(
      lines(compare(to, yield* workingSnapshot(repo)), ({ status, path }) => `${status}\t${repo.quote(path)}`),
    );
}

function* tellOfLeftCommits(repo: Repository, head: string, oid: string | undefined): Task {
  const tips = [...commitsOfRefs(repo, 'refs/'), ...(oid ? [oid] : [])].map((one) => ({
    oid: one,
    name: one,
    excluded: true,
  }));
  const left = (yield* walk(repo, { tips: [...tips, { oid: head, name: head }] })).map(
    ({ commit }) => `  ${oneline(repo, commit.oid)}`,
  );
  if (left.length === 0) return repo.tell(`Previous HEAD position was ${oneline(repo, head)}`);
  const shown = left.length > 5 ? [...left.slice(0, 4), ` ... and ${left.length - 4} more.`] : left;
  repo.tell(
    `Warning: you are leaving ${plural(left.length, 'commit')} behind, not connected to\nany of your branches:\n\n${lines(shown)}`,
  );
  if (repo.advises('detachedHead'))
    repo.tell(`To keep them, make a branch now:\n\n git branch <new-branch-name> ${repo.objects.abbreviate(head)}\n`);
}

/** Checks out a branch or a commit; without a target, the present one. */
export function* switchTo(repo: Repository, typed: string | undefined, options: SwitchOptions): Task<number> {
  const { refs, head, branch: previous } = repo;
  const target = expandBranchName(repo, typed === '@' ? 'HEAD' : (typed ?? 'HEAD'));
  const given = options.create ?? options.forceCreate ?? options.orphan;
  const created = given && expandBranchName(repo, given);
  checkExclusive({
    '-b': options.create,
    '-B': options.forceCreate,
    '--orphan': options.orphan,
    '--detach': options.detach,
  });
  checkExclusive({ '--orphan': options.orphan, '--detach': options.detach, '-t': options.track });
  checkExclusive({ '-f': options.force, '-m': options.merge });
  const local = target === 'HEAD' ? undefined : refs.resolve(`refs/heads/${target}`);
  const oid = local ?? (yield* findStartPoint(repo, target));
  const namesake = given === undefined && !oid && !options.noGuess && remoteNamesake(repo, target);
  if (namesake) return yield* switchTo(repo, namesake, { ...options, create: target });
  if ((options.track || options.noTrack) && given === undefined) {
    const create = /^(?:refs\/)?(?:remotes\/)?[^/]*\/(.+)/.exec(target)?.[1];
    if (!create) throw fatal('missing branch name; try -b');
    return yield* switchTo(repo, target, { ...options, create });
  }
  if (!oid && typed && created)
    throw fatal(`'${target}' is not a commit and a branch '${created}' cannot be created from it`);
  if (!oid && (typed || !created))
    throw fatal(typed ? `invalid reference: ${target}` : 'You are on a branch yet to be born');
  if (created !== undefined) checkNewBranch(repo, created, !!options.forceCreate);
  const current = target === 'HEAD' ? previous : undefined;
  const existing = local ? target : current;
  const branch = created ?? (options.detach ? undefined : existing);
  const holder = branch && branch !== previous && !options.ignoreOtherWorktrees && holderOf(repo, branch);
  if (holder && holder.own.path !== repo.own.path)
    throw fatal(`'${branch}' is already checked out at '${holder.root}'`);

  const staysPut = created && !typed && !options.force && repo.fs.find(repo.indexPath);
  if (!staysPut) yield* moveFiles(repo, oid, target, options);
  if (!options.quiet && !previous && head && head !== oid) yield* tellOfLeftCommits(repo, head, oid);
  const existed = !!refs.resolve(`refs/heads/${branch}`);
  if (created && options.orphan && options.createReflog) refs.startLog(`refs/heads/${created}`);
  if (created && oid && !options.orphan) createBranch(repo, created, oid, target, options);
  const stays = target === 'HEAD' && !created && !options.detach;
  const reason = reflogAction(repo, `checkout: moving from ${previous ?? head} to ${branch ?? target}`);
  if (!stays) refs.point('HEAD', branch ? `refs/heads/${branch}` : (oid ?? ''), reason);
  endOperation(repo);
  if (!options.quiet) {
    if (previous && !branch && !options.detach && repo.advises('detachedHead'))
      repo.tell(
        `Note: switching to '${target}'.\n\nYou are in 'detached HEAD' state. To keep commits that you make here, use 'git switch -c <new-branch-name>'.\n`,
      );
    if (!stays) repo.tell(announce(repo, branch, previous, options, existed));
    const standing = (!created || existed) && (yield* standingOf(repo, branch));
    if (standing) repo.print(describeStanding(repo, standing));
  }
  return (yield* repo.runHook('post-checkout', [head ?? NO_OID, oid ?? NO_OID, '1'])) ? 0 : 1;
}
