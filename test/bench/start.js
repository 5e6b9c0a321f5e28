// npm run bench:start: what a first result loads and how long it takes, in Chromium, beside the peers.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { chromium } from '@playwright/test';
import { launchOptions } from '../../config/chromium.js';
import { median } from './app/measure.js';
import { createProject, openPage } from './project.js';

const engines = process.argv.length > 2 ? process.argv.slice(2) : ['tabshell', 'just-bash', 'bashkit', 'empty'];
const root = await createProject(engines);
const browser = await chromium.launch(launchOptions);

async function measureStart(engine) {
  const { page, server, first } = await openPage(browser, root, engine);
  const loaded = [...new Set(server.requests)].filter((path) => /\.(js|wasm)$/.test(path));
  const bytes = loaded.reduce((sum, path) => sum + gzipSync(readFileSync(join(root, 'dist', engine, path))).length, 0);
  const callMs = await page.evaluate(async () => (await window.bench.load())[0].timeTrivialCall(window.bench.open));
  await page.close();
  server.close();
  return { bytes, firstMs: first.output.trim() === '3' ? first.ms : Number.NaN, callMs };
}

/** The engines take turns, so that a slow spell of the machine falls on all alike. */
async function compareStarts(names) {
  const samples = names.map(() => []);
  for (let round = 0; round < 9; round++) {
    for (const [i, name] of names.entries()) samples[i].push(await measureStart(name));
  }
  const summarize = (all) => ({
    'KB gzipped': Math.round(all[0].bytes / 1000),
    'ms to a first result': Math.round(median(all.map(({ firstMs }) => firstMs))),
    'ms a trivial call': +median(all.map(({ callMs }) => callMs)).toFixed(3),
  });
  console.table(Object.fromEntries(names.map((name, i) => [name, summarize(samples[i])])));
}

await compareStarts(engines);
await browser.close();
