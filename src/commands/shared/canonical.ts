import { asSystemError, SystemError } from '../../fs/errors.ts';
import type { Files } from '../../fs/files.ts';
import type { Inode } from '../../fs/inode.ts';
import { dirName, joinPath } from '../../fs/paths.ts';

/** Which names of a path must exist. */
export type MustExist = 'all' | 'parents' | 'none';

const MAX_SYMLINKS = 256;

/** The absolute form of a path without `.`, `..` and, unless `follow` is off, symbolic links. */
export function canonicalize(fs: Files, path: string, mustExist: MustExist, follow = true): string {
  if (path === '') throw new SystemError('ENOENT', path);
  let resolved = path.startsWith('/') ? '/' : fs.getcwd();
  const pending = path.split('/').reverse();
  let symlinks = 0;
  for (let name = pending.pop(); name !== undefined; name = pending.pop()) {
    if (name === '..') resolved = dirName(resolved);
    if (name === '' || name === '.' || name === '..') continue;
    const next = joinPath(resolved, name);
    let inode: Inode | undefined;
    try {
      inode = fs.stat(next, !follow);
      if (inode.type === 'symlink' && ++symlinks > MAX_SYMLINKS) throw new SystemError('ELOOP', path);
      if (pending.length > 0 && inode.type !== 'directory' && inode.type !== 'symlink')
        throw new SystemError('ENOTDIR', path);
    } catch (error) {
      const mayBeMissing =
        mustExist === 'parents' &&
        (follow ? pending.every((rest) => rest === '') : !/^\.\.?$/.test(pending.findLast(Boolean) ?? ''));
      if (mustExist !== 'none' && !(mayBeMissing && asSystemError(error).code === 'ENOENT')) throw error;
      inode = undefined;
    }
    if (inode?.type !== 'symlink') resolved = next;
    else {
      if (inode.target.startsWith('/')) resolved = '/';
      pending.push(...inode.target.split('/').reverse());
    }
  }
  return resolved;
}

/** What the options -e and -m of readlink and realpath ask for. */
export function mustExistFor(flags: { canonicalizeExisting: boolean; canonicalizeMissing: boolean }): MustExist {
  if (flags.canonicalizeExisting) return 'all';
  return flags.canonicalizeMissing ? 'none' : 'parents';
}
