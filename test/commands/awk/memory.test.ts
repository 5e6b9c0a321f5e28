import { expect, test } from 'vitest';
import { DEFAULT_LIMITS } from '../../../src/kernel/limits.ts';
import { createKernel, runCommand } from '../../support/kernel.ts';

const limits = { ...DEFAULT_LIMITS, stringBytes: 2 ** 20, memoryBytes: 2 ** 24 };

test('awk does not count memory that it has let go', async () => {
  const program = 'BEGIN { for (i = 0; i < 300000; i++) { a[i]; delete a[i] } print length(a) }';
  expect(await runCommand(['awk', program], { kernel: createKernel({ limits }) })).toMatchObject({ stdout: '0\n' });
});

test('awk keeps its arrays as they were when it lets go of old input', async () => {
  const program = `{ a[$2] = $2; n[NR] = NR } END { for (k in a) same += k == a[k]; print same, n[7] < 10, "key-of-line-number-7" in a }`;
  const stdin = Array.from({ length: 400 }, (_, i) => `${'x'.repeat(60_000)} key-of-line-number-${i}\n`).join('');
  const { stdout } = await runCommand(['awk', program], { stdin, kernel: createKernel({ limits }) });
  expect(stdout).toBe('400 1 1\n');
});
