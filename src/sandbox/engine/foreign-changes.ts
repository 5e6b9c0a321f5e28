// Applies, by path, the changes that were made to another copy of the files. No version of either side is lost.
import type { InodeRecord } from '../../fs/change-set.ts';
import type { Files } from '../../fs/files.ts';
import { ancestorsOf } from '../../fs/paths.ts';
import { equalBytes } from '../../text/bytes.ts';

type ForeignEntry = InodeRecord & { readonly content: Uint8Array };

export interface ForeignChange {
  readonly path: string;
  /** The change time of what was at the path when the two copies parted. */
  readonly knownCtimeMs: number | undefined;
  /** What the other copy has there now. */
  readonly entry: ForeignEntry | undefined;
}

function isAlike(fs: Files, path: string, { type, target, content }: ForeignEntry): boolean {
  if (fs.find(path, false)?.type !== type) return false;
  if (type === 'symlink') return fs.readlink(path) === target;
  return type !== 'file' || equalBytes(fs.readFile(path), content);
}

function create(fs: Files, path: string, { type, target = '', content }: ForeignEntry): void {
  if (type === 'directory') fs.mkdir(path);
  else if (type === 'symlink') fs.symlink(target, path);
  else if (type === 'fifo') fs.mkfifo(path);
  else fs.writeFile(path, content);
}

/**
 * `changes` must be sorted by path. Where both copies changed a path, this sandbox's version is renamed to
 * `NAME.this-tab`. Gives those new paths.
 */
export function takeForeignChanges(fs: Files, changes: readonly ForeignChange[]): string[] {
  const setAside: string[] = [];
  const moveAside = (path: string): void => {
    let free = `${path}.this-tab`;
    for (let copy = 2; fs.find(free, false); copy++) free = `${path}.this-tab-${copy}`;
    fs.rename(path, free);
    setAside.push(free);
  };
  const untouched = changes.filter(({ path, knownCtimeMs }) => {
    const present = fs.find(path, false);
    return present && (present.type === 'directory' ? knownCtimeMs !== undefined : present.ctimeMs === knownCtimeMs);
  });
  for (const { path, entry } of untouched.reverse()) {
    const present = fs.lstat(path);
    if (present.type !== 'directory') fs.unlink(path);
    else if (entry?.type !== 'directory' && present.entries.size === 0) fs.rmdir(path);
  }
  const firstNames = new Map<number, string>();
  for (const { path, entry } of changes) {
    if (!entry) continue;
    for (const above of ancestorsOf(path)) {
      const type = fs.find(above, false)?.type;
      if (type && type !== 'directory') moveAside(above);
      if (type !== 'directory') fs.mkdir(above);
    }
    if (isAlike(fs, path, entry)) continue;
    if (fs.find(path, false)) moveAside(path);
    const twin = firstNames.get(entry.ino);
    if (twin) fs.link(twin, path);
    else create(fs, path, entry);
    firstNames.set(entry.ino, path);
  }
  // A directory may be read-only, so modes are set last, from the inside out.
  for (const { path, entry } of changes.toReversed()) {
    if (!entry || entry.type === 'symlink') continue;
    fs.utimes(path, entry.atimeMs, entry.mtimeMs);
    fs.chmod(path, entry.mode);
  }
  return setAside;
}
