// An inode's times are numbers of milliseconds, which are exact to about a microsecond. Nanoseconds that a command
// sets, as `touch -d` can, are kept beside the inode until that time next changes. They are not saved.
import { type Instant, instantAt } from '../text/dates/calendar.ts';
import type { Files } from './files.ts';
import type { Inode } from './inode.ts';

export type TimeField = 'atimeMs' | 'mtimeMs' | 'ctimeMs' | 'birthtimeMs';

const exactTimes = new WeakMap<Inode, Partial<Record<TimeField, Instant>>>();

export function timeOf(inode: Inode, field: TimeField): Instant {
  const exact = exactTimes.get(inode)?.[field];
  return exact?.epochMs === inode[field] ? exact : instantAt(inode[field]);
}

/** Sets the times that are given. */
export function setTimes(
  fs: Files,
  path: string,
  atime: Instant | undefined,
  mtime: Instant | undefined,
  follow = true,
): void {
  fs.utimes(path, atime?.epochMs, mtime?.epochMs, follow);
  if (![atime, mtime].some((time) => time && time.nanoseconds % 1000 !== 0)) return;
  const inode = fs.stat(path, follow);
  exactTimes.set(inode, { atimeMs: atime ?? timeOf(inode, 'atimeMs'), mtimeMs: mtime ?? timeOf(inode, 'mtimeMs') });
}

export const copyTimes = (fs: Files, source: Inode, path: string, follow = true): void =>
  setTimes(fs, path, timeOf(source, 'atimeMs'), timeOf(source, 'mtimeMs'), follow);
