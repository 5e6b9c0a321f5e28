// Makes branches, and moves HEAD between them.

import { dirName } from '../../../fs/paths.ts';
import type { Task } from '../../../kernel/index.ts';
import { compare } from '../diff/deltas.ts';
import { fatal } from '../errors.ts';
import { oneline } from '../history/pretty.ts';
import { endOperation } from '../history/record.ts';
import { expandPrevious, findCommit, refOf } from '../history/revisions.ts';
import { describeStanding, remotesOf, setUpstream, standingOf } from '../remote/tracking.ts';
import { Repository } from '../repository.ts';
import { NO_OID } from '../store/objects.ts';
import { isRefName } from '../store/refs.ts';
import { snapshotOf } from '../store/trees.ts';
import { lines } from '../wording.ts';
import { workingSnapshot } from './files.ts';
import { advance, checkNoConflicts, resetHard } from './update.ts';

/** Every work tree of the repository, the main one first. */
export function workTreesOf({ proc, common, config }: Repository): Repository[] {
  const linked = common
    .list('worktrees')
    .map(
      (name) =>
        new Repository(
          proc,
          common.pathOf(`worktrees/${name}`),
          dirName(common.read(`worktrees/${name}/gitdir`)?.trim() ?? ''),
        ),
    );
  return [new Repository(proc, common.path, config.flag('core.bare') ? undefined : dirName(common.path)), ...linked];
}

/** The work tree that has a branch checked out. */
export const holderOf = (repo: Repository, branch: string): Repository | undefined =>
  workTreesOf(repo).find((tree) => !tree.isBare && tree.branch === branch);

export function checkNewBranch(repo: Repository, name: string, force: boolean): void {
  if (!isRefName(name) || name === 'HEAD' || name[0] === '-') throw fatal(`'${name}' is not a valid branch name`);
  if (!force && repo.refs.resolve(`refs/heads/${name}`)) throw fatal(`a branch named '${name}' already exists`);
}

interface Tracking {
  readonly track?: boolean;
  readonly noTrack?: boolean;
  readonly quiet: boolean;
}

export const TRACK_OPTIONS = {
  track: { short: 't', help: 'follow the branch that it starts from' },
  noTrack: { help: 'follow no branch' },
} as const;

export function createBranch(
  repo: Repository,
  name: string,
  oid: string,
  start: string,
  { track, noTrack, quiet }: Tracking,
): void {
  const ref = `refs/heads/${name}`;
  const source = refOf(repo, start);
  repo.refs.update(ref, oid, `branch: ${repo.refs.resolve(ref) ? 'Reset to' : 'Created from'} ${start}`);
  if (source && !noTrack && (track || source.startsWith('refs/remotes/')))
    setUpstream(repo, name, repo.refs.follow(source), quiet);
}

/** The one remote branch of this name, where there is just one. */
export function remoteNamesake(repo: Repository, name: string): string | undefined {
  const found = remotesOf(repo).filter((remote) => repo.refs.resolve(`refs/remotes/${remote}/${name}`));
  return found.length === 1 ? `${found[0]}/${name}` : undefined;
}

export interface Switch extends Tracking {
  readonly create?: string;
  readonly forceCreate?: string;
  readonly orphan?: string;
  readonly detach: boolean;
  readonly force: boolean;
}

function announce(
  repo: Repository,
  branch: string | undefined,
  previous: string | undefined,
  { create, forceCreate, orphan }: Switch,
  existed: boolean,
): string {
  if (!branch) return `HEAD is now at ${oneline(repo, repo.head ?? '')}`;
  if (create || orphan || (forceCreate && !existed)) return `Switched to a new branch '${branch}'`;
  if (forceCreate) return branch === previous ? `Reset branch '${branch}'` : `Switched to and reset branch '${branch}'`;
  return branch === previous ? `Already on '${branch}'` : `Switched to branch '${branch}'`;
}

/** Checks out a branch or a commit; without a target, the present one. */
export function* switchTo(repo: Repository, typed: string | undefined, options: Switch): Task<number> {
  const { refs, objects, head, branch: previous } = repo;
  const target = expandPrevious(repo, typed ?? 'HEAD');
  const created = options.create ?? options.forceCreate ?? options.orphan;
  const local = refs.resolve(`refs/heads/${target}`);
  const oid = local ?? (yield* findCommit(repo, target));
  const namesake = !created && !oid && remoteNamesake(repo, target);
  if (namesake) return yield* switchTo(repo, namesake, { ...options, create: target });
  if (options.track && !created)
    return yield* switchTo(repo, target, { ...options, create: target.replace(/^(refs\/)?(remotes\/)?[^/]*\//, '') });
  if (!oid && (typed || !created)) throw fatal(`invalid reference: ${target}`);
  if (created) checkNewBranch(repo, created, !!options.forceCreate);
  const branch = created ?? (options.detach ? undefined : local ? target : target === 'HEAD' ? previous : undefined);
  const holder = branch && branch !== previous && holderOf(repo, branch);
  if (holder) throw fatal(`'${branch}' is already checked out at '${holder.root}'`);
  const staysPut = created && !typed && !options.force;
  if (options.force) yield* resetHard(repo, yield* snapshotOf(objects, oid));
  else if (!staysPut) {
    checkNoConflicts(repo);
    yield* advance(repo, yield* snapshotOf(objects, head), yield* snapshotOf(objects, oid), 'checkout');
    if (!options.quiet)
      repo.print(
        lines(
          compare(yield* snapshotOf(objects, oid), yield* workingSnapshot(repo)),
          ({ status, path }) => `${status}\t${repo.quote(path)}`,
        ),
      );
  }
  const existed = !!refs.resolve(`refs/heads/${branch}`);
  if (created && oid && !options.orphan) createBranch(repo, created, oid, target, options);
  const stays = target === 'HEAD' && !created && !options.detach;
  if (!stays)
    refs.point(
      'HEAD',
      branch ? `refs/heads/${branch}` : (oid ?? ''),
      `checkout: moving from ${previous ?? head} to ${branch ?? target}`,
    );
  endOperation(repo);
  if (!options.quiet) {
    if (!previous && head && head !== oid) repo.tell(`Previous HEAD position was ${oneline(repo, head)}`);
    if (previous && !branch && !options.detach && repo.config.flag('advice.detachedHead', true))
      repo.tell(
        `Note: switching to '${target}'.\n\nYou are in 'detached HEAD' state. To keep commits that you make here, use 'git switch -c <new-branch-name>'.\n`,
      );
    if (!stays) repo.tell(announce(repo, branch, previous, options, existed));
    const standing = (!created || existed) && (yield* standingOf(repo, branch));
    if (standing) repo.print(describeStanding(standing));
  }
  return (yield* repo.runHook('post-checkout', [head ?? NO_OID, oid ?? NO_OID, '1'])) ? 0 : 1;
}
