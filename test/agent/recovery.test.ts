import { scriptedModel, withRecovery } from 'tabshell/agent';
import { createBashTool, createContextTool } from 'tabshell/tools';
import { expect, test } from 'vitest';
import { openSandbox } from '../support/sandbox.ts';

const bash = (command) => ({ tool: 'bash', input: { command } });

async function open(script, options = {}, profile = 'persistent') {
  const sandbox = await openSandbox({ worker: false, files: { 'data/a.txt': 'found\n' } });
  const seen = [];
  const model = scriptedModel((turn) => {
    seen.push(turn);
    return script(turn);
  });
  return { sandbox, seen, tool: withRecovery(createBashTool(sandbox, { profile }), { model, ...options }) };
}

function* correctPath() {
  yield bash('cat data/a.txt');
  return 'The file is in data/.';
}

test('a corrected command becomes a success with a summary and the matching notes', async () => {
  const { tool, seen, sandbox } = await open(correctPath);
  const notes = createContextTool(sandbox);
  await notes.execute({
    action: 'upsert',
    id: 'where',
    note: 'Data is in data/.',
    command: '^cat',
    output: 'No such',
    directory: 'workspace$',
  });
  await notes.execute({ action: 'upsert', id: 'other', note: 'Unrelated.', command: '^cat', goal: 'deploy' });
  const { output, exitCode } = await tool.execute({ command: 'cat a.txt', goal: 'read it' });
  expect(exitCode).toBe(0);
  expect(output).toMatch(/recovered\. The file is in data\/\..*\$ cat data\/a\.txt.*Data is in data\/.*found\n$/s);
  expect(seen[0].tools).toEqual(['bash', 'store_bash_context']);
  expect(seen[0].prompt).toMatch(/cat a\.txt.*\/workspace.*No such file.*read it.*Data is in data\//s);
  expect(seen[0].prompt + output).not.toContain('Unrelated');
});

test('it wraps any profile', async () => {
  const { tool } = await open(correctPath, {}, 'argv');
  expect(await tool.execute({ command: 'cat', args: ['a.txt'] })).toMatchObject({
    stdout: 'found\n',
    stderr: expect.stringContaining('recovered'),
    exitCode: 0,
  });
});

test.each(['NOOP', 'FAILED'])('after %s the result and the files are as they were, but notes stay', async (answer) => {
  const { tool, sandbox } = await open(function* () {
    yield bash('rm -r data; touch junk');
    yield { tool: 'store_bash_context', input: { action: 'upsert', id: 'lesson', note: 'Leave it.' } };
    return answer;
  });
  expect(await tool.execute({ command: 'echo 1 test failed; false' })).toMatchObject({
    output: '1 test failed\n',
    exitCode: 1,
  });
  expect((await sandbox.exec('ls; grep -c lesson ~/.tabshell/*')).output).toBe('data\n1\n');
});

test.each([
  { command: 'true' },
  { command: 'rm -rf /' },
  { command: 'sleep 0.3; false' },
  { command: 'sleep 9', timeout: 0.05 },
  {},
])('%o is left alone', async (input) => {
  const { tool, seen } = await open(correctPath, { failedWithinSeconds: 0.2 });
  await tool.execute(input);
  expect(seen).toEqual([]);
});

test('the inner agent is held to its commands, its time and the guard', async () => {
  const commands = [];
  const endless = await open(function* () {
    for (;;) yield bash('false');
  });
  await endless.tool.execute({ command: 'nope' }, { onCommand: (command) => commands.push(command) });
  expect(commands).toHaveLength(1 + 6);

  const doing = (command) =>
    function* () {
      return yield bash(command);
    };
  expect((await (await open(doing('sleep 99'), { maxSeconds: 0.2 })).tool.execute({ goal: 'wait' })).output).toContain(
    'ran out of time',
  );
  expect((await (await open(doing('rm -rf ~'))).tool.execute({ goal: 'wipe' })).output).toContain('Refused');
  expect((await (await open(doing('rm -rf ~'), { guard: false })).tool.execute({ goal: 'wipe' })).exitCode).toBe(0);
});

test('goal mode returns the commands and the findings', async () => {
  const { tool, seen } = await open(function* () {
    yield bash('cp data/a.txt b.txt');
    return `It says ${yield bash('cat b.txt')}`;
  });
  const { output, exitCode, changes } = await tool.execute({
    goal: 'copy a.txt',
    constraints: 'keep the original',
    verify: 'read the copy',
  });
  expect(output).toMatch(/was reached.*\$ cp data\/a\.txt b\.txt.*\$ cat b\.txt.*It says found/s);
  expect([exitCode, changes.map(({ path }) => path)]).toEqual([0, ['/workspace/b.txt']]);
  expect(seen[0].prompt).toMatch(/copy a\.txt.*keep the original.*read the copy/s);
});
