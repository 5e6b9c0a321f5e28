// Reads, compares and writes tree objects.
import { call, type Task } from '../../../kernel/index.ts';
import { decode, encode } from '../../../text/codec.ts';
import type { Commit } from './commits.ts';
import {
  differingPaths,
  GITLINK,
  type GitEntry,
  type PathFilter,
  pathsOf,
  type Snapshot,
  sameEntry,
  TREE,
} from './entries.ts';
import { Reservation } from './memory.ts';
import { OID_BYTES, readOid, writeOid } from './object-ids.ts';
import type { ObjectStore } from './objects.ts';
import type { ParsedTree } from './parsed-cache.ts';

/** About what a snapshot takes for one file, beside its path. */
const ENTRY_BYTES = 100;
const SPACE = 32;
const ZERO = 48;
const NO_ENTRIES: Snapshot = new Map();

/** Each entry is a mode in octal, a space, a name, a NUL and an id. */
function parseTree(body: Uint8Array): Map<string, GitEntry> {
  const entries = new Map<string, GitEntry>();
  for (let at = 0, end = body.indexOf(0); end > 0; at = end + 1 + OID_BYTES, end = body.indexOf(0, at)) {
    let mode = 0;
    for (; at < end && body[at] !== SPACE; at++) mode = mode * 8 + body[at] - ZERO;
    entries.set(decode(body.subarray(at + 1, end)), { mode, oid: readOid(body, end + 1) });
  }
  return entries;
}

function parsedTree(objects: ObjectStore, oid: string): ParsedTree {
  const version = objects.versionOf(oid);
  const known = objects.cache.trees.get(oid);
  if (known?.version === version) return known;
  const tree = { version, entries: parseTree(objects.bodyAtOnce(oid, 'tree')) };
  objects.cache.trees.set(oid, tree, tree.entries.size);
  return tree;
}

/** One level of a tree, by name. Without an id it is empty. */
export const readTree = (objects: ObjectStore, oid: string | undefined): ReadonlyMap<string, GitEntry> =>
  oid ? parsedTree(objects, oid).entries : NO_ENTRIES;

export function entryAt(objects: ObjectStore, tree: string, path: string): GitEntry | undefined {
  let entry: GitEntry | undefined = { mode: TREE, oid: tree };
  for (const name of path.split('/').filter(Boolean))
    entry = entry?.mode === TREE ? readTree(objects, entry.oid).get(name) : undefined;
  return entry;
}

const subtreeOf = (entry: GitEntry | undefined): string | undefined => (entry?.mode === TREE ? entry.oid : undefined);

/**
 * The files in which two trees or commits differ, as each has them. It enters neither subtrees that are equal nor
 * those that the filter does not reach, and leaves it to the caller to filter the files.
 */
export function* differingFiles(
  objects: ObjectStore,
  oldOid: string | undefined,
  newOid: string | undefined,
  filter?: PathFilter,
): Task<[Map<string, GitEntry>, Map<string, GitEntry>]> {
  const { proc } = objects;
  const [oldFiles, newFiles] = [new Map<string, GitEntry>(), new Map<string, GitEntry>()];
  const [oldTree, newTree] = [oldOid, newOid].map((oid) => oid && objects.peel(oid, 'tree'));
  const pending = [{ prefix: '', oldTree, newTree }];
  const memory = new Reservation(proc);
  function note(path: string, before: GitEntry | undefined, after: GitEntry | undefined): void {
    memory.add(path.length + ENTRY_BYTES);
    if (before && before.mode !== TREE) oldFiles.set(path, before);
    if (after && after.mode !== TREE) newFiles.set(path, after);
    if ((subtreeOf(before) || subtreeOf(after)) && filter?.reaches?.(path) !== false)
      pending.push({ prefix: `${path}/`, oldTree: subtreeOf(before), newTree: subtreeOf(after) });
  }
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [before, after] = [readTree(objects, next.oldTree), readTree(objects, next.newTree)];
    for (const name of differingPaths(before, after)) note(next.prefix + name, before.get(name), after.get(name));
    if (proc.due(16)) yield;
  }
  memory.release();
  return [oldFiles, newFiles];
}

