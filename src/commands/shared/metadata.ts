// What `stat` tells about an inode beyond its own fields.
import type { Files } from '../../fs/files.ts';
import type { Inode } from '../../fs/inode.ts';

export const PAGE_SIZE = 4096;
/** The number of the one file system. */
export const DEVICE_ID = 1;
export const FILE_SYSTEM_TYPE = 'tmpfs';

/** As on Linux's file system in memory, only regular files take up space, by the page. */
export const allocatedBytes = (inode: Inode): number =>
  inode.type === 'file' ? Math.ceil(inode.size / PAGE_SIZE) * PAGE_SIZE : 0;

const DEVICE_NUMBERS = new Map<string, [number, number]>([
  ['null', [1, 3]],
  ['zero', [1, 5]],
  ['full', [1, 7]],
  ['random', [1, 8]],
  ['urandom', [1, 9]],
]);

export const deviceNumbers = (inode: Inode): [major: number, minor: number] =>
  inode.type === 'device' ? (DEVICE_NUMBERS.get(inode.links[0]?.name) ?? [5, 0]) : [0, 0];

const HALF_YEAR_MS = 15_778_476_000;

/** Whether a listing shows a time with its clock rather than its year. */
export function isRecent({ tree }: Files, epochMs: number): boolean {
  const age = tree.now() - epochMs;
  return age >= 0 && age < HALF_YEAR_MS;
}

/** The file system's quota and what is left of it, in bytes and in files. */
export function capacity({ tree }: Files): Record<'bytes' | 'freeBytes' | 'files' | 'freeFiles', number> {
  const { fileBytes, fileCount } = tree.quota;
  return {
    bytes: fileBytes,
    freeBytes: fileBytes - tree.usedBytes,
    files: fileCount,
    freeFiles: fileCount - tree.inodes.size,
  };
}
