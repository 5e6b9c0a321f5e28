import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

/**
 * A new project outside the checkout, with these files and with the built package installed from its tarball.
 * `packages` come from the registry.
 */
export function createConsumer(files, packages = []) {
  const root = mkdtempSync(join(tmpdir(), 'tabshell-user-'));
  const npm = (args, cwd) =>
    execFileSync('npm', [...args, '--ignore-scripts', '--silent'], { cwd, encoding: 'utf8' }).trim();
  for (const [name, text] of Object.entries({ 'package.json': '{ "type": "module" }', ...files })) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), text);
  }
  const tarball = join(root, npm(['pack', '--pack-destination', root], '.'));
  npm(['install', packages.length > 0 ? '--prefer-offline' : '--offline', '--no-audit', tarball, ...packages], root);
  return { root, tarball };
}
