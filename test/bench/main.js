// npm run bench -- [--engines tabshell,just-bash,bashkit] [--hosts node,chromium] [--runs N] [--scale N]
// Times the workloads beside native bash, and checks what they print.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { gzipSync } from 'node:zlib';
import { chromium } from '@playwright/test';
import { launchOptions } from '../../config/chromium.js';
import { serveStatic } from '../support/static-server.js';
import { createTimer, median, timeRuns } from './app/measure.js';
import { inputFiles, WORKLOADS } from './app/workloads.js';
import { openNative } from './native.js';
import { createProject } from './project.js';

const option = (value) => ({ type: 'string', default: value });
const { values } = parseArgs({
  options: {
    engines: option('tabshell,just-bash,bashkit'),
    hosts: option('node,chromium'),
    runs: option('5'),
    scale: option('1'),
  },
});
const [engines, hosts] = [values.engines.split(','), values.hosts.split(',')];
const scale = Number(values.scale);
const files = inputFiles(scale);
const root = await createProject([...engines, 'empty']);
const browser = await chromium.launch(launchOptions);

async function openPage(engine) {
  const server = await serveStatic(join(root, 'dist', engine));
  const page = await browser.newPage();
  await page.goto(`${server.url}${engine}.html`);
  await page.waitForFunction(() => window.bench);
  return { page, server, first: await page.evaluate(() => window.bench.first) };
}

async function measureStart(engine) {
  const { page, server, first } = await openPage(engine);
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

async function timerFor(engine, host) {
  const keepsShell = engine === 'tabshell';
  if (host === 'node')
    return createTimer((await import(pathToFileURL(join(root, `${engine}.js`)))).open, files, keepsShell);
  const { page } = await openPage(engine);
  await page.evaluate(
    async (settings) => {
      const [{ createTimer }, { inputFiles }] = await window.bench.load();
      window.time = createTimer(window.bench.open, inputFiles(settings.scale), settings.keepsShell);
    },
    { scale, keepsShell },
  );
  return (...args) => page.evaluate((given) => window.time(...given), args);
}

if (hosts.includes('chromium')) await compareStarts([...engines, 'empty']);

const native = openNative(files);
const columns = [];
for (const engine of engines)
  for (const host of hosts)
    columns.push({
      title: `${engine} ${host}`,
      runs: engine === 'tabshell' ? Number(values.runs) : 1,
      time: await timerFor(engine, host),
      rows: [],
    });
const table = {};
for (const { group, name, script } of WORKLOADS) {
  const expected = await timeRuns(Number(values.runs), () => native(script));
  table[name] = { 'native ms': Math.round(expected.ms) };
  for (const { title, runs, time, rows } of columns) {
    const { ms, output } = await time(script, runs);
    if (output === expected.output) rows.push({ group, ratio: ms / expected.ms });
    table[name][title] = output === expected.output ? +(ms / expected.ms).toPrecision(2) : 'wrong';
  }
}
for (const group of [...new Set(WORKLOADS.map((workload) => workload.group)), 'all']) {
  const meanOf = (rows) => Math.exp(rows.reduce((sum, { ratio }) => sum + Math.log(ratio), 0) / rows.length);
  table[`mean: ${group}`] = Object.fromEntries(
    columns.map(({ title, rows }) => [
      title,
      +meanOf(rows.filter((row) => group === 'all' || row.group === group)).toPrecision(2),
    ]),
  );
}
console.log('Time over native bash. A mean is geometric, over the rows that are right.');
console.table(table);
await browser.close();
process.exit(columns.some(({ title, rows }) => title.startsWith('tabshell') && rows.length < WORKLOADS.length) ? 1 : 0);
