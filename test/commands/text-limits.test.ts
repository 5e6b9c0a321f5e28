import { expect, test } from 'vitest';
import { createKernel, runCommand } from '../support/kernel.ts';

const limits = { memoryBytes: 2 ** 20, stringBytes: 2 ** 20 };

test.each([
  'sort /dev/zero',
  'sort /dev/urandom',
  'tac /dev/zero',
  'tail -c 1G /dev/zero',
  'tail /dev/zero',
  'head -n -99999999 /dev/urandom',
  'uniq /dev/zero',
  'diff /dev/zero /dev/null',
  'patch -i /dev/zero',
  'grep -f /dev/urandom',
  'shuf /dev/urandom',
  'shuf -i 1-1000000000',
  'column -t /dev/urandom',
  'fold -w 999999999 /dev/zero',
  'split -n 2 /dev/zero',
  'seq -f %999999999f 1',
  'od -w999999998 /dev/zero',
])('%s stops at a limit and gives its memory back', async (line) => {
  const kernel = createKernel({ limits });
  const { stderr, exitCode } = await runCommand(line.split(' '), { kernel });
  expect(stderr).toMatch(/\(limit \w+Bytes = /);
  expect(exitCode).toBeGreaterThan(0);
  expect(kernel.usedMemory).toBe(0);
});
