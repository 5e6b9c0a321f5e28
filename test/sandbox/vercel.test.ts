import { Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { openSandbox } from '../support/sandbox.ts';

test('runCommand follows @vercel/sandbox', async () => {
  const sandbox = await openSandbox();
  await sandbox.writeFiles([{ path: 'bin/hi', content: '#!/bin/sh\necho "$1"; echo no >&2; exit 2', mode: 0o755 }]);
  const finished = await sandbox.runCommand('bin/hi', ['$HOME *']);
  expect([finished.exitCode, await finished.stdout(), await finished.stderr()]).toEqual([2, '$HOME *\n', 'no\n']);
  expect(await text(await sandbox.readFile({ path: 'hi', cwd: 'bin' }))).toContain('#!/bin/sh');
  expect(await sandbox.readFileToBuffer({ path: 'nope' })).toBeNull();

  let piped = '';
  const stdout = new Writable({
    write(chunk, _encoding, done) {
      piped += chunk;
      done();
    },
  });
  const detached = await sandbox.runCommand({ cmd: 'cat', detached: true, stdin: true, stdout });
  await detached.writeStdin('live\n');
  expect((await detached.logs().next()).value).toEqual({ stream: 'stdout', data: 'live\n' });
  expect(detached.exitCode).toBeNull();
  await detached.kill();
  expect([(await detached.wait()).exitCode, piped]).toEqual([143, 'live\n']);
});
