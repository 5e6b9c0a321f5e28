// Chooses and orders commits, for `log`, `rev-list` and their kin.

import { loadPattern } from '../../../kernel/command/pattern.ts';
import { OptionParser, type OptionValues, type Task } from '../../../kernel/index.ts';
import type { Regex, RegexDialect } from '../../../text/regex/index.ts';
import { compareTrees, findRenames } from '../diff/deltas.ts';
import type { Pickaxe } from '../diff/pickaxe.ts';
import { pick } from '../diff/pickaxe.ts';
import { findTwins } from '../diff/twins.ts';
import { fatal } from '../errors.ts';
import type { Repository } from '../repository.ts';
import type { Commit } from '../store/objects.ts';
import type { Signature } from '../store/signatures.ts';
import { identityOf } from '../store/signatures.ts';
import { integer } from '../subcommand.ts';
import { Pathspec, pathFromTop } from '../work/pathspec.ts';
import { CommitQueue, independentOf, reachableFrom } from './ancestry.ts';
import { parseLimit } from './dates.ts';
import type { DecorationSettings } from './decorations.ts';
import { findDecorations } from './decorations.ts';
import { mapIdentity } from './mailmap.ts';
import type { Visit } from './pretty.ts';
import type { Tip } from './revisions.ts';
import { requireObject } from './revisions.ts';
import type { Selection } from './selection.ts';
import { REF_SET_OPTIONS } from './selection.ts';

export const DIALECT_OPTIONS = {
  basicRegexp: { short: 'G', group: 'dialect', help: 'take basic regular expressions' },
  extendedRegexp: { short: 'E', group: 'dialect', help: 'take extended regular expressions' },
  fixedStrings: { short: 'F', group: 'dialect', help: 'take plain strings' },
  perlRegexp: { short: 'P', group: 'dialect', help: "take Perl's regular expressions" },
} as const;

export const WALK_OPTIONS = {
  maxCount: { short: 'n', value: 'N', parse: integer, help: 'stop after N commits; also -N' },
  skip: { value: 'N', parse: integer, default: 0, help: 'skip the first N commits' },
  ...REF_SET_OPTIONS,
  reflog: { help: 'take all that the reflogs name' },
  stdin: { help: 'read more revisions from standard input' },
  default: { value: 'REVISION', help: 'start here where no revision is given' },
  since: { long: ['since', 'after', 'since-as-filter', 'max-age'], value: 'DATE', help: 'keep commits from DATE on' },
  until: { long: ['until', 'before', 'min-age'], value: 'DATE', help: 'keep commits up to DATE' },
  author: { value: 'REGEX', repeats: true, help: 'keep commits by this author' },
  committer: { value: 'REGEX', repeats: true, help: 'keep commits by this committer' },
  grep: { value: 'REGEX', repeats: true, help: 'keep commits whose message matches' },
  grepReflog: { value: 'REGEX', repeats: true, help: 'with -g, keep entries whose message matches' },
  allMatch: { help: 'need every --grep to match' },
  invertGrep: { help: 'keep commits whose message does not match' },
  regexpIgnoreCase: { short: 'i', help: 'match in any case' },
  ...DIALECT_OPTIONS,
  basicRegexp: { ...DIALECT_OPTIONS.basicRegexp, short: undefined },
  merges: { help: 'keep only merges' },
  noMerges: { help: 'drop merges' },
  minParents: { value: 'N', parse: integer, default: 0, help: 'keep commits with at least N parents' },
  maxParents: { value: 'N', parse: integer, help: 'keep commits with at most N parents' },
  firstParent: { help: 'follow only first parents' },
  excludeFirstParentOnly: { help: 'exclude along first parents only' },
  ancestryPath: {
    value: 'COMMIT',
    implied: '',
    help: 'keep the kin of COMMIT, or commits that descend from those excluded',
  },
  boundary: { help: 'also show the excluded commits next to the range' },
  cherryMark: { help: 'mark commits whose change is on both sides of A...B' },
  cherry: { help: 'as --right-only --cherry-mark --no-merges' },
  source: { help: 'show the name from which each commit was reached' },
  useMailmap: { long: ['use-mailmap', 'mailmap'], help: 'show and match people as .mailmap names them' },
  simplifyByDecoration: { help: 'keep commits that a reference names' },
  cherryPick: { help: 'drop commits whose change is on both sides of A...B' },
  leftOnly: { help: 'keep the left side of A...B' },
  rightOnly: { help: 'keep the right side of A...B' },
  sparse: { help: 'keep commits that leave the paths alone too' },
  simplifyMerges: { help: 'as --full-history, without the merges that add nothing' },
  fullHistory: { help: 'follow every parent of a merge, whatever the paths' },
  follow: { help: 'follow one file through renames' },
  noWalk: {
    value: 'ORDER',
    implied: 'sorted',
    choices: ['sorted', 'unsorted'],
    group: 'walk',
    help: 'show only the commits named',
  },
  doWalk: { group: 'walk', help: 'undo --no-walk' },
  reverse: { repeats: true, help: 'show the oldest first' },
  authorDateOrder: { group: 'order', help: "as --date-order, by the authors' dates" },
  topoOrder: { group: 'order', help: 'keep lines of history together' },
  dateOrder: { group: 'order', help: 'order by date, but no parent before its children' },
} as const;

