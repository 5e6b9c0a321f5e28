// The benchmark runs in a project of its own, so that the peers stay out of tabshell's install.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'vite';
import { createConsumer } from '../support/consumer.js';
import { serveStatic } from '../support/static-server.js';

const PEERS = { 'just-bash': 'just-bash@3.6.0', bashkit: '@everruns/bashkit-wasm@0.18.2' };

function pageFiles(engine) {
  const start = `new Worker(new URL('./${engine}-worker.js', import.meta.url), { type: 'module' })`;
  const open =
    engine === 'tabshell'
      ? `import { open } from './${engine}.js';`
      : `import { inWorker } from './peer.js'; const open = inWorker(() => ${start});`;
  return {
    [`${engine}.html`]: `<script type="module" src="/${engine}-page.js"></script>`,
    [`${engine}-worker.js`]: `import { open } from './${engine}.js'; import { serve } from './peer.js'; serve(open);`,
    [`${engine}-thread.js`]: `import { parentPort } from 'node:worker_threads';
      import { open } from './${engine}.js'; import { serve } from './peer.js'; serve(open, parentPort);`,
    [`${engine}-page.js`]: `${open}
      const first = open({}).then((shell) => shell.run('echo hi | wc -c')).then((output) => ({ output, ms: performance.now() }));
      window.bench = { open, first, load: () => Promise.all([import('./measure.js'), import('./inputs.js')]) };`,
  };
}

/** Installs the built package and the peers, and builds a default Vite app with a page for each. */
export async function createProject(engines) {
  const app = join(import.meta.dirname, 'app');
  const names = readdirSync(app).filter((name) => name.endsWith('.js'));
  const sources = Object.fromEntries(names.map((name) => [name, readFileSync(join(app, name))]));
  const { root } = createConsumer(Object.assign(sources, ...engines.map(pageFiles)));
  process.on('exit', () => rmSync(root, { recursive: true, force: true }));
  const peers = engines.flatMap((engine) => PEERS[engine] ?? []);
  if (peers.length > 0) execFileSync('npm', ['install', '--ignore-scripts', '--silent', ...peers], { cwd: root });
  for (const engine of engines) {
    await build({
      root,
      configFile: false,
      logLevel: 'error',
      build: { outDir: `dist/${engine}`, rolldownOptions: { input: join(root, `${engine}.html`) } },
    });
  }
  return root;
}

/** Opens an engine's page of the project, and waits for its first result. */
export async function openPage(browser, root, engine) {
  const server = await serveStatic(join(root, 'dist', engine));
  const page = await browser.newPage();
  await page.goto(`${server.url}${engine}.html`);
  await page.waitForFunction(() => window.bench);
  return { page, server, first: await page.evaluate(() => window.bench.first) };
}
