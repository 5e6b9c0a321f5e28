// npm run bench -- [--match REGEX] [--hosts node,chromium] [--sizes small,large] [--engines tabshell,just-bash,bashkit] [--runs N]
// Times the workloads beside native bash, and checks what they give. --match picks rows by "group name", and a size may
// be a number, the scale. After a build, `node test/bench/main.js` does the same.
import { parseArgs } from 'node:util';
import { inputFiles, SIZES } from './app/inputs.js';
import { timeWorkload } from './app/measure.js';
import { workloads } from './app/workloads/index.js';
import { closeBrowser, peerTimer, tabshellTimer } from './hosts.js';
import { openNative } from './native.js';

const option = (value) => ({ type: 'string', default: value });
const { values } = parseArgs({
  options: {
    match: option(''),
    hosts: option('node,chromium'),
    sizes: option('small,large'),
    engines: option('tabshell'),
    runs: option('5'),
  },
});
const runs = Number(values.runs);
const columns = values.engines
  .split(',')
  .flatMap((engine) => values.hosts.split(',').map((host) => ({ engine, host, results: [] })));

const printRow = (title, cells) => console.log(title.padEnd(40) + cells.map((cell) => `${cell}`.padStart(19)).join(''));
const round = (ratio) => Number(ratio.toPrecision(2));

async function measureAt(size) {
  const scale = SIZES[size] ?? Number(size);
  const native = openNative(inputFiles(scale));
  const timers = [];
  for (const { engine, host } of columns) {
    timers.push(await (engine === 'tabshell' ? tabshellTimer(host, scale) : peerTimer(engine, host, scale)));
  }
  printRow(`\n${size}`, [' native ms', ...columns.map(({ engine, host }) => `${engine} ${host}`)]);
  for (const workload of workloads(scale)) {
    const { group, name } = workload;
    if (!new RegExp(values.match).test(`${group} ${name}`)) continue;
    const expected = await timeWorkload(native, workload, runs).catch((error) => error);
    if (expected instanceof Error) {
      console.log(`${group} ${name} is left out, because it failed natively: ${expected.message.split('\n')[0]}`);
      continue;
    }
    const cells = [];
    for (const [i, { engine, results }] of columns.entries()) {
      const { ms, output } = await timers[i](workload, engine === 'tabshell' ? runs : 1);
      const result = { group, size, isRight: output === expected.output, ratio: ms / expected.ms };
      results.push(result);
      cells.push(result.isRight ? round(result.ratio) : 'wrong');
    }
    printRow(name, [expected.ms.toFixed(1), ...cells]);
  }
}

/** Prints each column's geometric mean over the picked rows that are right, and how many those are. */
function printMean(title, isPicked) {
  const summarize = ({ results }) => {
    const picked = results.filter(isPicked);
    const logs = picked.filter(({ isRight }) => isRight).map(({ ratio }) => Math.log(ratio));
    const mean = logs.length > 0 ? round(Math.exp(logs.reduce((sum, log) => sum + log) / logs.length)) : '-';
    return `${mean} (${logs.length}/${picked.length})`;
  };
  printRow(title, ['', ...columns.map(summarize)]);
}

const sizes = values.sizes.split(',');
for (const size of sizes) await measureAt(size);

console.log('\nTime over native bash, as geometric means over the rows that are right:');
for (const name of new Set(columns[0].results.map(({ group }) => group)))
  printMean(name, ({ group }) => group === name);
for (const name of sizes) printMean(`${name}, without spawn`, ({ group, size }) => size === name && group !== 'spawn');
printMean('all, without spawn', ({ group }) => group !== 'spawn');
const isRightEverywhere = (row) => columns.every(({ results }) => results[row].isRight);
printMean('right in every column, without spawn', ({ group }, row) => group !== 'spawn' && isRightEverywhere(row));

await closeBrowser();
const own = columns.filter(({ engine }) => engine === 'tabshell').flatMap(({ results }) => results);
process.exit(own.every(({ isRight }) => isRight) ? 0 : 1);
