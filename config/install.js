// Installs what is missing: the packages and, with --browser, Chromium and the other programs that tests need.
import { execSync, spawnSync } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import { findChromium } from './chromium.js';

const run = (command) =>
  execSync(command, { stdio: 'inherit', env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' } });
const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (modified('node_modules/.package-lock.json') < modified('package-lock.json'))
  run('npm ci --ignore-scripts --no-audit --no-fund');

/** The programs that tests compare with, and Debian's package for each. */
const ORACLES = {
  git: 'git',
  python3: 'python3',
  ps: 'procps',
  zip: 'zip',
  unzip: 'unzip',
  xz: 'xz-utils',
  bzip2: 'bzip2',
  zstd: 'zstd',
};

if (process.argv.includes('--browser')) {
  const hasApt = process.getuid?.() === 0 && existsSync('/usr/bin/apt-get');
  const missing = Object.keys(ORACLES).filter((name) => spawnSync('sh', ['-c', `command -v ${name}`]).status !== 0);
  const packages = [...missing.map((name) => ORACLES[name]), ...(findChromium() ? [] : ['chromium'])];
  if (hasApt && packages.length > 0) run(`apt-get update -qq && apt-get install -y -qq ${packages.join(' ')}`);
  else if (missing.length > 0) throw new Error(`The tests need these programs: ${missing.join(', ')}`);
  else if (packages.length > 0) run('npx playwright install chromium');
}
