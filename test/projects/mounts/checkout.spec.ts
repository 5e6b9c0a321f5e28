// Mounts a checkout of 40,000 real files, compares with the real tools, and prints the times.
// The checkout is this repository with its node_modules, and with packages' files committed under vendor/.
import { execSync } from 'node:child_process';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { chromium, expect, test } from '@playwright/test';
import { createSandbox } from '../../../dist/lib/node/index.js';
import { serveStatic } from '../../support/static-server.js';

const FILES = 40_000;
const SEARCHES = ['git status --short', 'rg -c createSandbox | sort', "rg -l 'function \\w+Sync' | sort"];
const EDIT = 'echo more >> README.md && git mv LICENSE COPYING && git add -A && git commit -qm edited';

let root;
const real = (command) =>
  execSync(command, {
    cwd: root,
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
    stdio: ['ignore', 'pipe', 'inherit'],
    env: { ...process.env, LC_ALL: 'C' },
  });
const filesIn = (folder) => real(`find ${folder} -type f`).trim().split('\n');

test.beforeEach(() => {
  root = fs.mkdtempSync(join(tmpdir(), 'tabshell-checkout-'));
  real(`git clone -q --depth 1 file://${process.cwd()} . && cp -a ${process.cwd()}/node_modules .`);
  const small = filesIn('node_modules -size -20k');
  for (let count = filesIn('.').length, index = 0; count < FILES; count++, index++) {
    const from = small[index % small.length];
    const to = join(root, 'vendor', String(Math.floor(index / small.length)), from.replaceAll('node_modules', 'lib'));
    fs.mkdirSync(dirname(to), { recursive: true });
    fs.copyFileSync(join(root, from), to);
  }
  real('git add -A && git -c user.name=a -c user.email=a@b -c gc.auto=0 commit -qm vendor && git gc -q');
  real('echo change >> CHANGELOG.md && touch untracked && sleep 1 && git status');
});
test.afterEach(() => fs.rmSync(root, { recursive: true }));

async function timed(work) {
  const startedAt = performance.now();
  return [await work(), Math.round(performance.now() - startedAt)];
}

async function compareSearches(exec) {
  for (const command of SEARCHES) {
    const [expected, realMs] = await timed(() => real(command));
    const [result, firstMs] = await timed(() => exec(command));
    const [, againMs] = await timed(() => exec(command));
    console.log(`${command}: ${firstMs} ms, again ${againMs} ms, real ${realMs} ms`);
    expect(result).toMatchObject({ stdout: expected, stderr: '' });
  }
}

function expectCommitted() {
  expect(real('git log -1 --format=%s; git status --short; git fsck --no-dangling 2>&1')).toBe('edited\n');
}

test('a path under Node', async () => {
  const before = process.memoryUsage.rss();
  const [sandbox, ms] = await timed(async () => {
    const opened = await createSandbox({ mounts: { '/workspace': { source: root } } });
    expect((await opened.exec('ls')).stdout).toBe(real('ls'));
    return opened;
  });
  const addedMegabytes = () => Math.round((process.memoryUsage.rss() - before) / 1e6);
  console.log(`first ls: ${ms} ms, +${addedMegabytes()} MB`);
  await compareSearches((command) => sandbox.exec(command));
  console.log(`after the searches: +${addedMegabytes()} MB`);
  expect(await sandbox.exec(EDIT)).toMatchObject({ output: '', exitCode: 0 });
  expect((await sandbox.writeBack('/workspace')).conflicts).toEqual([]);
  await sandbox.dispose();
  expectCommitted();
});

/** Runs in a worker, where the origin-private file system is written fastest. */
async function fillFolder() {
  const paths = await (await fetch('/paths')).json();
  const bytes = new Uint8Array(await (await fetch('/bytes')).arrayBuffer());
  const folders = new Map([['.', navigator.storage.getDirectory()]]);
  const split = (path) => [path.slice(0, path.lastIndexOf('/')), path.slice(path.lastIndexOf('/') + 1)];
  const folderAt = (path) => {
    const [above, name] = split(path);
    if (!folders.has(path))
      folders.set(
        path,
        folderAt(above).then((folder) => folder.getDirectoryHandle(name, { create: true })),
      );
    return folders.get(path);
  };
  const write = async () => {
    for (let next = paths.pop(); next; next = paths.pop()) {
      const [above, name] = split(next[0]);
      const file = await (await (await folderAt(above)).getFileHandle(name, { create: true })).createSyncAccessHandle();
      file.write(bytes.subarray(next[1], next[2]));
      file.close();
    }
  };
  await Promise.all(Array.from({ length: 16 }, write));
  postMessage('filled');
}

test('a directory handle in Chromium', async () => {
  const names = filesIn('. -size -8M -o -path "./.git/*"').filter((path) => fs.lstatSync(join(root, path)).isFile());
  const contents = names.map((path) => fs.readFileSync(join(root, path)));
  let end = 0;
  const paths = names.map((path, index) => {
    end += contents[index].length;
    return [path, end - contents[index].length, end];
  });
  const pages = {
    '/': '<!doctype html>',
    '/paths': JSON.stringify(paths),
    '/bytes': Buffer.concat(contents),
    '/fill.js': `(${fillFolder})()`,
  };
  const server = await serveStatic('dist/lib', { pages });
  const profile = fs.mkdtempSync(join(tmpdir(), 'tabshell-profile-'));
  const browser = await chromium.launchPersistentContext(profile, test.info().project.use.launchOptions);
  const page = await browser.newPage();
  await page.goto(server.url);
  await page.evaluate(() => new Promise((resolve) => new Worker('/fill.js').addEventListener('message', resolve)));
  const [, ms] = await timed(() =>
    page.evaluate(`(async () => {
      const { createSandbox } = await import('/browser/index.js');
      window.sandbox = await createSandbox({ mounts: { '/workspace': { source: await navigator.storage.getDirectory() } } });
      await sandbox.exec('ls');
    })()`),
  );
  console.log(`first ls: ${ms} ms`);
  const exec = (command) => page.evaluate((script) => window.sandbox.exec(script, { timeoutMs: Infinity }), command);
  await compareSearches(exec);
  expect(await exec(EDIT)).toMatchObject({ output: '', exitCode: 0 });
  const written = await page.evaluate(async () => {
    const read = async (path) => {
      const names = path.split('/').slice(2);
      let folder = await navigator.storage.getDirectory();
      for (const name of names.slice(0, -1)) folder = await folder.getDirectoryHandle(name);
      const file = await folder.getFileHandle(names.at(-1)).catch(({ name }) => name);
      return [names.join('/'), file.getFile ? (await (await file.getFile()).bytes()).toBase64() : { error: file }];
    };
    return Promise.all((await window.sandbox.writeBack('/workspace')).written.map(read));
  });
  await browser.close();
  await server.close();
  fs.rmSync(profile, { recursive: true });
  // Real git cannot reach the browser's folder, so what was written there is copied out.
  for (const [path, content] of written) {
    if (content.error === 'TypeMismatchError') fs.mkdirSync(join(root, path), { recursive: true });
    else fs.rmSync(join(root, path), { force: true });
    if (!content.error) fs.writeFileSync(join(root, path), content, 'base64');
  }
  expectCommitted();
});
