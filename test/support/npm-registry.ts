// A registry's answers, made from what the real npm has installed in some projects and so has in its cache.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const cache = execFileSync('npm', ['config', 'get', 'cache'], { encoding: 'utf8' }).trim();

function cachedTarball(integrity) {
  const [algorithm, digest] = integrity.split('-');
  const hex = Buffer.from(digest, 'base64').toString('hex');
  const path = join(cache, '_cacache/content-v2', algorithm, hex.slice(0, 2), hex.slice(2, 4), hex.slice(4));
  return existsSync(path) ? readFileSync(path) : undefined;
}

/** Gives `serve(path, url)`: the body for a path below /registry/, where `url` is that of the registry. */
export function registryOf(projects) {
  const releases = projects.flatMap((project) =>
    Object.entries(JSON.parse(readFileSync(join(project, 'package-lock.json'), 'utf8')).packages)
      .filter(([, { integrity }]) => integrity)
      .map(([location, { dev, optional, peer, devOptional, resolved, ...fields }]) => ({
        name: location.split('node_modules/').at(-1),
        ...fields,
      })),
  );
  return (path, url) => {
    const [, name, version] = /^\/registry\/(.+?)(?:\/-\/.*?-(\d+\.\d+\.\d+.*)\.tgz)?$/.exec(path) ?? [];
    const own = releases.filter((release) => release.name === name && (!version || release.version === version));
    if (own.length === 0) return undefined;
    if (version) return cachedTarball(own[0].integrity);
    const versions = own.map(({ integrity, ...release }) => [
      release.version,
      { ...release, dist: { integrity, tarball: `${url}${name}/-/package-${release.version}.tgz` } },
    ]);
    const latest = own
      .map((release) => release.version)
      .sort((a, b) => a.localeCompare(b, 'en', { numeric: true }))
      .at(-1);
    return JSON.stringify({ name, 'dist-tags': { latest }, versions: Object.fromEntries(versions) });
  };
}
