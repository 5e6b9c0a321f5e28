import { bytesToHex, hexToBytes } from '@noble/hashes/utils.js';
import { call, type Task } from '../../../kernel/index.ts';
import { concatBytes } from '../../../text/bytes.ts';
import { sortTexts } from '../../../text/characters.ts';
import { decode, encode } from '../../../text/codec.ts';
import type { Blocks } from './memory.ts';
import { Reservation } from './memory.ts';
import type { Commit, ObjectStore } from './objects.ts';
import type { ObjectType } from './pack-data.ts';

export const TREE = 0o40000;
export const FILE = 0o100644;
export const PROGRAM = 0o100755;
export const SYMLINK = 0o120000;
export const GITLINK = 0o160000;

export interface Entry {
  readonly mode: number;
  readonly oid: string;
  /** The content of a file from the work tree, which the store may lack. */
  readonly blocks?: Blocks;
  /** For a repository in the work tree: what it holds beyond its HEAD. */
  readonly dirt?: { readonly modified: boolean; readonly untracked: boolean };
}

/** Files by their whole path: a tree, the index or the work tree. */
export type Snapshot = ReadonlyMap<string, Entry>;

/** About what a snapshot takes for one file, beside its path. */
const ENTRY_BYTES = 100;

export const sameEntry = (a: Entry | undefined, b: Entry | undefined): boolean =>
  a?.oid === b?.oid && a?.mode === b?.mode && a?.dirt === b?.dirt;
export const isRegular = ({ mode }: Entry): boolean => mode >> 12 === FILE >> 12;
export const isSameKind = (a: Entry, b: Entry): boolean => a.mode >> 12 === b.mode >> 12;
export const typeOfMode = (mode: number): ObjectType => (mode === TREE ? 'tree' : mode === GITLINK ? 'commit' : 'blob');

/** The keys of some maps, in git's order. */
export const pathsOf = (...maps: ReadonlyMap<string, unknown>[]): string[] =>
  sortTexts([...new Set(maps.flatMap((map) => [...map.keys()]))]);

/** One level of a tree. */
export function readTree(objects: ObjectStore, oid: string | undefined): Map<string, Entry> {
  const entries = new Map<string, Entry>();
  if (!oid) return entries;
  const body = objects.bodyAtOnce(oid, 'tree');
  for (let at = 0, end = body.indexOf(0); end > 0; at = end + 21, end = body.indexOf(0, at)) {
    const label = decode(body.subarray(at, end));
    entries.set(label.slice(label.indexOf(' ') + 1), {
      mode: Number.parseInt(label, 8),
      oid: bytesToHex(body.subarray(end + 1, end + 21)),
    });
  }
  return entries;
}

export const entryAt = (objects: ObjectStore, tree: string, path: string): Entry | undefined =>
  path
    .split('/')
    .filter(Boolean)
    .reduce<Entry | undefined>(
      (entry, name) => (entry?.mode === TREE ? readTree(objects, entry.oid).get(name) : undefined),
      { mode: TREE, oid: tree },
    );

/** The files in which two trees or commits differ, as each has them. It does not enter subtrees that are equal. */
export function* differingFiles(
  objects: ObjectStore,
  oldOid: string | undefined,
  newOid: string | undefined,
): Task<[Map<string, Entry>, Map<string, Entry>]> {
  const { proc } = objects;
  const sides: [Map<string, Entry>, Map<string, Entry>] = [new Map(), new Map()];
  const pending = [{ prefix: '', trees: [oldOid, newOid].map((oid) => oid && objects.peel(oid, 'tree')) }];
  const memory = new Reservation(proc);
  for (let next = pending.pop(); next; next = pending.pop()) {
    const levels = next.trees.map((oid) => readTree(objects, oid));
    for (const name of new Set([...levels[0].keys(), ...levels[1].keys()])) {
      const pair = levels.map((level) => level.get(name));
      if (sameEntry(pair[0], pair[1])) continue;
      const path = next.prefix + name;
      memory.add(path.length + ENTRY_BYTES);
      const trees = pair.map((entry) => (entry?.mode === TREE ? entry.oid : undefined));
      if (trees[0] || trees[1]) pending.push({ prefix: `${path}/`, trees });
      for (const [i, entry] of pair.entries()) if (entry && !trees[i]) sides[i].set(path, entry);
    }
    if (proc.due(100)) yield;
  }
  memory.release();
  return sides;
}

/** All files of a tree or a commit. */
export function* snapshotOf(objects: ObjectStore, oid: string | undefined): Task<Map<string, Entry>> {
  return (yield* differingFiles(objects, undefined, oid))[1];
}

export const encodeTreeEntry = (name: string, { mode, oid }: Entry): Uint8Array[] => [
  encode(`${mode.toString(8)} ${name}\0`),
  hexToBytes(oid),
];

export function writeTree(objects: ObjectStore, files: Snapshot): Task<string> {
  const paths = pathsOf(files);
  let at = 0;
  function* writeLevel(prefix: string): Task<string> {
    const parts: Uint8Array[] = [];
    while (paths[at]?.startsWith(prefix)) {
      const [name] = paths[at].slice(prefix.length).split('/', 1);
      const file = prefix + name === paths[at] ? files.get(paths[at++]) : undefined;
      const { mode, oid } = file ?? { mode: TREE, oid: yield* call(writeLevel(`${prefix}${name}/`)) };
      parts.push(...encodeTreeEntry(name, { mode, oid }));
    }
    return yield* objects.write('tree', [concatBytes(parts)]);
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
    const pending = trees.toReversed().map((oid): [string, Entry] => ['', { mode: TREE, oid }]);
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
