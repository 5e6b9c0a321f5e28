import type { OptionValues, Task } from '../../../kernel/index.ts';
import { fatal, GitError } from '../errors.ts';
import { isAncestor } from '../history/ancestry.ts';
import type { Repository } from '../repository.ts';
import { NO_OID } from '../store/objects.ts';
import { shortName } from '../store/refs.ts';
import { integer, QUIET } from '../subcommand.ts';
import { lines } from '../wording.ts';
import { holderOf } from '../work/branches.ts';
import type { Peer } from './peer.ts';
import { connect, urlOf, withoutPassword } from './peer.ts';
import { mapRef, mirrorOf, originalOf, parseRefspec, type Refspec, refspecsOf } from './tracking.ts';

/** Servers take this depth for all of history. */
const WHOLE_DEPTH = 2 ** 31 - 1;

export const FETCH_OPTIONS = {
  all: { help: 'fetch from every remote' },
  prune: { short: 'p', help: 'drop remote branches that are gone' },
  tags: { short: 't', help: 'fetch all tags' },
  noTags: { help: 'fetch no tags' },
  force: { short: 'f', help: 'accept any update' },
  depth: { value: 'N', parse: integer, help: 'keep N commits of history' },
  unshallow: { help: 'fetch all the history that a shallow clone lacks' },
  dryRun: { help: 'move no reference' },
  verbose: { short: 'v', help: 'list what is up to date too' },
  quiet: QUIET,
} as const;

type FetchSettings = Partial<OptionValues<typeof FETCH_OPTIONS>>;

interface Fetched {
  readonly oid: string;
  /** As in `branch 'main' of URL`. */
  readonly description: string;
}

/** The reference among `refs` that a short name means. */
export const matchRef = (refs: ReadonlyMap<string, string>, name: string): string | undefined =>
  ['', 'refs/', 'refs/tags/', 'refs/heads/'].map((prefix) => prefix + name).find((ref) => refs.has(ref));

export const kindOf = (ref: string): string => (ref.startsWith('refs/tags/') ? 'tag' : 'branch');

export const updateRow = (flag: string, summary: string, names: string, reason = ''): string =>
  ` ${flag} ${summary.padEnd(17)} ${names}${reason && ` (${reason})`}`;

/** Moves a local reference, and gives the row that reports it. */
function* store(
  repo: Repository,
  source: string,
  target: string,
  oid: string,
  { force, dryRun, verbose }: FetchSettings,
): Task<string | undefined> {
  const { objects, refs } = repo;
  const old = refs.resolve(target);
  const names = `${shortName(source).padEnd(10)} -> ${shortName(target)}`;
  if (old === oid) return verbose ? updateRow('=', '[up to date]', names) : undefined;
  const holder = target.startsWith('refs/heads/') && holderOf(repo, shortName(target));
  if (holder) throw fatal(`refusing to fetch into branch '${target}' checked out at '${holder.root}'`);
  const advances = old && kindOf(target) !== 'tag' && (yield* isAncestor(objects, old, oid));
  if (old && !advances && !force)
    return updateRow(
      '!',
      '[rejected]',
      names,
      kindOf(target) === 'tag' ? 'would clobber existing tag' : 'non-fast-forward',
    );
  if (!dryRun)
    refs.update(target, oid, `fetch: ${!old ? 'storing head' : advances ? 'fast-forward' : 'forced-update'}`);
  if (!old) return updateRow('*', `[new ${kindOf(source)}]`, names);
  const ends = [old, oid].map((one) => objects.abbreviate(one));
  return advances
    ? updateRow(' ', ends.join('..'), names)
    : updateRow('+', ends.join('...'), `${names} `, 'forced update');
}

/** The other side's tags that lead to a commit which is here. */
export const tagsOfKnownCommits = ({ objects }: Repository, { refs, peeled }: Peer): string[] =>
  [...refs].filter(([ref, oid]) => kindOf(ref) === 'tag' && objects.has(peeled.get(ref) ?? oid)).map(([ref]) => ref);

/** The local references that mirror one which the other side no longer has. */
export const staleMirrors = (repo: Repository, remote: string, peer: Peer): string[] =>
  [...repo.refs.list('refs/remotes/').keys()].filter((ref) => {
    const source = originalOf(repo, remote, ref);
    return source && !peer.refs.has(source) && !repo.refs.targetOf(ref);
  });

