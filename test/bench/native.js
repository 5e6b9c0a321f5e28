import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

/** GNU bash on these files, in memory where the machine has a tmpfs. BENCH_PATH says where its programs are. */
export function openNative(files) {
  const cwd = mkdtempSync(join(existsSync('/dev/shm') ? '/dev/shm' : tmpdir(), 'tabshell-bench-'));
  process.on('exit', () => rmSync(cwd, { recursive: true, force: true }));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), text);
  }
  const env = { PATH: process.env.BENCH_PATH ?? `/usr/bin:/bin:${dirname(process.execPath)}`, LANG: 'C.UTF-8' };
  return (script) => {
    const { stdout, stderr } = spawnSync('bash', ['--norc', '-c', script], { cwd, env, encoding: 'utf8' });
    if (stderr) throw new Error(stderr);
    return stdout;
  };
}
