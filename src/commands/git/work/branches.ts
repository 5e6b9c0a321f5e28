// Makes branches, and finds the work trees that have them checked out.

import { dirName, resolvePath } from '../../../fs/paths.ts';
import { fatal } from '../errors.ts';
import { refOf } from '../history/revisions.ts';
import { cannotTrack, follow, originOf } from '../remote/tracking.ts';
import { Repository } from '../repository.ts';
import { isRefName, shortName } from '../store/refs.ts';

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
  return [
    new Repository(
      proc,
      common.path,
      config.flag('core.bare') ? undefined : resolvePath(common.path, config.get('core.worktree') ?? '..'),
    ),
    ...linked,
  ];
}

/** The work tree that has a branch checked out. */
export const holderOf = (repo: Repository, branch: string): Repository | undefined =>
  workTreesOf(repo).find((tree) => !tree.isBare && (tree.branch ?? branchAtWork(tree)) === branch);

/** The branch to which a rebase or a bisection that is under way will return. */
const branchAtWork = ({ own }: Repository): string | undefined =>
  (own.read('rebase-merge/head-name')?.replace('refs/heads/', '') ?? own.read('BISECT_START'))?.trim();

export const isBranchName = (name: string): boolean =>
  isRefName(`refs/heads/${name}`) && name !== 'HEAD' && name[0] !== '-';

export function checkNewBranch(repo: Repository, name: string, force: boolean): void {
  if (!isBranchName(name)) throw fatal(`'${name}' is not a valid branch name`);
  if (!force && repo.refs.resolve(`refs/heads/${name}`)) throw fatal(`a branch named '${name}' already exists`);
}

export interface TrackingOptions {
  readonly track?: string;
  readonly noTrack?: boolean;
  readonly createReflog?: boolean;
  readonly quiet: boolean;
}

export const TRACK_OPTIONS = {
  track: {
    short: 't',
    value: 'WHAT',
    implied: 'direct',
    choices: ['direct', 'inherit'],
    group: 'track',
    help: 'follow the branch that it starts from, or what that follows',
  },
  noTrack: { group: 'track', help: 'follow no branch' },
} as const;

/** The upstream that a new branch is to track: a remote and its references. */
function upstreamForNew(
  repo: Repository,
  name: string,
  start: string,
  { track, noTrack }: TrackingOptions,
): [string, readonly string[]] | undefined {
  const { config, refs } = repo;
  const mode = noTrack
    ? 'false'
    : (track ?? config.choice('branch.autoSetupMerge', ['always', 'inherit', 'simple']) ?? 'true');
  const named = mode === 'false' || start.includes('...') ? undefined : refOf(repo, start);
  const origin = named && originOf(repo, refs.follow(named));
  if (!origin && track) throw cannotTrack(start);
  if (!origin) return undefined;
  const [remote, ref] = origin;
  if (mode === 'inherit') {
    const [inherited, merges] = [
      config.get(`branch.${shortName(ref)}.remote`),
      config.all(`branch.${shortName(ref)}.merge`),
    ];
    if (inherited && merges.length > 0) return [inherited, merges];
    repo.tell(
      `warning: asked to inherit tracking from '${start}', but no ${inherited ? 'merge configuration' : 'remote'} is set`,
    );
    return undefined;
  }
  const follows =
    mode === 'direct' || mode === 'always' || (remote !== '.' && (mode === 'true' || ref === `refs/heads/${name}`));
  return follows ? [remote, [ref]] : undefined;
}

export function createBranch(
  repo: Repository,
  name: string,
  oid: string,
  start: string,
  tracking: TrackingOptions,
): void {
  const ref = `refs/heads/${name}`;
  const upstream = upstreamForNew(repo, name, start, tracking);
  if (tracking.createReflog) repo.refs.startLog(ref);
  repo.refs.update(ref, oid, `branch: ${repo.refs.resolve(ref) ? 'Reset to' : 'Created from'} ${start}`);
  if (upstream) follow(repo, name, ...upstream, tracking.quiet);
}
