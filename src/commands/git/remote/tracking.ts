// Which branch follows which, and how far apart they are.

import type { Task } from '../../../kernel/index.ts';
import { plural } from '../../../text/sizes.ts';
import type { GitError } from '../errors.ts';
import { fatal } from '../errors.ts';
import { aheadAndBehind, mergeBases } from '../history/ancestry.ts';
import type { Repository } from '../repository.ts';
import { isRefName, shortName } from '../store/refs.ts';

export interface Refspec {
  readonly source: string;
  readonly target: string | undefined;
  readonly force: boolean;
  /** The refspec starts with `^`, and so names references to leave out. */
  readonly isNegative?: boolean;
}

export function parseRefspec(text: string): Refspec {
  const [source, target] = text.replace(/^[+^]/, '').split(/:(?!.*:)/);
  const isPattern = source.includes('*');
  if (target && (isPattern !== target.includes('*') || !isRefName(target.replace('*', 'x'))))
    throw fatal(`invalid refspec '${text}'`);
  return { source: source === '@' ? 'HEAD' : source, target, force: text[0] === '+', isNegative: text[0] === '^' };
}

/** Carries a name over from one pattern to another, each with at most one `*`. */
export function mapRef(ref: string, from = '', to = ''): string | undefined {
  const [start, end] = from.split('*');
  if (end === undefined) return ref === from ? to : undefined;
  return ref.startsWith(start) && ref.endsWith(end) && ref.length >= start.length + end.length
    ? to.replace('*', () => ref.slice(start.length, ref.length - end.length))
    : undefined;
}

export const remotesOf = ({ config }: Repository): string[] =>
  [...new Set(config.settings.flatMap(({ key }) => /^remote\.(.+)\.[^.]+$/.exec(key)?.[1] ?? []))].sort();

export const refspecsOf = ({ config }: Repository, remote: string): Refspec[] =>
  config.all(`remote.${remote}.fetch`).map(parseRefspec);

export const defaultRemote = (repo: Repository): string =>
  repo.config.get(`branch.${repo.branch}.remote`) ?? (remotesOf(repo).length === 1 ? remotesOf(repo)[0] : 'origin');

/** The local reference that mirrors one of a remote. */
export const mirrorOf = (repo: Repository, remote: string, ref: string): string | undefined =>
  refspecsOf(repo, remote)
    .map(({ source, target }) => mapRef(ref, source, target))
    .find(Boolean);

/** The reference of a remote that a local one mirrors. */
export const originalOf = (repo: Repository, remote: string, ref: string): string | undefined =>
  refspecsOf(repo, remote)
    .map(({ source, target }) => mapRef(ref, target, source))
    .find(Boolean);

export function upstreamOf(repo: Repository, branch: string): string | undefined {
  const [remote, [merge]] = [repo.config.get(`branch.${branch}.remote`), repo.config.all(`branch.${branch}.merge`)];
  return remote && merge && (remote === '.' ? (repo.refs.expand(merge) ?? merge) : mirrorOf(repo, remote, merge));
}

export function follow(
  repo: Repository,
  branch: string,
  remote: string,
  refs: readonly string[],
  quiet: boolean,
): void {
  const { config } = repo;
  if (remote === '.' && refs.includes(`refs/heads/${branch}`)) {
    repo.tell(`warning: not setting branch '${branch}' as its own upstream`);
    return;
  }
  const when = config.get('branch.autoSetupRebase') ?? 'never';
  if (!/^(never|local|remote|always)$/.test(when)) throw fatal('malformed value for branch.autosetuprebase');
  const rebases = when === 'always' || when === (remote === '.' ? 'local' : 'remote');
  config.local.set(`branch.${branch}.remote`, remote);
  config.local.set(`branch.${branch}.merge`, undefined);
  for (const ref of refs) config.local.add(`branch.${branch}.merge`, ref);
  if (rebases) config.local.set(`branch.${branch}.rebase`, 'true');
  const names = refs.map((ref) => `'${remote === '.' ? '' : `${remote}/`}${ref.replace('refs/heads/', '')}'`);
  if (!quiet) repo.print(`branch '${branch}' set up to track ${names.join(', ')}${rebases ? ' by rebasing' : ''}.\n`);
}

/** The remote whose reference a local one mirrors, and that reference. For a local branch, the remote is `.`. */
export function originOf(repo: Repository, ref: string): [remote: string, ref: string] | undefined {
  const remotes = remotesOf(repo).filter((remote) => originalOf(repo, remote, ref));
  if (remotes.length > 1) throw fatal(`not tracking: ambiguous information for ref '${ref}'`);
  if (remotes.length > 0) return [remotes[0], originalOf(repo, remotes[0], ref) as string];
  return ref.startsWith('refs/heads/') ? ['.', ref] : undefined;
}

