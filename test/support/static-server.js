import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { extname, join } from 'node:path';

const TYPES = {
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.mjs': 'text/javascript',
  '.css': 'text/css',
  '.svg': 'image/svg+xml',
  '.wasm': 'application/wasm',
};

export const ISOLATION = {
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-embedder-policy': 'require-corp',
};

/**
 * A plain static host on localhost. It serves a folder under `prefix`, and `pages` by path, and notes each request.
 * `deploy` puts another folder in its place.
 */
export async function serveStatic(firstFolder, { prefix = '/', headers = {}, pages = {} } = {}) {
  let folder = firstFolder;
  const requests = [];
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url, 'http://localhost');
    requests.push(pathname);
    if (`${pathname}/` === prefix) return response.writeHead(301, { location: prefix }).end();
    const path = pathname.endsWith('/') ? `${pathname}index.html` : pathname;
    const body =
      pages[pathname] ??
      (folder && path.startsWith(prefix) && (await readFile(join(folder, path.slice(prefix.length))).catch(() => {})));
    response
      .writeHead(body ? 200 : 404, { 'content-type': TYPES[extname(path)] ?? 'application/octet-stream', ...headers })
      .end(body || '');
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  return {
    url: `http://localhost:${server.address().port}${prefix}`,
    requests,
    deploy(next) {
      folder = next;
    },
    close() {
      server.close().closeAllConnections();
    },
  };
}
