// What trees, the index and the work tree have in common: a mode and an object for each path.
import { sortTexts } from '../../../text/characters.ts';
import type { Blocks } from './memory.ts';
import type { ObjectType } from './pack-data.ts';

export const TREE = 0o40000;
export const FILE = 0o100644;
export const PROGRAM = 0o100755;
export const SYMLINK = 0o120000;
export const GITLINK = 0o160000;

export interface GitEntry {
  readonly mode: number;
  readonly oid: string;
  /** The content of a file from the work tree, which the store may lack. */
  readonly blocks?: Blocks;
  /** For a repository inside the work tree: which kinds of uncommitted work it holds. */
  readonly dirt?: { readonly modified: boolean; readonly untracked: boolean };
}

/** Files by their whole path: a tree, the index or the work tree. */
export type Snapshot = ReadonlyMap<string, GitEntry>;

/** Tells which paths a command is limited to. */
export interface PathFilter {
  (path: string): boolean;
  /** False where nothing in a directory can match, so that it need not be entered. */
  readonly reaches?: (directory: string) => boolean;
}

export const sameEntry = (a: GitEntry | undefined, b: GitEntry | undefined): boolean =>
  a === b || (a?.oid === b?.oid && a?.mode === b?.mode && a?.dirt === b?.dirt);
export const isRegular = ({ mode }: GitEntry): boolean => mode >> 12 === FILE >> 12;
export const isSameKind = (a: GitEntry, b: GitEntry): boolean => a.mode >> 12 === b.mode >> 12;

export function typeOfMode(mode: number): ObjectType {
  if (mode === TREE) return 'tree';
  return mode === GITLINK ? 'commit' : 'blob';
}

/** The keys of some maps, each once and in git's order. */
export function pathsOf(...maps: ReadonlyMap<string, unknown>[]): string[] {
  const paths = [...maps[0].keys()];
  for (let i = 1; i < maps.length; i++) {
    const earlier = maps.slice(0, i);
    for (const path of maps[i].keys()) if (!earlier.some((map) => map.has(path))) paths.push(path);
  }
  return sortTexts(paths);
}

/** The paths at which two snapshots differ, in no particular order. */
export function differingPaths(before: Snapshot, after: Snapshot): string[] {
  const paths: string[] = [];
  let shared = 0;
  before.forEach((entry, path) => {
    const other = after.get(path);
    if (other) shared++;
    if (!sameEntry(entry, other)) paths.push(path);
  });
  if (shared < after.size) for (const path of after.keys()) if (!before.has(path)) paths.push(path);
  return paths;
}

/** The directory of a path with its slash, or nothing for a path at the top. */
export const prefixOf = (path: string): string => path.slice(0, path.lastIndexOf('/') + 1);

/** The directories that hold some paths, at any depth. It is fastest where the paths are sorted. */
export function directoriesOf(paths: Iterable<string>): Set<string> {
  const directories = new Set<string>();
  let previous = '';
  for (const path of paths) {
    let end = path.lastIndexOf('/');
    if (end <= 0 || (end === previous.length && path.startsWith(previous))) continue;
    previous = path.slice(0, end);
    for (; end > 0 && !directories.has(path.slice(0, end)); end = path.lastIndexOf('/', end - 1))
      directories.add(path.slice(0, end));
  }
  return directories;
}
