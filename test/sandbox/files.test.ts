import { readFileSync } from 'node:fs';
import { Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { createSandbox } from 'tabshell';
import { expect, test } from 'vitest';
import { openSandbox } from '../support/sandbox.ts';

const LISTING = "find . -mindepth 1 -printf '%p %y %m %n %l\\n' | sort; cat $(find . -type f | sort) | od -An -tx1";

test('fs follows node:fs/promises', async () => {
  const { fs } = await openSandbox();
  await fs.mkdir('a/b', { recursive: true });
  await fs.writeFile('a/b/f', 'é');
  await fs.appendFile('a/b/f', Uint8Array.of(255));
  await fs.symlink('b/f', 'a/link');
  expect(await fs.readFile('a/link')).toEqual(Uint8Array.of(0xc3, 0xa9, 255));
  expect(await fs.readdir('a', { recursive: true })).toEqual(['b', 'b/f', 'link']);
  expect(await fs.stat('a/link')).toMatchObject({ size: 3, mode: 0o100644 });
  expect((await fs.lstat('a/link')).isSymbolicLink()).toBe(true);
  await expect(fs.rm('a')).rejects.toMatchObject({ code: 'EISDIR' });
  await expect(fs.writeFile('/usr/bin/x', '')).rejects.toMatchObject({ code: 'EACCES' });
  await fs.rm('a', { recursive: true });
  await expect(fs.readFile('a')).rejects.toMatchObject({ code: 'ENOENT', path: '/workspace/a' });
});

test("the caller's bytes stay the caller's", async () => {
  const bytes = Buffer.from('abc');
  const { fs } = await openSandbox({ worker: false, files: { f: bytes } });
  bytes.fill(0);
  (await fs.readFile('f')).fill(0);
  expect(await fs.readFile('f', 'utf8')).toBe('abc');
});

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

const SAMPLE = [
  './bin f 755 2 ',
  './d d 700 2 ',
  './d/twin f 755 2 ',
  './link l 777 1 bin',
  './pipe p 644 1 ',
  './é f 644 1 ',
  ' 00 ff 0a 00 ff 0a',
  '',
].join('\n');

test('a snapshot of format 1 opens whole, and so does one made from it', async () => {
  const stored = await openSandbox({ snapshot: readFileSync(new URL('samples/snapshot-v1.bin', import.meta.url)) });
  expect((await stored.exec(LISTING)).output).toBe(SAMPLE);
  const again = await openSandbox({ snapshot: await stored.snapshot() });
  expect((await again.exec(LISTING)).output).toBe(SAMPLE);
});

test('a damaged or newer snapshot gives a clear error', async () => {
  const snapshot = await (await openSandbox({ files: { f: 'text' } })).snapshot();
  await expect(createSandbox({ snapshot: snapshot.with(-1, 0) })).rejects.toThrow('is damaged');
  await expect(createSandbox({ snapshot: snapshot.with(8, 99) })).rejects.toThrow('format version 99');
  await expect(createSandbox({ snapshot: snapshot.slice(3) })).rejects.toThrow('not a tabshell snapshot');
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

test('a call that makes very many files reports them before it ends, and all are kept', async () => {
  const sandbox = await openSandbox();
  const stop = new AbortController();
  let reported = 0;
  sandbox.on('change', (changes) => {
    reported += changes.length;
    if (reported > 10_000) stop.abort();
  });
  const { exitCode } = await sandbox.exec('for i in {1..11000}; do echo $i > f$i; done; sleep 99', {
    signal: stop.signal,
  });
  expect(exitCode).toBe(130);
  const copy = await openSandbox({ snapshot: await sandbox.snapshot() });
  const survey = 'cat f* | cksum';
  expect((await copy.exec(survey)).stdout).toBe((await sandbox.exec(survey)).stdout);
});

test('compareAndWrite writes only over the expected content, and a failure leaves that', async () => {
  const { fs } = await openSandbox({ limits: { fileBytes: 1_000_000 } });
  const results = [
    await fs.compareAndWrite('f', '', 'no'),
    await fs.compareAndWrite('f', null, 'é'),
    await fs.compareAndWrite('f', null, 'no'),
    await fs.compareAndWrite('f', 'e', 'no'),
    await fs.compareAndWrite('f', Uint8Array.of(0xc3, 0xa9), 'kept'),
  ];
  expect(results).toEqual([false, true, false, false, true]);
  await expect(fs.compareAndWrite('f', 'kept', new Uint8Array(2_000_000))).rejects.toMatchObject({ code: 'ENOSPC' });
  expect(await fs.readFile('f', 'utf8')).toBe('kept');
});
