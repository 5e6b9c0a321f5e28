import { expect, test } from 'vitest';
import { DEFAULT_LIMITS } from '../../src/kernel/limits.ts';
import { createKernel, runCommand } from '../support/kernel.ts';

const limits = { ...DEFAULT_LIMITS, stringBytes: 2 ** 20, memoryBytes: 2 ** 24 };

test.each([
  [['awk', 'function f() { f() } BEGIN { f() }'], '', 'callDepth'],
  [['awk', 'BEGIN { for (s = "x"; ; ) s = s s }'], '', 'stringBytes'],
  [['awk', 'BEGIN { printf "%2000000000d", 1 }'], '', 'stringBytes'],
  [['awk', 'BEGIN { for (;;) a[i++] }'], '', 'memoryBytes'],
  [['awk', 'BEGIN { for (;;) a[i++][1] }'], '', 'memoryBytes'],
  [['awk', 'BEGIN { for (s = "x"; ; ) gsub(/x/, "xx", s) }'], '', 'stringBytes'],
  [['awk', 'BEGIN { split(sprintf("%200000s", ""), a, "") }'], '', 'memoryBytes'],
  [['awk', 'BEGIN { NF = 1e9 }'], '', 'memoryBytes'],
  [['awk', `BEGIN { print ${'('.repeat(300)}1 }`], '', 'syntaxDepth'],
  [['sed', ':a; s/.*/&&/; ba'], 'x\n', 'stringBytes'],
  [['sed', '-e', ':a; a text', '-e', 'ba'], 'x\n', 'memoryBytes'],
  [['bc'], 'define f(x) { return f(x) }\nf(1)\n', 'callDepth'],
  [['bc'], `${'1+'.repeat(400_000)}1\n`, 'memoryBytes'],
  [['expr', ...Array(300).fill('(')], '', 'syntaxDepth'],
])('runaway use %# meets a limit', async (argv, stdin, limit) => {
  const { stderr, exitCode } = await runCommand(argv, { stdin, kernel: createKernel({ limits }) });
  expect(stderr).toContain(`limit ${limit}`);
  expect(exitCode).toBeGreaterThan(0);
});
