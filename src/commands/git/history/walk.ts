// Chooses and orders commits, for `log`, `rev-list` and their kin.

import type { Task } from '../../../kernel/index.ts';
import { compareTrees } from '../diff/deltas.ts';
import { pick } from '../diff/pickaxe.ts';
import { findRenames } from '../diff/renames.ts';
import { findTwins } from '../diff/twins.ts';
import { fatal } from '../errors.ts';
import type { Repository } from '../repository.ts';
import type { Commit } from '../store/commits.ts';
import type { PathFilter } from '../store/entries.ts';
import { Pathspec, pathFromTop } from '../work/pathspec.ts';
import { CommitQueue, independentOf, reachableFrom } from './ancestry.ts';
import { findDecorations } from './decorations.ts';
import type { Tip } from './revisions.ts';
import { requireObject } from './revisions.ts';
import type { RevisionSelection } from './selection.ts';
import type { WalkedCommit } from './visits.ts';
import { commitFilter, type WalkSettings, walkSettings } from './walk-options.ts';

/** Puts children before parents. The stops come newest first. */
function sortTopologically(stops: WalkedCommit[], byDate: 'author' | 'committer' | undefined): WalkedCommit[] {
  const byOid = new Map(stops.map((stop) => [stop.commit.oid, stop]));
  const children = new Map<string, number>();
  for (const oid of stops.flatMap(({ parents }) => parents)) children.set(oid, (children.get(oid) ?? 0) + 1);
  const ready = stops.filter(({ commit }) => !children.has(commit.oid)).reverse();
  if (byDate) ready.sort((a, b) => a.commit[byDate].time - b.commit[byDate].time);
  const sorted: WalkedCommit[] = [];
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

/**
 * Finds the commits that `--ancestry-path` leaves out (`strangers`), and those whose change is on both sides of `...`
 * (`twins`).
 */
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

/** For `--boundary`: the parents of the listed commits that are not listed themselves. */
function boundaryOf({ objects }: Repository, stops: readonly WalkedCommit[]): WalkedCommit[] {
  const inside = new Set(stops.map(({ commit }) => commit.oid));
  const outside = new Set(stops.flatMap(({ parents }) => parents.filter((oid) => !inside.has(oid))));
  const edge = [...outside].reverse().map(
    (oid): WalkedCommit => ({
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
  stops: readonly WalkedCommit[],
  isChange: (stop: WalkedCommit) => Task<boolean>,
): Task<WalkedCommit[]> {
  const stands = new Map<string, string | undefined>();
  const kept: WalkedCommit[] = [];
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

/** How the paths that a walk is limited to bear on one commit. */
interface PathVerdict {
  /** The parents that the walk goes on to. */
  readonly parents: readonly string[];
  readonly matches: PathFilter;
  readonly touchesPaths: boolean;
}

class HistoryWalk {
  readonly #repo: Repository;
  readonly #tips: readonly Tip[];
  readonly #settings: WalkSettings;
  readonly #rewritesParents: boolean;
  readonly #spec: Pathspec;
  /** For `--follow`: the file's path in the commits that are still to come. */
  #followed: string | undefined;
  /** The excluded tips and their ancestors. */
  #hidden: ReadonlySet<string> = new Set();
  /** The commits that do not touch the paths, each with the parent that stands in for it. */
  readonly #skipped = new Map<string, string | undefined>();

  constructor(
    repo: Repository,
    { tips, paths = [] }: RevisionSelection,
    settings: WalkSettings,
    rewritesParents: boolean,
  ) {
    this.#repo = repo;
    this.#tips = tips;
    this.#settings = settings;
    this.#rewritesParents = rewritesParents;
    this.#spec = new Pathspec(repo, paths);
    if (settings.follow && paths.length !== 1) throw fatal('--follow requires exactly one pathspec');
    this.#followed = settings.follow ? pathFromTop(repo, paths[0]) : undefined;
  }

  *run(): Task<WalkedCommit[]> {
    const repo = this.#repo;
    const settings = this.#settings;
    const { skip, maxCount = -1, dateOrder, authorDateOrder } = settings;
    const excluded = this.#commitsAt((tip) => tip.excluded);
    this.#hidden = yield* reachableFrom(repo.objects, excluded, settings.excludeFirstParentOnly);
    const accepts = yield* commitFilter(repo, settings);
    const limit = maxCount < 0 ? Infinity : skip + maxCount;
    const sorts =
      settings.topoOrder || dateOrder || authorDateOrder || settings.simplifyMerges || settings.simplifyByDecoration;
    const { visited, shown } = yield* this.#traverse(accepts, sorts || this.#rewritesParents ? Infinity : limit);
    const ordered = sorts ? sortTopologically(visited, this.#dateToSortBy()) : visited;
    const simplified = yield* this.#simplify(ordered);
    const chosen = simplified?.filter(({ commit }) => accepts(commit)) ?? ordered.filter((stop) => shown.has(stop));
    const stops = chosen.slice(skip, limit);
    if (!simplified || !this.#rewritesParents) for (const stop of stops) stop.parents = this.#parentsToShow(stop);
    if (settings.boundary) stops.push(...boundaryOf(repo, stops));
    return settings.reverse % 2 ? stops.reverse() : stops;
  }

  #commitsAt(test: (tip: Tip) => unknown): string[] {
    return this.#tips.filter(test).flatMap(({ oid }) => this.#repo.objects.peel(oid, 'commit') ?? []);
  }

  #dateToSortBy(): 'author' | 'committer' | undefined {
    if (this.#settings.dateOrder) return 'committer';
    return this.#settings.authorDateOrder ? 'author' : undefined;
  }

  /** Visits commits, newest first, until `limit` of them have passed all filters. Those are in `shown`. */
  *#traverse(
    accepts: (commit: Commit) => boolean,
    limit: number,
  ): Task<{ visited: WalkedCommit[]; shown: Set<WalkedCommit> }> {
    const repo = this.#repo;
    const { objects } = repo;
    const settings = this.#settings;
    const namedTips = settings.source ? this.#tips.toReversed() : [];
    const sources = new Map(namedTips.map(({ oid, name }) => [objects.peel(oid), name]));
    const leftSide = yield* reachableFrom(
      objects,
      this.#commitsAt((tip) => tip.left),
    );
    const { strangers, twins } = yield* findKinship(repo, this.#tips, settings);
    const starts = this.#commitsAt((tip) => !tip.excluded);
    const queue = new CommitQueue(objects, starts);
    const visitsParents = !settings.noWalk || this.#hidden.size > 0;
    const visited: WalkedCommit[] = [];
    const shown = new Set<WalkedCommit>();
    for (let commit = queue.take(); commit && shown.size < limit; commit = queue.take()) {
      const { oid } = commit;
      if (repo.proc.due(8)) yield;
      if (this.#hidden.has(oid)) continue;
      const { parents, matches, touchesPaths } = yield* this.#judgePaths(commit);
      const [left, source] = [leftSide.has(oid), sources.get(oid)];
      const stop: WalkedCommit = { commit, parents, matches, left, source, mark: twins.has(oid) ? '=' : undefined };
      const isOnOtherSide = left ? settings.rightOnly || settings.cherry : settings.leftOnly;
      const isLeftOut = isOnOtherSide || strangers.has(oid) || (settings.cherryPick && twins.has(oid));
      if (touchesPaths && accepts(commit) && !isLeftOut && (yield* this.#passesPickaxe(stop))) shown.add(stop);
      if (source) for (const parent of parents) if (!sources.has(parent)) sources.set(parent, source);
      visited.push(stop);
      if (visitsParents) queue.add(parents);
    }
    if (!visitsParents && settings.noWalk === 'unsorted')
      visited.sort((a, b) => starts.indexOf(a.commit.oid) - starts.indexOf(b.commit.oid));
    return { visited, shown };
  }

  /** A merge that has the paths as one of its parents has them is, by default, followed to that parent alone. */
  *#judgePaths(commit: Commit): Task<PathVerdict> {
    const settings = this.#settings;
    const { matches } = this.#spec;
    let parents = settings.firstParent ? commit.parents.slice(0, 1) : commit.parents;
    if (this.#followed !== undefined) return yield* this.#follow(commit, parents, this.#followed);
    if (this.#spec.isEmpty) return { parents, matches, touchesPaths: true };
    const same: (string | undefined)[] = [];
    for (const parent of parents.length > 0 ? parents : [undefined])
      if ((yield* compareTrees(this.#repo.objects, parent, commit.oid, matches)).length === 0) same.push(parent);
    const relevant = same.find((parent) => parent && !this.#hidden.has(parent));
    if (relevant && !settings.fullHistory && !settings.simplifyMerges) parents = [relevant];
    const touchesPaths =
      settings.sparse || (this.#rewritesParents && parents.length > 1) || same.length < Math.max(1, parents.length);
    if (!touchesPaths) this.#skipped.set(commit.oid, parents[0]);
    return { parents, matches, touchesPaths };
  }

  /** For `--follow`: where the commit has renamed the file, the walk goes on with its older name. */
  *#follow(commit: Commit, parents: readonly string[], name: string): Task<PathVerdict> {
    const { objects } = this.#repo;
    const isFollowed = Object.assign((path: string) => path === name, {
      reaches: (directory: string) => name.startsWith(`${directory}/`),
    });
    let deltas = parents.length > 1 ? [] : yield* compareTrees(objects, parents[0], commit.oid, isFollowed);
    if (deltas[0]?.status === 'A')
      deltas = yield* findRenames(objects, yield* compareTrees(objects, parents[0], commit.oid));
    const delta = deltas.find(({ path }) => path === name);
    this.#followed = delta?.oldPath ?? name;
    return { parents, matches: (path) => path === name || path === delta?.oldPath, touchesPaths: delta !== undefined };
  }

  *#passesPickaxe({ commit, parents, matches }: WalkedCommit): Task<boolean> {
    const { objects } = this.#repo;
    const settings = this.#settings;
    if (!settings.pickaxe && !settings.pickaxeLines && !settings.findObject) return true;
    const deltas = parents.length > 1 ? [] : yield* compareTrees(objects, parents[0], commit.oid, matches);
    return (yield* pick(this.#repo, yield* findRenames(objects, deltas), settings)).length > 0;
  }

  /** Carries out `--simplify-merges` and `--simplify-by-decoration`. Returns nothing where neither applies. */
  *#simplify(stops: WalkedCommit[]): Task<WalkedCommit[] | undefined> {
    const repo = this.#repo;
    const hasPaths = !this.#spec.isEmpty;
    const named = this.#settings.simplifyByDecoration && findDecorations(repo, this.#settings);
    if (!named && !(this.#settings.simplifyMerges && hasPaths)) return undefined;
    return yield* simplifyMerges(repo, stops, function* ({ commit, parents, matches }) {
      if (named && (named.has(commit.oid) || (!hasPaths && commit.parents.length > 0))) return named.has(commit.oid);
      return (yield* compareTrees(repo.objects, parents[0], commit.oid, matches)).length > 0;
    });
  }

  #parentsToShow({ commit, parents }: WalkedCommit): readonly string[] {
    if (!this.#rewritesParents || this.#skipped.size === 0) return commit.parents;
    const nearestShown = (start: string): string[] => {
      let oid: string | undefined = start;
      while (oid && this.#skipped.has(oid)) oid = this.#skipped.get(oid);
      return oid ? [oid] : [];
    };
    return [...new Set(parents.flatMap(nearestShown))];
  }
}

/** Lists the commits to show, in order. With `rewritesParents`, their parents skip those that do not touch the paths. */
export const walk = (
  repo: Repository,
  selection: RevisionSelection,
  settings = walkSettings(),
  rewritesParents = false,
): Task<WalkedCommit[]> => new HistoryWalk(repo, selection, settings, rewritesParents).run();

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

/**
 * The commits that a rebase would repeat, oldest first and without merges. `isCopied` says that `upstream` has the same
 * change.
 */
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
