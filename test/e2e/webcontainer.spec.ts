// The real client package against a stand-in on localhost. Nothing here reaches the hosted service.

import { ISOLATION, serveStatic } from '../support/static-server.js';
import { App, test as base, expect } from './support/site.ts';
import { startWebContainer } from './support/webcontainer.ts';

const IS_REAL = `node -p '"openssl" in process.versions'`;

const test = base.extend({
  open: ({ page, keep }, use) =>
    use(async ({ frame, headers = ISOLATION, stored = { webContainerAgreed: true } } = {}) => {
      const [container, site] = await Promise.all([
        keep(startWebContainer(frame)),
        keep(serveStatic('dist/site', { headers })),
      ]);
      await page.context().route(
        ({ hostname }) => hostname !== 'localhost',
        (route) => route.abort(),
      );
      await page.addInitScript((url) => Object.assign(globalThis, { WEBCONTAINER_API_IFRAME_URL: url }), container.url);
      await page.addInitScript((settings) => {
        if (window === top) localStorage['tabshell:settings'] ??= JSON.stringify(settings);
      }, stored);
      return Object.assign(await new App(page).open(site.url), { container });
    }),
});

const runtimeFrame = (page) => page.frame({ url: /headless/ });
const stateOf = (page) => page.evaluate(() => window.tabshell.webcontainer.state);
const programsOf = (page) => page.evaluate(() => window.tabshell.sandbox.programs);

async function expectOutput(app, script, output) {
  expect((await app.exec(script)).output, script).toBe(output);
}

test('it boots only once the person has agreed, and they are asked once', async ({ open, page }, testInfo) => {
  // The release stored this for everyone, so it is no consent.
  const app = await open({ stored: { webContainer: true } });
  const question = page.locator('.notice', { hasText: 'its programs can use the network' });
  await expectOutput(app, 'echo {} > package.json; node -p 1', '1\n');
  expect(await question.count()).toBe(0);
  await app.exec(`node -e 'http2.connect()'`);
  await expect(question).toBeVisible();
  await page.screenshot({ path: testInfo.outputPath('question.png') });
  await app.button('Keep node local').click();
  await app.open(page.url());
  expect((await app.exec('npm publish')).stderr).toContain('needs WebContainer');
  expect([await question.count(), app.container.boots()]).toEqual([0, 0]);
  await app.button('node: local').click();
  await app.button('Use WebContainer').click();
  await expect(page.getByText('node network: on')).toBeVisible();
  await app.open(page.url());
  await expectOutput(app, IS_REAL, 'true\n');
  expect([await question.count(), app.container.boots()]).toEqual([0, 1]);
});

test('programs are ordinary commands', async ({ open, page }) => {
  const app = await open();
  await app.exec('ls');
  expect([await stateOf(page), app.container.boots()]).toEqual(['idle', 0]);
  await expectOutput(app, `echo x | node -e 'process.stdin.pipe(process.stdout)' | wc -c; ${IS_REAL}`, '2\ntrue\n');
  await expect(page.getByText('node: WebContainer')).toBeVisible();
  expect(await app.exec(`node -e 'console.log("a\\r\\né"); console.error("b"); process.exitCode = 7'`)).toMatchObject({
    stdout: 'a\r\né\n',
    stderr: 'b\n',
    exitCode: 7,
  });
  await expectOutput(
    app,
    `head -c 3000000 /dev/urandom > /tmp/r; node -e 'process.stdin.pipe(process.stdout)' < /tmp/r | cmp - /tmp/r && echo same`,
    'same\n',
  );
  await expectOutput(
    app,
    `echo hi | node -p 'fs.readFileSync("/dev/stdin", "utf8").length'; echo 'console.log(1)' | node`,
    '3\n1\n',
  );
  await expectOutput(app, `printf 'a\\nb\\n' | while read -r x; do X=$x node -p process.env.X; done`, 'a\nb\n');
  await expectOutput(app, `node -e 'setInterval(() => console.log("y"), 1)' | head -1`, 'y\n');
  await expectOutput(app, `echo 'console.log(2)' > /tmp/s.js; node /tmp/s.js`, '2\n');
  expect((await app.exec('cd ~; node -p 1')).stderr).toContain('sees only /workspace and /tmp');
  expect(await app.exec(`node -e 'for (;;);'`, { timeoutMs: 1000 })).toMatchObject({ exitCode: 124 });

  await app.keys(`node -e 'process.stdin.on("data", (d) => console.log("got", 6 * d))'{Enter}`);
  await app.keys('7{Enter}');
  await app.expectScreen(/got 42/);
  await app.keys('{Control+c}');
  await app.expectScreen(/\$ $/);
  expect(app.container.boots()).toBe(1);
});

