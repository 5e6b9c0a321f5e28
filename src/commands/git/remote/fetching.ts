import { ancestorsOf } from '../../../fs/paths.ts';
import type { OptionValues, Task } from '../../../kernel/index.ts';
import { fatal, GitError } from '../errors.ts';
import { isAncestor } from '../history/ancestry.ts';
import { reflogAction } from '../history/record.ts';
import { commitsBetween } from '../history/walk.ts';
import { checkExclusive, PROGRESS } from '../options.ts';
import type { Repository } from '../repository.ts';
import { meaningsOf, shortName } from '../store/refs.ts';
import { integer, QUIET } from '../subcommand.ts';
import { lines } from '../wording.ts';
import { holderOf } from '../work/branches.ts';
import { connect } from './connect.ts';
import type { Peer } from './peer.ts';
import type { Refspec } from './tracking.ts';
import { follow, mapRef, parseRefspec, refspecsOf, remotesOf } from './tracking.ts';
import { urlOf, withoutPassword } from './urls.ts';

/** Asking a server for this depth fetches all of history. */
const WHOLE_DEPTH = 2 ** 31 - 1;

export const FETCH_OPTIONS = {
  all: { help: 'fetch from every remote' },
  prune: { short: 'p', help: 'drop remote branches that are gone' },
  tags: { short: 't', group: 'tags', help: 'fetch all tags' },
  noTags: { group: 'tags', help: 'fetch no tags' },
  force: { short: 'f', help: 'accept any update' },
  append: { short: 'a', help: 'add to FETCH_HEAD' },
  refmap: { value: 'REFSPEC', repeats: true, help: 'mirror what is fetched by name like this' },
  setUpstream: { help: 'follow the fetched branch' },
  depth: { value: 'N', parse: integer, help: 'keep N commits of history' },
  deepen: { value: 'N', parse: integer, help: 'fetch N more commits of a shallow history' },
  unshallow: { help: 'fetch all the history that a shallow clone lacks' },
  jobs: { short: 'j', value: 'N', help: 'accepted: remotes are fetched in turn' },
  dryRun: { help: 'move no reference' },
  progress: PROGRESS,
  verbose: { short: 'v', help: 'list what is up to date too' },
  quiet: QUIET,
} as const;

export interface FetchSettings extends Partial<OptionValues<typeof FETCH_OPTIONS>> {
  readonly pruneTags?: boolean;
  readonly atomic?: boolean;
  readonly updateHeadOk?: boolean;
  readonly noWriteFetchHead?: boolean;
  isOff?(key: 'prune' | 'pruneTags'): boolean;
}

/** A reference or commit to fetch, and the local reference that it updates. */
interface WantedRef extends Refspec {
  readonly oid: string;
  /**
   * How FETCH_HEAD lists it: as one for a pull to merge, as another, or not at all if it only updates a remote-tracking
   * branch.
   */
  readonly role: 'merge' | 'other' | 'mirror';
}

interface Row {
  readonly flag: string;
  readonly summary: string;
  readonly from: string;
  readonly to: string;
  readonly reason?: string;
  apply?(): void;
}

const TAGS = 'refs/tags/*:refs/tags/*';

/** The reference among `refs` that a short name means. */
export const matchRef = (refs: ReadonlyMap<string, string>, name: string): string | undefined =>
  meaningsOf(name).find((ref) => refs.has(ref));

export const kindOf = (ref: string): string =>
  ({ tags: 'tag', heads: 'branch', remotes: 'remote-tracking branch' })[ref.split('/')[1] ?? ''] ?? 'ref';

export const updateRow = (flag: string, summary: string, names: string, reason = ''): string =>
  ` ${flag} ${summary.padEnd(17)} ${names}${reason && ` (${reason})`}`;

