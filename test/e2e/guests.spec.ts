import { casesIn } from '../cases/files.js';
import { wheel } from '../support/package-index.ts';
import { serveStatic } from '../support/static-server.js';
import { App, expect, test } from './support/site.ts';

async function expectCases(app, cases) {
  for (const { file, title, script, stdout, exitCode } of cases) {
    await app.exec('chmod -R u+rwx /workspace; find /workspace /tmp -mindepth 1 -delete; rm -f ~/.sqliterc');
    const result = await app.exec(script);
    expect
      .soft({ stdout: result.stdout, exitCode: result.exitCode }, `${file}: ${title}\n${result.stderr}`)
      .toEqual({ stdout, exitCode });
  }
}

test('jq gives the recorded results', ({ app }) =>
  expectCases(app, casesIn('test/cases/agent/jq.cases', 'test/guests/jq')));

test('xz, bzip2 and zstd give the recorded results', ({ app }) =>
  expectCases(app, casesIn('test/commands/compression')));

const THREADS = 'test/guests/python/suspending-threads.cases';

for (const name of ['python', 'sqlite']) {
  test(`${name} gives the recorded results`, ({ app }) =>
    expectCases(
      app,
      casesIn(`test/cases/agent/${name}.cases`, `test/guests/${name}`).filter(({ file }) => file !== THREADS),
    ));
}

test("Python's threads take turns", ({ app }) => expectCases(app, casesIn(THREADS)));

test('guests are processes', ({ app }) => expectCases(app, casesIn('test/guests/system')));

test('without JSPI, plain scripts run, and what needs waiting fails by name', async ({ page, site }) => {
  await page.context().route('**/assets/start-*.js', async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, body: `delete WebAssembly.Suspending;${await response.text()}` });
  });
  const app = await new App(page).open(site.url);
  await expectCases(app, [
    ...casesIn('test/guests/jq').filter(({ title }) => !title.includes('endless')),
    ...casesIn('test/cases/agent/sqlite.cases'),
  ]);

  const plain = await app.exec(`seq 2 | while read n; do python3 -c "import time; time.sleep(0.01); print($n)"; done
    { sleep 1; echo late; } | python3 -c 'print("first", flush=True); print(input()); open("f", "w").write("kept")'; cat f
    python3 -c 'import sqlite3; c = sqlite3.connect("p.db"); c.execute("pragma journal_mode=wal"); c.executescript("create table t(x); insert into t values (7)")'
    sqlite3 p.db 'select * from t'`);
  expect(plain.output).toBe('1\n2\nfirst\nlate\nkept7\n');

  const { file, bytes } = wheel('base', '1.0');
  const installed = await app.exec(`base64 -d <<< ${Buffer.from(bytes).toString('base64')} > ${file}
    pip install -q --no-index --find-links . base && python3 -c 'import base; print(base.VERSION)'`);
  expect(installed.output).toBe('1.0\n');

  for (const [source, purpose] of [
    ['import os; os.system("true")', 'running a program'],
    ['import fcntl; fcntl.flock(open("f"), fcntl.LOCK_EX)', 'taking a lock'],
    ['import socket; socket.socket()', 'using a socket'],
  ]) {
    const { stderr, exitCode } = await app.exec(`python3 -c '${source}'`);
    expect(stderr).toMatch(new RegExp(`${purpose}.* needs waiting.*JavaScript Promise Integration`));
    expect(exitCode).toBe(1);
  }

  // The view is older than another process's change, so the kernel must stop the program before its next effect.
  const race = (change, source) =>
    app.exec(`rm -f after; python3 -c 'import os, sqlite3, time; print(flush=True); time.sleep(3); ${source}; open("after", "w")' |
      { read; ${change}; }; echo "\${PIPESTATUS[0]}"; ls after`);
  const [directory, database] = [
    await race('mkdir d', 'os.mkdir("d")'),
    await race('printf x >> p.db', 'sqlite3.connect("p.db").executescript("insert into t values (8)")'),
  ];
  expect(directory).toMatchObject({ stdout: '1\n', stderr: expect.stringContaining('d: File exists; stopped') });
  expect(database).toMatchObject({
    stdout: '1\n',
    stderr: expect.stringContaining('another process is using the same database'),
  });
});

