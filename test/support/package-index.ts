import { createHash } from 'node:crypto';
import { createServer } from 'node:http';
import { strToU8, zipSync } from 'fflate';

export const sha256Of = (bytes) => createHash('sha256').update(bytes).digest('hex');

/** A wheel of a package that has only a VERSION, unless `files` adds more. `link` is attributes for the index's link. */
export function wheel(name, version, { requires = [], files = {}, tag = 'py3-none-any', ...rest } = {}) {
  const info = `${name}-${version}.dist-info`;
  const metadata = ['Metadata-Version: 2.1', `Name: ${name}`, `Version: ${version}`];
  for (const text of requires) metadata.push(`Requires-Dist: ${text}`);
  for (const extra of requires.join().match(/(?<=extra == ")\w+/g) ?? []) metadata.push(`Provides-Extra: ${extra}`);
  const entries = Object.entries({
    [`${name}/__init__.py`]: `VERSION = "${version}"\n`,
    [`${info}/METADATA`]: `${metadata.join('\r\n')}\r\n`,
    [`${info}/WHEEL`]: `Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: ${tag}\n`,
    ...files,
  });
  entries.push([`${info}/RECORD`, entries.map(([path]) => `${path},,\n`).join('')]);
  const contents = entries.map(([path, data]) => [path, typeof data === 'string' ? strToU8(data) : data]);
  return { file: `${name}-${version}-${tag}.whl`, bytes: zipSync(Object.fromEntries(contents)), ...rest };
}

/**
 * Serves `{ file, bytes }` as a simple index under /simple/, and plainly under /files/. Like PyPI, it lets any page
 * read it, and agrees to no special request header. `intercept` may answer a request first, by giving its status.
 */
export async function servePackages(packages, intercept = () => {}) {
  const projectOf = (file) =>
    file
      .replace(/-\d.*/, '')
      .replace(/[-_.]+/g, '-')
      .toLowerCase();
  const server = createServer((request, response) => {
    const [, folder, name] = decodeURIComponent(request.url).split('/');
    const links = packages
      .filter(({ file, unlisted }) => folder === 'simple' && projectOf(file) === name && !unlisted)
      .map(
        ({ file, bytes, link = '', sha256 }) =>
          `<a href="/files/${file}#sha256=${sha256 ?? sha256Of(bytes)}" ${link}>${file}</a>`,
      );
    const body = folder === 'files' ? packages.find(({ file }) => file === name)?.bytes : links.join('\n');
    const type = folder === 'files' ? 'application/octet-stream' : 'text/html';
    const status = intercept(request) ?? (body ? 200 : 404);
    response.writeHead(status, { 'content-type': type, 'access-control-allow-origin': '*' }).end(body);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  return { url: `http://127.0.0.1:${server.address().port}`, close: () => server.close().closeAllConnections() };
}
