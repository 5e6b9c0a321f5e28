// The built library in a Chromium that no debugger is attached to, on a page with no special headers. A debugger slows
// each new frame and worker down, and Playwright takes the crash of a frame for that of its page.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync } from 'node:fs';
import { readFile, rm } from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { chromium } from '@playwright/test';
import { launchOptions } from '../../config/chromium.js';

const FLAGS =
  `--headless --no-sandbox --disable-gpu --no-first-run --disable-background-networking --disable-component-update
  --disable-sync --disable-extensions --disable-dev-shm-usage --disable-breakpad`.split(/\s+/);

/** It reports each result, and gets the next function to run in return. */
const PAGE = `<!doctype html><script type="module">
window.loadLibrary = () => import('/browser/index.js');
for (let outcome = {}; ; ) {
  const { source, args } = await (await fetch('/next', { method: 'POST', body: JSON.stringify(outcome) })).json();
  outcome = await (async () => ({ value: await (0, eval)(source)(...args) }))().catch((error) => ({ error: String(error.stack) }));
}
</script>`;

/** `serve(path)` may give the body for any other path of the page's own origin. */
export async function openPlainChromium(
  serve = async (_path: string): Promise<Uint8Array | string | undefined> => undefined,
  flags: string[] = [],
) {
  let hear;
  const nextReport = () => new Promise<{ outcome; response }>((resolve) => (hear = resolve));
  const server = createServer(async (request, response) => {
    const path = decodeURIComponent(new URL(request.url, 'http://localhost').pathname);
    if (path === '/next') return hear({ outcome: await json(request), response });
    const body =
      path === '/' ? PAGE : ((await serve(path)) ?? (await readFile(join('dist/lib', path)).catch(() => {})));
    const type =
      path === '/' ? 'text/html' : /^\/(browser|parts)\//.test(path) ? 'text/javascript' : 'application/octet-stream';
    response.writeHead(body ? 200 : 404, { 'content-type': type }).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}/`;
  const profile = mkdtempSync(join(tmpdir(), 'chromium-'));
  const program = launchOptions.executablePath ?? chromium.executablePath();
  const browser = spawn(program, [...FLAGS, ...flags, ...launchOptions.args, `--user-data-dir=${profile}`, url], {
    stdio: 'ignore',
  });
  const ended = once(browser, 'exit');
  const orEnd = (promise) =>
    Promise.race([promise, ended.then(() => Promise.reject(new Error('Chromium has ended.')))]);
  let report = await orEnd(nextReport());

  /** Runs a function in the page. Its arguments and result travel as JSON. */
  async function evaluate(work, ...args) {
    const reported = nextReport();
    report.response.end(JSON.stringify({ source: `(${work})`, args }));
    report = await orEnd(reported);
    if (report.outcome.error) throw new Error(report.outcome.error);
    return report.outcome.value;
  }

  return {
    url,
    evaluate,
    /** Replaces the sandbox that `exec` runs in. */
    createSandbox: (options = {}) =>
      evaluate(async (given) => {
        await window.sandbox?.dispose();
        window.sandbox = await (await window.loadLibrary()).createSandbox(given);
      }, options),
    exec: (script, options = {}) => evaluate((...args) => window.sandbox.exec(...args), script, options),
    /** The memory of all of the browser's processes. */
    residentBytes() {
      const rows = execFileSync('ps', ['-e', '-o', 'pid=,ppid=,rss='], { encoding: 'utf8' }).trim().split('\n');
      const processes = rows.map((row) => row.trim().split(/\s+/).map(Number));
      const below = (id) =>
        processes.reduce((sum, [pid, ppid, kib]) => sum + (pid === id ? kib : ppid === id ? below(pid) : 0), 0);
      return below(browser.pid) * 1024;
    },
    async close() {
      browser.kill();
      await ended;
      server.close().closeAllConnections();
      // Its other processes may still be writing there.
      await rm(profile, { recursive: true, force: true, maxRetries: 20 });
    },
  };
}
