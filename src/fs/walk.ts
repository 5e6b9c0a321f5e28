import { asSystemError, SystemError } from './errors.ts';
import type { Files } from './files.ts';
import { EXECUTE, type Inode, permits, whyUnlistable } from './inode.ts';
import { baseName, joinPath } from './paths.ts';

/** Which symbolic links stand for what they point to. */
export type Following = 'none' | 'operands' | 'all';

export interface Visit {
  readonly path: string;
  readonly name: string;
  readonly depth: number;
  readonly inode: Inode;
  readonly parent: Visit | undefined;
  /** A directory is visited twice: before its entries and, with this set, after them. */
  leaving: boolean;
  /** Set this on a directory's first visit to pass over its entries and its second visit. */
  skip: boolean;
}

export interface WalkOptions {
  readonly follow?: Following;
  /** `listing` tells a directory that cannot be read from a path that cannot be reached. */
  onError(path: string, error: SystemError, listing: boolean): void;
  /** A link leads back to a directory above it. Without this it is an error like any other. */
  onLoop?(path: string, ancestor: Visit): void;
}

/** Visits a tree depth first, in the order of names. The tree may change between visits. A broken link is itself. */
export function* walk(fs: Files, root: string, options: WalkOptions): Generator<Visit, void> {
  const { follow = 'none', onError, onLoop } = options;
  const open: { visit: Visit; entries: ReadonlyMap<string, Inode>; names: readonly string[]; next: number }[] = [];

  function arrive(path: string, name: string, parent?: Visit, known?: Inode): Visit | undefined {
    try {
      let inode = known ?? fs.lstat(path);
      if (inode.type === 'symlink' && (follow === 'all' || (follow === 'operands' && !parent))) {
        inode = targetOf(fs, path) ?? inode;
      }
      const mayLoop = follow === 'all' && inode.type === 'directory';
      const ancestor = mayLoop ? open.find(({ visit }) => visit.inode === inode)?.visit : undefined;
      if (!ancestor) return { path, name, depth: open.length, inode, parent, leaving: false, skip: false };
      if (!onLoop) throw new SystemError('ELOOP', path);
      onLoop(path, ancestor);
    } catch (error) {
      onError(path, asSystemError(error), false);
    }
    return undefined;
  }

  for (let visit = arrive(root, baseName(root)); ; ) {
    if (visit) {
      yield visit;
      const { inode, path } = visit;
      if (inode.type === 'directory' && !visit.skip) {
        const fault = inode.removed ? new SystemError('ENOENT', path) : whyUnlistable(inode, path);
        if (fault) onError(path, fault, true);
        open.push({ visit, entries: inode.knownEntries, names: fault ? [] : inode.names(), next: 0 });
      }
      visit = undefined;
    }
    const top = open.at(-1);
    if (!top) return;
    if (top.next < top.names.length) {
      const name = top.names[top.next++];
      const entry = top.entries.get(name);
      const known = permits(top.visit.inode, EXECUTE) ? entry : undefined;
      if (entry) visit = arrive(joinPath(top.visit.path, name), name, top.visit, known);
    } else {
      open.pop();
      top.visit.leaving = true;
      yield top.visit;
    }
  }
}

function targetOf(fs: Files, path: string): Inode | undefined {
  try {
    return fs.stat(path);
  } catch (error) {
    if (asSystemError(error).code === 'ELOOP') throw error;
    return undefined;
  }
}

/** Removes what is visited. It goes by the name in its directory, so a tree may be deeper than a path can be long. */
export function removeVisited(fs: Files, { path, name, parent }: Visit): void {
  const { cwd } = fs;
  const entry = parent ? name : path;
  try {
    if (parent?.inode.type === 'directory') fs.cwd = parent.inode;
    const inode = fs.lstat(entry);
    if (inode.type === 'directory') fs.rmdir(entry);
    else fs.unlink(entry);
  } finally {
    fs.cwd = cwd;
  }
}
