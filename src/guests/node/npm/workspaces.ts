import type { Files } from '../../../fs/files.ts';
import { isWithin, joinPath, resolvePath, upwardsFrom } from '../../../fs/paths.ts';
import { CommandError } from '../../../kernel/index.ts';
import { compileGlob } from '../../../text/glob/index.ts';
import { findPackage, manifestIn, type Package } from './package.ts';

export interface WorkspaceOptions {
  readonly workspace: readonly string[];
  readonly workspaces?: boolean;
  readonly includeWorkspaceRoot?: boolean;
}

/** A root package with its workspaces, and the package in which npm was started. */
export interface Project {
  readonly root: Package;
  readonly workspaces: readonly Package[];
  readonly current: Package;
}

function expand(fs: Files, directory: string, [step, ...rest]: readonly string[]): string[] {
  if (step === undefined) return [directory];
  if (/^\.{0,2}$/.test(step)) return expand(fs, resolvePath(directory, step || '.'), rest);
  const glob = compileGlob(step);
  const below = (fs.isDirectory(directory) ? fs.readdir(directory) : [])
    .filter((name) => name !== 'node_modules' && glob.matches(name) && (name[0] !== '.' || step[0] === '.'))
    .map((name) => joinPath(directory, name));
  if (step !== '**') return below.flatMap((path) => expand(fs, path, rest));
  const deeper = below
    .filter((path) => fs.lstat(path).type === 'directory')
    .flatMap((path) => expand(fs, path, [step, ...rest]));
  return [...expand(fs, directory, rest), ...deeper];
}

export function workspacesOf(fs: Files, { directory, manifest: { workspaces } }: Package): Package[] {
  const patterns = (workspaces && 'packages' in workspaces ? workspaces.packages : workspaces) ?? [];
  const found = new Set<string>();
  for (const pattern of patterns as readonly string[])
    for (const path of expand(fs, directory, pattern.replace(/^!/, '').split('/'))) {
      if (pattern[0] === '!') found.delete(path);
      else found.add(path);
    }
  return [...found].flatMap((path) => {
    const manifest = path === directory ? undefined : manifestIn(fs, path);
    return manifest ? { directory: path, manifest } : [];
  });
}

export function findProject(fs: Files, current = findPackage(fs)): Project {
  for (const directory of upwardsFrom(current.directory).slice(1)) {
    const manifest = manifestIn(fs, directory);
    const workspaces = manifest ? workspacesOf(fs, { directory, manifest }) : [];
    const own = workspaces.find((workspace) => workspace.directory === current.directory);
    if (manifest && own) return { root: { directory, manifest }, workspaces, current: own };
  }
  return { root: current, workspaces: workspacesOf(fs, current), current };
}

/** The packages that a command is to act on. */
export function choosePackages(
  fs: Files,
  { root, workspaces, current }: Project,
  options: WorkspaceOptions,
): Package[] {
  if (!options.workspaces && options.workspace.length === 0) return [current];
  const named = (filter: string): Package[] =>
    workspaces.filter(
      ({ directory, manifest }) => manifest.name === filter || isWithin(resolvePath(fs.getcwd(), filter), directory),
    );
  const unknown = options.workspace.find((filter) => named(filter).length === 0);
  if (unknown !== undefined || workspaces.length === 0)
    throw new CommandError(`No workspaces found${unknown === undefined ? '!' : `: --workspace=${unknown}`}`);
  const chosen = options.workspace.length > 0 ? new Set(options.workspace.flatMap(named)) : workspaces;
  return [...(options.includeWorkspaceRoot ? [root] : []), ...chosen];
}
