// Builds, tests and installs an automake project. The machine's `autoreconf` writes its configure script.
import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from '@playwright/test';
import { createSandbox } from '../../../dist/lib/node/index.js';

test('./configure && make && make check && make install', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'automake-'));
  const sandbox = await createSandbox();
  const run = async (script) => {
    const { stdout, stderr, exitCode } = await sandbox.exec(script, { timeoutMs: 120_000 });
    expect(exitCode, stdout + stderr).toBe(0);
    return stdout;
  };
  try {
    cpSync(join(import.meta.dirname, 'project'), folder, { recursive: true });
    execFileSync('autoreconf', ['--install'], { cwd: folder, stdio: 'pipe' });
    await sandbox.fs.writeFile('/tmp/greet.tar', execFileSync('tar', ['--format=posix', '-c', '.'], { cwd: folder }));
    const log = await run(
      'tar xf /tmp/greet.tar && ./configure --prefix=/tmp/usr && make && make -j2 check && make install',
    );
    expect(log).toContain('# PASS:  1\n# SKIP:  1\n');
    expect(await run('/tmp/usr/bin/greet; cat /tmp/usr/share/greet/words.txt')).toBe('greet 1.2\nhello\n');
    expect(await run('make distcheck')).toContain('greet-1.2 archives ready for distribution');
    expect(await run('make -s uninstall distclean >/dev/null; find /tmp/usr -type f')).toBe('');
  } finally {
    await sandbox.dispose();
    rmSync(folder, { recursive: true });
  }
});