type WalkSettings = OptionValues<typeof WALK_OPTIONS> & Pickaxe & DecorationSettings;

export interface Stop extends Visit {
  /** Which files count in this commit. */
  readonly matches: (path: string) => boolean;
  /** For `log -L`: the patch of the lines that are followed. */
  readonly lineChanges?: string;
}

const walkParser = new OptionParser(WALK_OPTIONS);

export const walkSettings = (...args: string[]): WalkSettings => walkParser.parse(args).values;

export function dialectOf({ config }: Repository, flags: OptionValues<typeof DIALECT_OPTIONS>): RegexDialect {
  const dialects = {
    basic: flags.basicRegexp,
    extended: flags.extendedRegexp,
    fixed: flags.fixedStrings,
    perl: flags.perlRegexp,
  };
  const names = Object.keys(dialects) as (keyof typeof dialects)[];
  const configured = names.find((name) => name === config.get('grep.patternType'));
  return (
    names.find((name) => dialects[name]) ?? configured ?? (config.flag('grep.extendedRegexp') ? 'extended' : 'basic')
  );
}

/** A test of what a commit says about itself. */
export function* commitFilter(
  repo: Repository,
  settings: WalkSettings,
): Task<(commit: Commit, reflog?: string) => boolean> {
  const dialect = dialectOf(repo, settings);
  const patterns: Record<string, Regex[]> = { author: [], committer: [], grep: [], grepReflog: [] };
  for (const key of ['author', 'committer', 'grep', 'grepReflog'] as const) {
    for (const source of settings[key])
      patterns[key].push(
        yield* loadPattern(repo.proc, source, { dialect, ignoreCase: settings.regexpIgnoreCase, multiline: true }),
      );
  }
  const [since = -Infinity, until = Infinity] = [settings.since, settings.until].map((text) =>
    text ? parseLimit(text, repo.proc.env.get('TZ')) : undefined,
  );
  const [fewest, most] = [
    settings.merges ? 2 : settings.minParents,
    settings.noMerges || settings.cherry
      ? 1
      : (settings.maxParents ?? -1) < 0
        ? Infinity
        : (settings.maxParents as number),
  ];
  const spell = (who: Signature): string => identityOf(settings.useMailmap ? mapIdentity(repo, who) : who);
  return (commit, reflog = '') =>
    (patterns.grepReflog.length === 0 || patterns.grepReflog.some((pattern) => pattern.test(reflog))) &&
    commit.parents.length >= fewest &&
    commit.parents.length <= most &&
    commit.committer.time >= since &&
    commit.committer.time <= until &&
    (['author', 'committer'] as const).every(
      (role) => patterns[role].length === 0 || patterns[role].some((pattern) => pattern.test(spell(commit[role]))),
    ) &&
    (patterns.grep.length === 0 ||
      patterns.grep[settings.allMatch ? 'every' : 'some']((pattern) => pattern.test(commit.message)) !==
        settings.invertGrep);
}

