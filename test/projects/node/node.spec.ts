// Real projects on the local node, in Chromium with no special headers. The real npm downloads their packages, a registry
// on localhost serves those, and each step is timed beside the same step on the real Node.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { test as base, expect } from '@playwright/test';
import { registryOf } from '../../support/npm-registry.ts';
import { openPlainChromium } from '../../support/plain-chromium.ts';
import { EXPRESS_APP, LIBRARY, VITE_APP } from './sources.ts';

/** Downloads stay here from run to run. It is outside the repository, whose own packages would show through. */
const HOME = resolve(process.env.PROJECTS_FOLDER ?? join(tmpdir(), 'tabshell-projects'));
const EXPRESS_REPOSITORY = process.env.EXPRESS_REPOSITORY ?? 'https://github.com/expressjs/express.git';
const TIMEOUT = { timeoutMs: 600_000 };
const MAX_SLOWDOWN = 2;

function install(name, files = {}, flags = []) {
  const folder = join(HOME, name);
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  if (!existsSync(join(folder, 'node_modules')))
    execFileSync('npm', ['install', '--package-lock', '--no-audit', '--no-fund', ...flags], { cwd: folder });
  return folder;
}

/** Downloads the WebAssembly builds that stand in for the native parts of a project's packages. */
function installBuilds(project, builds) {
  const versionOf = (name) =>
    JSON.parse(readFileSync(join(HOME, project, 'node_modules', name, 'package.json'), 'utf8')).version;
  const dependencies = Object.fromEntries(
    Object.entries(builds).map(([name, build]) => [build, `<=${versionOf(name)}`]),
  );
  return install(`${project}-builds`, { 'package.json': JSON.stringify({ dependencies }) }, ['--force']);
}

const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads this pattern
  async open({}, use) {
    let browser;
    await use(async (folder, ...others) => {
      const registry = registryOf([folder, ...others]);
      const leftOut = ['node_modules', 'package-lock.json', 'dist', '.git'].map((name) => `--exclude=./${name}`);
      const sources = execFileSync('tar', ['-c', ...leftOut, '.'], { cwd: folder, maxBuffer: Infinity });
      browser = await openPlainChromium(async (path) =>
        path === '/sources' ? sources : registry(path, `${browser?.url}registry/`),
      );
      await browser.createSandbox({
        network: { allow: [browser.url] },
        env: { npm_config_registry: `${browser.url}registry/` },
      });

      async function run(script) {
        const result = await browser.exec(script, TIMEOUT);
        console.log(`${(result.durationMs / 1000).toFixed(1)} s: ${script.slice(0, 80)}`);
        return result;
      }

      /** Gives the results of both. */
      async function race(script) {
        const startedAt = performance.now();
        const native = spawnSync('bash', ['-c', script], {
          cwd: folder,
          encoding: 'utf8',
          maxBuffer: Infinity,
          env: { ...process.env, FORCE_COLOR: undefined },
        });
        const nativeMs = performance.now() - startedAt;
        const ours = await run(script);
        console.log(`  native ${(nativeMs / 1000).toFixed(1)} s, so ${(ours.durationMs / nativeMs).toFixed(1)} times`);
        expect.soft(ours.durationMs / nativeMs, `the time of ${script}`).toBeLessThanOrEqual(MAX_SLOWDOWN);
        return { ours, native };
      }

      expect(await run(`curl -s ${browser.url}sources | tar x && npm install`)).toMatchObject({ exitCode: 0 });
      return { run, race, browser };
    });
    await browser?.close();
  },
});

test('express installs, passes its own tests, and answers curl from the background', async ({ open }) => {
  if (!existsSync(join(HOME, 'express')))
    execFileSync('git', ['clone', '-q', '--depth=1', '--branch=v5.1.0', EXPRESS_REPOSITORY, join(HOME, 'express')]);
  const { run, race } = await open(install('express', { 'app.js': EXPRESS_APP }));
  const { ours, native } = await race(
    'node_modules/.bin/mocha --require test/support/env --reporter json --check-leaks --exit test/ test/acceptance/',
  );
  const [report, expected] = [ours, native].map(({ stdout }) => JSON.parse(stdout.slice(stdout.indexOf('{'))));
  console.log(`${report.stats.passes} of ${expected.stats.tests} pass; natively ${expected.stats.passes}`);
  for (const { fullTitle, err } of report.failures.slice(0, 40))
    console.log(`  ${fullTitle}: ${err.message?.slice(0, 100)}`);
  expect(report.stats.passes / expected.stats.tests).toBeGreaterThanOrEqual(0.95);
  const served = await run(`PORT=3000 node app.js &
    until curl -sf -H 'content-type: application/json' -d '{"a":40,"b":2}' localhost:3000/sum; do sleep 0.05; done; kill $!`);
  expect(served.stdout).toBe('{"sum":42}');
});

test('a TypeScript library runs tsc, eslint, prettier and jest', async ({ open }) => {
  const folder = install('library', LIBRARY);
  const { run, race } = await open(
    folder,
    installBuilds('library', { 'unrs-resolver': '@unrs/resolver-binding-wasm32-wasi' }),
  );
  for (const script of ['tsc && cat dist/*', 'eslint src', 'prettier --check src', 'jest --no-cache --runInBand']) {
    const { ours, native } = await race(`node_modules/.bin/${script}`);
    expect(ours, ours.stderr).toMatchObject({ exitCode: 0, stdout: native.stdout });
  }
  const faults =
    await run(`echo 'const unused:number = "text"' >> src/stats0.ts; sed -i s/total.\\\\//total*/ src/stats1.ts
    npx tsc; npx eslint src; npx prettier --check src; sed -i '$d' src/stats0.ts; npx jest`);
  for (const finding of ['TS2322', 'no-unused-vars', '[warn] src/stats0.ts', '1 failed, 5 passed'])
    expect(faults.output).toContain(finding);
});

test('a Vite app builds, and a large node_modules is not copied for each process', async ({ open }) => {
  const folder = install('vite', VITE_APP);
  const { run, race, browser } = await open(
    folder,
    installBuilds('vite', { esbuild: 'esbuild-wasm', rollup: '@rollup/wasm-node' }),
  );
  const { ours, native } = await race(
    'node_modules/.bin/vite build -l warn && cat dist/assets/*.css && grep -c Clicked dist/assets/*.js',
  );
  expect(ours, ours.stderr).toMatchObject({ exitCode: 0, stdout: native.stdout });

  await run(
    'mkdir node_modules/big; head -c 300M /dev/urandom | split -b 30K -a 4 - node_modules/big/; node -e 0; node -e 0',
  );
  const before = browser.residentBytes();
  await run(`for i in 1 2 3 4; do node -e 'fs.writeFileSync("up'$i'", fs.readFileSync("node_modules/big/aaaa")); setInterval(() => {}, 1e3)' & done
    until [ "$(ls | grep -c ^up)" = 4 ]; do sleep 0.1; done`);
  const growth = (browser.residentBytes() - before) / 4 / 2 ** 20;
  console.log(`each node process takes ${growth.toFixed(0)} MiB`);
  expect(growth).toBeLessThan(100);
});
