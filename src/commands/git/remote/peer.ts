// The other end of a fetch or a push.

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
import { bundlePeer, readBundle } from './bundles.ts';
import { httpPeer } from './http.ts';

export interface Peer {
  readonly refs: ReadonlyMap<string, string>;
  /** What its annotated tags lead to. */
  readonly peeled: ReadonlyMap<string, string>;
  /** The branch that its HEAD names. */
  readonly head: string | undefined;
  /** Brings objects over, with all that they lead to. */
  download(oids: readonly string[], depth?: number): Task;
  /** Moves or deletes one of its references. Gives the reason where it refuses. What it says on the side goes to stderr. */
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
    if (ready) yield* to.copyFrom(from, oid);
    else {
      pending.push({ oid, ready: true });
      for (const link of linksOf(from, oid))
        if (link.type !== 'commit' || !edge?.has(oid)) pending.push({ oid: link.oid, ready: link.type === 'blob' });
    }
  }
}

function folderPeer(repo: Repository, other: Repository): Peer {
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
      const absent = oids.find((oid) => !other.objects.has(oid));
      if (absent) throw fatal(`remote error: upload-pack: not our ref ${absent}`);
      if (!depth) {
        yield* copyObjects(other.objects, objects, oids, objects.shallow);
        const inherited = [...other.objects.shallow].filter(
          (oid) => objects.has(oid) && !objects.commit(oid).parents.every((parent) => objects.has(parent)),
        );
        return objects.setShallow(new Set([...objects.shallow, ...inherited]));
      }
      const { inside, edge } = yield* cutHistory(other.objects, oids, depth);
      const shallow = new Set(
        [...objects.shallow, ...edge].filter(
          (oid) => !inside.has(oid) && (!other.objects.has(oid) || other.objects.commit(oid).parents.length > 0),
        ),
      );
      yield* copyObjects(other.objects, objects, [...oids, ...inside, ...edge], shallow);
      objects.setShallow(shallow);
    },
    *upload(ref, oid) {
      const [old = NO_OID, now = NO_OID] = [other.refs.resolve(ref), oid];
      const policy = (key: string): string => other.config.get(`receive.${key}`) ?? 'refuse';
      const isCurrent = other.refs.targetOf('HEAD') === ref;
      const allows = (key: string): boolean => /^(ignore|warn|false|updateInstead)$/.test(policy(key));
      if (!oid && isCurrent && !allows('denyDeleteCurrent')) return 'deletion of the current branch prohibited';
      if (!oid && ref.startsWith('refs/heads/') && other.config.flag('receive.denyDeletes'))
        return 'deletion prohibited';
      if (oid && isCurrent && !other.isBare && !allows('denyCurrentBranch')) return 'branch is currently checked out';
      if (![...repo.objects.shallow].every((one) => other.objects.has(one))) return 'shallow update not allowed';
      if (oid) yield* copyObjects(repo.objects, other.objects, [oid]);
      const rewinds =
        oid && old !== NO_OID && ref.startsWith('refs/heads/') && other.config.flag('receive.denyNonFastForwards');
      if (rewinds && !(yield* isAncestor(other.objects, old, oid))) return 'non-fast-forward';
      const input = `${old} ${now} ${ref}\n`;
      if (!(yield* other.runHook('pre-receive', [], input))) return 'pre-receive hook declined';
      if (!(yield* other.runHook('update', [ref, old, now]))) return 'hook declined';
      if (oid && isCurrent && !other.isBare && policy('denyCurrentBranch') === 'updateInstead') {
        if ((yield* stagedChanges(other)).length + (yield* unstagedChanges(other)).length > 0)
          return 'Working directory has unstaged changes';
        yield* advance(other, ...(yield* differingFiles(other.objects, other.head, oid)), 'merge');
      }
      if (oid) other.refs.update(ref, oid, 'push');
      else other.refs.delete(ref);
      yield* other.runHook('post-receive', [], input);
      yield* other.runHook('post-update', [ref]);
      return undefined;
    },
  };
}

export function findFolder({ proc, root }: Repository, url: string, base = root): Repository | undefined {
  const path = resolvePath(base, url.replace(/^file:\/\//, ''));
  return Repository.at(proc, path) ?? Repository.at(proc, `${path}.git`);
}

/** Applies the longest `url.BASE.insteadOf`, or the like, that the address starts with. */
function rewritten({ config }: Repository, url: string, kind: string): string | undefined {
  const rules = config.settings.filter(
    ({ key, value }) => key.startsWith('url.') && key.endsWith(`.${kind}`) && value && url.startsWith(value),
  );
  const [rule] = rules.sort((a, b) => (b.value?.length ?? 0) - (a.value?.length ?? 0));
  return rule && rule.key.slice('url.'.length, -kind.length - 1) + url.slice(rule.value?.length);
}

export const expandUrl = (repo: Repository, url: string): string => rewritten(repo, url, 'insteadof') ?? url;

export function urlsOf(repo: Repository, remote: string, toPush = false): string[] {
  const [urls, pushUrls] = ['url', 'pushurl'].map((key) => repo.config.all(`remote.${remote}.${key}`));
  if (toPush && pushUrls.length > 0) return pushUrls.map((url) => expandUrl(repo, url));
  return (urls.length > 0 ? urls : [remote]).map(
    (url) => (toPush && rewritten(repo, url, 'pushinsteadof')) || expandUrl(repo, url),
  );
}

export const urlOf = (repo: Repository, remote: string): string => urlsOf(repo, remote)[0];
export const pushUrlOf = (repo: Repository, remote: string): string => urlsOf(repo, remote, true)[0];

export function* connect(repo: Repository, url: string): Task<Peer> {
  if (isHttp(url)) return yield* httpPeer(repo, url);
  const other = findFolder(repo, url);
  if (other) return folderPeer(repo, other);
  const bundle = [url, `${url}.bundle`]
    .map((path) => resolvePath(repo.root, path))
    .find((path) => repo.fs.find(path)?.type === 'file');
  if (bundle) return bundlePeer(repo, readBundle(repo.fs.readFile(bundle), url));
  const fault = /^(?!file:)[^/]+:/.test(url)
    ? `cannot reach '${url}': only folders and HTTP are supported`
    : `'${url}' does not appear to be a git repository`;
  throw fatal(
    `${fault}\nfatal: Could not read from remote repository.\n\nPlease make sure you have the correct access rights\nand the repository exists.`,
  );
}