export const cannotTrack = (start: string): GitError =>
  fatal(`cannot set up tracking information; starting point '${start}' is not a branch`);

interface Standing {
  readonly upstream: string;
  readonly gone: boolean;
  readonly ahead: number;
  readonly behind: number;
  /** The commits were not counted, so a message says only whether the branches differ. */
  readonly isUncounted?: boolean;
}

export function* standingOf(
  repo: Repository,
  branch: string | undefined,
  upstream = branch && upstreamOf(repo, branch),
): Task<Standing | undefined> {
  if (!upstream) return undefined;
  const [ours, theirs] = [repo.refs.resolve(`refs/heads/${branch}`), repo.refs.resolve(upstream)];
  const [ahead, behind] = ours && theirs ? yield* aheadAndBehind(repo.objects, ours, theirs) : [0, 0];
  return { upstream: shortName(upstream), gone: !ours || !theirs, ahead, behind };
}

/** A text such as `ahead 1, behind 2`. It is empty where the branches are level. */
export function briefStanding({ gone, ahead, behind, isUncounted }: Standing): string {
  if (gone) return 'gone';
  if (isUncounted && ahead + behind > 0) return 'different';
  return [ahead && `ahead ${ahead}`, behind && `behind ${behind}`].filter(Boolean).join(', ');
}

export const describeStanding = (repo: Repository, standing: Standing): string =>
  withoutTips(repo, explainStanding(standing));

/** Drops the lines in brackets, if `advice.statusHints` is off. */
export const withoutTips = (repo: Repository, text: string): string =>
  repo.advises('statusHints') ? text : text.replace(/^ {2}\(.*\)\n/gm, '');

function explainStanding({ upstream, gone, ahead, behind, isUncounted }: Standing): string {
  if (isUncounted && ahead + behind > 0)
    return `Your branch and '${upstream}' refer to different commits.\n  (use "git status --ahead-behind" for details)\n`;
  if (gone)
    return `Your branch is based on '${upstream}', but the upstream is gone.\n  (use "git branch --unset-upstream" to fixup)\n`;
  if (ahead && behind)
    return `Your branch and '${upstream}' have diverged,\nand have ${ahead} and ${behind} different commits each, respectively.\n  (use "git pull" to merge the remote branch into yours)\n`;
  if (ahead)
    return `Your branch is ahead of '${upstream}' by ${plural(ahead, 'commit')}.\n  (use "git push" to publish your local commits)\n`;
  if (behind)
    return `Your branch is behind '${upstream}' by ${plural(behind, 'commit')}, and can be fast-forwarded.\n  (use "git pull" to update your local branch)\n`;
  return `Your branch is up to date with '${upstream}'.\n`;
}

/**
 * The newest ancestor of `tip` that is in a reference's log. A rebase starts there, to skip what the remote has since
 * rewritten.
 */
export function* findForkPoint(
  { objects, refs }: Repository,
  ref: string | undefined,
  tip: string,
): Task<string | undefined> {
  const former = new Set(ref ? [refs.resolve(ref) ?? '', ...refs.log(ref).flatMap(({ from, to }) => [from, to])] : []);
  const bases = yield* mergeBases(
    objects,
    [...former].filter((oid) => objects.has(oid)),
    [tip],
  );
  return bases.length === 1 && former.has(bases[0]) ? bases[0] : undefined;
}

export const pushRemoteOf = ({ config }: Repository, branch: string | undefined): string =>
  config.get(`branch.${branch}.pushRemote`) ??
  config.get('remote.pushDefault') ??
  config.get(`branch.${branch}.remote`) ??
  'origin';

/** The local reference that mirrors where a push of the branch goes. */
export function pushMirrorOf(repo: Repository, branch: string): string | undefined {
  const [remote, ref, mode = 'simple'] = [
    pushRemoteOf(repo, branch),
    `refs/heads/${branch}`,
    repo.config.get('push.default'),
  ];
  const specs = repo.config.all(`remote.${remote}.push`).map(parseRefspec);
  if (specs.length > 0)
    return mirrorOf(repo, remote, specs.map(({ source, target }) => mapRef(ref, source, target)).find(Boolean) ?? '');
  if (mode === 'upstream') return upstreamOf(repo, branch);
  const mirror = mode === 'nothing' ? undefined : mirrorOf(repo, remote, ref);
  return mode !== 'simple' || mirror === upstreamOf(repo, branch) ? mirror : undefined;
}
