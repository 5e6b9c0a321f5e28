import { expect, test } from 'vitest';
import { runTask } from '../support/kernel.ts';

const runOnTerminal = (argv, files) =>
  runTask(
    function* (proc) {
      Object.defineProperty(proc.stdout.file, 'terminal', { value: { columns: 20, rows: 24 } });
      return yield* proc.run(argv);
    },
    { files },
  );

test('ls fills columns, quotes and colours on a terminal', async () => {
  const { stdout } = await runOnTerminal(['ls', '--color=auto'], { 'a b': '', 'dir/f': '', readme: '', z: '' });
  expect(stdout).toBe("'a b'   readme\n \x1b[0m\x1b[01;34mdir\x1b[0m    z\n");
});

test.each([
  [['gzip', '-c', 'f'], 1],
  [['tar', 'c', 'f'], 2],
])('%s writes no binary data to a terminal', async (argv, exitCode) => {
  expect(await runOnTerminal(argv, { f: 'text' })).toMatchObject({ stdout: '', exitCode });
});
