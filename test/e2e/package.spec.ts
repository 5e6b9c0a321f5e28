import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { build, createServer } from 'vite';
import { createConsumer } from '../support/consumer.js';
import { serveStatic } from '../support/static-server.js';
import { expect, test } from './support/site.ts';

const PIPELINE = `echo '{"n":[3,1,2]}' | jq .n[] | sort | paste -sd+`;
const SIZE_LIMIT = 120_000;

const APP = `import { createSandbox } from 'tabshell';
window.openTool = async () => (await import('./tool.js')).createBashTool(await createSandbox());
window.run = async (script, options) => (await (await createSandbox(options)).exec(script, { timeoutMs: 90_000 })).output;`;

const SCRIPT = `import { createSandbox } from 'tabshell';
import { createBashTool } from 'tabshell/tools';
const sandbox = await createSandbox();
process.stdout.write((await createBashTool(sandbox).execute({ command: process.argv[2] })).output);
await sandbox.dispose();`;

let consumer;
test.describe.configure({ mode: 'serial' });
test.beforeAll(() => {
  consumer = createConsumer({
    'index.html': '<script type="module" src="/main.js"></script>',
    'main.js': APP,
    'tool.js': "export { createBashTool } from 'tabshell/tools';",
    'script.js': SCRIPT,
  });
});
test.afterAll(() => rmSync(consumer.root, { recursive: true }));

async function openApp(page, url) {
  await page.goto(url);
  await page.waitForFunction(() => window.run);
  return (script, options) => page.evaluate((args) => window.run(...args), [script, options]);
}

test('the tarball is clean, and installs nothing else', () => {
  execFileSync('npx', ['publint', 'run', '--strict', consumer.tarball], { stdio: 'inherit' });
  expect(readdirSync(join(consumer.root, 'node_modules')).filter((name) => name[0] !== '.' && name[0] !== '@')).toEqual(
    ['tabshell'],
  );
});

test('a Node script and the command run a pipeline with jq', () => {
  const options = { cwd: consumer.root, encoding: 'utf8' };
  expect(execFileSync(process.execPath, ['script.js', PIPELINE], options)).toBe('1+2+3\n');
  expect(execFileSync(join(consumer.root, 'node_modules/.bin/tabshell'), ['-c', PIPELINE], options)).toBe('1+2+3\n');
});

test("it runs in Vite's dev server, with no configuration", async ({ page, keep }) => {
  const server = await keep(
    createServer({ root: consumer.root, configFile: false, logLevel: 'error', server: { port: 0 } }),
  );
  await server.listen();
  const run = await openApp(page, server.resolvedUrls.local[0]);
  expect(await run(PIPELINE)).toBe('1+2+3\n');
  expect(await run(PIPELINE, { worker: false })).toBe('1+2+3\n');

  const calls = [
    { command: 'echo hello > a.txt; python3 -m http.server 8000', run_in_background: true },
    { command: 'until curl -sf localhost:8000/a.txt; do sleep 0.1; done; ps -o args= -C python3', timeout: 90 },
    { command: 'pkill python3; wait; curl -sS localhost:8000' },
  ];
  const [, served, refused] = await page.evaluate(async (inputs) => {
    const bash = await window.openTool();
    const outputs = [];
    for (const input of inputs) outputs.push((await bash.execute(input)).output);
    return outputs;
  }, calls);
  expect(served).toBe('hello\npython3 -m http.server 8000\n');
  expect(refused).toContain('Connection refused');
});

test('it runs in a built Vite app, and loads little up to a first result', async ({ page, keep }) => {
  await build({ root: consumer.root, configFile: false, logLevel: 'error' });
  const dist = join(consumer.root, 'dist');
  const { url, requests } = await keep(serveStatic(dist));
  const run = await openApp(page, url);
  expect(await run('echo hi | wc -c')).toBe('3\n');
  const scripts = [...new Set(requests)].filter((path) => path.endsWith('.js'));
  const size = scripts.reduce((sum, path) => sum + gzipSync(readFileSync(join(dist, path))).length, 0);
  console.log(`JavaScript up to a first result: ${size} bytes gzipped, in ${scripts.length} files`);
  expect(size).toBeLessThan(SIZE_LIMIT);
  expect(await run(`${PIPELINE}; python3 -c 'print(4)'`)).toBe('1+2+3\n4\n');
  expect(await run(PIPELINE, { worker: false })).toBe('1+2+3\n');
});

test('it runs as a plain module from another origin, as from a CDN', async ({ page, keep }) => {
  const headers = { 'access-control-allow-origin': '*' };
  const cdn = await keep(serveStatic(join(consumer.root, 'node_modules/tabshell'), { headers }));
  const script = APP.replace("'tabshell'", `'${cdn.url}dist/lib/browser/index.js'`);
  const { url } = await keep(serveStatic(null, { pages: { '/': `<script type="module">${script}</script>` } }));
  const run = await openApp(page, url.replace('localhost', '127.0.0.1'));
  expect(await run(PIPELINE)).toBe('1+2+3\n');
});
