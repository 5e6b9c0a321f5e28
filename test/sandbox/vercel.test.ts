import { Readable, Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { openSandbox } from '../support/sandbox.ts';

test('spawn gives a handle for input and signals', async () => {
  const sandbox = await openSandbox();
  const sorter = sandbox.spawn('sort', [], { stdin: true });
  await sorter.write('b\n');
  await sorter.write(Uint8Array.of(97, 10));
  await sorter.endInput();
  expect(await sorter.result).toMatchObject({ stdout: 'a\nb\n', exitCode: 0 });
  await sorter.write('too late');
  const sleeper = sandbox.spawn('sleep', ['100']);
  sleeper.kill('SIGKILL');
  expect((await sleeper.result).exitCode).toBe(137);
  expect((await sandbox.spawn('cat', [], { stdin: 'given' }).result).stdout).toBe('given');
  await expect(sandbox.execFile('cat', [], { stdin: true })).rejects.toThrow('stdin must be');
});

test('runCommand feeds a stream, and bounds its logs by outputBytes', async () => {
  const sandbox = await openSandbox({ limits: { outputBytes: 1000 } });
  const stdin = new Blob(['é\n']).stream();
  expect(await (await sandbox.runCommand({ cmd: 'cat', stdin })).stdout()).toBe('é\n');
  const logs = await Readable.from((await sandbox.runCommand('seq', ['100000'])).logs()).toArray();
  expect(logs.at(-1).data).toContain('later output is left out');
  expect(sandbox.limits.outputBytes).toBe(1000);
});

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
