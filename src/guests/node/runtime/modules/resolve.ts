// From what a program asks for to a file's real path, or to `node:NAME`.
import path from 'path-browserify';
import { type Package, exports as throughExports, imports as throughImports } from 'resolve.exports';
import { upwardsFrom } from '../../../../fs/paths.ts';
import { codedError, unavailable } from '../errors.ts';
import { names } from '../fs/names.ts';
import { sys } from '../host.ts';
import { process } from '../process.ts';
import { fileURLToPath } from '../standards/url.ts';
import { ABSENT, BUILTINS } from './builtins.ts';
import { isTypeScript, readJson } from './sources.ts';

type Manner = 'import' | 'require';

const EXTENSIONS = ['.js', '.json', '.ts'];
const manifests = new Map<string, Package | undefined>();

function manifestIn(directory: string): Package | undefined {
  const file = path.join(directory, 'package.json');
  if (!manifests.has(file)) manifests.set(file, isFile(file) ? (readJson(file) as Package) : undefined);
  return manifests.get(file);
}

/** Code from `eval` has a name that is no path. */
const directoryOf = (file: string): string => path.dirname(path.resolve(file));
const isFile = (file: string): boolean => sys('typeOf', file) === 'file';

/** The package that a file belongs to. */
export function scopeOf(file: string): { directory: string; manifest: Package } | undefined {
  const directory = upwardsFrom(directoryOf(file)).find(manifestIn);
  return directory ? { directory, manifest: manifestIn(directory) as Package } : undefined;
}

/** Tries extensions, then a directory's `main` and index. */
function search(place: string): string | undefined {
  const withExtensions = (stem: string): string[] => EXTENSIONS.map((extension) => stem + extension);
  const file = [place, ...withExtensions(place)].find(isFile);
  if (file) return file;
  const main = path.join(place, manifestIn(place)?.main ?? 'index');
  return [main, ...withExtensions(main), ...withExtensions(`${main}/index`), ...withExtensions(`${place}/index`)].find(
    isFile,
  );
}

function findFile(place: string, parent: string, manner: Manner): string | undefined {
  if (!isTypeScript(parent)) return manner === 'require' ? search(place) : [place].find(isFile);
  // TypeScript names a file by what it would compile to, or by no extension.
  return search(place) ?? [place.replace(/\.([cm]?)js$/, '.$1ts')].find(isFile);
}

function findInPackage(specifier: string, parent: string, manner: Manner): string | undefined {
  const options = { require: manner === 'require' };
  const scope = scopeOf(parent);
  if (specifier.startsWith('#')) {
    const target = scope && throughImports(scope.manifest, specifier, options)?.[0];
    return target ? resolve(target, `${scope.directory}/package.json`, manner) : undefined;
  }
  const [, name, rest] = /^((?:@[^/]*\/)?[^/]*)(.*)$/s.exec(specifier) as string[];
  const searched = (manner === 'require' && process.env.NODE_PATH?.match(/[^:]+/g)) || [];
  const own = scope?.manifest.name === name && scope.manifest.exports ? [scope.directory] : [];
  for (const directory of [
    ...own,
    ...upwardsFrom(directoryOf(parent)).map((above) => path.join(above, 'node_modules', name)),
    ...searched.map((directory) => path.resolve(directory, name)),
  ]) {
    const manifest = manifestIn(directory);
    const exported = manifest?.exports && throughExports(manifest, `.${rest}`, options)?.[0];
    const found = exported ? [path.join(directory, exported)].find(isFile) : search(directory + rest);
    if (found) return found;
  }
  return undefined;
}

export function resolve(specifier: string, parent: string, manner: Manner): string {
  const bare = specifier.replace(/^node:/, '');
  if (BUILTINS.has(bare) && specifier !== 'test') return `node:${bare}`;
  if (bare !== specifier || ABSENT.has(bare)) throw unavailable(`The module node:${bare}`);
  const written = specifier.startsWith('file:') ? fileURLToPath(specifier) : specifier;
  const isPath = /^(\.\.?(\/|$)|\/)/.test(written);
  // `./lib/`, `.` and `..` mean a directory even where a file has the same name but for its extension.
  const place = path.resolve(directoryOf(parent), written) + (/(^|\/)\.{0,2}$/.test(written) ? '/' : '');
  const found = isPath ? findFile(place, parent, manner) : findInPackage(written, parent, manner);
  if (found) return found.startsWith('node:') ? found : names.realpath(found);
  const hint = isPath ? '' : `\n${unavailable('Installing packages').message}`;
  throw manner === 'require'
    ? codedError('MODULE_NOT_FOUND', `Cannot find module '${specifier}'${hint}`)
    : codedError(
        'ERR_MODULE_NOT_FOUND',
        `Cannot find ${isPath ? `module '${place}'` : `package '${specifier}'`} imported from ${parent}${hint}`,
      );
}
