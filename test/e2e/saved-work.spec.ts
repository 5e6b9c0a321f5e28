import { readFileSync } from 'node:fs';
import { App, expect, test } from './support/site.ts';

const SAMPLE = JSON.parse(readFileSync('test/sandbox/samples/indexed-db-v1.json', 'utf8'));

/** Writes a saved workspace before the playground first opens. */
async function plant(page, site, stores) {
  await page.goto(`${site.url}icon.svg`);
  await page.evaluate(async (content) => {
    const request = indexedDB.open('tabshell:playground');
    request.onupgradeneeded = () => {
      for (const [name, entries] of Object.entries(content)) {
        const store = request.result.createObjectStore(name);
        for (const [key, value] of entries) store.put(name === 'chunks' ? Uint8Array.from(value) : value, key);
      }
    };
    await new Promise((resolve) => request.addEventListener('success', resolve));
    request.result.close();
  }, stores);
}

const countInodes = (page) =>
  page.evaluate(async () => {
    const settled = (request) =>
      new Promise((resolve) => request.addEventListener('success', () => resolve(request.result)));
    return settled(
      (await settled(indexedDB.open('tabshell:playground'))).transaction('inodes').objectStore('inodes').count(),
    );
  });

test('files, history and the conversation last over a reload', async ({ app, site }) => {
  await app.keys('echo kept > f; ln f twin; chmod 600 f\n');
  await app.ask('hello');
  await expect(app.conversation).toContainText('Connect a model');
  await expect(app.button('New conversation')).toBeVisible();
  await app.open(site.url);
  await expect(app.conversation).toContainText(/hello.*Connect a model/s);
  await app.keys('{ArrowUp}');
  await app.expectScreen(/\$ echo kept > f/);
  expect((await app.exec('echo more >> twin; cat f; stat -c %a f')).stdout).toBe('kept\nmore\n600\n');
  await app.open(site.url);
  expect((await app.exec('cat f')).stdout).toBe('kept\nmore\n');
});

test('a tab that is closed in the middle of writes leaves a whole state', async ({ app, context, site }) => {
  await app.page.evaluate(async () => {
    const write = (n) => window.tabshell.sandbox.exec(`for f in {1..50}; do yes ${n} | head -9999 > $f; done`);
    await write(1);
    void (async () => {
      for (let n = 2; ; n++) await write(n);
    })();
    await new Promise((resolve) => setTimeout(resolve, 700));
  });
  await app.page.close();
  const next = await new App(await context.newPage()).open(site.url);
  expect((await next.exec('cat * | uniq -c')).stdout).toMatch(/^ *499950 \d+\n$/);
});

test('a second tab reads the work, and never overwrites it', async ({ app, context, site }) => {
  await app.exec('echo first > f');
  const second = await new App(await context.newPage()).open(site.url);
  await expect(second.page.locator('.notice')).toContainText('open in another tab');
  expect((await second.exec('cat f; echo second > f')).stdout).toBe('first\n');
  await app.open(site.url);
  expect((await app.exec('cat f')).stdout).toBe('first\n');
});

test('where storage is blocked, the page says so and goes on', async ({ page, site }) => {
  await page.addInitScript(() => {
    IDBFactory.prototype.open = () => {
      throw new DOMException('denied', 'SecurityError');
    };
  });
  const app = await new App(page).open(site.url);
  await expect(page.locator('.notice')).toContainText(/cannot be used.*Download workspace/);
  expect((await app.exec('echo hi > f; cat f')).stdout).toBe('hi\n');
});

test('where storage is full, the page says so and keeps the last whole state', async ({ page, context, site }) => {
  const devtools = await context.newCDPSession(page);
  await devtools.send('Storage.overrideQuotaForOrigin', { origin: new URL(site.url).origin, quotaSize: 1_000_000 });
  const app = await new App(page).open(site.url);
  await app.exec('touch small');
  expect((await app.exec('head -c 9000000 /dev/urandom > big; touch also; ls')).stdout).toBe('also\nbig\nsmall\n');
  await expect(page.locator('.notice')).toContainText(/storage is full.*Download workspace/);
  await app.open(site.url);
  expect((await app.exec('ls')).stdout).toBe('small\n');
});

test('a workspace of format 1 opens whole', async ({ page, site }) => {
  await plant(page, site, SAMPLE);
  const app = await new App(page).open(site.url);
  expect((await app.exec("stat -c '%n %F %a %h' * d/*; xxd -p link")).stdout).toBe(
    'bin regular file 755 2\nd directory 700 2\nlink symbolic link 777 1\npipe fifo 644 1\né regular empty file 644 1\nd/twin regular file 755 2\n00ff0a\n',
  );
  await expect(app.conversation).toContainText(/hello.*largest files/s);
  await app.keys('{ArrowUp}');
  await app.expectScreen(/\$ echo typed$/);
});

for (const [name, stores, message] of [
  ['newer', { ...SAMPLE, meta: [['format', 99]] }, 'format version 99'],
  ['damaged', { ...SAMPLE, chunks: [] }, 'is damaged'],
]) {
  test(`${name} data gives a clear error and is not overwritten`, async ({ page, site }) => {
    await plant(page, site, stores);
    const app = await new App(page).open(site.url);
    await expect(page.locator('.notice')).toContainText(message);
    await app.exec('touch a b c');
    expect(await countInodes(page)).toBe(SAMPLE.inodes.length);
  });
}
