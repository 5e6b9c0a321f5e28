import { expect, test } from 'vitest';
import { DEFAULT_LIMITS } from '../../../src/kernel/limits.ts';
import { createKernel, runCommand } from '../../support/kernel.ts';

const limits = { ...DEFAULT_LIMITS, stringBytes: 2 ** 20, memoryBytes: 2 ** 24 };

test('sed -i leaves a file as it was when the script fails', async () => {
  const options = { files: { f: 'a\nb\n' }, kernel: createKernel({ limits }) };
  const { fs, exitCode } = await runCommand(['sed', '-i', '1d; :a; s/.*/&&/; ba', 'f'], options);
  expect(exitCode).toBeGreaterThan(0);
  expect(fs.readdir('.')).toEqual(['f']);
  expect(fs.readText('f')).toBe('a\nb\n');
});
