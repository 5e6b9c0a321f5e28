import { pathToFileURL } from 'node:url';
import { App, expect, test } from './support/site.ts';

const TOOLS = `echo '{"a":1}' | jq .a | awk '{ print $1 + 1 }' | gzip | gunzip; git init -q r && git -C r status -sb`;
const RUNTIMES = `python3 -c 'print(1)'; sqlite3 :memory: 'select 2'; node -p 3`;

test.describe('the installed site', () => {
  test.use({ serviceWorkers: 'allow' });

  async function cutNetwork(app, site) {
    site.close();
    await app.page.context().setOffline(true);
    await app.open(site.url);
  }

  test('loads with the network cut, with every command but the large runtimes', async ({ app, site }) => {
    await app.page.waitForFunction(() => navigator.serviceWorker.controller);
    const { errors, data } = await (await app.page.context().newCDPSession(app.page)).send('Page.getAppManifest');
    expect([errors, JSON.parse(data).display]).toEqual([[], 'standalone']);
    expect(site.requests.filter((path) => path.includes('/runtime-') || !path.startsWith('/some/path/'))).toEqual([]);
    await cutNetwork(app, site);
    expect((await app.exec(TOOLS)).output).toMatch(/^2\n## No commits yet/);
    expect(await app.exec('python3 -c pass')).toMatchObject({
      exitCode: 126,
      stderr: expect.stringContaining('python'),
    });
    await app.button('Analyse a log').click();
    await expect(app.conversation).toContainText('was down from');
  });

  test('saves the runtimes too, with one click', async ({ app, site }) => {
    await app.page.waitForFunction(() => navigator.serviceWorker.controller);
    await app.button('Settings').click();
    await app.button('for offline use').click();
    await expect(app.page.getByRole('dialog')).toContainText('now work offline');
    await cutNetwork(app, site);
    expect((await app.exec(RUNTIMES, { timeoutMs: 90_000 })).stdout).toBe('1\n2\n3\n');
  });
});

test('the single file runs from file://, and stores no key', async ({ page }) => {
  const requests = [];
  page.on('request', (request) => requests.push(request.url()));
  const app = await new App(page).open(pathToFileURL('dist/site/tabshell-offline.html').href);
  await app.expectScreen(/leaves out python3 and sqlite3/);
  expect((await app.exec(TOOLS)).output).toMatch(/^2\n## No commits yet/);
  const { stdout, stderr } = await app.exec(`${RUNTIMES}; node -p 'String(child_process.execSync("printf 4"))'`);
  expect([stdout, stderr.match(/not part of this build/g).length]).toEqual(['3\n4\n', 2]);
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
});
