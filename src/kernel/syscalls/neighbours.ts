// Neighbours: small files that the answer to `open` brings along, for a program that seems to be reading a whole
// directory.
// They are "lent": the kernel keeps them open until `returnLent`, so that `openLent` finds them even after a removal.
import type { Files } from '../../fs/files.ts';
import { type FileFacts, type FileNode, type Inode, permits, READ } from '../../fs/inode.ts';
import { concatBytes } from '../../text/bytes.ts';
import { FOR_READING } from '../open.ts';
import { RegularFile } from '../open-file.ts';
import type { FileCaller } from './caller.ts';
import { isCacheable, isVolatilePath } from './listings.ts';
import { packFacts, unpackFacts } from './packed-facts.ts';

/** A file up to this size travels whole with the answer to `open`. */
export const SMALL_FILE = 64 * 1024;
/** An answer may hold this many bytes for each neighbour that was asked for, up to the maximum. */
const [ROOM_PER_FILE, MAX_ROOM] = [4096, 2 * 2 ** 20];
/** How many other directories are searched for one answer. */
const MAX_DIRECTORIES = 64;

export interface Neighbours {
  /** Each path starts with the same directory spelling as the path that the program opened. */
  readonly paths: readonly string[];
  readonly numbers: Float64Array;
  readonly bytes: Uint8Array;
}

export interface SmallFile {
  readonly facts: FileFacts;
  readonly bytes: Uint8Array;
}

type Entry = readonly [path: string, inode: Inode | undefined];

/** The entries of the directory that `prefix` names, starting after `name` and wrapping around. */
function* entriesAfter(directory: Inode | undefined, prefix: string, name = ''): Generator<Entry> {
  if (!isCacheable(directory) || isVolatilePath(prefix)) return;
  const names = directory.names();
  const first = names.indexOf(name) + 1;
  for (let i = 0; i < names.length; i++) {
    const next = names[(first + i) % names.length];
    if (next !== name) yield [prefix + next, directory.entries.get(next)];
  }
}

function entriesBeside(fs: Files, path: string): Generator<Entry> {
  const prefix = path.slice(0, path.lastIndexOf('/') + 1);
  return entriesAfter(fs.find(prefix || '.'), prefix, path.slice(prefix.length));
}

/** The entries of a file's own directory and then, if `isWide`, those of its sibling directories. */
function* entriesNear(fs: Files, path: string, isWide: boolean): Generator<Entry> {
  yield* entriesBeside(fs, path);
  // Listing a mounted directory may be slow.
  if (!isWide || path.lastIndexOf('/') <= 0 || fs.tree.mounts.size > 0) return;
  let searched = 0;
  for (const [other, inode] of entriesBeside(fs, path.slice(0, path.lastIndexOf('/')))) {
    if (++searched > MAX_DIRECTORIES) return;
    yield* entriesAfter(inode, `${other}/`);
  }
}

/** Up to `count` of the small files near `path`. They stay open until the program returns them. */
export function lendNeighbours({ fs, lentFiles }: FileCaller, path: string, count: number, isWide = false): Neighbours {
  const lent = new Map<string, FileNode>();
  let room = Math.min(count * ROOM_PER_FILE, MAX_ROOM);
  for (const [nearby, inode] of entriesNear(fs, path, isWide)) {
    if (lent.size >= count || room <= 0) break;
    if (inode?.type !== 'file' || inode.size > SMALL_FILE || !permits(inode, READ)) continue;
    if (lentFiles.has(inode.ino) || inode.content.unread) continue;
    lentFiles.set(inode.ino, new RegularFile(fs.tree, inode, FOR_READING).retain());
    lent.set(nearby, inode);
    room -= inode.size;
  }
  const files = [...lent.values()];
  const blocks = files.flatMap(({ content }) => content.share().map(({ bytes }) => bytes));
  return { paths: [...lent.keys()], numbers: packFacts(files), bytes: concatBytes([...blocks, new Uint8Array()]) };
}

export function unpackNeighbours({ paths, numbers, bytes }: Neighbours): (readonly [path: string, SmallFile])[] {
  let end = 0;
  return paths.map((path, index) => {
    const facts = unpackFacts(numbers, index);
    end += facts.size;
    return [path, { facts, bytes: bytes.subarray(end - facts.size, end) }];
  });
}
