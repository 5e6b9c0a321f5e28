import { gunzipSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { unzipSync, zipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { encodeMember, paddingAfter, TYPES } from '../../src/commands/shared/archives/tar-format.ts';
import { readZip, writeZip } from '../../src/commands/shared/archives/zip-format.ts';
import { concatBytes } from '../../src/text/bytes.ts';
import { encode } from '../../src/text/codec.ts';
import { createKernel, runCommand } from '../support/kernel.ts';

const OWNED = { mode: 0o644, uid: 0, gid: 0, mtimeMs: 0, user: '', group: '', linkName: '' };

const tarOf = (members, format = 'gnu') =>
  concatBytes(
    members.flatMap(({ text = '', ...member }) => [
      encodeMember({ ...OWNED, type: TYPES.file, size: text.length, ...member }, format),
      encode(text),
      new Uint8Array(paddingAfter(text.length)),
    ]),
  );

const symlink = (name, linkName) => ({ name, linkName, type: TYPES.symlink });

/** Data of up to a few blocks, with both repeats and noise. */
const data = fc
  .array(fc.tuple(fc.uint8Array({ minLength: 1, maxLength: 3000, size: 'max' }), fc.nat(40)), { maxLength: 8 })
  .map((runs) => concatBytes(runs.flatMap(([bytes, count]) => Array(count).fill(bytes))));

describe('gzip', () => {
  test('zlib reads what gzip writes, and the reverse, member after member', () =>
    fc.assert(
      fc.asyncProperty(data, fc.integer({ min: 1, max: 9 }), async (bytes, level) => {
        const packed = await runCommand(['gzip', `-${level}`, 'f'], { files: { f: bytes } });
        expect(gunzipSync(packed.fs.readFile('f.gz')).equals(bytes)).toBe(true);
        const members = concatBytes([gzipSync(bytes, { level: level - 1 }), gzipSync(bytes)]);
        const { fs, stderr } = await runCommand(['gunzip', 'f.gz'], { files: { 'f.gz': members } });
        expect(stderr).toBe('');
        expect(Buffer.concat([bytes, bytes]).equals(fs.readFile('f'))).toBe(true);
      }),
      { numRuns: 15, seed: 1 },
    ));

  test('a damaged file stays, and nothing takes its place', async () => {
    const damaged = gzipSync('some text');
    damaged[damaged.length - 6] ^= 1;
    const { fs, stderr, exitCode } = await runCommand(['gunzip', 'f.gz'], { files: { 'f.gz': damaged } });
    expect([exitCode, fs.readdir('.')]).toEqual([1, ['f.gz']]);
    expect(stderr).toContain('crc error');
  });
});

describe('tar', () => {
  const evil = { text: 'evil' };

  test.each([
    ['..', [{ name: '../victim', ...evil }], []],
    ['.. under -P', [{ name: '../victim', ...evil }], ['-P']],
    ['an absolute name under -P', [{ name: '/workspace/victim', ...evil }], ['-P']],
    ['a transform', [{ name: 'victim', ...evil }], ['--transform=s,^,../,']],
    ['a link to a directory', [symlink('up', '..'), { name: 'up/victim', ...evil }], []],
    [
      'a very long chain of links',
      [symlink('l', '.'), symlink('up', '..'), { name: `${'l/'.repeat(256)}up/victim`, ...evil }],
      [],
    ],
    ['a hard link', [symlink('up', '..'), { name: 'h', linkName: 'up/victim', type: TYPES.link }], []],
  ])('refuses a member that leaves its folder through %s', async (_way, members, options) => {
    const files = { 'a.tar': tarOf(members), victim: 'safe', 'out/keep': '' };
    const { fs, exitCode } = await runCommand(['tar', 'xf', 'a.tar', '-C', 'out', ...options], { files });
    expect([exitCode, fs.readText('victim'), fs.stat('victim').nlink]).toEqual([2, 'safe', 1]);
  });

  test('replaces a link rather than writing through it', async () => {
    const files = {
      'a.tar': tarOf([symlink('f', '../victim'), { name: 'f', ...evil }]),
      victim: 'safe',
      'out/keep': '',
    };
    const { fs } = await runCommand(['tar', 'xf', 'a.tar', '-C', 'out'], { files });
    expect([fs.readText('victim'), fs.readText('out/f')]).toEqual(['safe', 'evil']);
  });

  test.each(['gnu', 'ustar', 'pax'])('keeps a long name in the %s format', async (format) => {
    const name = `${'é'.repeat(60)}/${'x'.repeat(90)}`;
    expect((await runCommand(['tar', 't'], { stdin: tarOf([{ name }], format) })).stdout).toBe(`${name}\n`);
  });

  test('names a compression that is missing, and leaves the old archive', async () => {
    const { fs, stderr, exitCode } = await runCommand(['tar', '-I', 'lzip', '-cf', 'a.tlz', 'f'], {
      files: { f: '', 'a.tlz': 'old' },
    });
    expect([exitCode, fs.readText('a.tlz')]).toEqual([2, 'old']);
    expect(stderr).toContain('lzip: Cannot exec');
  });
});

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

test.each([
  ['tar', tarOf([{ name: 'n'.repeat(120), text: 'data' }], 'pax'), ['tar', 'xf', 'a']],
  ['gzip', gzipSync('data '.repeat(50)), ['zcat', 'a']],
  ['zip', zipSync({ 'd/f': encode('data '.repeat(50)) }), ['unzip', '-o', 'a']],
])('damage anywhere in a %s archive causes no internal error', (_kind, archive, argv) => {
  const kernel = createKernel();
  return fc.assert(
    fc.asyncProperty(fc.nat(archive.length - 1), fc.nat(255), fc.boolean(), async (at, byte, cut) => {
      const damaged = cut ? archive.subarray(0, at) : Uint8Array.from(archive).fill(byte, at, at + 1);
      expect((await runCommand(argv, { kernel, files: { a: damaged } })).stderr).not.toContain('internal error');
    }),
    { numRuns: 150, seed: 1 },
  );
});
