// Names commits after the nearest older tag, for `describe`, or after a newer reference, for `name-rev`.

import type { OptionValues, Task } from '../../../kernel/index.ts';
import type { Repository } from '../repository.ts';
import { shortName } from '../store/refs.ts';
import { integer } from '../subcommand.ts';
import { namesMatching } from './ref-format.ts';
import { commitsBetween } from './walk.ts';

export const DESCRIBE_OPTIONS = {
  tags: { help: 'use tags without a message too' },
  all: { help: 'use any reference' },
  match: { value: 'PATTERN', repeats: true, help: 'use only names that match' },
  exclude: { value: 'PATTERN', repeats: true, help: 'use no names that match' },
  candidates: { value: 'N', parse: integer, default: 10, help: 'weigh the N newest names' },
  firstParent: { help: 'follow only first parents' },
  long: { help: 'always add the distance and the id' },
  abbrev: { value: 'N', implied: '7', parse: integer, help: 'shorten the id to N digits, or with 0 leave it out' },
} as const;

type Describing = OptionValues<typeof DESCRIBE_OPTIONS>;

interface Candidate {
  readonly ref: string;
  /** 2 for a tag with a message, 1 for another tag, and 0 for the rest. */
  readonly rank: number;
  readonly time: number;
}

/** For each commit that references point to, the one of them that is best suited to name it. */
export function candidateNames(
  { refs, objects }: Repository,
  { all, match, exclude }: Describing,
): Map<string, Candidate> {
  const best = new Map<string, Candidate>();
  for (const [ref, oid] of refs.list(all ? 'refs/' : 'refs/tags/')) {
    if (match.length + exclude.length > 0 && !/^refs\/(heads|tags|remotes)\//.test(ref)) continue;
    if (namesMatching([ref], match).length === 0 || (exclude.length > 0 && namesMatching([ref], exclude).length > 0))
      continue;
    const target = objects.peel(oid) ?? oid;
    const rank = target !== oid ? 2 : Number(ref.startsWith('refs/tags/'));
    const time = rank === 2 ? objects.tag(oid).tagger.time : 0;
    const rival = best.get(target);
    if (!rival || rank > rival.rank || (rank === rival.rank && time > rival.time))
      best.set(target, { ref, rank, time });
  }
  return best;
}

export function* nearestName(repo: Repository, oid: string, settings: Describing): Task<string | undefined> {
  const { objects, refs } = repo;
  const { tags, all, long, abbrev, firstParent } = settings;
  const names = candidateNames(repo, settings);
  const historyOf = function* (tip: string): Task<string[]> {
    return (yield* commitsBetween(repo, undefined, tip, ...(firstParent ? ['--first-parent'] : []))).map(
      (commit) => commit.oid,
    );
  };
  const isUsable = (one: string): boolean => (names.get(one)?.rank ?? -1) >= (tags || all ? 0 : 2);
  const history = isUsable(oid) ? [oid] : yield* historyOf(oid);
  let [nearest, distance] = [isUsable(oid) ? oid : '', isUsable(oid) ? 0 : Infinity];
  for (const named of nearest ? [] : history.filter(isUsable).slice(0, settings.candidates)) {
    const count = history.length - (yield* historyOf(named)).length;
    if (count < distance) [nearest, distance] = [named, count];
  }
  const { ref, rank } = names.get(nearest) ?? {};
  if (!ref) return undefined;
  const own = rank === 2 ? objects.tag(refs.resolve(ref) as string).name : shortName(ref);
  const isMisnamed = own !== shortName(ref);
  if (isMisnamed) repo.tell(`warning: tag '${shortName(ref)}' is externally known as '${own}'`);
  const name = all ? ref.slice('refs/'.length, ref.length - shortName(ref).length) + own : own;
  return !isMisnamed && (abbrev === 0 || (distance === 0 && !long))
    ? name
    : `${name}-${distance}-g${objects.abbreviate(oid, abbrev)}`;
}

interface Route {
  readonly start: string;
  /** The first-parent steps from `start`. */
  readonly steps: number;
  readonly cost: number;
  readonly isFromTag: boolean;
  readonly time: number;
}

/** A step to a second parent counts as this many to a first one. */
const MERGE_COST = 65_535;

function isBetter(route: Route, rival: Route | undefined): boolean {
  if (!rival) return true;
  if (route.isFromTag !== rival.isFromTag) return route.isFromTag;
  const [byTime, byCost] = [route.time - rival.time, route.cost - rival.cost];
  return (route.isFromTag ? byTime || byCost : byCost || byTime) < 0;
}

/** Makes a name such as `v1~2^2` for each ancestor of some references. `labels` says what to call each reference. */
export function* namesFromRefs(
  { objects, refs }: Repository,
  labels: ReadonlyMap<string, string>,
): Task<Map<string, string>> {
  const routes = new Map<string, Route>();
  const names = new Map<string, string>();
  const spell = ({ start, steps }: Route): string => (steps > 0 ? `${start.replace(/\^0$/, '')}~${steps}` : start);
  for (const [ref, label] of labels) {
    const own = refs.resolve(ref) as string;
    const tip = objects.peel(own, 'commit');
    if (own !== tip && !names.has(own)) names.set(own, label);
    if (!tip) continue;
    const { time } = own === tip ? objects.commit(tip).committer : objects.tag(own).tagger;
    const pending: [string, Route][] = [
      [
        tip,
        { start: own === tip ? label : `${label}^0`, steps: 0, cost: 0, isFromTag: ref.startsWith('refs/tags/'), time },
      ],
    ];
    for (let next = pending.pop(); next; next = pending.pop()) {
      const [oid, route] = next;
      if (objects.proc.due(50)) yield;
      if (!isBetter(route, routes.get(oid))) continue;
      routes.set(oid, route);
      for (const [at, parent] of [...objects.commit(oid).parents.entries()].reverse()) {
        const side = {
          start: `${spell(route).replace(/\^0$/, '')}^${at + 1}`,
          steps: 0,
          cost: route.cost + MERGE_COST,
        };
        pending.push([parent, { ...route, ...(at === 0 ? { steps: route.steps + 1, cost: route.cost + 1 } : side) }]);
      }
    }
  }
  for (const [oid, route] of routes) names.set(oid, spell(route));
  return names;
}
