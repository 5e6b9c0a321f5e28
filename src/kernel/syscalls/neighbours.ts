// Small files that are sent along with one of the same directory, for a program that seems to be reading them all.
import { type FileFacts, type FileNode, permits, READ } from '../../fs/inode.ts';
import { baseName, dirName } from '../../fs/paths.ts';
import { concatBytes } from '../../text/bytes.ts';
import { FOR_READING } from '../open.ts';
import { RegularFile } from '../open-file.ts';
import type { FileCaller } from './caller.ts';

/** A file up to this size travels whole with the answer to `open`. */
export const SMALL_FILE = 64 * 1024;
/** The room that each file adds to an answer, and the most that one answer takes. */
const [ROOM_PER_FILE, MAX_ROOM] = [4096, 2 * 2 ** 20];
const FIELDS = ['ino', 'mode', 'nlink', 'uid', 'gid', 'size', 'atimeMs', 'mtimeMs', 'ctimeMs', 'birthtimeMs'] as const;

/** A message copies these three arrays several times faster than it does an object for each file. */
export interface Neighbours {
  readonly names: readonly string[];
  readonly numbers: Float64Array;
  readonly bytes: Uint8Array;
}

export interface SmallFile {
  readonly facts: FileFacts;
  readonly bytes: Uint8Array;
}

/** Up to `count` of the files that follow `path` in its directory. They stay open until the program returns them. */
export function lendNeighbours({ fs, lentFiles }: FileCaller, path: string, count: number): Neighbours | undefined {
  const directory = fs.find(dirName(path));
  if (directory?.type !== 'directory') return undefined;
  const all = directory.names();
  const first = all.indexOf(baseName(path)) + 1;
  const lent = new Map<string, FileNode>();
  let room = Math.min(count * ROOM_PER_FILE, MAX_ROOM);
  for (let i = 0; i < all.length - 1 && lent.size < count && room > 0; i++) {
    const name = all[(first + i) % all.length];
    const inode = directory.entries.get(name);
    if (inode?.type !== 'file' || inode.size > SMALL_FILE || !permits(inode, READ) || lentFiles.has(inode.ino))
      continue;
    if (inode.content.unread) continue;
    lentFiles.set(inode.ino, new RegularFile(fs.tree, inode, FOR_READING).retain());
    lent.set(name, inode);
    room -= inode.size;
  }
  const numbers = new Float64Array(lent.size * FIELDS.length);
  let at = 0;
  for (const file of lent.values()) for (const field of FIELDS) numbers[at++] = file[field];
  const blocks = [...lent.values()].flatMap(({ content }) => content.share().map(({ bytes }) => bytes));
  return { names: [...lent.keys()], numbers, bytes: concatBytes([...blocks, new Uint8Array()]) };
}

export function unpackNeighbours({ names, numbers, bytes }: Neighbours): (readonly [string, SmallFile])[] {
  let end = 0;
  return names.map((name, index) => {
    const at = index * FIELDS.length;
    const facts: Record<string, unknown> = { type: 'file' };
    for (let field = 0; field < FIELDS.length; field++) facts[FIELDS[field]] = numbers[at + field];
    const start = end;
    end += facts.size as number;
    return [name, { facts: facts as unknown as FileFacts, bytes: bytes.subarray(start, end) }];
  });
}
