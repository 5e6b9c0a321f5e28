// Writes sw.js, with the list of the build's files. It saves the large guests only once they are used or asked for.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Plugin, Rolldown } from 'vite';
import { type Build, GUEST_TITLES, type LargeGuestName } from '../web/offline/protocol.ts';
import { buildClassicScript } from './faces.ts';

const GUEST_SOURCES: Record<LargeGuestName, RegExp> = {
  pip: /\/guests\/pip\/|\/pip\.bin/,
  python: /\/guests\/python\/|tabshell-python|\/pyodide\//,
  sqlite: /\/guests\/sqlite\/|sqlite-wasm/,
  node: /\/guests\/node\/|quickjs|sucrase/,
};
/** These small modules load in the page or the engine, where an import that has failed offline is never tried again. */
const OUTSIDE_GUEST = /\/guests\/\w+\/(manifest|commands?|index)\.ts$/;
const PAGES = ['index.html', 'widget.html', 'embed.js', 'manifest.webmanifest', 'icon.svg'];
const GUEST_NAMES = Object.keys(GUEST_TITLES) as LargeGuestName[];

function prefixFor(sources: readonly string[]): string {
  if (sources.length === 0 || sources.some((id) => OUTSIDE_GUEST.test(id))) return '';
  const owner = Object.entries(GUEST_SOURCES).find(([, pattern]) => sources.every((id) => pattern.test(id)));
  return owner ? `runtime-${owner[0]}-` : '';
}

/** Marks the files of the large guests by their names. */
export const outputNames: Rolldown.OutputOptions = {
  chunkFileNames: ({ moduleIds, facadeModuleId }) =>
    `assets/${prefixFor(facadeModuleId ? [facadeModuleId] : moduleIds)}[name]-[hash].js`,
  assetFileNames: ({ originalFileNames }) => `assets/${prefixFor(originalFileNames)}[name]-[hash][extname]`,
};

function describeBuild(site: string): Build {
  const read = (path: string): string => readFileSync(join(site, path), 'utf8');
  const all = readdirSync(join(site, 'assets')).map((name) => `assets/${name}`);
  const [entry] = /assets\/index-[\w-]+\.js/.exec(read('index.html')) ?? [];
  if (!entry) throw new Error('index.html loads no script');
  const filesOf = (name: LargeGuestName): string[] => all.filter((path) => path.startsWith(`assets/runtime-${name}-`));
  const guests = GUEST_NAMES.map((name) => {
    const bytes = filesOf(name).reduce((sum, path) => sum + statSync(join(site, path)).size, 0);
    // pip runs on Python.
    return { name, bytes, files: [...filesOf(name), ...(name === 'pip' ? filesOf('python') : [])] };
  });
  return {
    id: createHash('sha256')
      .update([...all, ...PAGES.map(read)].join())
      .digest('hex')
      .slice(0, 12),
    entry,
    pages: PAGES,
    // The page stores wllama's binary itself, along with the first model.
    assets: all.filter((path) => !/^assets\/(runtime-|wllama.*\.wasm$)/.test(path)),
    guests,
  };
}

export const serviceWorker = (): Plugin => ({
  name: 'tabshell:service-worker',
  apply: 'build',
  transformIndexHtml: () => [
    { tag: 'link', attrs: { rel: 'manifest', href: './manifest.webmanifest' }, injectTo: 'head' },
  ],
  async writeBundle({ dir = '' }) {
    const code = await buildClassicScript('web/offline/service-worker.ts');
    writeFileSync(join(dir, 'sw.js'), `const BUILD = ${JSON.stringify(describeBuild(dir))};\n${code}`);
  },
});
