import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

/** GNU bash on these files, in memory where the machine has a tmpfs. */
export function openNative(files) {
  const cwd = mkdtempSync(join(existsSync('/dev/shm') ? '/dev/shm' : tmpdir(), 'tabshell-bench-'));
  process.on('exit', () => rmSync(cwd, { recursive: true, force: true }));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), text);
  }
  const env = { PATH: '/usr/bin:/bin', LANG: 'C.UTF-8' };
  return (script) => execFileSync('bash', ['--norc', '-c', script], { cwd, env, encoding: 'utf8' });
}