test("a guest's localhost is not the user's machine", async ({ app, keep }) => {
  const server = await keep(
    serveStatic(undefined, { pages: { '/': 'hello' }, headers: { 'access-control-allow-origin': '*' } }),
  );
  const { stderr } = await app.exec(`python3 -c 'import urllib.request as r; r.urlopen("${server.url}")'`);
  expect(stderr).toContain('Connection refused');
  expect(server.requests).toEqual([]);
});

test('Python and sqlite3 talk with a person at the terminal', async ({ app }) => {
  await app.keys('python3 -q{Enter}');
  await app.expectScreen(/>>> $/);
  await app.keys('6 * 7{Enter}');
  await app.expectScreen(/\n42\n>>> $/);
  await app.keys('{ArrowUp}{ArrowLeft}1{Home}-{Enter}');
  await app.expectScreen(/\n>>> -6 \* 17\n-102\n>>> $/);
  await app.page.evaluate(() => window.tabshell.xterm.paste('def twice(n):\n    m = n * 2\n    return m\n'));
  await app.keys('{Enter}');
  await app.expectScreen(/return m\n(\.\.\. *\n)*>>> $/);
  await app.keys('import getpass; twice(len(getpass.getpass())){Enter}');
  await app.expectScreen(/Password: $/);
  await app.keys('hunter2{Enter}');
  await app.expectScreen(/Password: *\n14\n>>> $/);
  expect(await app.screen()).not.toMatch(/hunter2|warning|\^\[/i);
  await app.keys('half a line{Control+c}');
  await app.expectScreen(/KeyboardInterrupt\n>>> $/);
  await app.keys('print("spinning"); exec("while True: pass"){Enter}');
  await app.expectScreen(/\nspinning\n?$/);
  await app.keys('{Control+c}');
  await app.expectScreen(/spinning\n.*Traceback.*KeyboardInterrupt\n>>> $/s);
  await app.keys('{Control+d}');
  await app.expectScreen(/\$ $/);
  await app.keys('sqlite3{Enter}');
  await app.expectScreen(/sqlite> $/);
  await app.keys('select 6 * 8;{Enter}');
  await app.expectScreen(/\n48\nsqlite> $/);
  await app.keys('select 1,{Enter}');
  await app.expectScreen(/\.\.\.> $/);
  await app.keys('half a line{Control+c}');
  await app.expectScreen(/\^C\nsqlite> $/);
  await app.keys('select 6 * 9;{Enter}');
  await app.expectScreen(/\n54\nsqlite> $/);
  await app.keys('{Control+d}');
  await app.expectScreen(/\$ $/);
  await app.keys(`for i in 1 2; do python3 -c 'import time; print("asleep"); time.sleep(99)'; done; echo no{Enter}`);
  await app.expectScreen(/\nasleep\n?$/);
  await app.keys('{Control+c}');
  await app.expectScreen(/\nKeyboardInterrupt\n+.*\$ $/);
});

test('each guest is downloaded only when it is used', async ({ app, site }) => {
  const downloads = () => site.requests.filter((path) => /\.(wasm|bin)$|\/runtime-/.test(path));
  await app.exec('ls | sort | awk 1');
  expect(downloads()).toEqual([]);
  await app.exec('jq -n 1');
  expect(downloads()).toEqual([expect.stringMatching(/jq.*\.wasm$/)]);
  await app.exec('python3 -c pass');
  expect(downloads().filter((path) => path.endsWith('.bin'))).toEqual([expect.stringContaining('python-library')]);
});
