import { execFileSync } from 'node:child_process';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { encode } from '../../../src/text/codec.ts';
import { expectNoBug } from '../../support/fuzz.ts';
import { createKernel, runCommand } from '../../support/kernel.ts';
import { damageTo, property } from '../../support/property.ts';
import { tarOf } from '../../support/tar.ts';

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

const ARCHIVE = execFileSync('tar', ['-c', '--format=pax', '-b1', 'LICENSE', '.ci']);
/** Most damage would end at a header's checksum, so half of the runs mend those. */
function withRightChecksums(bytes) {
  const archive = Buffer.from(bytes);
  for (let at = 0; at + 512 <= archive.length; at += 512) {
    if (archive.toString('latin1', at + 257, at + 262) !== 'ustar') continue;
    const sum = archive
      .fill(' ', at + 148, at + 156)
      .subarray(at, at + 512)
      .reduce((total, byte) => total + byte, 0);
    archive.write(`${sum.toString(8).padStart(6, '0')}\0`, at + 148);
  }
  return archive;
}
property(
  'tar gives a result or its own error',
  [damageTo(ARCHIVE), fc.boolean()],
  (bytes, mends) => expectNoBug(['tar', '-xvvf', 't'], { t: mends ? withRightChecksums(bytes) : bytes }),
  500,
);
