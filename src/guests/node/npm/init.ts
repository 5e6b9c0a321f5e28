import { baseName, joinPath } from '../../../fs/paths.ts';
import type { Process } from '../../../kernel/index.ts';
import { readManifest } from './package.ts';

const DIRECTORIES = {
  doc: 'doc',
  docs: 'doc',
  example: 'example',
  examples: 'example',
  lib: 'lib',
  man: 'man',
  test: 'test',
  tests: 'test',
};

/** Writes package.json with npm's defaults. What an existing one says is kept. */
export function initPackage(proc: Process, silent = false): void {
  const { fs } = proc;
  const cwd = fs.getcwd();
  const path = joinPath(cwd, 'package.json');
  const existing = fs.find(path) ? readManifest(fs, path) : {};
  const scripts = fs.readdir('.').filter((name) => name.endsWith('.js'));
  const directories = Object.entries(DIRECTORIES).filter(([name]) => fs.isDirectory(name));
  const defaults = {
    name: baseName(cwd)
      .replace(/^node-|[.-]js$/g, '')
      .replace(/\s+/g, '-')
      .toLowerCase(),
    version: '1.0.0',
    description: '',
    main: scripts.includes('index.js') ? 'index.js' : (scripts[0] ?? 'index.js'),
    ...(directories.length > 0 && { directories: Object.fromEntries(directories.map(([name, role]) => [role, name])) }),
    scripts: { test: 'echo "Error: no test specified" && exit 1' },
    keywords: [],
    author: '',
    license: 'ISC',
    type: 'commonjs',
  };
  // Spreading it twice keeps the existing fields first, and their values.
  const text = JSON.stringify({ ...existing, ...defaults, ...existing }, null, 2);
  fs.writeFile(path, `${text}\n`);
  if (!silent) proc.stdout.print(`Wrote to ${path}:\n\n${text}\n\n\n`);
}
