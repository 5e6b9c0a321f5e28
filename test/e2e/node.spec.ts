// node on the browser's own engine.
import { casesIn } from '../cases/files.js';
import { openPlainChromium } from '../support/plain-chromium.ts';
import { serveStatic } from '../support/static-server.js';
import { App, expect, test } from './support/site.ts';

/** The one recorded result that this engine cannot give: it does not tell a promise's state. */
const forBrowser = (stdout) => stdout.replace(/^Promise \{ 4 \}.*$/m, Array(3).fill('Promise { <unknown> }').join(' '));

test('it gives the recorded results', async ({ keep }) => {
  const browser = await keep(openPlainChromium());
  const cases = casesIn('test/guests/node');
  test.setTimeout(300_000);
  await browser.createSandbox();
  for (const { file, title, script, stdout, exitCode } of cases) {
    await browser.exec('chmod -R u+rwx /workspace; find /workspace /tmp -mindepth 1 -delete');
    const result = await browser.exec(script);
    expect
      .soft({ stdout: result.stdout, exitCode: result.exitCode }, `${file}: ${title}\n${result.stderr}`)
      .toEqual({ stdout: forBrowser(stdout), exitCode });
  }
});

test('an endless loop or runaway memory ends the program, and not the page or its files', async ({ keep }) => {
  const browser = await keep(openPlainChromium(undefined, ['--js-flags=--max-old-space-size=128']));
  const running = (source, timeoutMs) =>
    browser.exec(`node -e 'fs.appendFileSync("kept", "."); console.log("written"); ${source}'`, { timeoutMs });
  await browser.createSandbox();
  expect(await running('for (const all = []; ; ) all.push(Array(1e5).fill(0.5))', 60_000)).toMatchObject({
    exitCode: 1,
    stdout: 'written\n',
    stderr: expect.stringContaining('lack of memory'),
  });
  const endless = `node -e 'fs.appendFileSync("kept", "."); for (let i = 0; i < 999; i++) console.log(i); for (;;);' > out &
    until grep -qs 998 out; do sleep 0.05; done; kill $!; wait $!; echo $?`;
  const wasm = `node -e 'WebAssembly.instantiate(Buffer.from("0061736d01000000", "hex")).then(() => console.log("compiled"))'`;
  const flood = `node -e 'for (let i = 0; i < 5000; i++) i % 1000 ? console.log(i) : fs.writeSync(2, i + "\\n")' 2>&1 | cmp - <(seq 0 4999)`;
  expect(await browser.exec(flood)).toMatchObject({ exitCode: 0, output: '' });
  expect((await browser.exec(`${endless}; cat kept; ${wasm}`)).stdout).toBe('143\n..compiled\n');
});

/** Runs in a worker. Gives the ways that worked. */
async function tryToReach(url) {
  const ways = {
    fetch: () => fetch(url, { mode: 'no-cors' }),
    import: () => import(`${url}code.js`),
    importScripts: () => importScripts(`${url}code.js`),
    request() {
      const request = new XMLHttpRequest();
      request.open('GET', url, false);
      request.send();
    },
    socket: () =>
      new Promise((onopen, onerror) => Object.assign(new WebSocket(url.replace('http', 'ws')), { onopen, onerror })),
    database: () => new Promise((onsuccess, onerror) => Object.assign(indexedDB.open('probe'), { onsuccess, onerror })),
    caches: () => caches.keys(),
    files: () => navigator.storage.getDirectory(),
  };
  new BroadcastChannel('probe').postMessage('from a worker');
  const outcomes = await Promise.allSettled(Object.values(ways).map(async (way) => way()));
  return Object.keys(ways).filter((_, index) => outcomes[index].status === 'fulfilled');
}

/** Runs in a page or frame. The probe runs in a worker that another worker has started. */
function probeInNestedWorker([probe, url]) {
  const start = (source) => new Worker(URL.createObjectURL(new Blob([source], { type: 'text/javascript' })));
  const inner = `(${probe})(${JSON.stringify(url)}).then(postMessage)`;
  const outer = start(`(${start})(${JSON.stringify(inner)}).onmessage = ({ data }) => postMessage(data)`);
  return new Promise((resolve) => outer.addEventListener('message', ({ data }) => resolve(data)));
}

test('its code reaches neither a server, nor the page, its storage or its key', async ({ app, page, keep }) => {
  const headers = { 'access-control-allow-origin': '*', 'cross-origin-resource-policy': 'cross-origin' };
  const server = await keep(serveStatic(undefined, { pages: { '/': 'hello', '/code.js': ';' }, headers }));
  const { url } = server;
  await page.evaluate(() => {
    localStorage.key = 'secret';
    window.heard = [];
    addEventListener('message', ({ data }) => window.heard.push(data));
    new BroadcastChannel('probe').onmessage = ({ data }) => window.heard.push(data);
  });

  // What a program can try with the means that node leaves it. The disguised `import` is the browser's own.
  const program = `const ways = [() => fetch("${url}"), () => import("${url}code.js"), () => (0, eval)("imp" + "ort(" + JSON.stringify("${url}code.js") + ")"),
    () => events.once(net.connect(${new URL(url).port}), "connect"), () => localStorage.key, () => parent.localStorage, () => postMessage(1)];
    Promise.allSettled(ways.map(async (way) => way())).then((all) => console.log(all.filter(({ status }) => status === "fulfilled").length))`;
  expect((await app.exec(`node -e '${program}'`)).output).toBe('0\n');

  // What it could try if it got the browser's own globals back, from the frame of a program that is running.
  await app.exec(
    `node -e 'fs.writeFileSync("up", ""); setInterval(() => {}, 1000)' & until [ -e up ]; do sleep 0.05; done`,
  );
  const frame = page.frames().findLast((one) => one.url() === 'about:srcdoc');
  expect(await frame.evaluate(probeInNestedWorker, [String(tryToReach), url])).toEqual([]);
  for (const read of ['localStorage.key', 'parent.localStorage.key', 'parent.document.title'])
    await expect(frame.evaluate(read)).rejects.toThrow('SecurityError');
  expect([server.requests, await page.evaluate(() => window.heard)]).toEqual([[], []]);

  // The same probe gets through from the page, so it would tell if the frame let it.
  expect(await page.evaluate(probeInNestedWorker, [String(tryToReach), url])).toEqual(
    expect.arrayContaining(['fetch', 'importScripts', 'request', 'database']),
  );
});

test.describe('in a browser of another language and zone', () => {
  test.use({ locale: 'de-DE', timezoneId: 'Asia/Tokyo' });

  test("it keeps the sandbox's own", async ({ app }) => {
    const values =
      '[(1234.5).toLocaleString(), new Date(0).toLocaleString(), new Date(1970, 0, 2).getTime(), String(new Date(0))]';
    expect((await app.exec(`node -p '${values}.join("|")'`)).output.replace(/\s/g, ' ')).toBe(
      '1,234.5|1/1/1970, 12:00:00 AM|86400000|Thu Jan 01 1970 00:00:00 GMT+0000 (Coordinated Universal Time) ',
    );
  });
});

test('where the page forbids eval, it runs on QuickJS', async ({ page, keep }) => {
  const policy = "script-src 'self' 'unsafe-inline' 'wasm-unsafe-eval' blob:";
  const site = await keep(serveStatic('dist/site', { headers: { 'content-security-policy': policy } }));
  const app = await new App(page).open(site.url);
  expect((await app.exec(`node -p 'typeof WebAssembly + require("path").sep'`)).output).toBe('undefined/\n');
});
