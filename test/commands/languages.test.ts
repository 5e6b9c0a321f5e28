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

test('sed -i leaves a file as it was when the script fails', async () => {
  const options = { files: { f: 'a\nb\n' }, kernel: createKernel({ limits }) };
  const { fs, exitCode } = await runCommand(['sed', '-i', '1d; :a; s/.*/&&/; ba', 'f'], options);
  expect(exitCode).toBeGreaterThan(0);
  expect(fs.readdir('.')).toEqual(['f']);
  expect(fs.readText('f')).toBe('a\nb\n');
});
