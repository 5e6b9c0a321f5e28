import { byteLength } from '../text/codec.ts';
import { type ErrorCode, SystemError } from './errors.ts';
import { type DirectoryNode, EXECUTE, type Inode, permits } from './inode.ts';

const MAX_SYMLINKS = 40;
const MAX_NAME_BYTES = 255;
const MAX_PATH = 4095;

/** Where a path leads: a name in a directory, and what has that name if anything does. */
export interface Location {
  readonly directory: DirectoryNode;
  readonly name: string;
  readonly inode: Inode | undefined;
  /** The path ended in a slash, so it can only mean a directory. */
  readonly wantsDirectory: boolean;
}

export interface LookupContext {
  readonly root: DirectoryNode;
  readonly cwd: DirectoryNode;
  /** Supplies entries of system directories that depend on who asks, as those of /dev/fd do. */
  dynamicEntry(directory: DirectoryNode, name: string): Inode | undefined;
}

/**
 * Walks a path. It returns a failure rather than throwing it, since tests for missing files are common.
 * Only the failure of a mount's source is thrown, which must not pass for a missing file.
 */
export function lookUp(context: LookupContext, path: string, followLast: boolean): Location | ErrorCode {
  if (path === '') return 'ENOENT';
  if (path.length > MAX_PATH) return 'ENAMETOOLONG';
  let rest = path;
  let directory = rest[0] === '/' ? context.root : context.cwd;
  let symlinks = 0;
  for (let start = 0; ; ) {
    while (rest[start] === '/') start++;
    if (start === rest.length) return { directory, name: '.', inode: directory, wantsDirectory: true };
    const slash = rest.indexOf('/', start);
    const end = slash < 0 ? rest.length : slash;
    let next = end;
    while (rest[next] === '/') next++;
    const isLast = next === rest.length;
    const name = rest.slice(start, end);

    if (!permits(directory, EXECUTE)) return 'EACCES';
    if (name.length * 3 > MAX_NAME_BYTES && byteLength(name) > MAX_NAME_BYTES) return 'ENAMETOOLONG';
    const fault = directory.mount && directory.fault;
    if (fault && name !== '..') {
      if (fault.code === 'EACCES') return 'EACCES';
      throw new SystemError(fault.code, path, fault.message);
    }
    let inode = name === '.' ? directory : name === '..' ? directory.parent : directory.knownEntries.get(name);
    if (!inode && (directory.volatile || directory === context.root)) inode = context.dynamicEntry(directory, name);

    if (inode?.type === 'symlink' && (followLast || slash >= 0)) {
      if (++symlinks > MAX_SYMLINKS) return 'ELOOP';
      rest = inode.target + rest.slice(end);
      start = 0;
      if (rest[0] === '/') directory = context.root;
    } else if (inode && inode.type !== 'directory' && slash >= 0) return 'ENOTDIR';
    else if (isLast) return { directory, name, inode, wantsDirectory: slash >= 0 };
    else if (inode?.type !== 'directory') return 'ENOENT';
    else {
      directory = inode;
      start = next;
    }
  }
}
