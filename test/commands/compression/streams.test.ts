import { execFileSync } from 'node:child_process';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { runCommand } from '../../support/kernel.ts';
import { openSandbox } from '../../support/sandbox.ts';

const numbers = (count) => Array.from({ length: count }, (_, at) => `${(at * 7919) % 100_003}\n`).join('');
const run = async (script, files) => (await openSandbox({ worker: false, files })).exec(script);

test('gzip is right on both sides of the size at which the platform takes over', async () => {
  for (const size of [256 * 1024 - 1, 256 * 1024, 900_000]) {
    const text = numbers(200_000).slice(0, size);
    const { fs } = await runCommand(['gzip', 'f'], { files: { f: text } });
    expect(`${gunzipSync(fs.readFile('f.gz'))}` === text).toBe(true);
  }
});

test('more streams than one zlib instance holds run at once', async () => {
  const script = `cat f ${'| gzip -1 | gunzip '.repeat(40)} | cmp - f && echo same`;
  expect((await run(script, { f: numbers(40_000) })).stdout).toBe('same\n');
});

test.each([
  ['xz', '.xz'],
  ['zstd', '.zst'],
  ['bzip2', '.bz2'],
])('the real %s reads several files that one run has written', async (program, suffix) => {
  const files = { empty: '', short: numbers(500), long: numbers(25_000), last: 'x' };
  const { fs, stderr } = await runCommand([program, ...Object.keys(files)], { files });
  expect(stderr).toBe('');
  for (const [name, text] of Object.entries(files))
    expect(`${execFileSync(program, ['-dc'], { input: fs.readFile(name + suffix) })}` === text).toBe(true);
});

test.each([
  ['gzip', '.gz'],
  ['xz', '.xz'],
])('%s -df keeps the file that it would replace where the data is damaged', async (program, suffix) => {
  const script = `${program} -c f | head -c 99 > old${suffix}; ${program} -df old${suffix}; echo $?; cat old; ls`;
  const { stdout } = await run(script, { f: numbers(500), old: 'kept\n' });
  expect(stdout).toBe(`1\nkept\nf\nold\nold${suffix}\n`);
});
