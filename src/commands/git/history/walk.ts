// Chooses and orders commits, for `log`, `rev-list` and their kin.

import { loadPattern } from '../../../kernel/command/pattern.ts';
import { OptionParser, type OptionValues, type Task } from '../../../kernel/index.ts';
import type { Dialect, Regex } from '../../../text/regex/index.ts';
import { compareTrees, findRenames } from '../diff/deltas.ts';
import type { Pickaxe } from '../diff/pickaxe.ts';
import { pick } from '../diff/pickaxe.ts';
import { changeKey } from '../diff/report.ts';
import { fatal } from '../errors.ts';
import type { Repository } from '../repository.ts';
import type { Commit } from '../store/objects.ts';
import { identityOf } from '../store/signatures.ts';
import { integer } from '../subcommand.ts';
import { Pathspec, pathFromTop } from '../work/pathspec.ts';
import { CommitQueue, reachableFrom } from './ancestry.ts';
import { parseLimit } from './dates.ts';
import type { Visit } from './pretty.ts';
import { commitsOfRefs, type Tip } from './revisions.ts';
import type { Selection } from './selection.ts';

export const WALK_OPTIONS = {
  maxCount: { short: 'n', value: 'N', parse: integer, help: 'stop after N commits; also -N' },
  skip: { value: 'N', parse: integer, default: 0, help: 'skip the first N commits' },
  all: { help: 'start from every reference' },
  branches: { value: 'PATTERN', implied: '', help: 'start from every branch' },
  tags: { value: 'PATTERN', implied: '', help: 'start from every tag' },
  remotes: { value: 'PATTERN', implied: '', help: 'start from every remote branch' },
  not: { help: 'turn round the meaning of the revisions that follow' },
  since: { long: ['since', 'after'], value: 'DATE', help: 'keep commits from DATE on' },
  until: { long: ['until', 'before'], value: 'DATE', help: 'keep commits up to DATE' },
  author: { value: 'REGEX', repeats: true, help: 'keep commits by this author' },
  committer: { value: 'REGEX', repeats: true, help: 'keep commits by this committer' },
  grep: { value: 'REGEX', repeats: true, help: 'keep commits whose message matches' },
  allMatch: { help: 'need every --grep to match' },
  invertGrep: { help: 'keep commits whose message does not match' },
  regexpIgnoreCase: { short: 'i', help: 'match in any case' },
  extendedRegexp: { short: 'E', help: 'take extended regular expressions' },
  fixedStrings: { short: 'F', help: 'take plain strings' },
  perlRegexp: { short: 'P', help: "take Perl's regular expressions" },
  merges: { help: 'keep only merges' },
  noMerges: { help: 'drop merges' },
  minParents: { value: 'N', parse: integer, default: 0, help: 'keep commits with at least N parents' },
  maxParents: { value: 'N', parse: integer, help: 'keep commits with at most N parents' },
  firstParent: { help: 'follow only first parents' },
  ancestryPath: { help: 'keep commits that descend from those excluded' },
  simplifyByDecoration: { help: 'keep commits that a reference names' },
  cherryPick: { help: 'drop commits whose change is on both sides of A...B' },
  leftOnly: { help: 'keep the left side of A...B' },
  rightOnly: { help: 'keep the right side of A...B' },
  fullHistory: { help: 'follow every parent of a merge, whatever the paths' },
  follow: { help: 'follow one file through renames' },
  noWalk: { help: 'show only the commits named' },
  reverse: { help: 'show the oldest first' },
  topoOrder: { help: 'keep lines of history together' },
  dateOrder: { help: 'order by date, but no parent before its children' },
} as const;

type WalkSettings = OptionValues<typeof WALK_OPTIONS> & Pickaxe;

export interface Stop extends Visit {
  /** Which files count in this commit. */
  readonly matches: (path: string) => boolean;
}

export const walkSettings = (...args: string[]): WalkSettings => new OptionParser(WALK_OPTIONS).parse(args).values;

export const dialectOf = (flags: Pick<WalkSettings, 'fixedStrings' | 'perlRegexp' | 'extendedRegexp'>): Dialect =>
  flags.fixedStrings ? 'fixed' : flags.perlRegexp ? 'perl' : flags.extendedRegexp ? 'extended' : 'basic';

/** A test of what a commit says about itself. */
export function* commitFilter(repo: Repository, settings: WalkSettings): Task<(commit: Commit) => boolean> {
  const dialect = dialectOf(settings);
  const patterns: Record<string, Regex[]> = { author: [], committer: [], grep: [] };
  for (const key of ['author', 'committer', 'grep'] as const) {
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
    settings.noMerges ? 1 : (settings.maxParents ?? Infinity),
  ];
  return (commit) =>
    commit.parents.length >= fewest &&
    commit.parents.length <= most &&
    commit.committer.time >= since &&
    commit.committer.time <= until &&
    (['author', 'committer'] as const).every(
      (role) => patterns[role].length === 0 || patterns[role].some((pattern) => pattern.test(identityOf(commit[role]))),
    ) &&
    (patterns.grep.length === 0 ||
      patterns.grep[settings.allMatch ? 'every' : 'some']((pattern) => pattern.test(commit.message)) !==
        settings.invertGrep);
}

