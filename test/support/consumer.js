import { execFileSync } from 'node:child_process';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** A new project outside the checkout, with these files and with the built package installed from its tarball. */
export function createConsumer(files) {
  const root = mkdtempSync(join(tmpdir(), 'tabshell-user-'));
  const npm = (args, cwd) =>
    execFileSync('npm', [...args, '--ignore-scripts', '--silent'], { cwd, encoding: 'utf8' }).trim();
  for (const [name, text] of Object.entries({ 'package.json': '{ "type": "module" }', ...files }))
    writeFileSync(join(root, name), text);
  const tarball = join(root, npm(['pack', '--pack-destination', root], '.'));
  npm(['install', '--offline', '--no-audit', tarball], root);
  return { root, tarball };
}
