import type { Task } from '../../../kernel/index.ts';
import type { Commit } from '../store/commits.ts';
import type { ObjectStore } from '../store/objects.ts';

/** A queue that gives the newest commit first. Commits of the same time come in the order in which they were added. */
export class CommitQueue {
  readonly #objects: ObjectStore;
  readonly #waiting: Commit[] = [];
  readonly #seen = new Set<string>();

  constructor(objects: ObjectStore, tips: readonly string[]) {
    this.#objects = objects;
    this.add(tips);
  }

  /** Adds commits, except those that were ever added before. */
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

/** The best common ancestors, newest first: those that are not ancestors of another common one. */
export function* mergeBases(objects: ObjectStore, ours: readonly string[], theirs: readonly string[]): Task<string[]> {
  const ourHistory = yield* reachableFrom(objects, ours);
  const common = [...(yield* reachableFrom(objects, theirs))].filter((oid) => ourHistory.has(oid));
  const followed = new Set(common.flatMap((oid) => objects.commit(oid).parents));
  return common.filter((oid) => !followed.has(oid));
}

/** Drops each commit that is an ancestor of another in the list, and any repeats. The order stays. */
export function* independentOf(objects: ObjectStore, oids: readonly string[]): Task<string[]> {
  const earlier = yield* reachableFrom(
    objects,
    oids.flatMap((oid) => objects.commit(oid).parents),
  );
  return [...new Set(oids)].filter((oid) => !earlier.has(oid));
}

/** Counts the commits that only `ours` has, and those that only `theirs` has. */
export function* aheadAndBehind(objects: ObjectStore, ours: string, theirs: string): Task<[number, number]> {
  if (ours === theirs) return [0, 0];
  const [a, b] = [yield* reachableFrom(objects, [ours]), yield* reachableFrom(objects, [theirs])];
  const shared = [...a].filter((oid) => b.has(oid)).length;
  return [a.size - shared, b.size - shared];
}
