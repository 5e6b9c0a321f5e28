import { expect, test } from 'vitest';
import { openSandbox } from '../../support/sandbox.ts';

test('yq -i changes only what it is told to', async () => {
  const sandbox = await openSandbox();
  const text = '\ufeff# é\r\nbase: &b\r\n  mode: 0755\r\n\r\nweb:\r\n  <<: *b\r\n  n: 1 # one\r\n';
  await sandbox.fs.writeFile('a.yml', text);
  await sandbox.fs.writeFile('wanted', text.replace('n: 1', 'n: 2'));
  expect(await sandbox.exec(`yq -i '.web.n += 1' a.yml && cmp a.yml wanted`)).toMatchObject({
    stdout: '',
    exitCode: 0,
  });
});
