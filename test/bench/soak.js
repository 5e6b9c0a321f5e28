// npm run bench:soak: memory over 10,000 mixed calls, and files over 100 kills of the tab in the middle of writes.
import { chromium } from '@playwright/test';
import { createSandbox } from 'tabshell';
import { createBashTool } from 'tabshell/tools';
import { launchOptions } from '../../config/chromium.js';
import { serveStatic } from '../support/static-server.js';

const SCRIPTS = [
  (i) => `seq ${i % 500} | sort -r | uniq -c > f${i % 20}`,
  (i) => `v${i % 20}=$(date +%s%N); f() { echo $1; }; f ${i} >> log${i % 3}; (( ${i} % 99 )) || rm -f log*`,
  (i) => `mkdir -p d/${i} && cp -r d e && rm -r d e`,
  (i) => `awk 'BEGIN { print ${i} * 2 }' | sed 's/${i}/x/' | grep -E 'x|${i}'`,
  (i) => `echo ${i} | jq '. + 1'`,
  () => 'sleep 0 & wait; yes | head -1',
  () => 'nope; if then',
];

/** Resident memory also shows how lazily the collector works. What is really held can be weighed only without a worker. */
async function soakMemory(worker) {
  const sandbox = await createSandbox({ worker });
  const bash = createBashTool(sandbox);
  const sizes = [];
  for (let i = 1; i <= 10_000; i++) {
    const command = SCRIPTS[i % SCRIPTS.length](i);
    if (i % 100 === 0) await sandbox.exec('while :; do :; done', { timeoutMs: 5 });
    else await (i % 2 ? sandbox.exec(command) : bash.execute({ command }));
    if (i % 1000 > 0) continue;
    globalThis.gc();
    const { rss, heapUsed, external } = process.memoryUsage();
    sizes.push(((worker ? rss : heapUsed + external) / 1e6).toFixed(1));
  }
  await sandbox.dispose();
  console.log(`${worker ? 'Resident' : 'Held'} MB after each 1,000 calls: ${sizes.join(' ')}`);
}

/** In the page: checks the saved state, then writes until it is killed, reporting each call that has finished. */
async function writeForever(finished) {
  const { sandbox } = window.tabshell;
  const { stdout } = await sandbox.exec('cat f{1..10} 2>/dev/null | uniq -c');
  // A save may fall inside a call, so the first files may be one call ahead of the rest.
  const [, saved = 0, olderLines = 0, older = saved - 1, ...rest] = stdout.match(/\d+/g)?.map(Number) ?? [];
  const isWhole = rest.length === 0 && olderLines % 10_000 === 0 && (olderLines === 0 || older < saved);
  if (!sandbox.storage.saving || (olderLines ? older : saved) < finished || !isWhole)
    throw new Error(`After call ${finished}: ${stdout} ${sandbox.storage.problem}`);
  // The cut call is finished first, so that no more than two calls' files are ever mixed.
  for (let n = Math.max(saved, 1); ; n++) {
    await sandbox.exec(`for f in {1..10}; do yes ${n} | head -10000 > f$f; done`);
    await window.finish(n);
  }
}

async function soakKills() {
  const site = await serveStatic('dist/site');
  const browser = await chromium.launch(launchOptions);
  const context = await browser.newContext({ serviceWorkers: 'block' });
  let finished = 0;
  for (let kills = 0; kills <= 100; kills++) {
    const page = await context.newPage();
    let started;
    const writing = new Promise((resolve) => {
      started = resolve;
    });
    await page.exposeFunction('finish', (n) => {
      finished = n;
      started();
    });
    await page.goto(site.url);
    await page.waitForFunction(() => window.tabshell);
    const writes = page.evaluate(writeForever, finished);
    await Promise.race([writes, writing]);
    writes.catch(() => {});
    await new Promise((resolve) => setTimeout(resolve, Math.random() * 40));
    await page.close();
  }
  console.log(
    `100 kills of the tab in ${finished} calls: every finished call's files were there, and each state was whole.`,
  );
  await browser.close();
  site.close();
}

await soakMemory(false);
await soakMemory(true);
await soakKills();
