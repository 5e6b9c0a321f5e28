// The main paths in Firefox and WebKit, as Debian packs them: firefox-esr, and webkit2gtk-driver with xvfb.
import { spawn } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from '../../e2e/support/site.ts';
import { serveStatic } from '../../support/static-server.js';

const FIREFOX = '/usr/bin/firefox-esr';
const WEBKIT = `/usr/lib/${process.arch === 'arm64' ? 'aarch64' : 'x86_64'}-linux-gnu/webkit2gtk-4.1/MiniBrowser`;

/** Firefox's own requests go to a proxy, which is the test's server, so none leaves the machine. */
function firefoxWith(profile, { port }) {
  const settings = {
    type: 1,
    http: 'localhost',
    http_port: +port,
    ssl: 'localhost',
    ssl_port: +port,
    failover_direct: false,
    allow_bypass: false,
  };
  const lines = Object.entries(settings).map(
    ([name, value]) => `user_pref("network.proxy.${name}", ${JSON.stringify(value)});\n`,
  );
  writeFileSync(`${profile}/user.js`, lines.join(''));
  return [FIREFOX, '--headless', '--no-remote', '--profile', profile];
}

const BROWSERS = {
  Firefox: { program: FIREFOX, commandFor: firefoxWith },
  WebKit: { program: WEBKIT, commandFor: () => ['xvfb-run', '-a', WEBKIT] },
};

for (const [name, { program, commandFor }] of Object.entries(BROWSERS)) {
  test(`the main paths work in ${name}`, async ({ keep }, testInfo) => {
    test.skip(!existsSync(program), `${program} is not installed`);
    const pages = {
      '/checks.html': '<!doctype html><body><script type="module" src="checks.js"></script>',
      '/checks.js': readFileSync('test/projects/browsers/checks.js'),
    };
    const { url, requests } = await keep(
      serveStatic('dist/site', { pages, headers: { 'access-control-allow-origin': '*' } }),
    );
    const home = testInfo.outputPath('home');
    mkdirSync(home, { recursive: true });
    const [command, ...args] = commandFor(home, new URL(url));
    const browser = spawn(command, [...args, `${url}checks.html`], {
      detached: true,
      stdio: 'ignore',
      env: { ...process.env, HOME: home },
    });
    const results = () =>
      Object.fromEntries(
        requests
          .filter((path) => path.startsWith('/result/'))
          .map((path) => JSON.parse(decodeURIComponent(path.slice('/result/'.length)))),
      );
    try {
      await expect
        .configure({ soft: true })
        .poll(() => requests.includes('/finished'), { timeout: 240_000 })
        .toBe(true);
    } finally {
      process.kill(-browser.pid, 'SIGTERM');
    }
    expect(results()).toEqual({
      shell: '2\n',
      runtimes: '1\n2\n3\n',
      terminal: 'abc\n',
      demo: 'was down from',
      preview: 'seen 4 text 7 5px null',
      server: 'served',
      offline: 'sqlite3: saved',
      reload: 'abc\n',
      widget: '6\n',
    });
  });
}
