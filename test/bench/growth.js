// npm run bench:growth -- [REGEX]: the time and the added memory of each workload, at the large size and at ten times that.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { inputFiles } from './app/inputs.js';
import { open } from './app/tabshell.js';
import { workloads } from './app/workloads/index.js';

const SCALES = [1, 10];

/** Runs in a process of its own, so that no earlier work has left free memory behind. Only the inputs that it names are loaded. */
async function measure(inputs, scale, index) {
  const { setUp = ':', script } = workloads(Number(scale))[index];
  const isNamed = ([path]) => `${setUp} ${script}`.includes(path.split('/')[0]);
  const shell = await open(Object.fromEntries(Object.entries(deserialize(readFileSync(inputs))).filter(isNamed)));
  await shell.run(setUp);
  const before = process.memoryUsage.rss();
  let peak = before;
  const watcher = setInterval(() => {
    peak = Math.max(peak, process.memoryUsage.rss());
  }, 2);
  const started = performance.now();
  await shell.run(script);
  console.log(JSON.stringify({ ms: Math.round(performance.now() - started), mb: Math.round((peak - before) / 1e6) }));
  clearInterval(watcher);
  await shell.close();
}

function compareScales(picked) {
  const folder = mkdtempSync(join(tmpdir(), 'tabshell-growth-'));
  for (const scale of SCALES) writeFileSync(join(folder, `${scale}`), serialize(inputFiles(scale)));
  for (const [index, { group, name }] of workloads(1).entries()) {
    if (!picked.test(`${group} ${name}`)) continue;
    const [once, tenfold] = SCALES.map((scale) =>
      JSON.parse(execFileSync(process.execPath, [import.meta.filename, join(folder, `${scale}`), scale, index])),
    );
    const growth = (tenfold.ms / once.ms).toFixed(1);
    console.log(
      `${name.padEnd(32)}${once.ms} to ${tenfold.ms} ms (${growth} times), ${once.mb} to ${tenfold.mb} MB more memory`,
    );
  }
  rmSync(folder, { recursive: true });
}

if (process.argv.length > 3) await measure(...process.argv.slice(2));
else compareScales(new RegExp(process.argv[2] ?? ''));
