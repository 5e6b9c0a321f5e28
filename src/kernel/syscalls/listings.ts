// Directory listings, one at a time or many ahead of need for a program that walks a tree.

import type { Files } from '../../fs/files.ts';
import { type DirectoryNode, EXECUTE, type FileFacts, type Inode, permits, whyUnlistable } from '../../fs/inode.ts';
import { joinPath } from '../../fs/paths.ts';
import { packFacts, unpackFacts } from './packed-facts.ts';

/** A directory's entries in byte order, without `.` and `..`. Links are not followed. */
export type DirectoryListing = readonly (readonly [name: string, facts: FileFacts])[];

export interface ListResult {
  readonly entries: DirectoryListing;
  /** Whether the program may cache the listing, and answer `stat` and `open` from it: see `isCacheable`. */
  readonly isCacheable: boolean;
}

/** The most entries that one `listTrees` call may ask for. */
export const MAX_LISTED_AHEAD = 4096;

export interface PackedListings {
  readonly directories: readonly (readonly [path: string, entryCount: number])[];
  /** The names of the entries of all `directories`, in order. `numbers` holds their packed facts. */
  readonly names: readonly string[];
  readonly numbers: Float64Array;
}

/** What is under /dev and /proc depends on the descriptors and processes, which change without any file changing. */
export const isVolatilePath = (path: string): boolean => /^\/(dev|proc)(\/|$)/.test(path);

/** The path of a directory's entry, as a program that has listed `directory` is likely to spell it. */
export const entryPath = (directory: string, name: string): string =>
  directory === '.' ? name : joinPath(directory, name);

/**
 * Whether a guest may cache a directory's entries. Without the right to search it, `stat` of an entry must fail although
 * the listing has its facts. A volatile directory, such as /dev/fd or /usr/bin, changes without notice to the guest.
 */
export const isCacheable = (inode: Inode | undefined): inode is DirectoryNode =>
  inode?.type === 'directory' && !inode.volatile && permits(inode, EXECUTE);

export function entriesOf(fs: Files, path: string): (readonly [name: string, inode: Inode])[] {
  const names = fs.readdir(path);
  const directory = fs.stat(path);
  return names.flatMap((name) => {
    const inode = directory.type === 'directory' && directory.entries.get(name);
    return inode ? [[name, inode] as const] : [];
  });
}

/**
 * Lists the directories at `paths` and all below them, depth first, until about `room` entries are listed. Skips
 * directories that cannot be listed or cached. Lists nothing if anything is mounted, since a mount may be slow to list.
 */
export function listTrees(fs: Files, paths: readonly string[], room: number): PackedListings {
  const directories: [string, number][] = [];
  const names: string[] = [];
  const inodes: Inode[] = [];
  const pending = fs.tree.mounts.size > 0 ? [] : paths.toReversed();
  const limit = Math.min(room, MAX_LISTED_AHEAD);
  while (pending.length > 0 && names.length + directories.length < limit) {
    const path = pending.pop() as string;
    const directory = isVolatilePath(path) ? undefined : fs.find(path);
    if (!isCacheable(directory) || whyUnlistable(directory)) continue;
    const entries = entriesOf(fs, path);
    directories.push([path, entries.length]);
    for (const [name, inode] of entries) {
      names.push(name);
      inodes.push(inode);
    }
    for (const [name, { type }] of entries.reverse()) if (type === 'directory') pending.push(entryPath(path, name));
  }
  return { directories, names, numbers: packFacts(inodes) };
}

export function unpackListings({
  directories,
  names,
  numbers,
}: PackedListings): (readonly [path: string, DirectoryListing])[] {
  let end = 0;
  return directories.map(([path, count]) => {
    const start = end;
    end += count;
    return [path, names.slice(start, end).map((name, index) => [name, unpackFacts(numbers, start + index)] as const)];
  });
}
