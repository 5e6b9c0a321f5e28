import type { OptionValues, Task } from '../../../kernel/index.ts';
import { failure, fatal, GitError } from '../errors.ts';
import { isAncestor, reachableFrom } from '../history/ancestry.ts';
import { findObject, refOf, requireObject } from '../history/revisions.ts';
import { checkExclusive, PROGRESS } from '../options.ts';
import { connect } from '../remote/connect.ts';
import { kindOf, matchRef, updateRow } from '../remote/fetching.ts';
import type { Peer } from '../remote/peer.ts';
import { follow, mapRef, mirrorOf, parseRefspec, pushRemoteOf, remotesOf, upstreamOf } from '../remote/tracking.ts';
import { urlsOf, withoutPassword } from '../remote/urls.ts';
import type { Repository } from '../repository.ts';
import { NO_OID } from '../store/objects.ts';
import { shortName } from '../store/refs.ts';
import { DRY_RUN, defineSubcommand, QUIET } from '../subcommand.ts';
import { lines } from '../wording.ts';

const OPTIONS = {
  setUpstream: { short: 'u', help: 'follow the pushed branch' },
  force: { short: 'f', help: 'replace what is there' },
  forceWithLease: { value: 'BRANCH[:COMMIT]', implied: '', help: 'replace it only where it is as last fetched' },
  delete: { short: 'd', help: 'delete the references named' },
  all: { help: 'push every branch' },
  tags: { help: 'push every tag' },
  followTags: { help: 'push the annotated tags of what is pushed' },
  mirror: { help: 'make every reference there as it is here' },
  prune: { help: 'delete what matches a pattern there, and is gone here' },
  porcelain: { help: 'print a form for scripts' },
  progress: PROGRESS,
  verbose: { short: 'v', help: 'say more' },
  noVerify: { help: 'skip the pre-push hook' },
  dryRun: DRY_RUN,
  quiet: QUIET,
} as const;

type Options = OptionValues<typeof OPTIONS>;

interface Update {
  readonly name: string;
  readonly source?: string;
  readonly target: string;
  readonly oid?: string;
  readonly force: boolean;
}

function defaultRefspec({ branch, config }: Repository, remote: string): string {
  if (config.get('push.default') === 'matching') return ':';
  if (config.get('push.default') === 'nothing')
    throw fatal('You didn\'t specify any refspecs to push, and push.default is "nothing".');
  if (!branch) throw fatal('You are not currently on a branch.');
  const [merge, mode] = [config.get(`branch.${branch}.merge`), config.get('push.default')];
  if (
    mode === 'current' ||
    remote !== (config.get(`branch.${branch}.remote`) ?? 'origin') ||
    (!merge && config.flag('push.autoSetupRemote'))
  )
    return branch;
  if (!merge)
    throw fatal(
      `The current branch ${branch} has no upstream branch.\nTo push the current branch and set the remote as upstream, use\n\n    git push --set-upstream ${remote} ${branch}\n\nTo have this happen automatically for branches without a tracking\nupstream, see 'push.autoSetupRemote' in 'git help config'.\n`,
    );
  if (mode !== 'upstream' && shortName(merge) !== branch)
    throw fatal('The upstream branch of your current branch does not match\nthe name of your current branch.');
  return `${branch}:${merge}`;
}

