// package.json, and the other JSON files of a project.
import type { Files } from '../../../fs/files.ts';
import { joinPath, upwardsFrom } from '../../../fs/paths.ts';
import { CommandError, type Environment, type Process } from '../../../kernel/index.ts';

export type TextByName = Readonly<Record<string, string>>;

export const DEPENDENCY_FIELDS = [
  'dependencies',
  'devDependencies',
  'optionalDependencies',
  'peerDependencies',
] as const;
export type DependencyField = (typeof DEPENDENCY_FIELDS)[number];

export interface PackageManifest extends Partial<Record<DependencyField, TextByName>> {
  readonly name?: string;
  readonly version?: string;
  readonly scripts?: TextByName;
  readonly bin?: string | TextByName;
  readonly workspaces?: readonly string[] | { readonly packages?: readonly string[] };
  readonly [field: string]: unknown;
}

export interface Package {
  readonly directory: string;
  readonly manifest: PackageManifest;
}

export function parseManifest(text: string, source: string): PackageManifest {
  try {
    const manifest = JSON.parse(text.replace(/^\ufeff/, ''));
    if (typeof manifest !== 'object' || !manifest || Array.isArray(manifest))
      throw new SyntaxError('it holds no object');
    return manifest;
  } catch (error) {
    throw error instanceof SyntaxError ? new CommandError(`${source} is not valid: ${error.message}`) : error;
  }
}

export const readManifest = (fs: Files, path: string): PackageManifest => parseManifest(fs.readText(path), path);

export const manifestIn = (fs: Files, directory: string): PackageManifest | undefined =>
  fs.find(joinPath(directory, 'package.json')) && readManifest(fs, joinPath(directory, 'package.json'));

/** A value as the text of the JSON file at `path`, with the indentation and line ends that this file has. */
export function formatLike(fs: Files, path: string, value: unknown): string {
  const model = fs.find(path) ? fs.readText(path) : '{}';
  const [, newline = '', indent = ''] = /^\s*\{(\r?\n)([ \t]*)/.exec(model.replace(/^\s*\{\}/, '{\n  ')) ?? [];
  return `${JSON.stringify(value, null, indent)}\n`.replaceAll('\n', newline);
}

export function findPackage(fs: Files): Package {
  const cwd = fs.getcwd();
  const directory = upwardsFrom(cwd).find((above) => fs.find(joinPath(above, 'package.json')));
  if (!directory) throw new CommandError(`there is no package.json in ${cwd} or above it`, 254);
  return { directory, manifest: readManifest(fs, joinPath(directory, 'package.json')) };
}

/** A package's programs by name. Neither a name nor a path can lead out of its folder. */
export function programsOf({ name = '', bin }: Pick<PackageManifest, 'name' | 'bin'>): TextByName {
  const given = Object.entries(typeof bin === 'string' ? { [name]: bin } : (bin ?? {}));
  const pairs = given.map(([program, path]) => [
    program.replace(/.*[/\\]/s, ''),
    String(path).replace(/^(\.?\/)+/, ''),
  ]);
  return Object.fromEntries(
    pairs.filter(([program, path]) => !/^\.{0,2}$/.test(program) && !path.split('/').includes('..')),
  );
}

/** The environment in which the programs of installed packages come first. */
export function withInstalledPrograms({ env }: Process, directory: string): Environment {
  const bins = upwardsFrom(directory).map((above) => joinPath(above, 'node_modules/.bin'));
  return new Map(env).set('PATH', [...bins, env.get('PATH')].join(':'));
}
