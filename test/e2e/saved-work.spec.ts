import { readFileSync } from 'node:fs';
import { App, asksBeforeLeaving, expect, test } from './support/site.ts';

const SAMPLE = JSON.parse(readFileSync('test/sandbox/stores/samples/indexed-db-v1.json', 'utf8'));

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

const badgeOf = (page) => page.locator('.save-state');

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
  // The state of one moment: files of one round, at most one that is half written, then files of the round before.
  const counts = (await next.exec('cat {1..50} | uniq -c')).stdout.trim().split(/\s+/).map(Number);
  const [lines, round, olderLines = 0, olderRound = round - 1, ...rest] = counts;
  expect([olderRound, olderLines % 9999, rest]).toEqual([round - 1, 0, []]);
  expect(lines + olderLines).toBeGreaterThanOrEqual(49 * 9999);
});

test('a commit at the sqlite3 prompt outlives a reload', async ({ page, site }) => {
  const app = await new App(page).open(site.url);
  await app.keys("sqlite3 d.db\ncreate table t(x); insert into t values ('kept'); select count(*) from t;\n");
  await app.expectScreen(/\n1\nsqlite> $/);
  await expect(app.button(/^d\.db$/)).toBeVisible();
  await page.waitForTimeout(1000);
  await app.open(site.url);
  expect((await app.exec('sqlite3 d.db "select * from t"')).stdout).toBe('kept\n');
});

test('a running command is saved and shown, even over a connection that was closed', async ({ page, site }) => {
  await page.addInitScript(() => {
    const { transaction } = IDBDatabase.prototype;
    IDBDatabase.prototype.transaction = function (...args) {
      window.connection = this;
      return transaction.apply(this, args);
    };
    navigator.storage.persist = async () => (window.askedToPersist = true);
  });
  const app = await new App(page).open(site.url);
  await app.exec('echo old > f');
  await app.button(/^f$/).click();
  await page.evaluate(() => window.connection.close());
  await app.keys('echo kept > f; touch new; sleep 600\n');
  await expect(page.getByLabel('Contents of')).toHaveText('kept');
  await expect(app.button(/^new$/)).toBeVisible();
  await expect(badgeOf(page)).toHaveText('saved in this browser');
  expect([await asksBeforeLeaving(page), await page.evaluate(() => window.askedToPersist)]).toEqual([false, true]);

  // A transaction that stays open holds up the next save.
  await page.evaluate(() => {
    const store = window.connection.transaction('meta', 'readwrite').objectStore('meta');
    const hold = () => window.isReleased || store.get('format').addEventListener('success', hold);
    hold();
    void window.tabshell.sandbox.storage.set('note', 1);
  });
  await expect(badgeOf(page)).toHaveText('saving…');
  expect(await asksBeforeLeaving(page)).toBe(true);
  await page.evaluate(() => Object.assign(window, { isReleased: true }) && undefined);
  await expect(badgeOf(page)).toHaveText('saved in this browser');
  await app.open(site.url);
  expect((await app.exec('cat f; ls')).stdout).toBe('kept\nf\nnew\n');

  // The browser empties its storage under the open page.
  const devtools = await page.context().newCDPSession(page);
  await devtools.send('Storage.clearDataForOrigin', { origin: new URL(site.url).origin, storageTypes: 'indexeddb' });
  await app.exec('touch later');
  await app.open(site.url);
  expect((await app.exec('cat f; ls')).stdout).toBe('kept\nf\nlater\nnew\n');
});

