// Where the engines run. Each function here gives a timer: a function from a workload and a number of runs to a result.
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { chromium } from '@playwright/test';
import { launchOptions } from '../../config/chromium.js';
import { serveStatic } from '../support/static-server.js';
import { inputFiles } from './app/inputs.js';
import { createTimer } from './app/measure.js';
import { inWorker } from './app/peer.js';
import { createProject, openPage } from './project.js';

const ENTRIES = { tabshell: 'index', 'tabshell/tools': 'tools', 'tabshell/terminal': 'terminal' };

let launched;
const browser = () => {
  launched ??= chromium.launch(launchOptions);
  return launched;
};
export const closeBrowser = async () => (await launched)?.close();

/** A page that can import the built library by its name, and any file of the checkout by its path. */
export async function openLibraryPage() {
  const imports = Object.fromEntries(
    Object.entries(ENTRIES).map(([name, file]) => [name, `/dist/lib/browser/${file}.js`]),
  );
  const pages = { '/': `<!doctype html><script type="importmap">${JSON.stringify({ imports })}</script>` };
  const server = await serveStatic(join(import.meta.dirname, '../..'), { pages });
  const page = await (await browser()).newPage();
  await page.goto(server.url);
  return page;
}

const timerIn =
  (page) =>
  (...args) =>
    page.evaluate((given) => window.time(...given), args);

export async function tabshellTimer(host, scale) {
  if (host === 'node') return createTimer((await import('./app/tabshell.js')).open, inputFiles(scale), true);
  const page = await openLibraryPage();
  await page.evaluate(async (size) => {
    const load = (name) => import(`/test/bench/app/${name}.js`);
    const [{ open }, { createTimer }, { inputFiles }] = await Promise.all(['tabshell', 'measure', 'inputs'].map(load));
    window.time = createTimer(open, inputFiles(size), true);
  }, scale);
  return timerIn(page);
}

/** A Node worker that calls `onmessage` and `onerror`, as a browser's does. */
function startThread(path) {
  const thread = new Worker(path);
  return thread.on('message', (data) => thread.onmessage({ data })).on('error', (error) => thread.onerror(error));
}

const projects = new Map();

export async function peerTimer(engine, host, scale) {
  if (!projects.has(engine)) projects.set(engine, await createProject([engine]));
  const root = projects.get(engine);
  if (host === 'node')
    return createTimer(
      inWorker(() => startThread(join(root, `${engine}-thread.js`))),
      inputFiles(scale),
      false,
    );
  const { page } = await openPage(await browser(), root, engine);
  await page.evaluate(async (size) => {
    const [{ createTimer }, { inputFiles }] = await window.bench.load();
    window.time = createTimer(window.bench.open, inputFiles(size), false);
  }, scale);
  return timerIn(page);
}