/** Turns patterns, and `:` for the branches that both sides have, into refspecs for one reference each. */
function expandPatterns({ refs }: Repository, peer: Peer, specs: readonly string[], prunes: boolean): string[] {
  const local = [...refs.list().keys()];
  const left = specs.map(parseRefspec).filter(({ isNegative }) => isNegative);
  return specs.flatMap((text) => {
    const { source, target = source, force, isNegative } = parseRefspec(text);
    const sign = force ? '+' : '';
    if (isNegative) return [];
    if (!source && !target)
      return local.filter((ref) => kindOf(ref) === 'branch' && peer.refs.has(ref)).map((ref) => `${sign}${ref}:${ref}`);
    if (!source.includes('*')) return text;
    const chosen = local.filter(
      (ref) => mapRef(ref, source, target) && !left.some((one) => mapRef(ref, one.source, ref)),
    );
    const gone = [...peer.refs.keys()].filter(
      (ref) => prunes && mapRef(ref, target, source) && !refs.resolve(mapRef(ref, target, source) as string),
    );
    return [...chosen.map((ref) => `${sign}${ref}:${mapRef(ref, source, target)}`), ...gone.map((ref) => `:${ref}`)];
  });
}

function* planUpdate(repo: Repository, peer: Peer, typed: string, failed: string): Task<Update> {
  const { source: name, target: named, force } = parseRefspec(typed);
  const oid = name
    ? yield* requireObject(repo, name, undefined, failure(`src refspec ${name} does not match any\n${failed}`))
    : undefined;
  const source = repo.refs.follow(refOf(repo, name) ?? '');
  const kind = /^refs\/(heads|tags)\//.exec(source)?.[0];
  let target = named || (kind && source);
  if (named && !named.startsWith('refs/')) target = matchRef(peer.refs, named) ?? (kind && kind + named);
  if (!target)
    throw failure(
      `${name ? 'The destination you provided is not a full refname' : `unable to delete '${named}': remote ref does not exist`}\n${failed}`,
    );
  return { name, source, target, oid, force };
}

/** Gives the row that reports the update; none where there is nothing to do. */
function* send(
  repo: Repository,
  peer: Peer,
  remote: string,
  { name, target, oid, force }: Update,
  options: Options,
): Task<string | undefined> {
  const { objects, refs } = repo;
  const [old, mirror] = [peer.refs.get(target), mirrorOf(repo, remote, target)];
  const names = (oid ? `${shortName(name)} -> ` : '') + shortName(target);
  const advances =
    !old || !oid || (kindOf(target) !== 'tag' && objects.has(old) && (yield* isAncestor(objects, old, oid)));
  const [leased, expected] = options.forceWithLease?.split(':') ?? [];
  const hasLease = leased === '' || leased === shortName(target) || leased === target;
  if (old !== oid) {
    const lease = expected === undefined ? mirror && refs.resolve(mirror) : yield* findObject(repo, expected);
    if (hasLease && !options.force && old !== lease) return updateRow('!', '[rejected]', names, 'stale info');
    if (!advances && !force && !options.force && !hasLease) {
      const branchReason = objects.has(old) ? 'non-fast-forward' : 'fetch first';
      return updateRow('!', '[rejected]', names, kindOf(target) === 'tag' ? 'already exists' : branchReason);
    }
    const refusal = !options.dryRun && (yield* peer.upload(target, oid));
    if (refusal) return updateRow('!', '[remote rejected]', names, refusal);
  }
  if (mirror && !options.dryRun) oid ? refs.update(mirror, oid, 'update by push') : refs.delete(mirror);
  if (old === oid) return undefined;
  if (!old || !oid)
    return oid
      ? updateRow('*', `[new ${kindOf(target).replace(/^re.*/, 'reference')}]`, names)
      : updateRow('-', '[deleted]', names);
  const ends = [old, oid].map((one) => objects.abbreviate(one));
  return advances ? updateRow(' ', ends.join('..'), names) : updateRow('+', ends.join('...'), names, 'forced update');
}

function porcelainRow({ name, source, target }: Update, row = updateRow('=', '[up to date]', '')): string {
  const [, flag, summary, reason = ''] = /^ (.) (\[.*?\]|\S+).*?( \(.*\))?$/.exec(row) ?? [];
  return `${flag}\t${source || name}:${target}\t${summary}${reason}`;
}

