import { statSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { build } from 'vite';
import { App, entryOf, expect, expectSaved, test } from './support/site.ts';

const TOOLS = `echo '{"a":1}' | jq .a | awk '{ print $1 + 1 }' | gzip | gunzip; git init -q r && git -C r status -sb`;
const GUESTS = `python3 -c 'print(1)'; sqlite3 :memory: 'select 2'; node -p 3`;

test.describe('the installed site', () => {
  test.use({ serviceWorkers: 'allow' });

  test('follows a deploy, keeps work and what was saved, and loads with the network cut', async ({
    app,
    site,
    context,
  }, testInfo) => {
    const { page } = app;
    const next = testInfo.outputPath('next');
    const rolldownOptions = { output: { hashCharacters: 'hex' } };
    const building = build({
      logLevel: 'error',
      build: { outDir: next, rolldownOptions },
      worker: { rolldownOptions },
    });
    await app.exec('echo kept > work.txt; sqlite3 :memory: "select 1"');
    await expectSaved(app, /sqlite3: saved/);
    const { errors, data } = await (await context.newCDPSession(page)).send('Page.getAppManifest');
    expect([errors, JSON.parse(data).display]).toEqual([[], 'standalone']);
    expect(site.requests.filter((path) => /\/runtime-(?!sqlite)/.test(path) || !path.startsWith('/some/path'))).toEqual(
      [],
    );

    await building;
    site.deploy(next);
    const later = await new App(await context.newPage()).open(site.url);
    expect(await entryOf(later.page)).not.toBe(await entryOf(page));
    await expect(page.getByText('There is a new version')).toBeVisible();
    await later.page.close();
    expect((await app.exec(TOOLS)).output).toMatch(/^2\n## No commits yet/);
    expect((await app.exec('python3 -c pass')).stderr).toMatch(/has been updated.*Reload the page/);
    await expect(page.getByText('saved in this browser')).toBeVisible();
    await Promise.all([page.waitForEvent('load'), app.button('Reload').click()]);
    await expectSaved(app, /python3: not saved.*sqlite3: saved/);
    await expect.poll(() => page.evaluate(async () => (await caches.keys()).length)).toBe(1);

    await app.button('Settings').click();
    await expect(page.getByRole('link', { name: 'with python3' })).toHaveAttribute(
      'href',
      'tabshell-offline-full.html',
    );
    site.close();
    await context.setOffline(true);
    await app.button('Save the rest').click();
    await expect(page.getByRole('dialog')).toContainText('Saving failed');
    await app.open(`${site.url}?ref=x`);
    await app.open(site.url.slice(0, -1));
    expect((await app.exec('cat work.txt; sqlite3 :memory: "select 2"; jq -n 3 | rev')).output).toBe('kept\n2\n3\n');
    for (const command of ['python3 -c pass', 'node -p 1'])
      expect((await app.exec(command)).stderr).toContain('not saved for offline use');
  });

  test('saves the guests too, with one click', async ({ app, site }) => {
    await app.button('Settings').click();
    await app.button('for offline use').click();
    await expect(app.page.getByLabel('Saved for offline use')).not.toContainText('not saved');
    site.close();
    await app.page.context().setOffline(true);
    await app.open(site.url);
    expect((await app.exec(GUESTS, { timeoutMs: 90_000 })).stdout).toBe('1\n2\n3\n');
    await app.button('Analyse a log').click();
    await expect(app.conversation).toContainText('was down from');
  });
});

test('the full single file runs the guests from file://', async ({ page }) => {
  const app = await new App(page).open(pathToFileURL('dist/site/tabshell-offline-full.html').href);
  expect((await app.exec(GUESTS, { timeoutMs: 90_000 })).output).toBe('1\n2\n3\n');
});

test('the single file runs from file://, and stores no key', async ({ page }) => {
  const requests = [];
  page.on('request', (request) => requests.push(request.url()));
  const app = await new App(page).open(pathToFileURL('dist/site/tabshell-offline.html').href);
  expect(statSync('dist/site/tabshell-offline.html').size).toBeLessThan(8e6);
  await app.expectScreen(/leaves out python3 and sqlite3/);
  expect((await app.exec(TOOLS)).output).toMatch(/^2\n## No commits yet/);
  const { stdout, stderr } = await app.exec(`${GUESTS}; node -p 'String(child_process.execSync("printf 4"))'`);
  expect([stdout, stderr.match(/command not found/g).length]).toEqual(['3\n4\n', 2]);
  expect(await page.evaluate(() => window.tabshell.sandbox.programs.join(' '))).not.toMatch(/python|sqlite/);
  await app.button('Fix a failing test').click();
  await expect(app.conversation).toContainText('all 3 tests pass');
  await app.configure({ Provider: 'anthropic', 'API key': 'secret-key' });
  expect(await page.evaluate(() => JSON.stringify(localStorage))).toMatch(/anthropic(?!.*secret-key)/);
  expect(requests.filter((url) => !/^(blob|data):/.test(url))).toHaveLength(1);
});

test('the playground takes typing before the AI SDK, the editor or a guest has loaded', async ({ app, site }) => {
  await app.keys('echo typed\n');
  await app.expectScreen(/\ntyped\n/);
  const scripts = await Promise.all(
    site.requests
      .filter((path) => path.endsWith('.js'))
      .map(async (path) => (await fetch(new URL(path, site.url))).text()),
  );
  expect(scripts.filter((code) => /AI_APICallError|cm-gutters/.test(code))).toEqual([]);
  expect(site.requests.filter((path) => /\.wasm$|runtime-/.test(path))).toEqual([]);
  await app.button('Settings').click();
  await expect(app.page.getByRole('dialog')).toContainText('Nothing is saved for offline use');
});
