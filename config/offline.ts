// dist/site/tabshell-offline.html, or with `--mode full` the one that has the large guests.
// From file://, only a classic worker starts, and nothing can be fetched.
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { gzipSync } from 'node:zlib';
import { defineConfig, type Plugin } from 'vite';
import { viteSingleFile } from 'vite-plugin-singlefile';
import { withFace, withoutSameThread } from './faces.ts';
import { insideWorker } from './inside-worker.ts';
import { pythonFiles } from './python/plugin.ts';
import { scripts } from './script.ts';

const LEFT_OUT = /\/src\/guests\/(python|pip|sqlite)\/(family|manifest|guest)\.ts$/;

const WORKERS = `import Engine from ${JSON.stringify(resolve('src/sandbox/engine/worker.ts?worker&inline'))};
import Guest from ${JSON.stringify(resolve('src/guests/worker/entry.ts?worker&inline'))};
export const createWorker = (kind) => new (kind === 'engine' ? Engine : Guest)();`;

const EMPTY_GUEST = 'export const family = { names: [] }, manifest = undefined, start = undefined;';

/** The guests' files are gzipped before they are written as base64, which halves the full file. */
const PLATFORM_ID = '\0offline-platform';
const PLATFORM = `import { platform as plain } from ${JSON.stringify(resolve('src/platform/browser.ts'))};
async function loadAsset(url) {
  const bytes = (await fetch(url)).body.pipeThrough(new DecompressionStream('gzip'));
  return new Uint8Array(await new Response(bytes).arrayBuffer());
}
export const platform = { ...plain, loadAsset };`;

const NO_TAB_MODEL = `export const unload = () => {};
export const createTabModel = () => { throw new Error('A model in the tab needs the site, not the offline file.'); };`;

const dataUrl = (bytes: Buffer, type: string): string => `data:${type};base64,${bytes.toString('base64')}`;

const inlineEverything = (isFull: boolean): Plugin => ({
  name: 'tabshell:inline-everything',
  enforce: 'pre',
  resolveId: { filter: { id: /^#platform$/ }, handler: () => PLATFORM_ID },
  load(id) {
    if (id === PLATFORM_ID) return PLATFORM;
    if (id.endsWith('/platform/workers.ts')) return WORKERS;
    if (!isFull && LEFT_OUT.test(id)) return EMPTY_GUEST;
    // The file has no storage of its own to keep a model in.
    if (id.endsWith('/TabModelFields.tsx')) return 'export const TabModelFields = undefined;';
    if (id.endsWith('/widget/tab-model.ts')) return 'export const obtainTabModel = undefined;';
    if (id.endsWith('/tab-model/engine.ts')) return NO_TAB_MODEL;
    // A page that is a file has no policy that could keep node's frame from starting, so it needs no QuickJS.
    if (id.endsWith('/guests/node/guest.ts')) return EMPTY_GUEST;
    if (id.includes('/quickjs-ng-wasmfile-')) return 'export default "";';
    const [file, query] = id.split('?');
    if (query !== 'url&no-inline') return undefined;
    return `export default "${dataUrl(gzipSync(readFileSync(file)), 'application/gzip')}";`;
  },
});

const rename = (fileName: string): Plugin => ({
  name: 'tabshell:offline-page',
  enforce: 'post',
  transformIndexHtml: (html) => withFace(html, 'offline'),
  generateBundle: {
    order: 'post',
    handler(_options, bundle) {
      const page = bundle['index.html'];
      for (const name of Object.keys(bundle)) delete bundle[name];
      if (page.type !== 'asset') return;
      const source = String(page.source).replace(
        /(?<=<link rel="icon" href=")[^"]*/,
        dataUrl(readFileSync('web/public/icon.svg'), 'image/svg+xml'),
      );
      this.emitFile({ type: 'asset', fileName, source });
    },
  },
});

export default defineConfig(({ mode }) => ({
  publicDir: false,
  logLevel: 'warn',
  resolve: { tsconfigPaths: true },
  plugins: [
    inlineEverything(mode === 'full'),
    withoutSameThread(),
    scripts(),
    pythonFiles(),
    viteSingleFile(),
    rename(mode === 'full' ? 'tabshell-offline-full.html' : 'tabshell-offline.html'),
  ],
  worker: { format: 'iife', plugins: () => [insideWorker(), inlineEverything(mode === 'full')] },
  build: { outDir: 'dist/site', emptyOutDir: false, reportCompressedSize: false },
}));