/** All files of a tree or a commit, in git's order. */
export function* snapshotOf(objects: ObjectStore, treeish: string | undefined): Task<Snapshot> {
  const top = treeish && objects.peel(treeish, 'tree');
  if (!top) return NO_ENTRIES;
  const { proc, cache } = objects;
  const version = objects.versionOf(top);
  const known = cache.snapshots.get(top);
  if (known?.version === version) return known.files;
  const files = new Map<string, GitEntry>();
  const memory = new Reservation(proc);
  function* addLevel(oid: string, prefix: string): Task {
    const tree = parsedTree(objects, oid);
    memory.add(tree.entries.size * (prefix.length + ENTRY_BYTES));
    // A map takes a string much faster the second time, so the paths are kept with the tree.
    if (tree.placed?.prefix !== prefix)
      tree.placed = { prefix, paths: Array.from(tree.entries.keys(), (name) => prefix + name) };
    const { paths } = tree.placed;
    let at = 0;
    for (const entry of tree.entries.values()) {
      const path = paths[at++];
      if (entry.mode === TREE) yield* call(addLevel(entry.oid, `${path}/`));
      else files.set(path, entry);
    }
    if (proc.due(16)) yield;
  }
  yield* addLevel(top, '');
  memory.release();
  cache.snapshots.set(top, { version, files }, files.size);
  return files;
}

/** The body of a tree object. The entries must be in git's order. */
export function encodeTree(names: readonly string[], entries: readonly GitEntry[]): Uint8Array {
  const labels = encode(names.map((name, at) => `${entries[at].mode.toString(8)} ${name}\0`).join(''));
  const body = new Uint8Array(labels.length + entries.length * OID_BYTES);
  for (let from = 0, to = 0, index = 0; from < labels.length; from++) {
    body[to++] = labels[from];
    if (labels[from] !== 0) continue;
    writeOid(body, to, entries[index++].oid);
    to += OID_BYTES;
  }
  return body;
}

/** Stores one directory, unless it is as it was when it was last written. */
function* writeDirectory(objects: ObjectStore, prefix: string, paths: string[], entries: GitEntry[]): Task<string> {
  const known = objects.cache.written.get(prefix);
  const isSame = (path: string, at: number): boolean =>
    path === known?.paths[at] && sameEntry(entries[at], known.entries[at]);
  if (known?.paths.length === paths.length && paths.every(isSame) && objects.has(known.oid)) return known.oid;
  const names = paths.map((path) => path.slice(prefix.length));
  const oid = yield* objects.write('tree', [encodeTree(names, entries)]);
  // An entry from the work tree would keep its content alive.
  if (!entries.some(({ blocks }) => blocks)) objects.cache.written.set(prefix, { oid, paths, entries }, paths.length);
  return oid;
}

/** Stores the trees that hold some files, and returns the id of the top one. */
export function writeTree(objects: ObjectStore, files: Snapshot): Task<string> {
  const allPaths = pathsOf(files);
  let at = 0;
  function* writeLevel(prefix: string): Task<string> {
    const paths: string[] = [];
    const entries: GitEntry[] = [];
    while (at < allPaths.length && allPaths[at].startsWith(prefix)) {
      const path = allPaths[at];
      const slash = path.indexOf('/', prefix.length);
      if (slash < 0) {
        paths.push(path);
        entries.push(files.get(path) as GitEntry);
        at++;
      } else {
        paths.push(path.slice(0, slash));
        entries.push({ mode: TREE, oid: yield* call(writeLevel(path.slice(0, slash + 1))) });
      }
    }
    if (objects.proc.due(4)) yield;
    return yield* writeDirectory(objects, prefix, paths, entries);
  }
  return writeLevel('');
}

/** The trees and files that some commits have and their other parents lack, each with its first path. */
export function* objectsOfCommits(
  objects: ObjectStore,
  commits: readonly Pick<Commit, 'oid' | 'tree' | 'parents'>[],
): Task<Map<string, string>> {
  const seen = new Set<string>();
  function* collect(trees: readonly string[]): Task<Map<string, string>> {
    const found = new Map<string, string>();
    const pending = trees.toReversed().map((oid): [string, GitEntry] => ['', { mode: TREE, oid }]);
    for (let next = pending.pop(); next; next = pending.pop()) {
      const [path, { mode, oid }] = next;
      if (mode === GITLINK || seen.has(oid)) continue;
      seen.add(oid);
      found.set(oid, path);
      for (const [name, entry] of mode === TREE ? [...readTree(objects, oid)].reverse() : [])
        pending.push([path ? `${path}/${name}` : name, entry]);
      if (objects.proc.due(20)) yield;
    }
    return found;
  }
  const own = new Set(commits.map(({ oid }) => oid));
  const edges = commits.flatMap(({ parents }) => parents.filter((oid) => !own.has(oid)));
  yield* collect(edges.map((oid) => objects.commit(oid).tree));
  return yield* collect(commits.map(({ tree }) => tree));
}
