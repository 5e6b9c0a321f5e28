// Answers the requests of a previewed page: from the sandbox's files, its servers, or its network.
import { lookup } from 'mrmime';
import type { Sandbox } from 'tabshell';
import { messageOf } from '../common/state.ts';
import type { CookieJar } from './cookies.ts';
import { addressOf, fileUrl, isLocalhost } from './preview.ts';
import { FILES_ORIGIN } from './protocol.ts';

const MAX_REDIRECTS = 20;

/**
 * Serves a file by its path. A page that was built for the root of a site says `/app.js`, so the folders above `page`
 * are tried as roots too. `onRead` hears of each path that was looked at.
 */
async function serveFile({ fs }: Sandbox, url: URL, page: string, onRead: (path: string) => void): Promise<Response> {
  const wanted = decodeURIComponent(url.pathname);
  const folders = decodeURIComponent(new URL(page).pathname).split('/');
  const roots = folders.map((_name, index) => folders.slice(0, -1 - index).join('/'));
  for (const root of wanted === '/' ? roots : ['', ...roots]) {
    const isFolder = (await fs.stat(root + wanted).catch(() => undefined))?.isDirectory();
    const path = isFolder ? `${root}${wanted.replace(/\/$/, '')}/index.html` : root + wanted;
    // Changes are reported by their real paths.
    onRead(await fs.realpath(path).catch(() => path));
    const bytes = await fs.readFile(path).catch(() => undefined);
    if (!bytes) continue;
    const headers = { 'content-type': lookup(path) ?? 'text/plain' };
    const value = isFolder || root ? fileUrl(path) + url.search : url.href;
    return Object.defineProperty(new Response(new Uint8Array(bytes), { headers }), 'url', { value });
  }
  return new Response(`${wanted}: no such file`, { status: 404, headers: { 'content-type': 'text/plain' } });
}

/** Follows redirects itself, because one may set a cookie that the next request needs. */
async function askServer(
  sandbox: Sandbox,
  firstUrl: string,
  firstInit: RequestInit,
  jar: CookieJar,
): Promise<Response> {
  let [url, init] = [firstUrl, firstInit];
  for (let followed = 0; followed <= MAX_REDIRECTS; followed++) {
    if (!isLocalhost(url)) return sandbox.fetch(url, init);
    const headers = new Headers(init.headers);
    if (jar.header()) headers.set('cookie', jar.header());
    if (!headers.has('accept')) headers.set('accept', 'text/html,*/*');
    const response = await sandbox.fetch(url, { ...init, headers, redirect: 'manual' });
    for (const cookie of response.headers.getSetCookie()) jar.take(cookie);
    const location = [301, 302, 303, 307, 308].includes(response.status) && response.headers.get('location');
    if (!location) return response;
    await response.body?.cancel();
    url = new URL(location, url).href;
    if (response.status < 307) init = { signal: init.signal };
  }
  throw new TypeError(`${firstUrl} redirects too often`);
}

interface Visit {
  readonly sandbox: Sandbox;
  /** The URL of the page. */
  readonly page: string;
  readonly jar: CookieJar;
  onRead(path: string): void;
  onProblem(text: string): void;
}

export async function serve(
  { sandbox, page, jar, onRead, onProblem }: Visit,
  address: string,
  init: RequestInit,
): Promise<Response> {
  const url = new URL(address);
  try {
    const response = await (url.origin === FILES_ORIGIN
      ? serveFile(sandbox, url, page, onRead)
      : askServer(sandbox, address, init, jar));
    if (response.status >= 400) onProblem(`${response.status} for ${addressOf(address)}`);
    return response;
  } catch (error) {
    if (!init.signal?.aborted) onProblem(`${addressOf(address)}: ${messageOf(error)}`);
    throw error;
  }
}
