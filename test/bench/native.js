import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

/**
 * Starts a new bash for each script that it reads, and prints a line when that has ended. Node does not start them itself,
 * because its fork takes up to 20 ms once the heap holds the inputs, and that would count as native time.
 */
const LAUNCHER = `while IFS= read -rd '' script; do bash --norc -c "$script" < /dev/null > ../stdout 2> ../stderr; echo; done`;

/** GNU bash on these files, in memory where the machine has a tmpfs. BENCH_PATH says where its programs are. */
export function openNative(files) {
  const root = mkdtempSync(join(existsSync('/dev/shm') ? '/dev/shm' : tmpdir(), 'tabshell-bench-'));
  const cwd = join(root, 'workspace');
  process.on('exit', () => rmSync(root, { recursive: true, force: true }));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), text);
  }
  const env = { PATH: process.env.BENCH_PATH ?? `/usr/bin:/bin:${dirname(process.execPath)}`, LANG: 'C.UTF-8' };
  const launcher = spawn('bash', ['--norc', '-c', LAUNCHER], { cwd, env, stdio: ['pipe', 'pipe', 'inherit'] });
  // The launcher keeps Node running only while a script runs.
  launcher.unref();
  launcher.stdout.unref();
  return async (script) => {
    launcher.stdout.ref();
    launcher.stdin.write(`${script}\0`);
    await once(launcher.stdout, 'data');
    launcher.stdout.unref();
    const [stdout, stderr] = ['stdout', 'stderr'].map((name) => readFileSync(join(root, name), 'utf8'));
    if (stderr) throw new Error(stderr);
    return stdout;
  };
}
