import { gunzipSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { concatBytes } from '../../../src/text/bytes.ts';
import { runCommand } from '../../support/kernel.ts';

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