export const push = defineSubcommand({
  name: 'push',
  summary: 'Send commits to another repository.',
  usage: '[REMOTE [REFSPEC]...]',
  needs: 'repository',
  options: OPTIONS,
  defaults: { followTags: 'push.followTags' },
  missing: ['--atomic', '--push-option', '--signed', '--recurse-submodules'],
  *run(repo, options, [named, ...typed]) {
    const { config } = repo;
    const remote = named ?? pushRemoteOf(repo, repo.branch);
    const mirrors = options.mirror || config.flag(`remote.${remote}.mirror`);
    checkExclusive({ '--all': options.all, '--mirror': mirrors, refspecs: typed.length });
    if (!named && !remotesOf(repo).includes(remote)) throw fatal('No configured push destination.');
    if (options.delete && typed.length === 0) throw fatal("--delete doesn't make sense without any refs");
    const specs = typed
      .map((spec, i) => (spec !== 'tag' && typed[i - 1] === 'tag' ? `refs/tags/${spec}` : spec))
      .filter((spec) => spec !== 'tag')
      .map((spec) => (options.delete ? `:${spec}` : spec));
    if (options.all) specs.push('refs/heads/*');
    else if (mirrors) specs.push('+refs/*');
    if (options.tags) specs.push('refs/tags/*');
    if (specs.length === 0) specs.push(...config.all(`remote.${remote}.push`));
    if (specs.length === 0) specs.push(defaultRefspec(repo, remote));
    const setUpstream =
      options.setUpstream ||
      (typed.length === 0 && config.flag('push.autoSetupRemote') && !upstreamOf(repo, repo.branch ?? ''));
    for (const url of urlsOf(repo, remote, true))
      yield* pushTo(repo, remote, url, specs, { ...options, setUpstream, prune: options.prune || mirrors });
  },
});

function* pushTo(repo: Repository, remote: string, url: string, specs: readonly string[], options: Options): Task {
  const { refs, objects } = repo;
  const failed = `error: failed to push some refs to '${withoutPassword(url)}'`;
  const peer = yield* connect(repo, url);
  const updates: Update[] = [];
  for (const spec of expandPatterns(repo, peer, specs, options.prune))
    updates.push(yield* planUpdate(repo, peer, spec, failed));
  if (options.followTags) {
    const pushed = yield* reachableFrom(
      objects,
      updates.flatMap(({ oid }) => (oid && objects.peel(oid, 'commit')) || []),
    );
    for (const [ref, oid] of refs.list('refs/tags/'))
      if (!peer.refs.has(ref) && !pushed.has(oid) && pushed.has(objects.peel(oid) ?? ''))
        updates.push({ name: ref, target: ref, oid, force: false });
  }
  const input = lines(
    updates,
    ({ source, oid = NO_OID, target }) => `${source || '(delete)'} ${oid} ${target} ${peer.refs.get(target) ?? NO_OID}`,
  );
  if (!options.noVerify && !(yield* repo.runHook('pre-push', [remote, url], input))) throw new GitError(failed);
  const rows: (string | undefined)[] = [];
  for (const update of updates) rows.push(yield* send(repo, peer, remote, update, options));
  const rejected = rows.some((row) => row?.[1] === '!');
  if (options.porcelain)
    repo.print(
      `To ${withoutPassword(url)}\n${lines(updates.entries(), ([i, update]) => porcelainRow(update, rows[i]))}Done\n`,
    );
  else if (rows.some(Boolean) && (rejected || !options.quiet))
    repo.tell(`To ${withoutPassword(url)}\n${rows.filter(Boolean).join('\n')}`);
  else if (!options.quiet) repo.tell('Everything up-to-date');
  for (const [i, { source, target }] of updates.entries()) {
    if (!source?.startsWith('refs/heads/') || rows[i]?.[1] === '!' || options.dryRun) continue;
    if (options.setUpstream) follow(repo, shortName(source), remote, [target], options.quiet);
  }
  if (rejected) throw new GitError(failed);
}