/** Puts children before parents. The stops come newest first. */
function sortTopologically(stops: Stop[], byDate: 'author' | 'committer' | undefined): Stop[] {
  const byOid = new Map(stops.map((stop) => [stop.commit.oid, stop]));
  const children = new Map<string, number>();
  for (const oid of stops.flatMap(({ parents }) => parents)) children.set(oid, (children.get(oid) ?? 0) + 1);
  const ready = stops.filter(({ commit }) => !children.has(commit.oid)).reverse();
  if (byDate) ready.sort((a, b) => a.commit[byDate].time - b.commit[byDate].time);
  const sorted: Stop[] = [];
  for (let stop = ready.pop(); stop; stop = ready.pop()) {
    sorted.push(stop);
    for (const oid of stop.parents) {
      const parent = byOid.get(oid);
      children.set(oid, (children.get(oid) ?? 0) - 1);
      if (!parent || children.get(oid) !== 0) continue;
      ready.splice(
        byDate
          ? ready.findLastIndex(({ commit }) => commit[byDate].time < parent.commit[byDate].time) + 1
          : ready.length,
        0,
        parent,
      );
    }
  }
  return sorted;
}

/** The commits that `--ancestry-path` leaves out, and those whose change is on both sides. */
function* findKinship(
  repo: Repository,
  tips: readonly Tip[],
  settings: WalkSettings,
): Task<{ strangers: Set<string>; twins: Set<string> }> {
  const { ancestryPath } = settings;
  const found = { strangers: new Set<string>(), twins: new Set<string>() };
  const findsTwins = settings.cherryPick || settings.cherryMark || settings.cherry;
  if (ancestryPath === undefined && !findsTwins) return found;
  const stops = yield* walk(repo, { tips }, walkSettings('--topo-order', '--reverse'));
  const bottoms = ancestryPath
    ? [yield* requireObject(repo, ancestryPath, 'commit')]
    : tips.flatMap(({ oid, excluded }) => (excluded && repo.objects.peel(oid)) || []);
  const [onPath, ancestors] = [new Set(bottoms), yield* reachableFrom(repo.objects, ancestryPath ? bottoms : [])];
  for (const stop of stops) {
    const { oid, parents } = stop.commit;
    if (ancestryPath !== undefined && !ancestors.has(oid))
      (parents.some((parent) => onPath.has(parent)) ? onPath : found.strangers).add(oid);
  }
  const commitsOn = (isLeft: boolean): Commit[] =>
    stops.filter(({ left, commit }) => !!left === isLeft && commit.parents.length < 2).map(({ commit }) => commit);
  if (findsTwins) found.twins = yield* findTwins(repo, commitsOn(true), commitsOn(false));
  return found;
}

/** The parents of some stops that are not among them. */
function boundaryOf({ objects }: Repository, stops: readonly Stop[]): Stop[] {
  const inside = new Set(stops.map(({ commit }) => commit.oid));
  const outside = new Set(stops.flatMap(({ parents }) => parents.filter((oid) => !inside.has(oid))));
  const edge = [...outside].reverse().map(
    (oid): Stop => ({
      commit: objects.commit(oid),
      parents: objects.commit(oid).parents,
      matches: () => true,
      mark: '-',
    }),
  );
  return sortTopologically(edge, undefined);
}

