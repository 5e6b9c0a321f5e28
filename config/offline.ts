// dist/site/tabshell-offline.html. From file://, only a classic worker starts, and nothing can be fetched.
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { defineConfig, type Plugin } from 'vite';
import { viteSingleFile } from 'vite-plugin-singlefile';
import { withFace } from './faces.ts';
import { insideWorker } from './inside-worker.ts';
import { scripts } from './script.ts';

const LEFT_OUT = /\/src\/guests\/((python|pip|sqlite3?)\/(manifest|guest)|node\/guest)\.ts$/;

const WORKERS = `import Engine from ${JSON.stringify(resolve('src/sandbox/engine/worker.ts?worker&inline'))};
import Guest from ${JSON.stringify(resolve('src/guests/worker/entry.ts?worker&inline'))};
export const createWorker = (kind) => new (kind === 'engine' ? Engine : Guest)();`;

const NO_TAB_MODEL = `export const unload = () => {};
export const createTabModel = () => { throw new Error('A model in the tab needs the site, not the offline file.'); };`;

const dataUrl = (file: string, type: string): string => `data:${type};base64,${readFileSync(file, 'base64')}`;

const inlineEverything = (): Plugin => ({
  name: 'tabshell:inline-everything',
  enforce: 'pre',
  load(id) {
    if (id.endsWith('/platform/workers.ts')) return WORKERS;
    if (LEFT_OUT.test(id)) return 'export const manifest = undefined, start = undefined;';
    // The file has no storage of its own to keep a model in.
    if (id.endsWith('/TabModelFields.tsx')) return 'export const TabModelFields = undefined;';
    if (id.endsWith('/tab-model/engine.ts')) return NO_TAB_MODEL;
    // The page never runs the engine itself.
    if (id.endsWith('/engine/server.ts') && !this.environment.config.isWorker)
      return 'export const createServer = undefined;';
    // A page that is a file has no policy that could keep node's frame from starting, so it needs no QuickJS.
    if (id.includes('/quickjs-ng-wasmfile-')) return 'export default "";';
    const [file, query] = id.split('?');
    return query === 'url&no-inline' ? `export default "${dataUrl(file, 'application/octet-stream')}";` : undefined;
  },
});

const rename = (): Plugin => ({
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
        dataUrl('web/public/icon.svg', 'image/svg+xml'),
      );
      this.emitFile({ type: 'asset', fileName: 'tabshell-offline.html', source });
    },
  },
});

export default defineConfig({
  publicDir: false,
  logLevel: 'warn',
  resolve: { tsconfigPaths: true },
  plugins: [inlineEverything(), scripts(), viteSingleFile(), rename()],
  worker: { format: 'iife', plugins: () => [insideWorker(), inlineEverything()] },
  build: { outDir: 'dist/site', emptyOutDir: false, reportCompressedSize: false },
});
