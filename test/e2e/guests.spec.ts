import { casesIn } from '../support/cases.ts';
import { serveStatic } from '../support/static-server.js';
import { App, expect, test } from './support/site.ts';

const JQ_CASES = [...casesIn('agent/data').filter(({ script }) => /\bjq\b/.test(script)), ...casesIn('recorded/jq')];

async function expectCases(app, cases) {
  for (const { id, script, stdout, exitCode } of cases) {
    await app.exec('chmod -R u+rwx /workspace; find /workspace /tmp -mindepth 1 -delete');
    const result = await app.exec(script);
    expect
      .soft({ stdout: result.stdout, exitCode: result.exitCode }, `${id}\n${result.stderr}`)
      .toEqual({ stdout, exitCode });
  }
}

test('jq gives the recorded results', ({ app }) => expectCases(app, JQ_CASES));

for (const name of ['python', 'sqlite']) {
  test(`${name} gives the recorded results`, ({ app }) =>
    expectCases(app, [...casesIn(`agent/${name}`), ...casesIn(`recorded/${name}`)]));
}

test('jq works in a browser where WebAssembly cannot wait', async ({ page, site }) => {
  await page.context().route('**/assets/entry-*.js', async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, body: `delete WebAssembly.Suspending;${await response.text()}` });
  });
  const app = await new App(page).open(site.url);
  await expectCases(
    app,
    casesIn('recorded/jq').filter(({ id }) => !id.includes('endless')),
  );
  // Only a guest that takes its input whole prints nothing of an input that has not ended.
  expect(await app.exec('{ echo 1; sleep 9; } | jq .', { timeoutMs: 1000 })).toMatchObject({
    stdout: '',
    exitCode: 124,
  });
});

test('Python works there too, but for child processes', async ({ page, site }) => {
  await page.context().route('**/assets/runtime-frame-*.js', async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, body: (await response.text()).replaceAll('Suspending', 'Absent') });
  });
  const app = await new App(page).open(site.url);
  const { output } =
    await app.exec(`seq 2 | while read n; do python3 -c "import time; time.sleep(0.01); print($n)"; done
    echo 3 | python3 -c 'import os; print(input(), flush=True); os.system("true")' 2>&1 | sed -n '1p;$p'`);
  expect(output).toMatch(/^1\n2\n3\nOSError: .*JavaScript Promise Integration\n$/);
});

test("Python's worker reaches neither a server nor the page's storage", async ({ app, page, keep }) => {
  const server = await keep(
    serveStatic(undefined, { pages: { '/': 'hello' }, headers: { 'access-control-allow-origin': '*' } }),
  );
  const { stderr } = await app.exec(`python3 -c 'import urllib.request as r; r.urlopen("${server.url}")'`);
  expect(stderr).toContain('Python has no network');

  // Python has no bridge to JavaScript. Even with one, it could do no more than its worker can.
  const probe = async (url) => {
    const attempts = [
      () => fetch(url),
      () => indexedDB.open('probe'),
      () => caches.keys(),
      () => navigator.storage.getDirectory(),
    ];
    const outcomes = await Promise.allSettled(attempts.map(async (attempt) => attempt()));
    return outcomes.map(({ status }) => status);
  };
  const isFramed = (worker) => worker.url().startsWith('blob:null');
  expect(await page.workers().find(isFramed).evaluate(probe, server.url)).toEqual(Array(4).fill('rejected'));
  expect(server.requests).toEqual([]);

  const ordinary = page.workers().find((worker) => !isFramed(worker));
  expect(await ordinary.evaluate(probe, server.url)).toEqual(Array(4).fill('fulfilled'));
  expect(server.requests).toEqual(['/']);
});

test('a time-out removes the frame of an endless Python, and the next call works', async ({ app, page }) => {
  await app.exec('python3 -c pass');
  const endless = await app.exec("python3 -c 'print(1)\nwhile True: pass'", { timeoutMs: 1500 });
  expect(endless).toMatchObject({ stdout: '1\n', exitCode: 124 });
  await expect(page.locator('iframe[srcdoc]')).toHaveCount(0);
  expect((await app.exec('python3 -c "print(2)"')).stdout).toBe('2\n');
});

test('Python and sqlite3 talk with a person at the terminal', async ({ app }) => {
  await app.keys('python3 -q{Enter}');
  await app.expectScreen(/>>> $/);
  await app.keys('6 * 7{Enter}');
  await app.expectScreen(/\n42\n>>> $/);
  await app.keys('{Control+d}');
  await app.expectScreen(/\$ $/);
  await app.keys('sqlite3{Enter}');
  await app.expectScreen(/sqlite> $/);
  await app.keys('select 6 * 8;{Enter}');
  await app.expectScreen(/\n48\nsqlite> $/);
});

test('each guest is downloaded only when it is used', async ({ app, site }) => {
  const downloads = () => site.requests.filter((path) => /\.(wasm|zip)$|\/runtime-/.test(path));
  await app.exec('ls | sort | awk 1');
  expect(downloads()).toEqual([]);
  await app.exec('jq -n 1');
  expect(downloads()).toEqual([expect.stringMatching(/jq.*\.wasm$/)]);
});
