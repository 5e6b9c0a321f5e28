// The other end of a fetch or a push.

import { resolvePath } from '../../../fs/paths.ts';
import type { Task } from '../../../kernel/index.ts';
import { fatal } from '../errors.ts';
import { Repository } from '../repository.ts';
import { holding } from '../store/memory.ts';
import { NO_OID, type ObjectStore } from '../store/objects.ts';
import { GITLINK, readTree } from '../store/trees.ts';
import { httpPeer } from './http.ts';

export interface Peer {
  readonly refs: ReadonlyMap<string, string>;
  /** What its annotated tags lead to. */
  readonly peeled: ReadonlyMap<string, string>;
  /** The branch that its HEAD names. */
  readonly head: string | undefined;
  /** Brings objects over, with all that they lead to. */
  download(oids: readonly string[], depth?: number): Task;
  /** Moves or deletes one of its references. Gives the reason where it refuses. */
  upload(ref: string, oid: string | undefined): Task<string | undefined>;
}

export const withoutPassword = (url: string): string => url.replace(/\/\/[^/]*@/, '//');

const isHttp = (url: string): boolean => /^https?:\/\//.test(url);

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
    const { type, read } = from.open(oid);
    if (ready || type === 'blob') {
      const body = yield* read();
      yield* holding(to.proc, body, to.write(type, [body]));
    } else {
      const children =
        type === 'tag'
          ? [from.tag(oid).object]
          : type === 'commit'
            ? [from.commit(oid).tree, ...(edge?.has(oid) ? [] : from.commit(oid).parents)]
            : [...readTree(from, oid).values()].filter(({ mode }) => mode !== GITLINK).map((entry) => entry.oid);
      pending.push({ oid, ready: true });
      for (const child of children) pending.push({ oid: child, ready: false });
    }
  }
}

function folderPeer(repo: Repository, other: Repository): Peer {
  if (other.common.has('shallow')) throw fatal('a shallow repository cannot be a remote');
  return {
    refs: new Map([...(other.head ? [['HEAD', other.head] as const] : []), ...other.refs.list()]),
    peeled: new Map(
      [...other.refs.list('refs/tags/')].flatMap(([ref, oid]) =>
        other.objects.typeOf(oid) === 'tag' ? [[ref, other.objects.peel(oid) ?? oid]] : [],
      ),
    ),
    head: other.refs.targetOf('HEAD'),
    *download(oids, depth) {
      const { objects } = repo;
      if (!depth) return yield* copyObjects(other.objects, objects, oids, objects.shallow);
      const { inside, edge } = yield* cutHistory(other.objects, oids, depth);
      const shallow = new Set([...objects.shallow, ...edge].filter((oid) => !inside.has(oid)));
      yield* copyObjects(other.objects, objects, [...oids, ...inside, ...edge], shallow);
      objects.setShallow(shallow);
    },
    *upload(ref, oid) {
      const [old = NO_OID, now = NO_OID] = [other.refs.resolve(ref), oid];
      if (other.refs.targetOf('HEAD') === ref && !oid) return 'deletion of the current branch prohibited';
      if (
        other.refs.targetOf('HEAD') === ref &&
        !other.isBare &&
        !/^(ignore|warn|false)$/.test(other.config.get('receive.denyCurrentBranch') ?? '')
      )
        return 'branch is currently checked out';
      if (![...repo.objects.shallow].every((one) => other.objects.has(one))) return 'shallow update not allowed';
      if (oid) yield* copyObjects(repo.objects, other.objects, [oid]);
      const input = `${old} ${now} ${ref}\n`;
      if (!(yield* other.runHook('pre-receive', [], input))) return 'pre-receive hook declined';
      if (!(yield* other.runHook('update', [ref, old, now]))) return 'hook declined';
      if (oid) other.refs.update(ref, oid, 'push');
      else other.refs.delete(ref);
      yield* other.runHook('post-receive', [], input);
      return undefined;
    },
  };
}

export function findFolder({ proc, root }: Repository, url: string, base = root): Repository | undefined {
  const path = resolvePath(base, url.replace(/^file:\/\//, ''));
  return Repository.at(proc, path) ?? Repository.at(proc, `${path}.git`);
}

export const urlOf = ({ config }: Repository, remote: string): string => config.get(`remote.${remote}.url`) ?? remote;

export const pushUrlOf = (repo: Repository, remote: string): string =>
  repo.config.get(`remote.${remote}.pushurl`) ?? urlOf(repo, remote);

export function* connect(repo: Repository, url: string): Task<Peer> {
  if (isHttp(url)) return yield* httpPeer(repo, url);
  const other = findFolder(repo, url);
  if (other) return folderPeer(repo, other);
  const fault = /^(?!file:)[^/]+:/.test(url)
    ? `cannot reach '${url}': only folders and HTTP are supported`
    : `'${url}' does not appear to be a git repository`;
  throw fatal(`${fault}\nfatal: Could not read from remote repository.`);
}