test('files go both ways, and no edit is lost', async ({ open }) => {
  const app = await open();
  await app.exec(
    `mkdir -p w/d/e w/swap; cd w; printf '\\0\\377\\r\\n' > 'd/é b'; echo 1 > gone; ln -s d l; touch x; chmod +x x`,
  );
  const edit = `fs.writeFileSync("out", fs.readFileSync("l/é b").reverse()); fs.rmSync("gone"); fs.rmdirSync("d/e");
    fs.rmdirSync("swap"); fs.writeFileSync("swap", "file"); fs.symlinkSync("out", "m"); console.log(fs.statSync("x").mode & 0o777)`;
  await expectOutput(
    app,
    `cd w; node -e '${edit}'; od -An -tx1 m; cat swap; ls . d`,
    '493\n 0a 0d ff 00\nfile.:\nd\nl\nm\nout\nswap\nx\n\nd:\né b\n',
  );
  await expectOutput(
    app,
    `cd w; mv d n; rm l m out swap; node -p 'fs.readdirSync(".", { recursive: true }).sort().join()'`,
    'n,n/é b,x\n',
  );
  await expectOutput(
    app,
    `cd w; node -e 'fs.writeFileSync("told", "there"); console.log("told"); setTimeout(() => {}, 1500)' | { read -r f; cat $f; }`,
    'there',
  );

  const undone = await app.page.evaluate(async () => {
    const { sandbox } = window.tabshell;
    const mark = await sandbox.checkpoint();
    await sandbox.exec(`node -e 'fs.writeFileSync("by-bot", "")'`, { author: 'bot' });
    await sandbox.exec(`node -e 'fs.writeFileSync("by-person", "")'`);
    return sandbox.undo(mark, { authors: ['bot'] });
  });
  expect(undone.changes).toMatchObject([{ path: '/workspace/by-bot', kind: 'removed' }]);
  await expectOutput(app, `node -p 'fs.readdirSync(".").join()'`, 'by-person,w\n');

  // Each side rewrites the file far more often than they exchange files, so both have changed it in some round.
  const writer =
    'const t = setInterval(() => fs.existsSync("stop") ? clearInterval(t) : fs.writeFileSync("f", "theirs " + Date.now()), 2)';
  const { stderr } = await app.exec(
    `mkdir c; cd c; node -e '${writer}' & until [ -e f.webcontainer ]; do echo ours $((++n)) > f; sleep 0.01; done; touch stop; wait`,
  );
  expect(stderr).toContain(
    '/workspace/c/f: changed both here and in WebContainer, whose version is now /workspace/c/f.webcontainer',
  );
  expect((await app.exec('cat c/f.webcontainer*')).stdout).toContain('theirs');
});

test('node_modules shows as a mount', async ({ open, page }) => {
  const app = await open();
  await app.exec(`mkdir /tmp/greet; cd /tmp/greet; echo '{"name":"greet","version":"1.0.0","bin":"cli.js"}' > package.json
    printf '#!/usr/bin/env node\\nconsole.log("hello", process.argv[2])\\n' > cli.js`);
  const installed = await app.exec('npm init -y && npm install --install-links /tmp/greet', { timeoutMs: 90_000 });
  expect(installed, installed.output).toMatchObject({ exitCode: 0 });
  await expectOutput(
    app,
    'greet a; node_modules/.bin/greet b; npx greet c; grep -c greet package.json',
    'hello a\nhello b\nhello c\n1\n',
  );
  await expectOutput(
    app,
    'rmdir * 2>&-; ls node_modules/.bin; cd node_modules/greet; jq -r .version package.json',
    'greet\n1.0.0\n',
  );
  expect(await programsOf(page)).toEqual(expect.arrayContaining(['greet', 'pnpm', 'yarn']));
  await expectOutput(
    app,
    `ls -A node_modules; echo node_modules/* */package.json; python3 -c 'import os; print(os.listdir("node_modules/.bin"))'
    for p in greet absent @scope/x .bin/greet .bin/absent .package-lock.json; do [[ -e node_modules/$p ]]; echo -n $?; done`,
    ".bin\n.package-lock.json\ngreet\nnode_modules/greet */package.json\n['greet']\n011010",
  );
  await expectOutput(
    app,
    `find . -name cli.js; grep -rl hello node_modules; python3 -c 'print(len(open("node_modules/greet/cli.js").readlines()))'`,
    './node_modules/greet/cli.js\nnode_modules/greet/cli.js\n2\n',
  );
  expect((await app.exec('echo > node_modules/x')).stderr).toContain('Read-only file system');
  for (const name of ['node_modules', 'greet']) await page.getByRole('button', { name, exact: true }).click();
  await expect(page.getByLabel('Files', { exact: true })).toContainText('cli.js');
  await expectOutput(
    app,
    `rm node_modules/greet/cli.js; node -p 'fs.readdirSync("node_modules/greet") + ""'`,
    'package.json\n',
  );
  await expectOutput(app, `rm -rf node_modules; node -p 'fs.existsSync("node_modules")'; command -v greet`, 'false\n');
});