/** Fetches, and gives what a pull would merge. */
export function* fetchFrom(
  repo: Repository,
  remote: string,
  typed: readonly string[],
  settings: FetchSettings,
): Task<Fetched[]> {
  const url = urlOf(repo, remote);
  const label = withoutPassword(url).replace(/(\.git)?\/*$/, '');
  const peer = yield* connect(repo, url);
  const configured = refspecsOf(repo, remote);
  const specs =
    typed.length > 0 ? typed.map(parseRefspec) : configured.length > 0 ? [...configured] : [parseRefspec('HEAD')];
  if (settings.tags) specs.push(parseRefspec('refs/tags/*:refs/tags/*'));
  const wanted = specs.flatMap(({ source, target, force }): Refspec[] => {
    if (source.includes('*'))
      return [...peer.refs.keys()]
        .filter((ref) => mapRef(ref, source, source))
        .map((ref) => ({ source: ref, target: mapRef(ref, source, target), force }));
    const ref = matchRef(peer.refs, source);
    if (!ref) throw fatal(`couldn't find remote ref ${source}`);
    return [
      {
        source: ref,
        target: target?.replace(/^(?!refs\/)/, kindOf(ref) === 'tag' ? 'refs/tags/' : 'refs/heads/'),
        force,
      },
    ];
  });
  const oidOf = (ref: string): string => peer.refs.get(ref) ?? NO_OID;
  if (settings.unshallow && repo.objects.shallow.size === 0)
    throw fatal('--unshallow on a complete repository does not make sense');
  yield* peer.download(
    wanted.map(({ source }) => oidOf(source)),
    settings.unshallow ? WHOLE_DEPTH : settings.depth,
  );
  if (!settings.noTags && !settings.tags && specs.some(({ target }) => target)) {
    const tags = tagsOfKnownCommits(repo, peer).filter(
      (ref) => !repo.refs.resolve(ref) && !wanted.some(({ target }) => target === ref),
    );
    yield* peer.download(tags.map(oidOf));
    wanted.push(...tags.map((ref) => ({ source: ref, target: ref, force: false })));
  }
  const gone = settings.prune || repo.config.flag('fetch.prune') ? staleMirrors(repo, remote, peer) : [];
  const rows = gone.map((ref) => updateRow('-', '[deleted]', `(none)     -> ${shortName(ref)}`));
  for (const ref of settings.dryRun ? [] : gone) repo.refs.delete(ref);
  const followed =
    repo.config.get(`branch.${repo.branch}.remote`) === remote && repo.config.get(`branch.${repo.branch}.merge`);
  const describe = ({ source }: Refspec): Fetched => ({
    oid: oidOf(source),
    description: source === 'HEAD' ? label : `${kindOf(source)} '${shortName(source)}' of ${label}`,
  });
  const merged =
    typed.length > 0 || configured.length === 0
      ? wanted.slice(0, typed.length || 1)
      : wanted.filter(({ source }) => source === followed);
  for (const { source } of wanted.filter(({ target }) => !target))
    rows.push(updateRow('*', kindOf(source), `${shortName(source).padEnd(10)} -> FETCH_HEAD`));
  // What was asked for by name moves its mirror too.
  const mirrors = (typed.length > 0 ? wanted : []).map(({ source }) => ({
    source,
    target: mirrorOf(repo, remote, source),
    force: true,
  }));
  for (const { source, target, force } of [...wanted, ...mirrors]) {
    const row =
      target && (yield* store(repo, source, target, oidOf(source), { ...settings, force: force || settings.force }));
    if (row) rows.push(row);
  }
  const record = (spec: Refspec, mark: string): string =>
    `${oidOf(spec.source)}\t${mark}\t${describe(spec).description}`;
  const others = wanted.filter((spec) => !merged.includes(spec) && kindOf(spec.source) !== 'tag');
  if (!settings.dryRun)
    repo.own.write(
      'FETCH_HEAD',
      lines(merged, (spec) => record(spec, '')) + lines(others, (spec) => record(spec, 'not-for-merge')),
    );
  if (rows.length > 0 && !settings.quiet) repo.tell(`From ${label}\n${rows.join('\n')}`);
  if (rows.some((row) => row[1] === '!')) throw new GitError('');
  return merged.map(describe);
}
