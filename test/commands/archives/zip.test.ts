import { execFileSync } from 'node:child_process';
import { unzipSync, zipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { readZip, writeZip } from '../../../src/commands/shared/archives/zip-format.ts';
import { concatBytes } from '../../../src/text/bytes.ts';
import { encode } from '../../../src/text/codec.ts';
import { runCommand } from '../../support/kernel.ts';
import { openSandbox } from '../../support/sandbox.ts';

describe('zip', () => {
  const text = encode('text '.repeat(100));

  test('another library reads what zip writes', async () => {
    const { fs } = await runCommand(['zip', '-r', 'a', 'd'], { files: { 'd/é': text, 'd/empty': '' } });
    expect(unzipSync(fs.readFile('a.zip'))).toEqual({
      'd/': new Uint8Array(),
      'd/empty': new Uint8Array(),
      'd/é': text,
    });
  });

  test('counts more entries than 16 bits hold', () => {
    const entry = {
      name: 'f',
      method: 0,
      flags: 0,
      crc: 0,
      size: 0,
      mtimeMs: 0,
      mode: 0o100644,
      data: new Uint8Array(),
    };
    expect(readZip(concatBytes([...writeZip(Array(65_537).fill(entry), 'UTC', false)]), 'UTC')).toHaveLength(65_537);
  });

  test('unzip keeps entries inside their folder', async () => {
    const link = [encode('..'), { os: 3, attrs: 0o120777 << 16 }];
    const files = { 'a.zip': zipSync({ '../a': text, '/b': text, up: link, 'up/c': text }) };
    const { fs, exitCode } = await runCommand(['unzip', 'a.zip', '-d', 'out'], { files });
    expect([exitCode, fs.readdir('.'), fs.readdir('out')]).toEqual([50, ['a.zip', 'out'], ['a', 'b', 'up']]);
  });

  test('unzip finds a wrong checksum', async () => {
    const damaged = zipSync({ f: text }, { level: 0 });
    damaged[40] ^= 1;
    const { stdout, exitCode } = await runCommand(['unzip', '-t', 'a.zip'], { files: { 'a.zip': damaged } });
    expect([exitCode, stdout]).toEqual([2, expect.stringContaining('bad CRC')]);
  });
});

test('unzip reads the bzip2 and LZMA entries that Python writes', async () => {
  const sandbox = await openSandbox();
  const script = `import io, sys, zipfile
data = io.BytesIO()
with zipfile.ZipFile(data, 'w') as z:
  for method in 12, 14: z.writestr(str(method), f'method {method};' * 2, method)
sys.stdout.buffer.write(data.getvalue())`;
  await sandbox.fs.writeFile('a.zip', execFileSync('python3', ['-c', script]));
  expect(await sandbox.exec('unzip -p a.zip')).toMatchObject({
    exitCode: 0,
    stdout: 'method 12;method 12;method 14;method 14;',
  });
});