test('what the sandbox shows of node_modules goes with the container', async ({ open, page }) => {
  const app = await open();
  const install = `node -e 'fs.mkdirSync("node_modules/@a/b", { recursive: true })'; echo node_modules/*/*`;
  await expectOutput(app, install, 'node_modules/@a/b\n');
  await app.open(page.url());
  await expectOutput(app, `ls; ${install}`, 'node_modules/@a/b\n');
  await app.configure({ 'Run node and npm in WebContainer': false });
  await expect.poll(async () => (await app.exec('ls')).output).toBe('');
});

test('a server is announced, shown and killed', async ({ open, page }) => {
  const app = await open();
  await app.exec(`echo one > page.txt; echo '{"scripts":{"dev":"node server.js"}}' > package.json; cat > server.js <<'EOF'
const fs = require('fs');
const headers = { 'content-type': 'text/html', 'cross-origin-embedder-policy': 'require-corp', 'cross-origin-resource-policy': 'cross-origin' };
require('http').createServer((request, response) => {
  fs.writeFileSync('visited', 'yes');
  response.writeHead(200, headers).end(fs.readFileSync('page.txt'));
}).listen(0, '127.0.0.1');
EOF`);
  await app.keys('npm run dev > log &{Enter}');
  const frame = page.getByTitle('Preview of the server');
  await expect(frame.contentFrame().getByText('one')).toBeVisible();
  const url = await frame.getAttribute('src');
  const get = () =>
    fetch(url).then(
      (response) => response.text(),
      () => 'closed',
    );
  await expect.poll(async () => (await app.exec('cat visited')).stdout).toBe('yes');
  await app.exec('echo two > page.txt');
  await expect.poll(get).toBe('two\n');
  expect((await app.exec('ps aux')).stdout).toContain('npm run dev');
  await app.keys('kill %1{Enter}');
  await expect.poll(get).toBe('closed');
  await expect(frame).toBeHidden();
  await app.keys('node server.js{Enter}');
  await expect(frame).toBeVisible();
  await app.configure({ 'Run node and npm in WebContainer': false });
  await expect(frame).toBeHidden();
});

test('it outlives the worker, and can be detached and attached again', async ({ open, page }) => {
  const app = await open();
  await expectOutput(app, `node -e 'fs.writeFileSync("a", "1")'`, '');
  await page.evaluate(() => window.tabshell.sandbox.host.link.end('a test ended it'));
  await expectOutput(
    app,
    `echo 2 >> a; node -p 'fs.readFileSync("a", "utf8").trim()'; ${IS_REAL}; ls a*`,
    '12\ntrue\na\n',
  );
  const running = app.exec(`node -e 'fs.writeFileSync("up", ""); setInterval(() => {}, 1000)'`);
  await app.exec('until [ -e up ]; do sleep 0.05; done');
  await app.configure({ 'Run node and npm in WebContainer': false });
  expect(await running).toMatchObject({ exitCode: 1, stderr: 'node: WebContainer was detached\n' });
  await expectOutput(app, `${IS_REAL}; command -v yarn`, 'false\n');
  expect(await programsOf(page)).not.toContain('yarn');
  await app.configure({ 'Run node and npm in WebContainer': true });
  await expectOutput(app, `node -p 'fs.readFileSync("a", "utf8").trim()'; ${IS_REAL}`, '12\ntrue\n');
});

