import type { Task } from '../../../kernel/index.ts';
import type { Commit, ObjectStore } from '../store/objects.ts';

/** Commits that wait their turn: the newest first, and of equal ones the first to come. */
export class CommitQueue {
  readonly #objects: ObjectStore;
  readonly #waiting: Commit[] = [];
  readonly #seen = new Set<string>();

  constructor(objects: ObjectStore, tips: readonly string[]) {
    this.#objects = objects;
    this.add(tips);
  }

  /** Takes each commit only once. */
  add(oids: readonly string[]): void {
    for (const oid of oids) {
      if (this.#seen.has(oid)) continue;
      this.#seen.add(oid);
      const commit = this.#objects.commit(oid);
      this.#waiting.splice(
        this.#waiting.findLastIndex(({ committer }) => committer.time < commit.committer.time) + 1,
        0,
        commit,
      );
    }
  }

  take(): Commit | undefined {
    return this.#waiting.pop();
  }
}

/** The commits and all that came before them, newest first. */
export function* reachableFrom(
  objects: ObjectStore,
  tips: readonly string[],
  firstParentsOnly = false,
): Task<Set<string>> {
  const found = new Set<string>();
  const queue = new CommitQueue(objects, tips);
  for (let commit = queue.take(); commit; commit = queue.take()) {
    found.add(commit.oid);
    queue.add(firstParentsOnly ? commit.parents.slice(0, 1) : commit.parents);
    if (objects.proc.due(50)) yield;
  }
  return found;
}

export function* isAncestor(objects: ObjectStore, older: string, newer: string): Task<boolean> {
  return older === newer || (yield* reachableFrom(objects, [newer])).has(older);
}

/** The common ancestors that no other common ancestor follows, newest first. */
export function* mergeBases(objects: ObjectStore, ours: readonly string[], theirs: readonly string[]): Task<string[]> {
  const ourHistory = yield* reachableFrom(objects, ours);
  const common = [...(yield* reachableFrom(objects, theirs))].filter((oid) => ourHistory.has(oid));
  const followed = new Set(common.flatMap((oid) => objects.commit(oid).parents));
  return common.filter((oid) => !followed.has(oid));
}

/** The commits that none of the others leads to, each once and in the order given. */
export function* independentOf(objects: ObjectStore, oids: readonly string[]): Task<string[]> {
  const earlier = yield* reachableFrom(
    objects,
    oids.flatMap((oid) => objects.commit(oid).parents),
  );
  return [...new Set(oids)].filter((oid) => !earlier.has(oid));
}

/** How many commits each has that the other lacks. */
export function* aheadAndBehind(objects: ObjectStore, ours: string, theirs: string): Task<[number, number]> {
  if (ours === theirs) return [0, 0];
  const [a, b] = [yield* reachableFrom(objects, [ours]), yield* reachableFrom(objects, [theirs])];
  const shared = [...a].filter((oid) => b.has(oid)).length;
  return [a.size - shared, b.size - shared];
}
