// Repositories inside the work tree: submodules, and others that were added as they are.

import type { Files } from '../../../fs/files.ts';
import { dirName, joinPath, relativePath, upwardsFrom } from '../../../fs/paths.ts';
import { gitDirectoryIn } from '../discovery.ts';
import { fatal } from '../errors.ts';
import { Repository } from '../repository.ts';
import { ConfigFile } from '../store/config-file.ts';
import { separateGitDirectory } from '../store/create.ts';
import { GITLINK } from '../store/entries.ts';
import { nodeAt } from './files.ts';

export interface Submodule {
  readonly name: string;
  readonly path: string;
  /** A value from the repository's configuration, or else from `.gitmodules`. */
  setting(key: string): string | undefined;
}

export const modulesFile = (repo: Repository): ConfigFile => new ConfigFile(repo.fs, repo.absolute('.gitmodules'));

/** The submodules that `.gitmodules` lists, by their paths. */
export function submodulesOf(repo: Repository): Map<string, Submodule> {
  const settings = modulesFile(repo).settings('');
  const found = new Map<string, Submodule>();
  for (const { key, value: path } of settings) {
    const name = /^submodule\.(.+)\.path$/.exec(key)?.[1];
    // The name becomes a path below `.git/modules`, so it must not hold `..`.
    if (!name || !path || /(^|[/\\])\.\.([/\\]|$)/.test(name)) continue;
    const declared = (wanted: string): string | undefined =>
      settings.findLast((one) => one.key === `submodule.${name}.${wanted}`)?.value;
    found.set(path, {
      name,
      path,
      setting: (wanted) => repo.config.get(`submodule.${name}.${wanted}`) ?? declared(wanted),
    });
  }
  return found;
}

export function nestedAt(repo: Repository, path: string): Repository | undefined {
  const gitDir = nodeAt(repo, path)?.type === 'directory' && gitDirectoryIn(repo.fs, repo.absolute(path));
  return gitDir ? new Repository(repo.proc, gitDir, repo.absolute(path)) : undefined;
}

export function superprojectOf({ proc, root }: Repository): Repository | undefined {
  const folder = upwardsFrom(dirName(root)).find((above) => gitDirectoryIn(proc.fs, above));
  const outer = folder === undefined ? undefined : Repository.at(proc, folder);
  return outer?.index.entries.get(relativePath(outer.root, root))?.mode === GITLINK ? outer : undefined;
}

/** Moves a submodule's repository below `.git/modules`, so that its history outlasts its folder. */
export function absorb(repo: Repository, { name }: Submodule, nested: Repository): void {
  const gitDir =
    nested.own.path === joinPath(nested.root, '.git') ? repo.own.pathOf(`modules/${name}`) : nested.own.path;
  if (gitDir !== nested.own.path && repo.fs.find(gitDir))
    throw fatal(`refusing to move '${nested.own.path}' into an existing git dir`);
  linkWorkTree(repo.fs, nested.root, gitDir);
}

/** Ties a folder and a repository to each other, by relative paths. */
export function linkWorkTree(fs: Files, root: string, gitDir: string): void {
  separateGitDirectory(fs, root, gitDir, relativePath(root, gitDir));
  new ConfigFile(fs, `${gitDir}/config`).set('core.worktree', relativePath(gitDir, root));
}
