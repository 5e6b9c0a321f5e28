// npm run bench:growth: the time and the added memory of each workload that reads the inputs, at scales 1 and 10.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { inputFiles } from './app/inputs.js';
import { open } from './app/tabshell.js';
import { workloads } from './app/workloads/index.js';

/** Runs in a process of its own, so that no earlier work has left free memory behind. */
async function measure(inputs, script) {
  const shell = await open(deserialize(readFileSync(inputs)));
  const before = process.memoryUsage.rss();
  let peak = before;
  const watcher = setInterval(() => {
    peak = Math.max(peak, process.memoryUsage.rss());
  }, 2);
  const started = performance.now();
  await shell.run(script);
  console.log(`${Math.round(performance.now() - started)} ms, ${Math.round((peak - before) / 1e6)} MB`);
  clearInterval(watcher);
  await shell.close();
}

function compareScales() {
  const folder = mkdtempSync(join(tmpdir(), 'tabshell-growth-'));
  const inputs = join(folder, 'inputs');
  const table = {};
  for (const scale of [1, 10]) {
    writeFileSync(inputs, serialize(inputFiles(scale)));
    for (const { name, script } of workloads(scale).filter(({ group }) => group === 'text' || group === 'files')) {
      const figures = execFileSync(process.execPath, [import.meta.filename, inputs, script], { encoding: 'utf8' });
      table[name] = { ...table[name], [`scale ${scale}`]: figures.trim() };
    }
  }
  rmSync(folder, { recursive: true });
  console.table(table);
}

if (process.argv.length > 2) await measure(...process.argv.slice(2));
else compareScales();
