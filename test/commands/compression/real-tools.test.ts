import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { openSandbox } from '../../support/sandbox.ts';

const TEXT = Array.from({ length: 30_000 }, (_, i) => `${i * i} é\n`).join('');

test.for(['xz', 'bzip2', 'zstd'])('%s agrees with the real tool, and refuses damage', async (tool) => {
  const sandbox = await openSandbox();
  const packed = execFileSync(tool, { input: TEXT });
  const damaged = Buffer.from(packed);
  damaged[packed.length >> 1] ^= 1;
  const files = { plain: TEXT, twice: Buffer.concat([packed, packed]), cut: packed.subarray(0, -9), damaged };
  for (const [name, data] of Object.entries(files)) await sandbox.fs.writeFile(name, data);
  expect((await sandbox.exec(`${tool} -dc twice`)).stdout).toBe(TEXT + TEXT);
  const ours = await sandbox.exec(`{ ${tool} -9 <plain; ${tool} </dev/null; } | base64`);
  expect(String(execFileSync(tool, ['-d'], { input: Buffer.from(ours.stdout, 'base64') }))).toBe(TEXT);
  for (const name of ['cut', 'damaged', 'plain']) {
    const { exitCode, stderr } = await sandbox.exec(`${tool} -t ${name}`);
    expect(exitCode).toBe(tool === 'bzip2' ? 2 : 1);
    expect(stderr).toMatch(new RegExp(`^${tool}: ${name}: .*(end|corrupt|integrity|checksum|format)`));
  }
});

test.for([
  ['xz', 'xz'],
  ['bzip2', 'bz2'],
  ['zstd', 'zst'],
])('%s stops where a file expands past the quota, and leaves no part of it', async ([tool, suffix]) => {
  const sandbox = await openSandbox({ limits: { fileBytes: 2 ** 20 } });
  await sandbox.fs.writeFile(`big.${suffix}`, execFileSync(tool, ['-1'], { input: Buffer.alloc(2 ** 22) }));
  const { stdout, stderr } = await sandbox.exec(`${tool} -d big.${suffix}; echo $?; ls`);
  expect(stdout).toBe(`1\nbig.${suffix}\n`);
  expect(stderr).toMatch(/No space left on device/);
});

test('zstd names the memory limit that a file expands past', async () => {
  const sandbox = await openSandbox({ limits: { memoryBytes: 2 ** 25 } });
  await sandbox.fs.writeFile('big.zst', execFileSync('zstd', { input: Buffer.alloc(2 ** 26) }));
  expect(await sandbox.exec('zstd -t big.zst')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('limit memoryBytes'),
  });
});
