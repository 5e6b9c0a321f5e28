import { expect, test } from 'vitest';
import { openSandbox } from '../support/sandbox.ts';

async function start(files) {
  const sandbox = await openSandbox({ files });
  return { sandbox, mark: await sandbox.checkpoint() };
}

test('a diff and an undo take only the changes of their authors', async () => {
  const { sandbox, mark } = await start({ a: 'a\n', b: 'b\n', c: 'c\n' });
  const script =
    'sed -i s/a/A/ a; echo B > b; rm c; mkdir d; touch d/own; (while :; do echo x >> log; sleep .01; done) &';
  await sandbox.exec(script, { author: 'agent' });
  await sandbox.fs.writeFile('b', 'typed\n');
  await sandbox.exec('touch d/mine');

  const diff = await sandbox.diff(mark, undefined, { authors: ['agent'] });
  expect(diff.map(({ path }) => path.slice(11))).toEqual(['a', 'b', 'c', 'd', 'd/own', 'log']);
  expect(diff[1].patch).toContain('+B\n');

  const beforeUndo = await sandbox.checkpoint();
  const { kept } = await sandbox.undo(mark, { authors: ['agent'], author: 'rewind' });
  expect(kept).toEqual(['/workspace/b', '/workspace/d']);
  const state = 'sleep .1; cat a b c; find . -type f';
  expect((await sandbox.exec(state)).stdout).toBe('a\ntyped\nc\n./a\n./b\n./c\n./d/mine\n');

  await sandbox.undo(beforeUndo, { authors: ['rewind'] });
  expect((await sandbox.exec(state)).stdout).toBe('A\ntyped\n./a\n./b\n./d/mine\n./d/own\n./log\n');
});

test('an undo leaves a name that someone else has taken since', async () => {
  const { sandbox, mark } = await start({ a: 'old\n' });
  await sandbox.fs.by('agent').rm('a');
  await sandbox.fs.writeFile('a', 'new\n');
  expect(await sandbox.undo(mark, { authors: ['agent'] })).toEqual({ changes: [], kept: ['/workspace/a'] });
  expect(await sandbox.fs.readFile('a', 'utf8')).toBe('new\n');
});
