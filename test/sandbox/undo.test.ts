import fc from 'fast-check';
import { createSandbox } from 'tabshell';
import { expect, test } from 'vitest';
import { property } from '../support/property.ts';
import { openSandbox } from '../support/sandbox.ts';

async function start(files) {
  const sandbox = await openSandbox({ files, worker: false });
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

const run = async (sandbox, script, author) => (await sandbox.exec(script, { author })).output;

test.each([
  ['an edit of theirs that was deleted', ['echo 1 > f', 'echo mine > f', 'rm f'], 'cat f', 'mine\n'],
  ['their version between two edits', ['sed -i s/a/1/ a', 'echo mine >> a', 'sed -i 1d a'], 'cat a', '1\nmine\n'],
  ['their file in a removed folder', ['mkdir -p e/f', 'echo mine > e/f/x', 'rm -r e'], 'cat e/f/x', 'mine\n'],
  ['both sides of a folder made anew', ['rm -r d; mkdir d', 'touch d/mine'], 'ls d', 'mine\nold\n'],
  ['the backup of a file that they went on with', ['cp a b; echo 1 > a', 'echo mine >> a'], 'cat b', 'a\n'],
  ['the archive of a file whose name they took', ['gzip a', 'echo mine > a'], 'zcat a.gz', 'a\n'],
  ['no more than their file', ['sed -i s/a/1/ a; echo 2 > b', 'echo mine >> a'], 'ls', 'a\nd\n'],
  ['their deletion', ['sed -i s/a/1/ a', 'rm a'], 'ls', 'd\n'],
  ['their move of a folder', ['echo new > d/old', 'mv d e'], 'cat e/old', 'old\n'],
])('an undo leaves a person %s', async (_name, scripts, check, expected) => {
  const { sandbox, mark } = await start({ a: 'a\n', 'd/old': 'old\n' });
  for (const [index, script] of scripts.entries()) await run(sandbox, script, index % 2 ? undefined : `agent/${index}`);
  await sandbox.undo(mark, { authors: ['agent'] });
  expect(await run(sandbox, check)).toBe(expected);
});

test('an undo names a file that someone else has replaced with an edited copy', async () => {
  const { sandbox, mark } = await start({});
  await run(sandbox, 'echo 1 > f', 'agent');
  await run(sandbox, 'sed -i s/1/2/ f');
  expect(await sandbox.undo(mark, { authors: ['agent'] })).toEqual({ changes: [], kept: ['/workspace/f'] });
});

test('a repository goes back whole, or stays whole once someone else has committed', async () => {
  const commit = (name) => `echo ${name} > ${name}; git add ${name}; git commit -qm ${name}`;
  const { sandbox } = await start({});
  await run(sandbox, `git init -q; git config user.name n; git config user.email e@x; ${commit('first')}`);
  const mark = await sandbox.checkpoint();
  await run(sandbox, commit('undone'), 'one');
  expect((await sandbox.undo(mark, { authors: ['one'] })).kept).toEqual([]);
  const later = await sandbox.checkpoint();
  await run(sandbox, commit('agent'), 'two');
  await run(sandbox, `git checkout -qb side; ${commit('person')}`);
  expect((await sandbox.undo(later, { authors: ['two'] })).kept).toEqual(['/workspace/.git']);
  expect(await run(sandbox, 'git log --format=%s; git show HEAD:agent; ls')).toBe(
    'person\nagent\nfirst\nagent\nfirst\nperson\n',
  );
});

test.each([
  ['restore', (sandbox, mark) => sandbox.restore(mark)],
  ['undo', (sandbox, mark) => sandbox.undo(mark, { authors: ['agent'] })],
])('%s ends the later jobs, and brings each shell to a directory that exists', async (_name, goBack) => {
  const sandbox = await openSandbox({ files: { 'old/f': '' } });
  const [shell, inOld, busy] = await Promise.all([sandbox.shell(), sandbox.shell({ cwd: 'old' }), sandbox.shell()]);
  await shell.exec('sleep 98 &', { author: 'agent' });
  await inOld.exec('true');
  const mark = await sandbox.checkpoint();
  const job = 'while :; do echo x >> /workspace/log; sleep .01; done';
  await shell.exec(`rm -r old; mkdir /tmp/new; cd /tmp/new; ${job} &`, { author: 'agent' });
  const looping = busy.exec('while :; do echo x > busy; done', { author: 'agent' });
  await expect.poll(() => run(sandbox, 'ls busy')).toBe('busy\n');
  await goBack(sandbox, mark);
  expect((await looping).exitCode).toBe(137);
  expect(await shell.exec('sleep .1; pwd; ls; pgrep -c sleep')).toMatchObject({
    stdout: '/workspace\nold\n1\n',
    stderr: expect.stringContaining('/tmp/new is gone'),
  });
  expect((await inOld.exec('ls')).output).toBe('f\n');
});

test('a job that keeps rewriting a file does not push checkpoints out', async () => {
  const sandbox = await openSandbox({ worker: false, limits: { checkpointBytes: 20_000 } });
  const mark = await sandbox.checkpoint();
  await run(sandbox, 'touch f', 'job');
  await sandbox.checkpoint();
  for (let i = 0; i < 20; i++) await run(sandbox, `seq ${1000 + i} > f`, 'job');
  expect((await sandbox.undo(mark, { authors: ['job'], dryRun: true })).changes).toHaveLength(1);
  await run(sandbox, 'seq 9000 > f');
  await run(sandbox, 'rm f', 'job');
  await sandbox.checkpoint();
  await run(sandbox, 'touch g', 'job');
  await expect(sandbox.undo(mark, { authors: ['job'] })).rejects.toThrow('no longer kept');
});

const PATH = fc.constantFrom('a', 'b', 'd', 'e', 'd/a', 'd/b', 'd/e', 'e/a', 'd/e/a');
const STEP = fc.record({
  isOwn: fc.boolean(),
  marks: fc.boolean(),
  scripts: fc.array(
    fc
      .tuple(
        fc.constantFrom(
          'echo TEXT > ONE',
          'echo TEXT >> ONE',
          'sed -i "$ a TEXT" ONE',
          'mkdir -p ONE',
          'rm -r ONE',
          'rm -r ONE; mkdir ONE',
          'mv -T ONE TWO',
          'ln ONE TWO',
          'ln -s nowhere ONE',
          'chmod 700 ONE',
          'touch ONE',
        ),
        PATH,
        PATH,
      )
      .map(([script, one, two]) => script.replaceAll('ONE', one).replace('TWO', two)),
    { minLength: 1, maxLength: 3 },
  ),
});
const TREE = `find . -printf '%p %y %m %n\\n' -type f -exec cat {} \\;`;

property(
  'an undo spares what others wrote, leaves a sound tree, and can be undone',
  [fc.array(STEP, { maxLength: 10, size: 'max' })],
  async (steps) => {
    const sandbox = await createSandbox({ worker: false, files: { a: 'theirs-a\n', 'd/a': 'theirs-d\n' } });
    const theirs = async () => (await run(sandbox, 'grep -rh theirs .')).match(/theirs\S+/g) ?? [];
    const original = await run(sandbox, TREE);
    const mark = await sandbox.checkpoint();
    let written = new Set(await theirs());
    for (const [index, { isOwn, marks, scripts }] of steps.entries()) {
      if (marks) await sandbox.checkpoint();
      const script = scripts.map((one, i) => one.replace('TEXT', `${isOwn ? 'own' : 'theirs'}-${index}-${i}`));
      await run(sandbox, script.join(';'), isOwn ? `agent/${index % 2}` : undefined);
      if (!isOwn) written = new Set(await theirs());
    }
    const [before, lastStep] = [await run(sandbox, TREE), await sandbox.checkpoint()];
    await sandbox.diff(mark, undefined, { authors: ['agent'] });
    const preview = await sandbox.undo(mark, { authors: ['agent'], dryRun: true });
    const result = await sandbox.undo(mark, { authors: ['agent'], author: 'undo' });
    expect(result).toEqual(preview);
    expect(await sandbox.diff(lastStep)).toEqual(result.changes);
    // Whatever stood after the last step of someone else is there, even where the agent had deleted it since.
    if (result.kept.length === 0 || steps.at(-1)?.isOwn === false)
      expect(await theirs()).toEqual(expect.arrayContaining([...written]));
    for (const text of before.match(/theirs\S+/g) ?? []) expect(await theirs()).toContain(text);
    if (steps.every(({ isOwn }) => isOwn)) expect([await run(sandbox, TREE), result.kept]).toEqual([original, []]);
    const theyCopied = steps.some(({ isOwn, scripts }) => !isOwn && scripts.some((one) => one.startsWith('sed')));
    if (result.kept.length === 0 && !theyCopied) expect(await run(sandbox, TREE)).not.toContain('own-');
    const copy = await createSandbox({ worker: false, snapshot: await sandbox.snapshot() });
    expect(await run(copy, TREE)).toBe(await run(sandbox, TREE));

    expect((await sandbox.undo(lastStep, { authors: ['undo'] })).kept).toEqual([]);
    expect(await run(sandbox, TREE)).toBe(before);
    await Promise.all([sandbox.dispose(), copy.dispose()]);
  },
  50,
);

test("a guest's and a custom command's changes carry the call's author", async () => {
  const sandbox = await openSandbox({ commands: { custom: ({ fs }) => fs.writeFile('c', '') } });
  const mark = await sandbox.checkpoint();
  const other = run(sandbox, 'until [ -e c ]; do echo >> other; sleep .005; done');
  await run(sandbox, `sqlite3 a 'create table t(x)'; node -e 'fs.writeFileSync("b", "")'; custom`, 'agent');
  await other;
  await sandbox.undo(mark, { authors: ['agent'] });
  expect(await run(sandbox, 'ls')).toBe('other\n');
});
