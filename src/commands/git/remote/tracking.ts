// Which branch follows which, and how far apart they are.

import type { Task } from '../../../kernel/index.ts';
import { plural } from '../../../text/sizes.ts';
import { fatal } from '../errors.ts';
import { aheadAndBehind, isAncestor, reachableFrom } from '../history/ancestry.ts';
import type { Repository } from '../repository.ts';
import { shortName } from '../store/refs.ts';

export interface Refspec {
  readonly source: string;
  readonly target: string | undefined;
  readonly force: boolean;
}

export function parseRefspec(text: string): Refspec {
  const [source, target] = text.replace(/^\+/, '').split(':');
  return { source, target, force: text[0] === '+' };
}

/** Carries a name over from one pattern to another, each with at most one `*`. */
export function mapRef(ref: string, from = '', to = ''): string | undefined {
  const [start, end] = from.split('*');
  if (end === undefined) return ref === from ? to : undefined;
  return ref.startsWith(start) && ref.endsWith(end)
    ? to.replace('*', () => ref.slice(start.length, ref.length - end.length))
    : undefined;
}

export const remotesOf = ({ config }: Repository): string[] =>
  [...new Set(config.settings.flatMap(({ key }) => /^remote\.(.+)\.url$/.exec(key)?.[1] ?? []))].sort();

export const refspecsOf = ({ config }: Repository, remote: string): Refspec[] =>
  config.all(`remote.${remote}.fetch`).map(parseRefspec);

export const defaultRemote = (repo: Repository): string => repo.config.get(`branch.${repo.branch}.remote`) ?? 'origin';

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
  const [remote, merge] = ['remote', 'merge'].map((key) => repo.config.get(`branch.${branch}.${key}`));
  return remote && merge && (remote === '.' ? merge : mirrorOf(repo, remote, merge));
}

export function follow(repo: Repository, branch: string, remote: string, ref: string, quiet: boolean): void {
  repo.config.local.set(`branch.${branch}.remote`, remote);
  repo.config.local.set(`branch.${branch}.merge`, ref);
  if (!quiet)
    repo.print(`branch '${branch}' set up to track '${remote === '.' ? '' : `${remote}/`}${shortName(ref)}'.\n`);
}

/** Makes a branch follow a local reference, or the remote's that it mirrors. */
export function setUpstream(repo: Repository, branch: string, ref: string, quiet: boolean): void {
  for (const remote of remotesOf(repo)) {
    const source = originalOf(repo, remote, ref);
    if (!source) continue;
    follow(repo, branch, remote, source, quiet);
    return;
  }
  if (!ref.startsWith('refs/heads/'))
    throw fatal(`cannot set up tracking information; starting point '${shortName(ref)}' is not a branch`);
  follow(repo, branch, '.', ref, quiet);
}

interface Standing {
  readonly upstream: string;
  readonly gone: boolean;
  readonly ahead: number;
  readonly behind: number;
}

export function* standingOf(repo: Repository, branch: string | undefined): Task<Standing | undefined> {
  const upstream = branch && upstreamOf(repo, branch);
  if (!upstream) return undefined;
  const [ours, theirs] = [repo.refs.resolve(`refs/heads/${branch}`), repo.refs.resolve(upstream)];
  const [ahead, behind] = ours && theirs ? yield* aheadAndBehind(repo.objects, ours, theirs) : [0, 0];
  return { upstream: shortName(upstream), gone: !ours || !theirs, ahead, behind };
}

/** `ahead 1, behind 2`; nothing where they are level. */
export const briefStanding = ({ gone, ahead, behind }: Standing): string =>
  gone ? 'gone' : [ahead && `ahead ${ahead}`, behind && `behind ${behind}`].filter(Boolean).join(', ');

export function describeStanding({ upstream, gone, ahead, behind }: Standing): string {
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
 * Where a rebase of `tip` starts: at `upstream`, or at a commit of `tip` that the reference once named and no longer
 * leads to. What a remote has rewritten is not ours to repeat.
 */
export function* forkPoint(
  { objects, refs }: Repository,
  ref: string | undefined,
  upstream: string,
  tip: string,
): Task<string> {
  const former = new Set(ref ? refs.log(ref).flatMap(({ from, to }) => [from, to]) : []);
  const fork = [...(yield* reachableFrom(objects, [tip]))].find((oid) => former.has(oid));
  return fork && !(yield* isAncestor(objects, fork, upstream)) ? fork : upstream;
}
