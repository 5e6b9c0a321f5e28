import { expect, test } from 'vitest';
import { folderWith, readFolder } from '../support/folders.ts';
import { storeOf } from '../support/mount-source.ts';
import { openSandbox, outputOf } from '../support/sandbox.ts';

test.each([true, false])('a fork is independent, with files, mounts and options (worker: %s)', async (worker) => {
  const root = folderWith({ m: 'disk' });
  const parent = await openSandbox({
    worker,
    files: { f: 'f', run: { content: 'echo $V', mode: 0o755 }, link: { symlink: 'run' } },
    env: { V: 'v' },
    commands: { hello: () => 'hello' },
    mounts: { '/disk': { source: root }, '/own': { source: storeOf({ o: 'own' }).source } },
  });
  await parent.exec('printf + >> /disk/m');
  const fork = await parent.fork();
  await Promise.all([parent.exec('printf P >> f'), fork.exec('printf F | tee -a f /disk/m')]);
  expect(await outputOf(parent, 'cat f /disk/m')).toBe('fPdisk+');
  await parent.dispose();
  expect(await outputOf(fork, 'cat f /disk/m /own/o; ./link; hello')).toBe('fFdisk+Fownv\nhello');
  await fork.writeBack('/disk');
  await fork.dispose();
  expect(readFolder(root)).toEqual({ m: 'disk+F' });
});
