import type { OptionValues, Task } from '../../../kernel/index.ts';
import { failure, fatal, GitError } from '../errors.ts';
import { isAncestor, reachableFrom } from '../history/ancestry.ts';
import { findObject, refOf, requireObject } from '../history/revisions.ts';
import { kindOf, matchRef, updateRow } from '../remote/fetching.ts';
import { connect, type Peer, pushUrlOf, withoutPassword } from '../remote/peer.ts';
import { defaultRemote, follow, mirrorOf, parseRefspec, remotesOf, upstreamOf } from '../remote/tracking.ts';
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
      `The current branch ${branch} has no upstream branch.\nTo push the current branch and set the remote as upstream, use\n\n    git push --set-upstream ${remote} ${branch}\n`,
    );
  if (mode !== 'upstream' && shortName(merge) !== branch)
    throw fatal('The upstream branch of your current branch does not match\nthe name of your current branch.');
  return `${branch}:${merge}`;
}

function* planUpdate(repo: Repository, peer: Peer, typed: string, failed: string): Task<Update> {
  const { source: name, target: named, force } = parseRefspec(typed);
  const oid = name
    ? yield* requireObject(repo, name, undefined, failure(`src refspec ${name} does not match any\n${failed}`))
    : undefined;
  const source = repo.refs.follow(refOf(repo, name) ?? '');
  const kind = /^refs\/(heads|tags)\//.exec(source)?.[0];
  const target = !named
    ? kind && source
    : named.startsWith('refs/')
      ? named
      : (matchRef(peer.refs, named) ?? (kind && kind + named));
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
    if (!advances && !force && !options.force && !hasLease)
      return updateRow(
        '!',
        '[rejected]',
        names,
        kindOf(target) === 'tag' ? 'already exists' : objects.has(old) ? 'non-fast-forward' : 'fetch first',
      );
    const refusal = !options.dryRun && (yield* peer.upload(target, oid));
    if (refusal) return updateRow('!', '[remote rejected]', names, refusal);
  }
  if (mirror && !options.dryRun) oid ? refs.update(mirror, oid, 'update by push') : refs.delete(mirror);
  if (old === oid) return undefined;
  if (!old || !oid) return oid ? updateRow('*', `[new ${kindOf(target)}]`, names) : updateRow('-', '[deleted]', names);
  const ends = [old, oid].map((one) => objects.abbreviate(one));
  return advances ? updateRow(' ', ends.join('..'), names) : updateRow('+', ends.join('...'), names, 'forced update');
}

export const push = defineSubcommand({
  name: 'push',
  summary: 'Send commits to another repository.',
  usage: '[REMOTE [REFSPEC]...]',
  needs: 'repository',
  options: OPTIONS,
  missing: ['--mirror', '--atomic', '--prune'],
  *run(repo, options, [named, ...typed]) {
    const { refs, config, objects } = repo;
    const remote = named ?? defaultRemote(repo);
    if (!named && !remotesOf(repo).includes(remote)) throw fatal('No configured push destination.');
    if (options.delete && typed.length === 0) throw fatal("--delete doesn't make sense without any refs");
    const specs = [
      ...typed
        .flatMap((spec, i) => (spec === 'tag' ? [] : typed[i - 1] === 'tag' ? `refs/tags/${spec}` : spec))
        .map((spec) => (options.delete ? `:${spec}` : spec)),
      ...(options.all ? refs.list('refs/heads/').keys() : []),
      ...(options.tags ? refs.list('refs/tags/').keys() : []),
    ];
    if (specs.length === 0 && !options.tags) specs.push(defaultRefspec(repo, remote));
    const url = pushUrlOf(repo, remote);
    const failed = `error: failed to push some refs to '${withoutPassword(url)}'`;
    const peer = yield* connect(repo, url);
    const updates: Update[] = [];
    for (const spec of specs) updates.push(yield* planUpdate(repo, peer, spec, failed));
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
      ({ source, oid = NO_OID, target }) =>
        `${source || '(delete)'} ${oid} ${target} ${peer.refs.get(target) ?? NO_OID}`,
    );
    if (!options.noVerify && !(yield* repo.runHook('pre-push', [remote, url], input))) throw new GitError(failed);
    const rows: (string | undefined)[] = [];
    for (const update of updates) rows.push(yield* send(repo, peer, remote, update, options));
    const rejected = rows.some((row) => row?.[1] === '!');
    if (rows.some(Boolean) && (rejected || !options.quiet))
      repo.tell(`To ${withoutPassword(url)}\n${rows.filter(Boolean).join('\n')}`);
    else if (!options.quiet) repo.tell('Everything up-to-date');
    for (const [i, { source, target }] of updates.entries()) {
      if (!source?.startsWith('refs/heads/') || rows[i]?.[1] === '!' || options.dryRun) continue;
      if (
        options.setUpstream ||
        (typed.length === 0 && config.flag('push.autoSetupRemote') && !upstreamOf(repo, shortName(source)))
      )
        follow(repo, shortName(source), remote, target, options.quiet);
    }
    if (rejected) throw new GitError(failed);
  },
});
