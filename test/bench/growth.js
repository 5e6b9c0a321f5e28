// npm run bench:growth -- [REGEX]: the time and the added memory of each workload, at the large size and at ten times that.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { deserialize, serialize } from 'node:v8';
import { inputFiles } from './app/inputs.js';
import { open } from './app/tabshell.js';
import { workloads } from './app/workloads/index.js';

const SCALES = [1, 10];
/** The time that freed memory takes to go back to the system. */
const SETTLE_MS = 100;

/** Runs in a process of its own, so that no earlier work has left free memory behind. Only the inputs that it names are loaded. */
async function measure(inputs, scale, index) {
  const { setUp = ':', script } = workloads(Number(scale))[index];
  const named = readdirSync(inputs).filter((name) => `${setUp} ${script}`.includes(name));
  const shell = await open(Object.fromEntries(named.flatMap((name) => deserialize(readFileSync(join(inputs, name))))));
  await shell.run(setUp);
  globalThis.gc();
  await setTimeout(SETTLE_MS);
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

/** Writes one file for each name at the top of the inputs. */
function saveInputs(folder, scale) {
  const files = Object.entries(inputFiles(scale));
  const topOf = ([path]) => path.split('/')[0];
  mkdirSync(folder);
  for (const name of new Set(files.map(topOf)))
    writeFileSync(join(folder, name), serialize(files.filter((file) => topOf(file) === name)));
}

function compareScales(picked) {
  const folder = mkdtempSync(join(tmpdir(), 'tabshell-growth-'));
  for (const scale of SCALES) saveInputs(join(folder, `${scale}`), scale);
  for (const [index, { group, name }] of workloads(1).entries()) {
    if (!picked.test(`${group} ${name}`)) continue;
    const [once, tenfold] = SCALES.map((scale) =>
      JSON.parse(
        execFileSync(process.execPath, ['--expose-gc', import.meta.filename, join(folder, `${scale}`), scale, index]),
      ),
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
