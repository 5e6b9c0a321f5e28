// Finds the repository that a run of git is about.

import type { Files } from '../../fs/files.ts';
import { dirName, joinPath, resolvePath, upwardsFrom } from '../../fs/paths.ts';
import type { Process } from '../../kernel/index.ts';
import { fatal } from './errors.ts';
import type { Config } from './store/config.ts';
import { readIfFile } from './store/folder.ts';

export const isGitDirectory = (fs: Files, path: string): boolean =>
  /^(ref:\s*refs\/|[\da-f]{40})/.test(readIfFile(fs, `${path}/HEAD`) ?? '') &&
  ((fs.isDirectory(`${path}/objects`) && fs.isDirectory(`${path}/refs`)) || !!fs.find(`${path}/commondir`));

/** The path itself, or where it points if it is a file that holds `gitdir: PATH`. */
export function followGitFile(fs: Files, path: string): string {
  if (fs.find(path)?.type !== 'file') return path;
  return resolvePath(dirName(path), fs.readText(path).replace('gitdir:', '').trim());
}

/** The git directory that a folder's `.git` is or points to. */
export function gitDirectoryIn(fs: Files, folder: string): string | undefined {
  const path = followGitFile(fs, joinPath(folder, '.git'));
  return isGitDirectory(fs, path) ? path : undefined;
}

export interface RepositoryLocation {
  readonly gitDir: string | undefined;
  /** The top of the work tree, unless the configuration says otherwise. */
  readonly root: string | undefined;
}

export function findPlace({ fs, env }: Process): RepositoryLocation {
  const cwd = fs.getcwd();
  const named = env.get('GIT_DIR');
  if (named) {
    const path = followGitFile(fs, resolvePath(cwd, named));
    return { gitDir: isGitDirectory(fs, path) ? fs.realpath(path) : undefined, root: cwd };
  }
  const ceilings = (env.get('GIT_CEILING_DIRECTORIES') ?? '').split(':').filter((path) => path[0] === '/');
  for (const folder of upwardsFrom(cwd)) {
    if (folder !== cwd && ceilings.some((path) => resolvePath('/', path) === folder)) break;
    const [gitDir, file] = [gitDirectoryIn(fs, folder), joinPath(folder, '.git')];
    if (gitDir) return { gitDir, root: folder };
    // A broken `.git` file is an error, since searching further up could find the wrong repository.
    if (fs.find(file)?.type === 'file')
      throw fatal(
        fs.readText(file).startsWith('gitdir: ')
          ? `not a git repository: ${followGitFile(fs, file)}`
          : `invalid gitfile format: ${file}`,
      );
    if (isGitDirectory(fs, folder)) return { gitDir: folder, root: undefined };
  }
  return { gitDir: undefined, root: cwd };
}

const KNOWN_EXTENSIONS = /^(noop(-v1)?|preciousobjects|worktreeconfig|objectformat=sha1)$/;

/** Throws where the repository's settings ask for a format that we would read or write wrongly. */
export function checkSupported(config: Config): void {
  const version = config.number('core.repositoryFormatVersion') ?? 0;
  if (version > 1) throw fatal(`Expected git repo version <= 1, found ${version}`);
  for (const { key, value } of config.settings.filter((one) => one.key.startsWith('extensions.'))) {
    const name = key.slice('extensions.'.length);
    const isKnown = KNOWN_EXTENSIONS.test(name) || KNOWN_EXTENSIONS.test(`${name}=${value}`);
    if (!isKnown && (version > 0 || name === 'partialclone'))
      throw fatal(`the repository extension ${name}=${value} is not supported`);
  }
}
