// Installs what is missing: the packages and, with --browser, a Chromium for the tests.
import { execSync } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import { findChromium } from './chromium.js';

const run = (command) =>
  execSync(command, { stdio: 'inherit', env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' } });
const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (modified('node_modules/.package-lock.json') < modified('package-lock.json'))
  run('npm ci --ignore-scripts --no-audit --no-fund');

if (process.argv.includes('--browser') && !findChromium()) {
  const hasApt = process.getuid?.() === 0 && existsSync('/usr/bin/apt-get');
  run(hasApt ? 'apt-get update -qq && apt-get install -y -qq chromium' : 'npx playwright install chromium');
}
