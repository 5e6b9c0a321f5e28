// File facts packed into one array of numbers, which a message copies several times faster than an object for each
// file.
import type { FileFacts } from '../../fs/inode.ts';

const TYPES: readonly FileFacts['type'][] = ['file', 'directory', 'symlink', 'fifo', 'device'];
const FIELDS = ['ino', 'mode', 'nlink', 'uid', 'gid', 'size', 'atimeMs', 'mtimeMs', 'ctimeMs', 'birthtimeMs'] as const;
const NUMBERS_PER_FILE = FIELDS.length + 1;

export function packFacts(files: readonly FileFacts[]): Float64Array {
  const numbers = new Float64Array(files.length * NUMBERS_PER_FILE);
  let at = 0;
  for (const file of files) {
    numbers[at++] = TYPES.indexOf(file.type);
    for (const field of FIELDS) numbers[at++] = file[field];
  }
  return numbers;
}

/** The facts of the file at `index` in the list that was packed. The fields are in the order of `FIELDS`. */
export function unpackFacts(numbers: Float64Array, index: number): FileFacts {
  const at = index * NUMBERS_PER_FILE;
  return {
    type: TYPES[numbers[at]],
    ino: numbers[at + 1],
    mode: numbers[at + 2],
    nlink: numbers[at + 3],
    uid: numbers[at + 4],
    gid: numbers[at + 5],
    size: numbers[at + 6],
    atimeMs: numbers[at + 7],
    mtimeMs: numbers[at + 8],
    ctimeMs: numbers[at + 9],
    birthtimeMs: numbers[at + 10],
  };
}