test('a second tab waits, and takes over with the work of both', async ({ app, context, site }) => {
  await app.exec('mkdir d gone; for f in both theirs ours removed d/x gone/x; do echo old > $f; done');
  const second = await new App(await context.newPage()).open(site.url);
  await expect(second.page.locator('.notice')).toContainText('open in another tab');
  await expect(badgeOf(second.page)).toHaveText('not saved');
  expect(await asksBeforeLeaving(second.page)).toBe(false);
  await second.exec('echo 2 | tee both ours gone/new; echo same > same');
  expect(await asksBeforeLeaving(second.page)).toBe(true);
  await app.exec('echo 1 | tee both theirs; echo same > same; rm -r removed gone; mv d e; ln theirs twin; ln -s e l');
  const checkpoint = await app.page.evaluate(async () => {
    const { sandbox } = window.tabshell;
    const before = await sandbox.checkpoint();
    await sandbox.exec('chmod 500 e', { author: 'first tab' });
    return before;
  });
  await app.ask('hello');
  await expect(app.conversation).toContainText('Connect a model');
  await expect(app.button('New conversation')).toBeEnabled();
  await expect(badgeOf(app.page)).toHaveText('saved in this browser');
  await app.page.close();

  await expect(badgeOf(second.page)).toHaveText('saved in this browser');
  await expect(second.page.locator('.notice')).toContainText('kept as /workspace/both.this-tab.');
  await expect(second.conversation).toContainText('Connect a model');
  await second.exec('echo later >> twin');
  await second.open(site.url);
  await expect(
    second.page.evaluate((from) => window.tabshell.sandbox.undo(from, { authors: ['first tab'] }), checkpoint),
  ).rejects.toThrow(/no longer kept/);
  expect((await second.exec('grep -r . | sort; stat -c %a e; readlink l')).stdout.split('\n')).toEqual([
    ...['both.this-tab:2', 'both:1', 'e/x:old', 'gone/new:2', 'ours:2', 'same:same'],
    ...['theirs:1', 'theirs:later', 'twin:1', 'twin:later', '500', 'e', ''],
  ]);
});

test('a take-over keeps both conversations', async ({ app, context, site }) => {
  const second = await new App(await context.newPage()).open(site.url);
  await app.exec('touch first');
  for (const [tab, prompt] of [
    [second, 'from the second'],
    [app, 'from the first'],
  ]) {
    await tab.ask(prompt);
    await expect(tab.conversation).toContainText('Connect a model');
    await expect(tab.button('New conversation')).toBeEnabled();
  }
  await expect(badgeOf(app.page)).toHaveText('saved in this browser');
  await app.page.close();
  await expect(second.page.locator('.notice').last()).toContainText('among the earlier ones');
  await expect(second.conversation).toContainText('from the second');
  expect((await second.exec('ls')).stdout).toBe('first\n');
  await second.open(site.url);
  await second.button('New conversation').click();
  await expect(second.button('from the first').first()).toBeVisible();
  expect((await second.exec('ls')).stdout).toBe('first\n');
});

test('tabs share their settings, and the offline file leaves them alone', async ({ app, context, site }) => {
  const stored = () => app.page.evaluate(() => JSON.parse(localStorage['tabshell:settings']));
  const second = await new App(await context.newPage()).open(site.url);
  await second.button('Settings').click();
  await app.configure({ Provider: 'anthropic', 'API key': 'secret-key', 'Remember the key': true, 'Ask before': true });
  await second.page.getByLabel('Allowed URL prefixes').fill('http://localhost:1/');
  await second.page.getByRole('button', { name: 'Save', exact: true }).click();
  await second.button('Use the dark theme').click();
  await expect(app.page.locator('html')).toHaveAttribute('data-theme', 'dark');
  const expected = { approval: true, key: 'secret-key', theme: 'dark', network: ['http://localhost:1/'] };
  expect(await stored()).toMatchObject(expected);
  await second.open(`${site.url}tabshell-offline.html`);
  await second.button('Use the light theme').click();
  await second.button('Settings').click();
  await expect(second.page.getByRole('dialog').getByLabel(/^API key/)).toHaveValue('');
  expect(await stored()).toMatchObject(expected);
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
  await devtools.send('Storage.overrideQuotaForOrigin', { origin: new URL(site.url).origin, quotaSize: 5_000_000 });
  const app = await new App(page).open(site.url);
  await app.exec('touch small');
  // In one step, so that no save can come between the two files.
  const overfill = () =>
    page.evaluate(() => {
      const content = Uint8Array.from({ length: 7_000_000 }, () => Math.random() * 256);
      return window.tabshell.sandbox.fs.writeFiles([
        { path: 'big', content },
        { path: 'also', content: '' },
      ]);
    });
  await overfill();
  expect((await app.exec('ls')).stdout).toBe('also\nbig\nsmall\n');
  await expect(page.locator('.notice')).toContainText(/storage is full.*Download workspace/);
  await app.open(site.url);
  expect((await app.exec('ls')).stdout).toBe('small\n');

  // Saving starts again when there is room.
  await overfill();
  await expect(badgeOf(page)).toHaveText('not saved');
  expect(await asksBeforeLeaving(page)).toBe(true);
  await app.exec('rm big');
  await expect(badgeOf(page)).toHaveText('saved in this browser');
  await expect(page.locator('.notice')).toHaveCount(0);
  await app.open(site.url);
  expect((await app.exec('ls')).stdout).toBe('also\nsmall\n');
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
