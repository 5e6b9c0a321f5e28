import { expect, test } from 'vitest';
import { LISTING } from '../support/listing.ts';
import { openSandbox } from '../support/sandbox.ts';

test('checkpoints give diffs, and go back and forth', async () => {
  const sandbox = await openSandbox({ files: { 'd/kept': 'k\n', edited: '1\n2\n', gone: '' } });
  const original = (await sandbox.exec(LISTING)).output;
  const first = await sandbox.checkpoint();
  await sandbox.exec('sed -i s/2/3/ edited; rm gone; mv d e; ln -s e link; touch e/kept');
  const changed = (await sandbox.exec(LISTING)).output;
  const second = await sandbox.checkpoint();
  const changes = await sandbox.diff(first);
  expect(changes.map(({ path, kind }) => `${kind} ${path.slice(11)}`)).toEqual([
    ...['removed d', 'removed d/kept', 'added e', 'added e/kept', 'modified edited', 'removed gone', 'added link'],
  ]);
  expect(changes[4].patch).toBe('--- a/workspace/edited\n+++ b/workspace/edited\n@@ -1,2 +1,2 @@\n 1\n-2\n+3\n');
  await sandbox.restore(first);
  expect((await sandbox.exec(LISTING)).output).toBe(original);
  await sandbox.restore(second);
  expect((await sandbox.exec(LISTING)).output).toBe(changed);
});

test('old checkpoints give way to the limit, with a clear error', async () => {
  const sandbox = await openSandbox({ limits: { checkpointBytes: 5000 } });
  const oldest = await sandbox.checkpoint();
  for (let i = 0; i < 4; i++) {
    await sandbox.exec('head -c 4000 /dev/urandom > f');
    await sandbox.checkpoint();
  }
  await expect(sandbox.restore(oldest)).rejects.toThrow('limits.checkpointBytes');
});
