import { type DirectoryNode, whyUnlistable } from '../../../fs/inode.ts';
import { call, type Task } from '../../../kernel/index.ts';
import { sortTexts } from '../../../text/characters.ts';
import { gitDirectoryIn } from '../discovery.ts';
import type { Repository } from '../repository.ts';
import { directoriesOf, GITLINK } from '../store/entries.ts';
import { Ignores } from './ignores.ts';
import type { Pathspec } from './pathspec.ts';

export interface StrayQuery {
  readonly ignores?: Ignores;
  /**
   * Lists a directory instead of its files where nothing in it is tracked. With `pure`, nothing in it may be ignored
   * either.
   */
  readonly fold?: 'untracked' | 'pure';
  readonly listsIgnored?: boolean;
  /** Lists an ignored directory itself, and not the files in it. */
  readonly namesIgnoredDirectories?: boolean;
  /** A directory that is never named in the place of its files, with a slash at its end; nor are those above it. */
  readonly unfolded?: string;
  readonly listsEmpty?: boolean;
  readonly entersRepositories?: boolean;
}

/**
 * The paths that git does not track. A directory's path ends in a slash, and a nested repository is listed as one path.
 */
export interface Strays {
  readonly untracked: string[];
  readonly ignored: string[];
}

export function* findStrays(repo: Repository, spec: Pathspec, search: StrayQuery = {}): Task<Strays> {
  const { ignores = new Ignores(repo), fold, listsIgnored, namesIgnoredDirectories, listsEmpty } = search;
  const { index, fs, proc } = repo;
  const trackedDirectories = directoriesOf(index.paths());
  const untracked: string[] = [];
  const ignored: string[] = [];

  function* visit(directory: DirectoryNode, prefix: string, allIgnored: boolean): Task {
    const { message } = whyUnlistable(directory) ?? {};
    if (message) {
      if (!allIgnored) proc.printError(`warning: could not open directory '${prefix}': ${message}\n`);
      return;
    }
    for (const name of directory.names()) {
      if (proc.due()) yield;
      const path = prefix + name;
      const node = directory.entries.get(name);
      if (!node || name === '.git' || node.type === 'fifo' || node.type === 'device') continue;
      const isDirectory = node.type === 'directory';
      if (
        isDirectory
          ? !spec.reaches(path) || index.entries.get(path)?.mode === GITLINK
          : index.has(path) || !spec.matches(path)
      )
        continue;
      const isIgnored = allIgnored || ignores.ruleFor(path, isDirectory)?.negated === false;
      const list = isIgnored ? ignored : untracked;
      if (isIgnored && !listsIgnored) continue;
      if (!isDirectory) list.push(path);
      else if (trackedDirectories.has(path)) yield* call(visit(node, `${path}/`, isIgnored));
      else if (isIgnored && namesIgnoredDirectories) ignored.push(`${path}/`);
      else if (search.entersRepositories || !node.entries.has('.git') || !gitDirectoryIn(fs, repo.absolute(path)))
        yield* call(visitUntracked(node, path, isIgnored));
      else if (spec.matches(path)) list.push(`${path}/`);
    }
  }

  function* visitUntracked(directory: DirectoryNode, path: string, isIgnored: boolean): Task {
    const [untrackedBefore, ignoredBefore] = [untracked.length, ignored.length];
    yield* visit(directory, `${path}/`, isIgnored);
    if (!fold || !spec.matches(path) || search.unfolded?.startsWith(`${path}/`)) return;
    const [hasUntracked, hasIgnored] = [untracked.length > untrackedBefore, ignored.length > ignoredBefore];
    if (hasUntracked && hasIgnored && fold === 'pure') return;
    if (hasUntracked) {
      untracked.length = untrackedBefore;
      if (!index.has(path)) untracked.push(`${path}/`);
    } else if (hasIgnored && !namesIgnoredDirectories) ignored.splice(ignoredBefore, Infinity, `${path}/`);
    else if (listsEmpty) (isIgnored ? ignored : untracked).push(`${path}/`);
  }

  const root = fs.stat(repo.root);
  if (root.type === 'directory') yield* visit(root, '', false);
  return { untracked: sortTexts(untracked), ignored: sortTexts(ignored) };
}
