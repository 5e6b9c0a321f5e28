import { createHash } from 'node:crypto';
import { afterEach, expect, test, vi } from 'vitest';
import { createKernel, runCommand } from '../../support/kernel.ts';
import { openSandbox } from '../../support/sandbox.ts';

const noise = (size, seed) => Uint8Array.from({ length: size }, (_, at) => Math.imul(at + seed, 0x9e3779b1) >>> 24);
const hashOf = (name, bytes) => createHash(name).update(bytes).digest('hex');

afterEach(() => vi.unstubAllGlobals());

test.each([
  ['with crypto.subtle', crypto],
  ['without crypto.subtle, as on a page that is not served by HTTPS', {}],
])('digests are right at every size %s', async (_case, platformCrypto) => {
  // Under this limit the last size is too large to be hashed in one piece.
  const kernel = createKernel({ limits: { memoryBytes: 16 * 2 ** 20 } });
  const files = Object.fromEntries(
    [0, 70_000, 200_000, 2 ** 20, 1_500_000].map((size) => [`f${size}`, noise(size, 1)]),
  );
  vi.stubGlobal('crypto', platformCrypto);
  for (const name of ['md5', 'sha1', 'sha224', 'sha256', 'sha384', 'sha512']) {
    const { stdout } = await runCommand([`${name}sum`, ...Object.keys(files)], { kernel, files });
    const expected = Object.entries(files).map(([path, bytes]) => `${hashOf(name, bytes)}  ${path}\n`);
    expect(stdout).toBe(expected.join(''));
  }
});

test('digests that are computed at the same time do not mix', async () => {
  const files = { a: noise(900_000, 1), b: noise(900_000, 2) };
  const script = 'cat a | md5sum > a.sum & cat b | md5sum > b.sum; wait; cat a.sum b.sum';
  const { stdout } = await (await openSandbox({ worker: false, files })).exec(script);
  expect(stdout).toBe(`${hashOf('md5', files.a)}  -\n${hashOf('md5', files.b)}  -\n`);
});
