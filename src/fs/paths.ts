// Path arithmetic on text alone; nothing here looks at a file.

/** A path of slashes alone stays as it is. */
export const withoutTrailingSlashes = (path: string): string =>
  path.endsWith('/') ? path.replace(/(?<=[^/])\/+$/, '') : path;

/** The same, but a path of slashes alone becomes `/`. */
const trimSlashes = (path: string): string =>
  path.endsWith('/') ? path.replace(/(?<=[^/])\/+$|(?<=^\/)\/+$/, '') : path;

export function baseName(path: string): string {
  const trimmed = trimSlashes(path);
  return trimmed === '/' ? trimmed : trimmed.slice(trimmed.lastIndexOf('/') + 1);
}

export function dirName(path: string): string {
  const trimmed = trimSlashes(path);
  const slash = trimmed.lastIndexOf('/');
  return slash < 0 ? '.' : trimSlashes(trimmed.slice(0, slash + 1));
}

export const joinPath = (directory: string, name: string): string =>
  directory.endsWith('/') ? directory + name : `${directory}/${name}`;

/** The absolute form of `path` from `base`, without `.`, `..` or repeated slashes. */
export function resolvePath(base: string, path: string): string {
  const names: string[] = [];
  for (const name of (path.startsWith('/') ? path : `${base}/${path}`).split('/')) {
    if (name === '..') names.pop();
    else if (name !== '' && name !== '.') names.push(name);
  }
  return `/${names.join('/')}`;
}

/** The way from one resolved path to another. */
export function relativePath(from: string, to: string): string {
  const up = from.split('/').filter(Boolean);
  const down = to.split('/').filter(Boolean);
  let shared = 0;
  while (shared < up.length && up[shared] === down[shared]) shared++;
  return [...up.slice(shared).map(() => '..'), ...down.slice(shared)].join('/') || '.';
}

/** Whether a resolved path is `directory` or lies below it. */
export const isWithin = (directory: string, path: string): boolean =>
  path === directory || path.startsWith(joinPath(directory, ''));

/** The paths that lead up to a path, from the top down: `a` and `a/b` for `a/b/c`. */
export const ancestorsOf = (path: string): string[] =>
  Array.from(path.matchAll(/(?<=[^/])\/+(?=[^/])/g), ({ index }) => path.slice(0, index));

/** A resolved path and all directories above it, from the bottom up. */
export const upwardsFrom = (path: string): string[] => [...new Set([path, ...ancestorsOf(path).reverse(), '/'])];
