// A remote that is another repository in the same file system.
import { resolvePath } from '../../../fs/paths.ts';
import type { Task } from '../../../kernel/index.ts';
import { fatal } from '../errors.ts';
import { isAncestor } from '../history/ancestry.ts';
import { Repository } from '../repository.ts';
import { NO_OID, type ObjectStore } from '../store/objects.ts';
import { linksOf } from '../store/reachable.ts';
import { differingFiles } from '../store/trees.ts';
import { stagedChanges, unstagedChanges } from '../work/status.ts';
import { advance } from '../work/update.ts';
import type { Peer } from './peer.ts';

/** The commits that a history of this depth has with their parents, and those at which it is cut off. */
function* cutHistory(
  objects: ObjectStore,
  tips: readonly string[],
  depth: number,
): Task<{ inside: Set<string>; edge: string[] }> {
  const inside = new Set<string>();
  let edge = tips.flatMap((oid) => objects.peel(oid, 'commit') ?? []);
  for (let left = depth - 1; left > 0 && edge.length > 0; left--) {
    for (const oid of edge) inside.add(oid);
    edge = [...new Set(edge.flatMap((oid) => objects.commit(oid).parents))].filter((oid) => !inside.has(oid));
    if (objects.proc.due(50)) yield;
  }
  return { inside, edge };
}

/** Copies each object after those that it names, so that a kill leaves none incomplete. History ends at `edge`. */
function* copyObjects(from: ObjectStore, to: ObjectStore, oids: readonly string[], edge?: ReadonlySet<string>): Task {
  const pending = oids.map((oid) => ({ oid, ready: false }));
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { oid, ready } = next;
    if (to.proc.due(20)) yield;
    if (to.has(oid)) continue;
    if (ready) yield* to.copyFrom(from, oid);
    else {
      pending.push({ oid, ready: true });
      for (const link of linksOf(from, oid))
        if (link.type !== 'commit' || !edge?.has(oid)) pending.push({ oid: link.oid, ready: link.type === 'blob' });
    }
  }
}

function* download(from: ObjectStore, to: ObjectStore, oids: readonly string[], depth: number | undefined): Task {
  const absent = oids.find((oid) => !from.has(oid));
  if (absent) throw fatal(`remote error: upload-pack: not our ref ${absent}`);
  if (!depth) {
    yield* copyObjects(from, to, oids, to.shallow);
    const inherited = [...from.shallow].filter(
      (oid) => to.has(oid) && !to.commit(oid).parents.every((parent) => to.has(parent)),
    );
    return to.setShallow(new Set([...to.shallow, ...inherited]));
  }
  const { inside, edge } = yield* cutHistory(from, oids, depth);
  const shallow = new Set(
    [...to.shallow, ...edge].filter(
      (oid) => !inside.has(oid) && (!from.has(oid) || from.commit(oid).parents.length > 0),
    ),
  );
  yield* copyObjects(from, to, [...oids, ...inside, ...edge], shallow);
  to.setShallow(shallow);
}

/** Why a repository's settings forbid moving a reference, or without `oid` deleting it, if they do. */
function refusalOf(other: Repository, ref: string, oid: string | undefined): string | undefined {
  const isCurrent = other.refs.targetOf('HEAD') === ref;
  const allows = (key: string): boolean =>
    /^(ignore|warn|false|updateInstead)$/.test(other.config.get(key) ?? 'refuse');
  if (oid) {
    const disturbsWork = isCurrent && !other.isBare && !allows('receive.denyCurrentBranch');
    return disturbsWork ? 'branch is currently checked out' : undefined;
  }
  if (isCurrent && !allows('receive.denyDeleteCurrent')) return 'deletion of the current branch prohibited';
  return ref.startsWith('refs/heads/') && other.config.flag('receive.denyDeletes') ? 'deletion prohibited' : undefined;
}

function* upload(repo: Repository, other: Repository, ref: string, oid: string | undefined): Task<string | undefined> {
  const [old = NO_OID, now = NO_OID] = [other.refs.resolve(ref), oid];
  const refusal = refusalOf(other, ref, oid);
  if (refusal) return refusal;
  if (![...repo.objects.shallow].every((one) => other.objects.has(one))) return 'shallow update not allowed';
  if (oid) yield* copyObjects(repo.objects, other.objects, [oid]);
  const rewinds =
    oid && old !== NO_OID && ref.startsWith('refs/heads/') && other.config.flag('receive.denyNonFastForwards');
  if (rewinds && !(yield* isAncestor(other.objects, old, oid))) return 'non-fast-forward';
  const input = `${old} ${now} ${ref}\n`;
  if (!(yield* other.runHook('pre-receive', [], input))) return 'pre-receive hook declined';
  if (!(yield* other.runHook('update', [ref, old, now]))) return 'hook declined';
  const isCheckedOut = other.refs.targetOf('HEAD') === ref && !other.isBare;
  if (oid && isCheckedOut && other.config.get('receive.denyCurrentBranch') === 'updateInstead') {
    if ((yield* stagedChanges(other)).length + (yield* unstagedChanges(other)).length > 0)
      return 'Working directory has unstaged changes';
    yield* advance(other, ...(yield* differingFiles(other.objects, other.head, oid)), 'merge');
  }
  if (oid) other.refs.update(ref, oid, 'push');
  else other.refs.delete(ref);
  yield* other.runHook('post-receive', [], input);
  yield* other.runHook('post-update', [ref]);
  return undefined;
}

export function folderPeer(repo: Repository, other: Repository): Peer {
  return {
    refs: new Map([...(other.head ? [['HEAD', other.head] as const] : []), ...other.refs.list()]),
    peeled: new Map(
      [...other.refs.list('refs/tags/')].flatMap(([ref, oid]) =>
        other.objects.typeOf(oid) === 'tag' ? [[ref, other.objects.peel(oid) ?? oid]] : [],
      ),
    ),
    head: other.refs.targetOf('HEAD'),
    download: (oids, depth) => download(other.objects, repo.objects, oids, depth),
    upload: (ref, oid) => upload(repo, other, ref, oid),
  };
}

export function findFolder({ proc, root }: Repository, url: string, base = root): Repository | undefined {
  const path = resolvePath(base, url.replace(/^file:\/\//, ''));
  return Repository.at(proc, path) ?? Repository.at(proc, `${path}.git`);
}
