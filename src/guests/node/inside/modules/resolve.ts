// From what a program asks for to a file's real path, or to `node:NAME`.
import { type Package, exports as throughExports, imports as throughImports } from 'resolve.exports';
import { upwardsFrom } from '../../../../fs/paths.ts';
import { path } from '../builtins/path.ts';
import { codedError } from '../errors.ts';
import { fileURLToPath } from '../file-urls.ts';
import { names } from '../fs/names.ts';
import { launched } from '../launched.ts';
import { sys } from '../natives.ts';
import { process } from '../process.ts';
import { isBuiltin } from './builtins.ts';
import { isTypeScript, readJson } from './sources.ts';

type LoadKind = 'import' | 'require';

/** How `require` loads each kind of file. Its keys are the extensions that `require` tries. */
export const extensions: Record<string, unknown> = Object.create(null);

const manifests = new Map<string, Package>();
const resolved = new Map<string, string>();

const isFile = (file: string): boolean => sys('typeOf', file) === 'file';
const isPath = (specifier: string): boolean => /^(\.\.?(\/|$)|\/)/.test(specifier);

function manifestIn(directory: string): Package | undefined {
  const file = `${directory}/package.json`;
  if (!manifests.has(file) && isFile(file)) manifests.set(file, readJson(file) as Package);
  return manifests.get(file);
}

/** The package that a directory belongs to. */
export function scopeOf(start: string): { directory: string; manifest: Package } | undefined {
  for (const directory of upwardsFrom(start)) {
    if (directory.endsWith('/node_modules')) break;
    const manifest = manifestIn(directory);
    if (manifest) return { directory, manifest };
  }
  return undefined;
}

export const packageFolders = (start: string): string[] =>
  upwardsFrom(path.resolve(start)).flatMap((above) =>
    above.endsWith('/node_modules') ? [] : path.join(above, 'node_modules'),
  );

/** Tries extensions, then a directory's `main` and index. */
function search(place: string): string | undefined {
  const withExtensions = (stem: string): string[] =>
    [...Object.keys(extensions), '.ts'].map((extension) => stem + extension);
  const file = place.endsWith('/') ? undefined : [place, ...withExtensions(place)].find(isFile);
  if (file || sys('typeOf', place) !== 'directory') return file;
  const main = path.join(place, manifestIn(place)?.main || 'index');
  return [main, ...withExtensions(main), ...withExtensions(`${main}/index`), ...withExtensions(`${place}/index`)].find(
    isFile,
  );
}

function findFile(specifier: string, directory: string, isLoose: boolean): string | undefined {
  // `./lib/`, `.` and `..` mean a directory even where a file has the same name but for its extension.
  const place = path.resolve(directory, specifier) + (/(^|\/)\.{0,2}$/.test(specifier) ? '/' : '');
  return isLoose ? search(place) : [place].find(isFile);
}

function throughMap(
  map: typeof throughExports,
  manifest: Package,
  directory: string,
  entry: string,
  loadKind: LoadKind,
): string | undefined {
  try {
    const conditions = ['module-sync', ...launched.request.conditions];
    return map(manifest, entry, { require: loadKind === 'require', conditions })?.[0];
  } catch {
    const file = `${directory}/package.json`;
    throw entry.startsWith('#')
      ? codedError(
          'ERR_PACKAGE_IMPORT_NOT_DEFINED',
          `Package import specifier "${entry}" is not defined in package ${file}`,
          TypeError,
        )
      : codedError(
          'ERR_PACKAGE_PATH_NOT_EXPORTED',
          entry === '.'
            ? `No "exports" main defined in ${file}`
            : `Package subpath '${entry}' is not defined by "exports" in ${file}`,
        );
  }
}

function findInPackage(
  specifier: string,
  start: string,
  loadKind: LoadKind,
  folders: readonly string[],
): string | undefined {
  const scope = scopeOf(start);
  if (specifier.startsWith('#')) {
    const target =
      scope &&
      throughMap(throughImports as typeof throughExports, scope.manifest, scope.directory, specifier, loadKind);
    return scope && target ? resolve(target, `${scope.directory}/package.json`, loadKind) : undefined;
  }
  const [, name, rest] = /^((?:@[^/]*\/)?[^/]*)(.*)$/s.exec(specifier) as string[];
  const searched = (loadKind === 'require' && process.env.NODE_PATH?.match(/[^:]+/g)) || [];
  const own = scope?.manifest.name === name && scope.manifest.exports ? [scope.directory] : [];
  const existing = [...folders, ...searched].filter((folder) => sys('typeOf', folder) === 'directory');
  for (const directory of [...own, ...existing.map((folder) => path.resolve(folder, name))]) {
    const manifest = manifestIn(directory);
    const exported = manifest?.exports && throughMap(throughExports, manifest, directory, `.${rest}`, loadKind);
    const found = exported ? [path.join(directory, exported)].find(isFile) : search(directory + rest);
    if (found) return found;
  }
  return undefined;
}

function notFound(specifier: string, parent: string, loadKind: LoadKind): Error {
  if (loadKind === 'require') {
    const requireStack = parent === '/' ? [] : [parent];
    const trail = requireStack.map((file) => `\nRequire stack:\n- ${file}`).join('');
    return Object.assign(codedError('MODULE_NOT_FOUND', `Cannot find module '${specifier}'${trail}`), { requireStack });
  }
  const place = path.resolve(path.dirname(parent), specifier);
  if (isPath(specifier) && sys('typeOf', place) === 'directory') {
    const message = `Directory import '${place}' is not supported resolving ES modules imported from ${parent}`;
    return codedError('ERR_UNSUPPORTED_DIR_IMPORT', message);
  }
  const what = isPath(specifier) ? `module '${place}'` : `package '${specifier}'`;
  return codedError('ERR_MODULE_NOT_FOUND', `Cannot find ${what} imported from ${parent}`);
}

function locate(
  specifier: string,
  parent: string,
  loadKind: LoadKind,
  folders?: readonly string[],
): string | undefined {
  const directory = path.dirname(path.resolve(parent));
  if (!isPath(specifier)) return findInPackage(specifier, directory, loadKind, folders ?? packageFolders(directory));
  if (!isTypeScript(parent)) return findFile(specifier, directory, loadKind === 'require');
  // TypeScript names a file by what it would compile to, or by no extension.
  return findFile(specifier, directory, true) ?? findFile(specifier.replace(/\.([cm]?)js$/, '.$1ts'), directory, false);
}

/** `folders` are searched for packages in the place of the `node_modules` above `parent`. */
export function resolve(specifier: string, parent: string, loadKind: LoadKind, folders?: readonly string[]): string {
  if (isBuiltin(specifier)) return `node:${specifier.replace(/^node:/, '')}`;
  if (specifier.startsWith('node:'))
    throw codedError('ERR_UNKNOWN_BUILTIN_MODULE', `No such built-in module: ${specifier}`);
  const written = specifier.startsWith('file:') ? fileURLToPath(specifier) : specifier;
  const key = [loadKind, isTypeScript(parent), parent.slice(0, parent.lastIndexOf('/')), written, folders].join('\0');
  const known = resolved.get(key);
  if (known && isFile(known)) return known;
  const found = locate(written, parent, loadKind, folders);
  if (!found) throw notFound(written, parent, loadKind);
  if (found.startsWith('node:')) return found;
  const file = names.realpath(found);
  resolved.set(key, file);
  return file;
}