/** Drops the parents that another parent leads to, and then the merges that are left with one parent and no change. */
function* simplifyMerges(
  repo: Repository,
  stops: readonly Stop[],
  isChange: (stop: Stop) => Task<boolean>,
): Task<Stop[]> {
  const stands = new Map<string, string | undefined>();
  const kept: Stop[] = [];
  for (const stop of stops.toReversed()) {
    const parents = [
      ...new Set(stop.commit.parents.flatMap((oid) => (stands.has(oid) ? (stands.get(oid) ?? []) : oid))),
    ];
    stop.parents = parents.length > 1 ? yield* independentOf(repo.objects, parents) : parents;
    if (stop.parents.length > 1 || (yield* isChange(stop))) kept.push(stop);
    else stands.set(stop.commit.oid, stop.parents[0]);
  }
  return kept.reverse();
}

/** With `rewritesParents`, each stop's parents skip the commits that leave the paths alone. */
export function* walk(
  repo: Repository,
  { tips, paths = [] }: Selection,
  settings = walkSettings(),
  rewritesParents = false,
): Task<Stop[]> {
  const { objects } = repo;
  const commitsOf = (test: (tip: Tip) => unknown): string[] =>
    tips.filter(test).flatMap(({ oid }) => objects.peel(oid, 'commit') ?? []);
  const hidden = yield* reachableFrom(
    objects,
    commitsOf((tip) => tip.excluded),
    settings.excludeFirstParentOnly,
  );
  const sources = new Map(settings.source ? tips.toReversed().map(({ oid, name }) => [objects.peel(oid), name]) : []);
  const leftSide = yield* reachableFrom(
    objects,
    commitsOf((tip) => tip.left),
  );
  const accepts = yield* commitFilter(repo, settings);
  const queue = new CommitQueue(
    objects,
    commitsOf((tip) => !tip.excluded),
  );
  const byDate = settings.dateOrder ? 'committer' : settings.authorDateOrder ? 'author' : undefined;
  const sorts = settings.topoOrder || byDate || settings.simplifyMerges || settings.simplifyByDecoration;
  const walks = !settings.noWalk || hidden.size > 0;
  const limit =
    settings.skip + (settings.maxCount === undefined || settings.maxCount < 0 ? Infinity : settings.maxCount);
  const spec = new Pathspec(repo, paths);
  if (settings.follow && paths.length !== 1) throw fatal('--follow requires exactly one pathspec');
  let followed = settings.follow ? pathFromTop(repo, paths[0]) : undefined;
  const named = settings.simplifyByDecoration && findDecorations(repo, settings);
  const { strangers, twins } = yield* findKinship(repo, tips, settings);
  const visited: Stop[] = [];
  const shown = new Set<Stop>();
  const skipped = new Map<string, string | undefined>();

  for (let commit = queue.take(); commit && (sorts || rewritesParents || shown.size < limit); commit = queue.take()) {
    if (repo.proc.due(50)) yield;
    if (hidden.has(commit.oid)) continue;
    let parents = settings.firstParent ? commit.parents.slice(0, 1) : commit.parents;
    let { matches } = spec;
    let counts = true;
    if (followed !== undefined) {
      const name: string = followed;
      const isFollowed = Object.assign((path: string) => path === name, {
        reaches: (directory: string) => name.startsWith(`${directory}/`),
      });
      let deltas = parents.length > 1 ? [] : yield* compareTrees(objects, parents[0], commit.oid, isFollowed);
      if (deltas[0]?.status === 'A')
        deltas = yield* findRenames(objects, yield* compareTrees(objects, parents[0], commit.oid));
      const delta = deltas.find(({ path }) => path === name);
      [counts, followed, matches] = [
        !!delta,
        delta?.oldPath ?? name,
        (path) => path === name || path === delta?.oldPath,
      ];
    } else if (!spec.isEmpty) {
      const same: (string | undefined)[] = [];
      for (const parent of parents.length > 0 ? parents : [undefined])
        if ((yield* compareTrees(objects, parent, commit.oid, matches)).length === 0) same.push(parent);
      const relevant = same.find((parent) => parent && !hidden.has(parent));
      if (relevant && !settings.fullHistory && !settings.simplifyMerges) parents = [relevant];
      counts = settings.sparse || (rewritesParents && parents.length > 1) || same.length < Math.max(1, parents.length);
      if (!counts) skipped.set(commit.oid, parents[0]);
    }

    counts &&= accepts(commit) && !strangers.has(commit.oid) && !(settings.cherryPick && twins.has(commit.oid));
    counts &&= !(leftSide.has(commit.oid) ? settings.rightOnly || settings.cherry : settings.leftOnly);
    if (counts && (settings.pickaxe || settings.pickaxeLines || settings.findObject)) {
      const deltas = parents.length > 1 ? [] : yield* compareTrees(objects, parents[0], commit.oid, matches);
      counts = (yield* pick(repo, yield* findRenames(objects, deltas), settings)).length > 0;
    }
    const source = sources.get(commit.oid);
    const stop: Stop = {
      commit,
      parents,
      matches,
      left: leftSide.has(commit.oid),
      source,
      mark: twins.has(commit.oid) ? '=' : undefined,
    };
    for (const parent of source ? parents : []) sources.set(parent, sources.get(parent) ?? (source as string));
    visited.push(stop);
    if (counts) shown.add(stop);
    if (walks) queue.add(parents);
  }

  const nearest = (start: string): string[] => {
    let oid: string | undefined = start;
    while (oid && skipped.has(oid)) oid = skipped.get(oid);
    return oid ? [oid] : [];
  };
  if (!walks && settings.noWalk === 'unsorted') {
    const order = commitsOf((tip) => !tip.excluded);
    visited.sort((a, b) => order.indexOf(a.commit.oid) - order.indexOf(b.commit.oid));
  }
  const ordered = sorts ? sortTopologically(visited, byDate) : visited;
  const simplifies = named || (settings.simplifyMerges && !spec.isEmpty);
  const simplified = simplifies
    ? yield* simplifyMerges(repo, ordered, function* ({ commit, parents, matches }) {
        if (named && (named.has(commit.oid) || (spec.isEmpty && commit.parents.length > 0)))
          return named.has(commit.oid);
        return (yield* compareTrees(objects, parents[0], commit.oid, matches)).length > 0;
      })
    : ordered;
  const stops = simplified
    .filter((stop) => (simplifies ? accepts(stop.commit) : shown.has(stop)))
    .slice(settings.skip, limit);
  for (const stop of simplifies && rewritesParents ? [] : stops)
    stop.parents =
      rewritesParents && skipped.size > 0 ? [...new Set(stop.parents.flatMap(nearest))] : stop.commit.parents;
  if (settings.boundary) stops.push(...boundaryOf(repo, stops));
  return settings.reverse % 2 ? stops.reverse() : stops;
}

/** The commits that `to` has and `from` lacks. */
export function* commitsBetween(
  repo: Repository,
  from: string | undefined,
  to: string,
  ...args: string[]
): Task<Commit[]> {
  const tips = [{ oid: to, name: to }, ...(from ? [{ oid: from, name: from, excluded: true }] : [])];
  return (yield* walk(repo, { tips }, walkSettings(...args))).map(({ commit }) => commit);
}

/** The commits of `tip` that `upstream` lacks, oldest first and without merges, and whether it has the same change. */
export function* commitsToRepeat(
  repo: Repository,
  upstream: string | undefined,
  tip: string,
): Task<{ commit: Commit; isCopied: boolean }[]> {
  const applied = upstream ? yield* commitsBetween(repo, tip, upstream, '--no-merges') : [];
  const own = yield* commitsBetween(repo, upstream, tip, '--no-merges', '--topo-order', '--reverse');
  const twins = yield* findTwins(repo, applied, own);
  return own.map((commit) => ({ commit, isCopied: twins.has(commit.oid) }));
}
