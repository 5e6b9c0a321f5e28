// A visitor of the last release, which is built here from git, comes back after a deploy of this one.
import { execSync } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { App, entryOf, expect, expectSaved, test } from '../e2e/support/site.ts';
import { serveStatic } from '../support/static-server.js';

const RELEASE = 'b75b261';

function buildRelease() {
  const cwd = join(tmpdir(), `tabshell-release-${RELEASE}`);
  if (!existsSync(join(cwd, 'dist/site/sw.js'))) {
    mkdirSync(cwd, { recursive: true });
    execSync(`git archive ${RELEASE} | tar -x -C ${JSON.stringify(cwd)}`);
    execSync('npm ci --ignore-scripts --prefer-offline --no-audit && npx vite build -l error', { cwd });
  }
  return join(cwd, 'dist/site');
}

test.use({ serviceWorkers: 'allow' });

test("the release's visitor gets this build, with their work, settings and saved runtimes", async ({
  page,
  context,
  keep,
}) => {
  const site = await keep(serveStatic(buildRelease(), { prefix: '/some/path/' }));
  const app = await new App(page).open(site.url);
  await page.waitForFunction(() => navigator.serviceWorker.controller);
  await app.button('Analyse a log').click();
  await expect(app.button('New conversation')).toBeVisible();
  await app.keys(
    `printf 'caf\\303\\251\\r\\n' > work.txt; sqlite3 my.db 'create table t(n); insert into t values (7)'; echo typed\n`,
  );
  await app.expectScreen(/\ntyped\n/);
  await app.configure({ 'Allowed URL': 'https://api.example/' });
  const released = await entryOf(page);

  site.deploy('dist/site');
  await app.open(site.url);
  // The release's worker shows its own page once more, while this build's is installed.
  await expect
    .poll(() =>
      page.evaluate(
        async () => Boolean(await caches.match('saved/sqlite')) && !(await navigator.serviceWorker.ready).installing,
      ),
    )
    .toBe(true);
  expect(await entryOf(page)).toBe(released);
  expect((await app.exec('echo still | rev | awk 1 | tee later.txt')).output).toBe('llits\n');
  expect((await app.exec('python3 -c pass')).stderr).toContain('Reload the page');

  await app.open(site.url);
  expect(await entryOf(page)).not.toBe(released);
  await expectSaved(app, /python3: not saved.*sqlite3: saved/);
  await expect
    .poll(() => page.evaluate(() => caches.match('index.html', { ignoreSearch: true }).then((old) => old.text())))
    .not.toContain(released.slice(site.url.length));
  expect((await app.exec('python3 -c "print(1)"; node -p 2', { timeoutMs: 90_000 })).output).toBe('1\n2\n');

  site.close();
  await context.setOffline(true);
  await app.open(site.url);
  expect((await app.exec('cat work.txt later.txt; sqlite3 my.db "select n from t"')).output).toBe('café\r\nllits\n7\n');
  await expect(app.conversation).toContainText('was down from');
  expect(await page.evaluate(() => window.tabshell.sandbox.network.allow)).toEqual(['https://api.example/']);
  await app.keys('history\n');
  await app.expectScreen(/1 {2}printf 'caf/);
});
