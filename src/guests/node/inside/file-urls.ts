import { checkType, codedError } from './errors.ts';
import { sys } from './natives.ts';

/** Most paths need no escapes, and parsing a URL is slow on QuickJS. */
export const hrefOf = (path: string): string =>
  /^(\/[\w@+-][\w@+.-]*|\/\.\w[\w.-]*)+$/.test(path) ? `file://${path}` : pathToFileURL(path).href;

export function pathToFileURL(path: string): URL {
  checkType(typeof path === 'string', 'path', 'string', path);
  const absolute = (path.startsWith('/') ? path : `${sys('cwd')}/${path}`).replace(/\/+/g, '/');
  return new URL(`file://${absolute.replace(/[%?#\\\s]/g, encodeURIComponent)}`);
}

export function fileURLToPath(url: string | URL): string {
  const { protocol, pathname } = new URL(url);
  if (protocol !== 'file:') throw codedError('ERR_INVALID_URL_SCHEME', 'The URL must be of scheme file', TypeError);
  return decodeURIComponent(pathname);
}
