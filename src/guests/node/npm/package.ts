import type { Files } from '../../../fs/files.ts';
import { joinPath, upwardsFrom } from '../../../fs/paths.ts';
import { CommandError, type Environment, type Process } from '../../../kernel/index.ts';

export interface Manifest {
  readonly name?: string;
  readonly version?: string;
  readonly scripts?: Readonly<Record<string, string>>;
  readonly [field: string]: unknown;
}

export interface Package {
  readonly directory: string;
  readonly manifest: Manifest;
}

export const NO_REGISTRY =
  'needs WebContainer, which is not attached here; the local npm has no registry to install from';

export function readManifest(fs: Files, path: string): Manifest {
  try {
    const manifest = JSON.parse(fs.readText(path).replace(/^\ufeff/, ''));
    if (typeof manifest !== 'object' || !manifest || Array.isArray(manifest))
      throw new SyntaxError('it holds no object');
    return manifest;
  } catch (error) {
    throw error instanceof SyntaxError ? new CommandError(`${path} is not valid: ${error.message}`) : error;
  }
}

export function findPackage(fs: Files): Package {
  const cwd = fs.getcwd();
  const directory = upwardsFrom(cwd).find((above) => fs.find(joinPath(above, 'package.json')));
  if (!directory) throw new CommandError(`there is no package.json in ${cwd} or above it`, 254);
  return { directory, manifest: readManifest(fs, joinPath(directory, 'package.json')) };
}

/** The environment in which the programs of installed packages come first. */
export function withInstalledPrograms({ env }: Process, directory: string): Environment {
  const bins = upwardsFrom(directory).map((above) => joinPath(above, 'node_modules/.bin'));
  return new Map(env).set('PATH', [...bins, env.get('PATH')].join(':'));
}