/** Puts children before parents. The stops come newest first. */
function sortTopologically(stops: Stop[], byDate: boolean): Stop[] {
  const byOid = new Map(stops.map((stop) => [stop.commit.oid, stop]));
  const children = new Map<string, number>();
  for (const oid of stops.flatMap(({ parents }) => parents)) children.set(oid, (children.get(oid) ?? 0) + 1);
  const ready = stops.filter(({ commit }) => !children.has(commit.oid)).reverse();
  const sorted: Stop[] = [];
  for (let stop = ready.pop(); stop; stop = ready.pop()) {
    sorted.push(stop);
    for (const oid of stop.parents) {
      const parent = byOid.get(oid);
      children.set(oid, (children.get(oid) ?? 0) - 1);
      if (!parent || children.get(oid) !== 0) continue;
      ready.splice(
        byDate
          ? ready.findLastIndex(({ commit }) => commit.committer.time < parent.commit.committer.time) + 1
          : ready.length,
        0,
        parent,
      );
    }
  }
  return sorted;
}

/** The commits that `--ancestry-path` and `--cherry-pick` leave out. */
function* droppedByKinship(repo: Repository, tips: readonly Tip[], settings: WalkSettings): Task<Set<string>> {
  const dropped = new Set<string>();
  if (!settings.ancestryPath && !settings.cherryPick) return dropped;
  const stops = yield* walk(repo, { tips }, walkSettings('--topo-order', '--reverse'));
  const onPath = new Set(tips.flatMap(({ oid, excluded }) => (excluded && repo.objects.peel(oid)) || []));
  const byChange = new Map<string, Stop[]>();
  for (const stop of stops) {
    const { oid, parents } = stop.commit;
    if (settings.ancestryPath) (parents.some((parent) => onPath.has(parent)) ? onPath : dropped).add(oid);
    const key = settings.cherryPick && parents.length < 2 && (yield* changeKey(repo, stop.commit));
    if (key) byChange.set(key, [...(byChange.get(key) ?? []), stop]);
  }
  for (const twins of byChange.values())
    if (new Set(twins.map(({ left }) => left)).size > 1) for (const { commit } of twins) dropped.add(commit.oid);
  return dropped;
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
  );
  const leftSide = yield* reachableFrom(
    objects,
    commitsOf((tip) => tip.left),
  );
  const accepts = yield* commitFilter(repo, settings);
  const queue = new CommitQueue(
    objects,
    commitsOf((tip) => !tip.excluded),
  );
  const sorts = settings.topoOrder || settings.dateOrder;
  const limit =
    settings.skip + (settings.maxCount === undefined || settings.maxCount < 0 ? Infinity : settings.maxCount);
  const spec = new Pathspec(repo, paths);
  if (settings.follow && paths.length !== 1) throw fatal('--follow requires exactly one pathspec');
  let followed = settings.follow ? pathFromTop(repo, paths[0]) : undefined;
  const named = settings.simplifyByDecoration && new Set([repo.head, ...commitsOfRefs(repo, 'refs/')]);
  const dropped = yield* droppedByKinship(repo, tips, settings);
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
      let deltas = parents.length > 1 ? [] : yield* compareTrees(objects, parents[0], commit.oid);
      if (deltas.some(({ path, status }) => path === name && status === 'A'))
        deltas = yield* findRenames(objects, deltas);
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
      if (relevant && !settings.fullHistory) parents = [relevant];
      counts = same.length < Math.max(1, parents.length);
      if (!counts) skipped.set(commit.oid, parents[0]);
    }
    if (named && !named.has(commit.oid) && parents.length === 1) skipped.set(commit.oid, parents[0]);
    counts &&= accepts(commit) && !dropped.has(commit.oid) && (!named || named.has(commit.oid) || parents.length === 0);
    counts &&= !(leftSide.has(commit.oid) ? settings.rightOnly : settings.leftOnly);
    if (counts && (settings.pickaxe || settings.pickaxeLines)) {
      const deltas = parents.length > 1 ? [] : yield* compareTrees(objects, parents[0], commit.oid, matches);
      counts = (yield* pick(repo, yield* findRenames(objects, deltas), settings)).length > 0;
    }
    const stop = { commit, parents, matches, left: leftSide.has(commit.oid) };
    visited.push(stop);
    if (counts) shown.add(stop);
    if (!settings.noWalk) queue.add(parents);
  }

  const nearest = (start: string): string[] => {
    let oid: string | undefined = start;
    while (oid && skipped.has(oid)) oid = skipped.get(oid);
    return oid ? [oid] : [];
  };
  const stops = (sorts ? sortTopologically(visited, settings.dateOrder) : visited)
    .filter((stop) => shown.has(stop))
    .slice(settings.skip, limit);
  for (const stop of stops)
    stop.parents =
      rewritesParents && skipped.size > 0 ? [...new Set(stop.parents.flatMap(nearest))] : stop.commit.parents;
  return settings.reverse ? stops.reverse() : stops;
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
  const applied = new Set<string>();
  for (const commit of upstream ? yield* commitsBetween(repo, tip, upstream, '--no-merges') : [])
    applied.add(yield* changeKey(repo, commit));
  applied.delete('');
  const found = [];
  for (const commit of yield* commitsBetween(repo, upstream, tip, '--no-merges', '--topo-order', '--reverse'))
    found.push({ commit, isCopied: applied.size > 0 && applied.has(yield* changeKey(repo, commit)) });
  return found;
}
