// npm run bench:costs: the guests beside native ones, memory in a pipeline, idle CPU, and the cost of a checkpoint.
import { createSandbox } from 'tabshell';
import { timeRuns } from './app/measure.js';
import { openNative } from './native.js';

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const manyFiles = (count) =>
  Object.fromEntries(Array.from({ length: count }, (_, i) => [`d${i % 50}/f${i}`, `file ${i}\n`]));

async function withSandbox(files, use) {
  const sandbox = await createSandbox({ files });
  const run = async (script) => {
    const { stdout, stderr, exitCode } = await sandbox.exec(script, { timeoutMs: Infinity });
    if (exitCode !== 0) throw new Error(`${script}: ${stderr}`);
    return stdout;
  };
  await use(run, sandbox);
  await sandbox.dispose();
}

await withSandbox({}, async (run) => {
  await run('seq 12400000 > big');
  await pause(1000);
  const before = process.memoryUsage.rss();
  let peak = before;
  const watcher = setInterval(() => {
    peak = Math.max(peak, process.memoryUsage.rss());
  }, 2);
  for (const stages of ['cat | cat', 'tr 0 1 | grep 1']) {
    await run(`cat big | ${stages} | wc -c`);
    console.log(`100 MB through cat | ${stages} | wc: ${Math.round((peak - before) / 1e6)} MB more memory`);
  }
  clearInterval(watcher);
});

await withSandbox({}, async (run) => {
  await run('echo 1 | jq .; sleep 999 &');
  // The garbage collector tidies up for some seconds after any work.
  await pause(25_000);
  const before = process.cpuUsage();
  await pause(5000);
  const { user, system } = process.cpuUsage(before);
  console.log(`Idle for 5 s, with a sleeping job and a warm guest: ${((user + system) / 1000).toFixed(1)} ms of CPU`);
});

for (const count of [100, 100_000]) {
  await withSandbox(manyFiles(count), async (run, sandbox) => {
    const { ms } = await timeRuns(201, async () => {
      const before = await sandbox.checkpoint();
      await run('echo more >> d0/f0');
      return (await sandbox.diff(before, undefined, { patches: false })).length;
    });
    console.log(`A checkpoint, an append and a diff among ${count} files: ${ms.toFixed(2)} ms`);
  });
}

const files = manyFiles(1000);
const native = openNative(files);
await withSandbox(files, async (run) => {
  const setUp =
    'git init -q && git add . && git -c user.name=a -c user.email=a@example.com commit -qm all && echo more >> d1/f1';
  await native(setUp);
  await run(setUp);
  for (const script of ['git status --short', 'python3 -c pass']) {
    await run(script);
    const expected = await timeRuns(9, () => native(script));
    const backToBack = await timeRuns(9, () => run(script));
    if (backToBack.output !== expected.output) throw new Error(`${script} printed something else`);
    console.log(`${script}: ${backToBack.ms.toFixed(1)} ms, ${(backToBack.ms / expected.ms).toFixed(1)} times native`);
  }
});
