// The tarball in new projects of each bundler, with no configuration, in dev and built.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from '../e2e/support/site.ts';
import { createConsumer } from '../support/consumer.js';

const SCRIPT = `echo '{"n":[3,1,2]}' | jq .n[] | awk '{ print $1 * 2 }' | python3 -c 'print(sum(map(int, open(0))))'; node -p 7`;
const IMPORTS = `import { createSandbox } from 'tabshell';
import { createBashTool } from 'tabshell/tools';`;
const RUN = `createSandbox().then((sandbox) => createBashTool(sandbox).execute({ command: ${JSON.stringify(SCRIPT)}, timeout: 120 }))
  .then(({ output }) => output, String)`;
const MAIN = `${IMPORTS}\n${RUN}.then((text) => { document.querySelector('output').textContent = text; });`;

const vite = (version) => ({
  packages: [`vite@${version}`],
  files: { 'index.html': '<output></output><script type="module" src="/main.js"></script>', 'main.js': MAIN },
  dev: 'vite --port',
  build: 'vite build',
  serve: 'vite preview --port',
});

const PAGE = '<output></output><script defer src="main.js"></script>';
const BUNDLERS = {
  'Vite 6': vite(6),
  'Vite 7': vite(7),
  'Vite 8': vite(8),
  'webpack 5': {
    packages: ['webpack@5', 'webpack-cli@6', 'webpack-dev-server@5', 'http-server@14'],
    files: { 'public/index.html': PAGE, 'dist/index.html': PAGE, 'src/index.js': MAIN },
    dev: 'webpack serve --host localhost --mode development --port',
    build: 'webpack --mode production',
    serve: 'http-server dist -a localhost --port',
  },
  'Next.js': {
    packages: ['next@16', 'react@19', 'react-dom@19'],
    files: {
      'app/layout.js': 'export default function Layout({ children }) { return <html><body>{children}</body></html>; }',
      'app/page.js': `'use client';
import { useEffect, useState } from 'react';
${IMPORTS}
export default function Page() {
  const [text, setText] = useState('');
  useEffect(() => { ${RUN}.then(setText); }, []);
  return <output>{text}</output>;
}`,
    },
    dev: 'next dev -H localhost --port',
    build: 'next build',
    serve: 'next start -H localhost --port',
  },
};

async function freePort() {
  const server = createServer().listen(0, 'localhost');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

for (const [name, { packages, files, dev, build, serve }] of Object.entries(BUNDLERS)) {
  test(`${name} runs a pipeline with jq and Python, in dev and built`, async ({ page }) => {
    const { root } = createConsumer(files, packages);
    const env = {
      ...process.env,
      NEXT_TELEMETRY_DISABLED: '1',
      PATH: `${join(root, 'node_modules/.bin')}:${process.env.PATH}`,
    };
    const options = { cwd: root, env, stdio: ['pipe', 'ignore', 'inherit'] };

    async function check(command) {
      const port = await freePort();
      const server = spawn('sh', ['-c', `exec ${command} ${port}`], { ...options, detached: true });
      const url = `http://localhost:${port}/`;
      try {
        await expect(() => fetch(url)).toPass({ timeout: 120_000, intervals: [300] });
        await page.goto(url);
        await expect(page.locator('output'), command).not.toBeEmpty({ timeout: 60_000 });
        expect(await page.locator('output').textContent(), command).toBe('12\n7\n');
      } finally {
        await page.goto('about:blank');
        process.kill(-server.pid, 'SIGKILL');
      }
    }

    try {
      await check(dev);
      execFileSync('sh', ['-c', build], { ...options, stdio: 'pipe' });
      await check(serve);
    } finally {
      rmSync(root, { recursive: true, maxRetries: 3 });
    }
  });
}

test('npm pack works in a fresh clone', () => {
  const cwd = mkdtempSync(join(tmpdir(), 'tabshell-clone-'));
  try {
    const script = `git clone -q ${JSON.stringify(process.cwd())} . && npm pack --silent >&2 && tar -tf *.tgz`;
    const listing = execFileSync('sh', ['-c', script], { cwd, encoding: 'utf8', stdio: 'pipe' });
    expect(listing.split('\n')).toEqual(
      expect.arrayContaining(['package/dist/lib/browser/index.js', 'package/dist/lib/node/cli.js']),
    );
  } finally {
    rmSync(cwd, { recursive: true });
  }
});
