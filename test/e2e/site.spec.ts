import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'vite';
import { App, expect, test } from './support/site.ts';

const PACKAGE = `mkdir -p calc tests && touch tests/__init__.py && echo __pycache__ > .gitignore
printf 'def add(a, b):\\n    return a - b\\n' > calc/__init__.py
cat > tests/test_calc.py <<'END'
import unittest
from calc import add

class Add(unittest.TestCase):
    def test_add(self):
        self.assertEqual(add(2, 3), 5)
END
git init -q && git add . && git commit -qm 'Add calc'`;

test('an agent mends a Python package under git, with no isolation and no network', async ({ app, connect }) => {
  const commands = [
    PACKAGE,
    'python3 -m unittest',
    "sed -i 's/a - b/a + b/' calc/__init__.py",
    'python3 -m unittest',
    'git diff',
  ];
  let seen;
  await connect(({ results }) => {
    seen = results;
    return results.length < commands.length
      ? { tool: 'bash', input: { command: commands[results.length], timeout: 90 } }
      : { text: 'Mended.' };
  });
  await app.ask('go');
  await expect(app.conversation).toContainText('Mended.', { timeout: 100_000 });
  expect(await app.page.evaluate(() => crossOriginIsolated)).toBe(false);
  expect(seen[1]).toMatch(/AssertionError: -1 != 5.*FAILED \(failures=1\).*exit code 1/s);
  expect(seen[3]).toMatch(/Ran 1 test.*\nOK\n/s);
  expect(seen[4]).toMatch(
    /^diff --git a\/calc\/__init__.py b\/calc\/__init__.py\nindex .*\n--- .*\n\+\+\+ .*\n@@ -1,2 \+1,2 @@\n def add\(a, b\):\n- {4}return a - b\n\+ {4}return a \+ b\n$/,
  );
});

test("curl reaches only the listed URLs, without the page's cookies", async ({ app, site }) => {
  await app.page.context().addCookies([{ name: 'session', value: 'secret', url: site.url }]);
  const fetchIcon = `curl -sS ${site.url}icon.svg | grep -c '<svg'`;
  expect((await app.exec(fetchIcon)).stderr).toContain('Connection refused');
  await app.configure({ 'Allowed URL': `${site.url}icon.svg` });
  const [request, { stdout }] = await Promise.all([
    app.page.context().waitForEvent('request', (sent) => sent.url().endsWith('/icon.svg')),
    app.exec(fetchIcon),
  ]);
  expect([stdout, await request.headerValue('cookie')]).toEqual(['1\n', null]);
  expect((await app.exec(`curl ${site.url}index.html`)).exitCode).not.toBe(0);
});

test('the dev server serves the playground, isolated, and the widget', async ({ page, keep }) => {
  const server = await keep(createServer({ logLevel: 'error', server: { port: 0 } }));
  await server.listen();
  const [url] = server.resolvedUrls.local;
  const app = await new App(page).open(url);
  expect(await page.evaluate(() => crossOriginIsolated)).toBe(true);
  expect((await app.exec('echo 41 | jq .+1 | gzip | gunzip; git init -q; git status -s')).output).toBe('42\n');
  await page.addScriptTag({ url: `${url}embed.js` });
  expect(await page.evaluate(() => document.body.appendChild(document.createElement('tab-shell')).readdir())).toEqual(
    [],
  );
});

test('a worker that does not load gives a clear error', async ({ page, site }) => {
  await page.route(/\/worker-[^/]*\.js$/, (route) => route.abort());
  await page.goto(site.url);
  await expect(page.getByRole('alert')).toContainText("The sandbox's worker did not start: its script did not load.");
});

test("no chunk imports a worker's own file, which WebKit would run a second time", () => {
  const scripts = readdirSync('dist/site/assets').filter((name) => name.endsWith('.js'));
  const workers = scripts.filter((name) => /^(worker|entry)-/.test(name));
  const importsWorker = (name) => {
    const code = readFileSync(`dist/site/assets/${name}`, 'utf8');
    return workers.some((worker) => code.includes(`"./${worker}"`));
  };
  expect([workers.length, scripts.filter(importsWorker)]).toEqual([2, []]);
});