const briefName = (ref: string): string => ref.replace(/^refs\/(heads|tags|remotes)\//, '');

/** The remote's tags that point to a commit which we have. */
export const tagsOfKnownCommits = ({ objects }: Repository, { refs, peeled }: Peer): string[] =>
  [...refs].filter(([ref, oid]) => kindOf(ref) === 'tag' && objects.has(peeled.get(ref) ?? oid)).map(([ref]) => ref);

const isLeftOut = (ref: string, specs: readonly Refspec[]): boolean =>
  specs.some(({ source, isNegative }) => isNegative && mapRef(ref, source, source));

/** The remote-tracking references whose original the remote no longer has. */
export const staleMirrors = (repo: Repository, specs: readonly Refspec[], peer: Peer): string[] =>
  [...repo.refs.list().keys()].filter((ref) => {
    const sources = specs.flatMap(({ source, target }) => (target && mapRef(ref, target, source)) || []);
    return (
      sources.length > 0 &&
      !sources.some((source) => matchRef(peer.refs, source) || isLeftOut(source, specs)) &&
      !repo.refs.targetOf(ref)
    );
  });

function expand({ refs }: Peer, spec: Refspec, role: WantedRef['role']): WantedRef[] {
  const { source, target, isNegative } = spec;
  if (isNegative) return [];
  if (source.includes('*'))
    return [...refs]
      .filter(([ref]) => mapRef(ref, source, source))
      .map(([ref, oid]) => ({ ...spec, source: ref, target: target && mapRef(ref, source, target), oid, role }));
  const ref = /^[\da-f]{40}$/.test(source) ? source : matchRef(refs, source || 'HEAD');
  if (!ref) throw fatal(`couldn't find remote ref ${source}`);
  const local = target?.replace(/^(?=(heads|tags|remotes)\/)/, 'refs/').replace(/^(?!refs\/|$)/, 'refs/heads/');
  return [{ ...spec, source: ref, target: local, oid: refs.get(ref) ?? ref, role }];
}

class Fetch {
  readonly #repo: Repository;
  readonly #remote: string;
  readonly #settings: FetchSettings;
  readonly #peer: Peer;
  readonly #typed: readonly Refspec[];
  /** The refspecs from the command line, or without any those configured for the remote. */
  readonly #specs: readonly Refspec[];

  constructor(repo: Repository, remote: string, peer: Peer, typed: readonly string[], settings: FetchSettings) {
    this.#repo = repo;
    this.#remote = remote;
    this.#settings = settings;
    this.#peer = peer;
    const words = typed.flatMap((word, at) => {
      if (typed[at - 1] === 'tag') return `refs/tags/${word}:refs/tags/${word}`;
      return word === 'tag' ? [] : word;
    });
    const prunesTags = this.#isOn('prune') && this.#isOn('pruneTags') && remotesOf(repo).includes(remote) ? [TAGS] : [];
    this.#typed = words.map(parseRefspec);
    this.#specs =
      typed.length > 0
        ? [...this.#typed, ...(settings.pruneTags ? prunesTags.map(parseRefspec) : [])]
        : [...refspecsOf(repo, remote), ...prunesTags.map(parseRefspec)];
  }

  /** Tells whether every update was accepted. */
  *run(): Task<boolean> {
    const { refs } = this.#repo;
    const { dryRun, atomic, quiet } = this.#settings;
    const wanted = this.#wanted();
    yield* this.#peer.download(
      wanted.map(({ oid }) => oid),
      yield* this.#depth(),
    );
    wanted.push(...(yield* this.#followTags(wanted)));
    const gone = this.#isOn('prune') ? staleMirrors(this.#repo, this.#specs, this.#peer) : [];
    const rows: Row[] = gone.map((ref) => ({
      flag: '-',
      summary: '[deleted]',
      from: '(none)',
      to: briefName(ref),
      apply: () => refs.delete(ref),
    }));
    for (const one of wanted) rows.push(...(yield* this.#plan(one, gone)));
    const isAccepted = rows.every(({ flag }) => flag !== '!');
    if (!dryRun && (isAccepted || !atomic)) {
      for (const row of rows) row.apply?.();
      this.#writeFetchHead(wanted);
      if (this.#settings.setUpstream) this.#setUpstream(wanted);
    }
    const width = Math.max(10, ...rows.map(({ from, to }) => (from.length + to.length < 55 ? from.length : 0)));
    const shown = rows.filter(({ flag }) => !quiet || flag === '!');
    if (shown.length > 0)
      this.#repo.tell(
        `From ${this.#label}\n${shown.map(({ flag, summary, from, to, reason }) => updateRow(flag, summary, `${from.padEnd(width)} -> ${to}${reason ? ' ' : ''}`, reason)).join('\n')}`,
      );
    return isAccepted;
  }

  get #label(): string {
    return withoutPassword(urlOf(this.#repo, this.#remote)).replace(/(?<=.)(\.git)?\/*$/, '');
  }

  #isOn(key: 'prune' | 'pruneTags'): boolean {
    const { config } = this.#repo;
    return (
      !!this.#settings[key] ||
      (!this.#settings.isOff?.(key) && config.flag(`remote.${this.#remote}.${key}`, config.flag(`fetch.${key}`)))
    );
  }

  #hasTagOption(name: 'tags' | 'no-tags'): boolean {
    const { tags, noTags } = this.#settings;
    return tags || noTags
      ? tags === (name === 'tags')
      : this.#repo.config.get(`remote.${this.#remote}.tagOpt`) === `--${name}`;
  }

  #wanted(): WantedRef[] {
    const { config, branch } = this.#repo;
    const [peer, isTyped] = [this.#peer, this.#typed.length > 0];
    const upstreams =
      !isTyped && config.get(`branch.${branch}.remote`) === this.#remote
        ? config.all(`branch.${branch}.merge`).flatMap((name) => matchRef(peer.refs, name) ?? [])
        : [];
    const mergesFirst = !config.get(`branch.${branch}.merge`) && !this.#specs[0]?.source.includes('*');
    const roleOf = (spec: Refspec, at: number): WantedRef['role'] =>
      this.#typed.includes(spec) || (mergesFirst && at === 0) ? 'merge' : 'other';
    const wanted = this.#specs
      .flatMap((spec, at) => expand(peer, spec, roleOf(spec, at)))
      .map((one): WantedRef => (upstreams.includes(one.source) ? { ...one, role: 'merge' } : one));
    for (const ref of this.#specs.length + upstreams.length === 0 ? ['HEAD'] : upstreams)
      if (!wanted.some(({ source }) => source === ref)) wanted.push(...expand(peer, parseRefspec(ref), 'merge'));
    if (this.#hasTagOption('tags')) wanted.push(...expand(peer, parseRefspec(TAGS), 'other'));
    const { refmap = [] } = this.#settings;
    // Fetching a branch by name also updates its remote-tracking branch.
    for (const one of isTyped ? [...wanted] : [])
      for (const spec of refmap.length > 0
        ? refmap.filter(Boolean).map(parseRefspec)
        : refspecsOf(this.#repo, this.#remote)) {
        const target = spec.target && mapRef(one.source, spec.source, spec.target);
        if (target) wanted.push({ ...one, target, force: spec.force, role: 'mirror' });
      }
    const sources = new Map<string, string>();
    return wanted.filter(({ source, target }) => {
      const rival = target && sources.get(target);
      if (rival && rival !== source) throw fatal(`Cannot fetch both ${rival} and ${source} to ${target}`);
      if (target) sources.set(target, source);
      return !rival && !isLeftOut(source, this.#specs);
    });
  }

  *#depth(): Task<number | undefined> {
    const { depth, deepen, unshallow } = this.#settings;
    const { objects, head } = this.#repo;
    checkExclusive({ '--depth': depth, '--deepen': deepen, '--unshallow': unshallow });
    if (depth !== undefined && depth < 1) throw fatal(`depth ${depth} is not a positive number`);
    if (unshallow && objects.shallow.size === 0)
      throw fatal('--unshallow on a complete repository does not make sense');
    if (!deepen || !head || objects.shallow.size === 0) return unshallow ? WHOLE_DEPTH : depth;
    return deepen + (yield* commitsBetween(this.#repo, undefined, head, '--first-parent')).length;
  }

  *#followTags(wanted: readonly WantedRef[]): Task<WantedRef[]> {
    const repo = this.#repo;
    if (this.#hasTagOption('no-tags') || !this.#specs.some(({ target }) => target)) return [];
    const fresh = tagsOfKnownCommits(repo, this.#peer).filter(
      (ref) => !repo.refs.resolve(ref) && !wanted.some(({ target }) => target === ref),
    );
    const tags = fresh.flatMap((ref) => expand(this.#peer, parseRefspec(`${ref}:${ref}`), 'other'));
    yield* this.#peer.download(tags.map(({ oid }) => oid));
    return tags;
  }

  /**
   * Plans one update, and returns its row for the report. `leaving` are the references that will be pruned before it.
   */
  *#plan({ source, target, oid, force }: WantedRef, leaving: readonly string[]): Task<Row[]> {
    const repo = this.#repo;
    const { objects, refs } = repo;
    const from = briefName(source);
    if (!target)
      return this.#settings.noWriteFetchHead
        ? []
        : [{ flag: '*', summary: kindOf(source).replace(/^ref$/, 'branch'), from, to: 'FETCH_HEAD' }];
    const [old, names] = [refs.resolve(target), { from, to: briefName(target) }];
    const holder = kindOf(target) === 'branch' && !this.#settings.updateHeadOk && holderOf(repo, shortName(target));
    if (holder) throw fatal(`refusing to fetch into branch '${target}' checked out at '${holder.root}'`);
    if (old === oid) return this.#settings.verbose ? [{ flag: '=', summary: '[up to date]', ...names }] : [];
    const row = (flag: string, summary: string, how: string, reason?: string): Row[] => [
      {
        flag,
        summary,
        ...names,
        reason,
        apply: () => refs.update(target, oid, `${reflogAction(repo, 'fetch')}: ${how}`),
      },
    ];
    const refusal = (reason: string): Row[] => [{ flag: '!', summary: '[rejected]', ...names, reason }];
    if (!old) {
      const rival = [...ancestorsOf(target).filter((ref) => refs.resolve(ref)), ...refs.list(`${target}/`).keys()].find(
        (ref) => !leaving.includes(ref),
      );
      const kind = kindOf(source).replace('remote-tracking branch', 'ref');
      return rival
        ? refusal(`'${rival}' exists: try 'git remote prune ${this.#remote}'`)
        : row('*', `[new ${kind}]`, `storing ${kind.replace('branch', 'head')}`);
    }
    const isForced = force || this.#settings.force;
    if (kindOf(target) === 'tag')
      return isForced ? row('t', '[tag update]', 'updating tag') : refusal('would clobber existing tag');
    const [before, after] = [old, oid].map((one) => objects.peel(one, 'commit'));
    const ends = [old, oid].map((one) => objects.abbreviate(one));
    if (!before || !after || (yield* isAncestor(objects, before, after)))
      return row(' ', ends.join('..'), 'fast-forward');
    return isForced ? row('+', ends.join('...'), 'forced-update', 'forced update') : refusal('non-fast-forward');
  }

  #writeFetchHead(wanted: readonly WantedRef[]): void {
    const { own, objects } = this.#repo;
    const isMerged = ({ role, oid }: WantedRef): boolean =>
      role === 'merge' && objects.peel(oid, 'commit') !== undefined;
    const listed = wanted
      .filter(({ role }) => role !== 'mirror')
      .sort((a, b) => Number(isMerged(b)) - Number(isMerged(a)));
    const text = lines(listed, (one) => {
      const kind = kindOf(one.source);
      const name = one.source === 'HEAD' ? '' : `${kind === 'ref' ? '' : `${kind} `}'${briefName(one.source)}' of `;
      return `${one.oid}\t${isMerged(one) ? '' : 'not-for-merge'}\t${name}${this.#label}`;
    });
    if (!this.#settings.noWriteFetchHead) own.append('FETCH_HEAD', text);
  }

  #setUpstream(wanted: readonly WantedRef[]): void {
    const { branch } = this.#repo;
    const sources = wanted.filter(({ target }) => !target).map(({ source }) => source);
    if (branch && sources.length === 1 && /^HEAD$|^refs\/heads\//.test(sources[0]))
      follow(this.#repo, branch, this.#remote, sources, true);
    else
      this.#repo.tell(
        'warning: not setting an upstream: that takes one fetched branch, and a branch that is checked out',
      );
  }
}

/** Fetches from each remote in turn, and tells whether all went well. FETCH_HEAD says what a pull would merge. */
export function* fetchFrom(
  repo: Repository,
  remotes: readonly string[],
  typed: readonly string[],
  settings: FetchSettings,
): Task<boolean> {
  if (!settings.append && !settings.dryRun && !settings.noWriteFetchHead) repo.own.write('FETCH_HEAD', '');
  let isComplete = true;
  for (const remote of remotes) {
    if (remotes.length > 1 && !settings.quiet) repo.print(`Fetching ${remote}\n`);
    try {
      const isAccepted = yield* new Fetch(
        repo,
        remote,
        yield* connect(repo, urlOf(repo, remote)),
        typed,
        settings,
      ).run();
      isComplete &&= isAccepted;
    } catch (error) {
      if (remotes.length === 1 || !(error instanceof GitError)) throw error;
      repo.tell(`${error.message}\nerror: could not fetch ${remote}`);
      isComplete = false;
    }
  }
  return isComplete;
}

export const allRemotes = (repo: Repository): string[] =>
  remotesOf(repo).filter(
    (remote) =>
      !repo.config.flag(`remote.${remote}.skipFetchAll`) && !repo.config.flag(`remote.${remote}.skipDefaultUpdate`),
  );
