// npm run bench:interfaces -- [REGEX]: the tools, saving, import, mounts, MCP and xterm, each beside a native command.
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { inputFiles, SIZES } from './app/inputs.js';
import { createInterfaceTimer, INTERFACES } from './app/interfaces.js';
import { timeRuns } from './app/measure.js';
import { closeBrowser, openLibraryPage } from './hosts.js';
import { openNative } from './native.js';

const RUNS = 5;
const picked = new RegExp(process.argv[2] ?? '');

async function connectMcp(folder) {
  const client = new Client({ name: 'bench', version: '1' });
  const args = ['dist/lib/node/cli.js', 'mcp', '--profile', 'persistent', '--root', folder];
  await client.connect(new StdioClientTransport({ command: process.execPath, args }));
  return client;
}

async function chromiumTimer(scale) {
  const page = await openLibraryPage();
  await page.evaluate(async (size) => {
    const { inputFiles } = await import('/test/bench/app/inputs.js');
    const { createInterfaceTimer } = await import('/test/bench/app/interfaces.js');
    window.time = await createInterfaceTimer({ files: inputFiles(size) });
  }, scale);
  return (...args) => page.evaluate((given) => window.time(...given), args);
}

let anyWrong = false;
for (const [size, scale] of Object.entries(SIZES)) {
  const files = inputFiles(scale);
  const native = openNative(files);
  const timers = {
    node: await createInterfaceTimer({ files, folder: (await native('pwd')).trim(), connectMcp }),
    chromium: await chromiumTimer(scale),
  };
  const table = {};
  for (const [name, { script, host: onlyHost }] of Object.entries(INTERFACES)) {
    if (!picked.test(name)) continue;
    const expected = await timeRuns(RUNS, () => native(script));
    table[name] = { 'native ms': Number(expected.ms.toFixed(1)) };
    for (const host of onlyHost ? [onlyHost] : Object.keys(timers)) {
      const { ms, output, baselineMs = expected.ms } = await timers[host](name, RUNS);
      anyWrong ||= output !== expected.output;
      table[name][host] = output === expected.output ? `${ms.toFixed(1)} ms, ${(ms / baselineMs).toFixed(2)}` : 'wrong';
    }
  }
  console.log(`At the ${size} size: time, and time over native`);
  console.table(table);
}
await closeBrowser();
process.exit(anyWrong ? 1 : 0);
