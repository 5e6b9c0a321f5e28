import { describe, expect, test } from 'vitest';
import { TYPES } from '../../../src/commands/shared/archives/tar-format.ts';
import { runCommand } from '../../support/kernel.ts';
import { tarOf } from '../../support/tar.ts';

const symlink = (name, linkName) => ({ name, linkName, type: TYPES.symlink });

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
