// The site. The library's and the offline file's builds are in config/.
import { defineConfig, type Rolldown } from 'vite';
import { widget, withoutSameThread } from './config/faces.ts';
import { insideWorker } from './config/inside-worker.ts';
import { pythonFiles } from './config/python/plugin.ts';
import { scripts } from './config/script.ts';
import { outputNames, serviceWorker } from './config/service-worker.ts';

/** WebContainer needs the first two; the third lets other sites embed the widget. web/public/ has them for static hosts. */
const headers = {
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Embedder-Policy': 'require-corp',
  'Cross-Origin-Resource-Policy': 'cross-origin',
};

/** WebKit runs a worker's own file a second time if a chunk imports it, so what chunks share goes into another. */
const WORKER_START: Rolldown.CodeSplittingGroup = {
  name: 'start',
  tags: ['$initial'],
  test: (id) => !/\/(engine\/worker|worker\/entry)\.ts$/.test(id),
};

export default defineConfig({
  base: './',
  publicDir: 'web/public',
  resolve: { tsconfigPaths: true },
  plugins: [scripts(), pythonFiles(), withoutSameThread(), widget(), serviceWorker()],
  worker: {
    format: 'es',
    plugins: insideWorker,
    rolldownOptions: { output: { ...outputNames, codeSplitting: { groups: [WORKER_START] } } },
  },
  // Found late, a worker's dependency would make the dev server reload the page.
  optimizeDeps: {
    entries: ['index.html', 'src/sandbox/engine/worker.ts', 'src/guests/worker/entry.ts', 'src/*/*/index.ts'],
  },
  server: { headers },
  preview: { headers },
  build: {
    outDir: 'dist/site',
    chunkSizeWarningLimit: 2000,
    reportCompressedSize: false,
    license: { fileName: 'licenses.md' },
    rolldownOptions: { output: outputNames },
  },
});
