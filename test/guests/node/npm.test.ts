// npm against a registry on localhost, whose packages the sandbox's own `npm pack` has made.
import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { createSandbox } from 'tabshell';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { serveStatic } from '../../support/static-server.js';

const RELEASES = [
  { name: 'leaf', version: '1.0.0' },
  { name: 'leaf', version: '1.5.0' },
  { name: 'leaf', version: '2.0.0' },
  { name: 'old', version: '1.0.0', dependencies: { leaf: '^1.0.0' }, optionalDependencies: { chip: '1' } },
  { name: 'chip', version: '1.0.0', cpu: ['x64', 'arm64'] },
  { name: 'plugin', version: '1.0.0', peerDependencies: { leaf: '^1.0.0' } },
  { name: '@s/tool', version: '1.0.0', bin: { tool: 'index.js' } },
  { name: 'failing', version: '1.0.0', scripts: { postinstall: 'echo no luck; exit 3' } },
  { name: 'slow', version: '1.0.0', scripts: { postinstall: 'touch /tmp/started; sleep 60' } },
  { name: 'addon', version: '1.0.0', scripts: { install: 'node-gyp rebuild' } },
  { name: 'forged', version: '1.0.0' },
  { name: 'esbuild', version: '0.1.0', optionalDependencies: { 'esbuild-linux': '1' } },
  { name: 'esbuild-wasm', version: '0.1.0' },
];
const SNAPSHOT = 'find . -type f -exec sha1sum {} + | sort; find . | sort';

const pages = {};
let registry;
let sandbox;

beforeAll(async () => {
  registry = await serveStatic(undefined, { pages });
  sandbox = await createSandbox({ network: { allow: [registry.url] }, env: { npm_config_registry: registry.url } });
  const packuments = {};
  await sandbox.exec('mkdir /tmp/package');
  for (const release of RELEASES) {
    const { name, version } = release;
    await sandbox.fs.writeFile('/tmp/package/package.json', JSON.stringify(release));
    await sandbox.fs.writeFile('/tmp/package/index.js', `#!/usr/bin/env node\nconsole.log("${name}@${version}")`);
    await sandbox.exec('cd /tmp/package; mv "$(npm pack -s)" /tmp/packed.tgz');
    const tarball = Buffer.from(await sandbox.fs.readFile('/tmp/packed.tgz'));
    const integrity = `sha512-${createHash('sha512')
      .update(name === 'forged' ? '' : tarball)
      .digest('base64')}`;
    const dist = { tarball: `${registry.url}${name}/-/${version}.tgz`, integrity };
    packuments[name] = {
      name,
      'dist-tags': { latest: version },
      versions: { ...packuments[name]?.versions, [version]: { ...release, dist } },
    };
    pages[`/${name}/-/${version}.tgz`] = tarball;
    pages[`/${name.replace('/', '%2f')}`] = JSON.stringify(packuments[name]);
  }
});
afterAll(() => Promise.all([sandbox.dispose(), registry.close()]));

const inNewProject = (script) =>
  sandbox.exec(`find /workspace -mindepth 1 -delete; echo '{"name":"p","version":"1.0.0"}' > package.json; ${script}`);

test('it nests what conflicts, links programs, and writes a lock file that the real npm accepts', async () => {
  const { stdout } = await inNewProject(
    'npm i -s leaf old && npm i -s -D @s/tool alias@npm:leaf@1.0.0 && npm ls --all && npx tool',
  );
  expect(stdout).toBe(`p@1.0.0 /workspace
├── @s/tool@1.0.0
├── alias@1.0.0
├── leaf@2.0.0
└─┬ old@1.0.0
  └── leaf@1.5.0

@s/tool@1.0.0
`);
  const folder = mkdtempSync(join(tmpdir(), 'npm-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const name of ['package.json', 'package-lock.json'])
    writeFileSync(join(folder, name), await sandbox.fs.readFile(name));
  const flags = [
    '--registry',
    registry.url,
    '--cache',
    join(folder, 'cache'),
    '--no-audit',
    '--no-update-notifier',
    '--noproxy',
    'localhost',
  ];
  expect((await promisify(execFile)('npm', ['ci', ...flags], { cwd: folder })).stdout).toContain('added 6 packages');

  registry.requests.length = 0;
  const again = await sandbox.exec(
    'npm ci --omit=dev; ls node_modules; npm rm -s old; ls node_modules; npm pkg set dependencies.leaf=1; npm ci',
  );
  expect(again.stdout).toMatch(/^\nadded 3 packages in \w+\nleaf\nold\n@s\nalias\nleaf\n$/);
  expect(again.stderr).toContain('not in sync');
  expect(registry.requests.filter((path) => !path.endsWith('.tgz'))).toEqual([]);
}, 60_000);

test.each([
  ['npm i old forged', 'integrity checksum failed for forged@1.0.0'],
  ['npm i leaf@1 failing', /postinstall script of failing@1.0.0 failed.*\nno luck/],
  ['npm i leaf@1 addon', 'addon@1.0.0 is a native addon'],
  ['npm i chip', 'chip@1.0.0 is native code'],
  ['npm i plugin', 'ERESOLVE: plugin@1.0.0 needs the peer leaf@"^1.0.0", but the project needs leaf@2.0.0'],
  ['npm i leaf@9', 'No matching version found for leaf@9'],
  ['npm i nothing', '404'],
  ['npm i old --registry http://localhost:1', 'Connection refused'],
  ['npm i leaf@1 slow & until [ -e /tmp/started ]; do sleep 0.01; done; kill $!; wait $!', ''],
])('%s fails and changes nothing', async (script, message) => {
  const before = await inNewProject(`npm i -s leaf @s/tool; ${SNAPSHOT}`);
  const { stderr, exitCode } = await sandbox.exec(script);
  expect(stderr).toMatch(message);
  expect(exitCode).not.toBe(0);
  expect((await sandbox.exec(`${SNAPSHOT}; pgrep -x sleep`)).stdout).toBe(before.stdout);
});

test('it installs peers and WebAssembly builds, fetches for npx, and installs globally', async () => {
  const script =
    'npx @s/tool; ls; npm i -s plugin esbuild; node -r leaf -r esbuild -e 0; npm i -s -g @s/tool; tool; npm view leaf version';
  expect((await inNewProject(script)).output).toBe(
    '@s/tool@1.0.0\npackage.json\nleaf@1.5.0\nesbuild-wasm@0.1.0\n@s/tool@1.0.0\n2.0.0\n',
  );
});
