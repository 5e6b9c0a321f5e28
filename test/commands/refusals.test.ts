// What would give another result than GNU's fails instead.
import { expect, test } from 'vitest';
import { openSandbox } from '../support/sandbox.ts';

test.each([
  ['set -k', 'keyword: option not supported'],
  ['set -o onecmd', 'onecmd: option not supported'],
  ['shopt -so keyword', 'keyword: option not supported'],
  [String.raw`printf 'a\fb\n' | pr -t`, 'form feeds in the input are not supported'],
])('%s is refused', async (script, message) => {
  const { stdout, stderr, exitCode } = await (await openSandbox()).exec(script);
  expect({ stdout, stderr }).toEqual({ stdout: '', stderr: expect.stringContaining(message) });
  expect(exitCode).not.toBe(0);
});
