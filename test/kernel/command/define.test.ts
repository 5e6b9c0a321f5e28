import { expect, test } from 'vitest';
import { runCommand } from '../../support/kernel.ts';

test.each([['-n2'], ['-qn', '2'], ['--lines=2'], ['--lines', '2'], ['--li=2'], ['-2'], ['-c9', '-n2']])(
  'options are parsed as GNU does, after operands too: %s',
  async (...args) => {
    const result = await runCommand(['head', 'f', ...args], { files: { f: 'a\nb\nc\n' } });
    expect(result).toMatchObject({ stdout: 'a\nb\n', exitCode: 0 });
  },
);

test.each([
  ['-x', "invalid option -- 'x'"],
  ['--nope', "unrecognized option '--nope'"],
  ['-n', "option requires an argument -- 'n'"],
  ['--quiet=1', "option '--quiet' doesn't allow an argument"],
])('%s is an error', async (option, message) => {
  expect(await runCommand(['head', option])).toMatchObject({
    stderr: `head: ${message}\nTry 'head --help' for more information.\n`,
    exitCode: 1,
  });
});

test('a missing operand is reported and the rest go on', async () => {
  expect(await runCommand(['cat', '-n', 'no file', '-'], { stdin: 'x\n' })).toMatchObject({
    stdout: '     1\tx\n',
    stderr: "cat: 'no file': No such file or directory\n",
    exitCode: 1,
  });
});

test('--help comes from the table', async () => {
  expect((await runCommand(['head', '--help'])).stdout).toMatch(/^ {2}-n, --lines=\[-\]NUM +print NUM lines$/m);
});
