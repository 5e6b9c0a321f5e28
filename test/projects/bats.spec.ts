// Runs bats-core's own tests, a large program in bash.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from '@playwright/test';
import { createSandbox } from '../../dist/lib/node/index.js';

const REPOSITORY = process.env.BATS_REPOSITORY ?? 'https://github.com/bats-core/bats-core.git';
const COMMIT = 'd22e41faad59f5fd942a88c992b4913a27a460c4';

test('bats-core passes its own tests', async () => {
  test.setTimeout(900_000);
  const folder = mkdtempSync(join(tmpdir(), 'bats-'));
  const sandbox = await createSandbox();
  try {
    execFileSync('git', ['clone', '-q', '--bare', REPOSITORY, folder]);
    await sandbox.fs.writeFile(
      '/tmp/bats.tar',
      execFileSync('git', ['-C', folder, 'archive', COMMIT], { maxBuffer: 2 ** 28 }),
    );
    const { stdout } = await sandbox.exec(
      'tar xf /tmp/bats.tar; TERM=xterm bin/bats --tap test > /tmp/tap; cat /tmp/tap',
      {
        timeoutMs: 840_000,
      },
    );
    const passed = stdout.match(/^ok .*/gm) ?? [];
    const skipped = passed.filter((line) => line.includes('# skip'));
    console.log(`${passed.length} of ${stdout.match(/^1\.\.(\d+)/)?.[1]} pass, ${skipped.length} of them skipped`);
    expect(passed.length, stdout.match(/^not ok .*\n(#.*\n)*/gm)?.join('')).toBeGreaterThanOrEqual(480);
  } finally {
    await sandbox.dispose();
    rmSync(folder, { recursive: true });
  }
});
