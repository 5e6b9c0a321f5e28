import { expect, test } from 'vitest';
import { openSandbox } from '../support/sandbox.ts';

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
