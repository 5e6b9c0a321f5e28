// Finds commits that make the same change, such as a commit and its cherry-picked copy.
import type { Task } from '../../../kernel/index.ts';
import { encode } from '../../../text/codec.ts';
import type { Repository } from '../repository.ts';
import type { Commit } from '../store/commits.ts';
import { hashObject } from '../store/objects.ts';
import { compareTrees } from './deltas.ts';
import { describeChange } from './report.ts';

type KeyOf = (repo: Repository, commit: Commit) => Task<string>;

/** The paths that a commit touches. */
function* pathsKey({ objects }: Repository, { oid, parents }: Commit): Task<string> {
  return (yield* compareTrees(objects, parents[0], oid)).map(({ path }) => path).join('\0');
}

/** What a commit changes, without white space and without its place in the files. */
function* patchKey(repo: Repository, { oid, parents }: Commit): Task<string> {
  const patch = yield* describeChange(repo, parents[0], oid, '--binary');
  const text = patch.replace(/^(index |@@).*/gm, '').replace(/\s+/g, '');
  return text && (yield* hashObject(repo.proc, 'blob', [encode(text)]));
}

/** The commits of each side that share a key, other than the empty one, with a commit of the other side. */
function* sharingKeys(repo: Repository, sides: readonly (readonly Commit[])[], keyOf: KeyOf): Task<Commit[][]> {
  if (sides.some((commits) => commits.length === 0)) return [[], []];
  const keys = new Map<Commit, string>();
  for (const commit of sides.flat()) keys.set(commit, yield* keyOf(repo, commit));
  const [leftKeys, rightKeys] = sides.map((commits) => new Set(commits.map((commit) => keys.get(commit))));
  const isShared = (key: string | undefined): boolean => key !== '' && leftKeys.has(key) && rightKeys.has(key);
  return sides.map((commits) => commits.filter((commit) => isShared(keys.get(commit))));
}

/** The ids of the commits, of either list, whose change the other list has too. The lists must hold no merges. */
export function* findTwins(repo: Repository, left: readonly Commit[], right: readonly Commit[]): Task<Set<string>> {
  // Comparing paths is cheap, and leaves few commits whose patches must be made.
  const candidates = yield* sharingKeys(repo, [left, right], pathsKey);
  return new Set((yield* sharingKeys(repo, candidates, patchKey)).flat().map(({ oid }) => oid));
}