const FAILURES = {
  'no isolation': { headers: {}, cause: 'this page is not cross-origin isolated' },
  'no network': {
    cause: 'the browser is offline',
    prepare: (page) => page.evaluate(() => Object.defineProperty(navigator, 'onLine', { value: false })),
  },
  'a frame that the page forbids': {
    headers: { ...ISOLATION, 'content-security-policy': "frame-src 'self'" },
    cause: 'Content-Security-Policy blocks its frame',
  },
  'a frame that is refused': { frame: 'refused', waits: true, cause: 'its frame is blocked or unreachable' },
  'a boot past its deadline': { frame: 'stuck', waits: true, cause: 'it did not start within 20 s' },
  'an error of the runtime': {
    cause: 'it has failed (out of luck)',
    async prepare(page) {
      await page.evaluate(() => window.tabshell.webcontainer.boot());
      await runtimeFrame(page).evaluate(() => window.failRuntime('out of luck'));
      await expect.poll(() => stateOf(page)).toBe('unavailable');
    },
  },
  'a crash': {
    cause: 'the process that copies its files ended',
    async prepare(page, { container }) {
      await page.evaluate(() => window.tabshell.webcontainer.boot());
      container.crash();
      await expect.poll(() => stateOf(page)).toBe('unavailable');
    },
  },
};

for (const [title, { cause, prepare, waits, ...setting }] of Object.entries(FAILURES)) {
  test(`${title} gives one message, and node runs locally`, async ({ open, page }) => {
    if (waits) await page.clock.install();
    const app = await open(setting);
    await prepare?.(page, app);
    const running = app.exec(`echo x | node -p 'fs.readFileSync(0).length'; ${IS_REAL}; command -v yarn`, {
      timeoutMs: 100_000,
    });
    if (waits) {
      await expect(page.getByText('Starting WebContainer…')).toBeVisible();
      await expect(page.locator('iframe[src*=headless]')).toBeAttached();
      if (setting.frame === 'stuck') await expect.poll(app.container.boots).toBe(1);
      await page.clock.fastForward(20_000);
    }
    const { stdout, stderr } = await running;
    expect(stdout).toBe('2\nfalse\n');
    expect(stderr.trimEnd().split('\n')).toEqual([expect.stringContaining(cause)]);
    expect(await stateOf(page)).toBe('unavailable');
    expect(await programsOf(page)).not.toContain('yarn');
    await expect(page.getByText('node: local')).toBeVisible();
  });
}

test('a boot that ends late is used, and a container that then falls silent is given up', async ({ open, page }) => {
  await page.clock.install();
  const app = await open({ frame: 'stuck' });
  const first = app.exec(IS_REAL, { timeoutMs: 100_000 });
  await expect.poll(app.container.boots).toBe(1);
  await page.clock.fastForward(20_000);
  expect((await first).stdout).toBe('false\n');
  await runtimeFrame(page).evaluate(() => window.finishBoot());
  await expect.poll(() => stateOf(page)).toBe('ready');
  await expectOutput(app, IS_REAL, 'true\n');

  await runtimeFrame(page).evaluate(() => window.fallSilent());
  const last = app.exec(IS_REAL, { timeoutMs: 100_000 });
  await expect.poll(() => runtimeFrame(page).evaluate(() => window.unanswered)).toBeGreaterThan(0);
  await page.clock.fastForward(21_000);
  expect(await last).toMatchObject({ stdout: 'false\n', stderr: expect.stringContaining('has not answered for 20 s') });
  expect(await stateOf(page)).toBe('unavailable');
});

test('the local node holds in a browser', async ({ app }) => {
  await app.configure({ 'Run node and npm in WebContainer': false });
  expect((await app.exec(`node -e '(function f() { f() })()'`)).stderr).toContain('Maximum call stack size exceeded');
  expect(await app.exec(`node -e '(async () => { throw new Error("lost") })()'`)).toMatchObject({ exitCode: 1 });
  await expectOutput(app, `yes | node -e 'process.stdin.once("data", () => process.exit(3))'; echo $?`, '3\n');
  await expectOutput(app, `printf 'a\\nb\\n' | while read -r x; do node -p "'$x'"; done`, 'a\nb\n');
  await expectOutput(app, `node -e 'child_process.exec("echo hi", (_, out) => process.stdout.write(out))'`, 'hi\n');
  const sharing = `fs.readSync(0, Buffer.alloc(2)); child_process.spawn("sh", ["-c", "read x; echo child $x"], { stdio: "inherit" })
    .on("exit", () => process.stdout.write(fs.readFileSync(0)))`;
  await expectOutput(app, `seq 3 | node -e '${sharing}'`, 'child 2\n3\n');
  await expectOutput(app, `echo 'const n: number = 1e3; console.log(n.toLocaleString())' > a.ts; node a.ts`, '1,000\n');
});
