import { scriptedModel, withRecovery } from 'tabshell/agent';
import { createBashTool, createContextTool, createFileTools } from 'tabshell/tools';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openSandbox } from '../support/sandbox.ts';

const bash = (command) => ({ tool: 'bash', input: { command } });

const verdict = (word, summary = '') => ({ tool: 'report_result', input: { verdict: word, summary } });

async function open(script, options = {}, bashOptions = {}) {
  const sandbox = await openSandbox({ worker: false, files: { 'data/a.txt': 'found\n' } });
  const seen = [];
  const model = scriptedModel((turn) => {
    seen.push(turn);
    return script(turn);
  });
  return { sandbox, seen, tool: withRecovery(createBashTool(sandbox, bashOptions), { model, ...options }) };
}

function* correctPath() {
  yield bash('cat data/a.txt');
  yield verdict('succeeded', 'The file is in data/.');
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
  expect(seen[0].tools).toEqual(['bash', 'store_bash_context', 'report_result']);
  expect(seen[0].prompt).toMatch(/cat a\.txt.*\/workspace.*No such file.*read it.*Data is in data\//s);
  expect(seen[0].prompt + output).not.toContain('Unrelated');
});

test('it wraps any profile', async () => {
  const { tool } = await open(correctPath, {}, { profile: 'argv' });
  expect(await tool.execute({ command: 'cat', args: ['a.txt'] })).toMatchObject({
    stdout: 'found\n',
    stderr: expect.stringContaining('recovered'),
    exitCode: 0,
  });
});

test.each(['noop', 'failed'])('after %s the result and the files are as they were, but notes stay', async (answer) => {
  const { tool, sandbox } = await open(function* () {
    yield bash('rm -r data; touch junk');
    yield { tool: 'store_bash_context', input: { action: 'upsert', id: 'lesson', note: 'Leave it.' } };
    yield verdict(answer);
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
      yield verdict('succeeded', yield bash(command));
      return 'It did not work.';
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
    yield verdict('succeeded', `It says ${yield bash('cat b.txt')}`);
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

test('constraints may be a list', async () => {
  const { tool, seen } = await open(correctPath);
  expect((await tool.execute({ goal: 'read', constraints: ['be quick', 'change nothing'] })).exitCode).toBe(0);
  expect(seen[0].prompt).toContain('Constraints:\n- be quick\n- change nothing\n');
  expect((await tool.execute({ goal: 'read', constraints: [1] })).output).toContain('an array of strings');
});

test.each([
  ['ls', 'The test really fails, so: FAILED'],
  ['ls', '**NOOP**'],
  ['ls', 'Fixed it.'],
  ['grep -q lost data/a.txt', verdict('succeeded')],
  ['grep -q lost data/a.txt || true', verdict('succeeded')],
  ['grep -q lost data/a.txt | cat', verdict('succeeded')],
  ['grep -q lost data/a.txt; ls', verdict('succeeded')],
  ['! grep -q lost data/a.txt', verdict('succeeded')],
  [`bash -c 'grep -q lost data/a.txt || :'`, verdict('succeeded')],
  ['echo passed', verdict('succeeded')],
])('a failing check stays red after %s and %o', async (command, reply) => {
  const { tool } = await open(function* () {
    yield bash(command);
    if (reply.tool) yield reply;
    return reply.tool ? 'It passes.' : reply;
  });
  expect(await tool.execute({ command: 'grep -q lost data/a.txt' })).toMatchObject({ output: '', exitCode: 1 });
});

test.each([
  ['ehco hi', 'echo hi'],
  ['cat a.txt | wc -l; cat a.txt', 'cd data; cat a.txt | wc -l; cat a.txt'],
  ['gawk2 1 data/a.txt', 'awk 1 data/a.txt'],
])('%s may be corrected to %s', async (command, corrected) => {
  const { tool } = await open(function* () {
    yield bash(corrected);
    yield verdict('succeeded');
    return 'Refused.';
  });
  expect((await tool.execute({ command })).exitCode).toBe(0);
});

test.each(['failed', 'stopped'])('a recovery that has %s takes back only its own work', async (ending) => {
  const { tool, sandbox } = await open(function* () {
    yield bash('touch junk shared; cd data; (while sleep .01; do echo >> ../spam; done) &');
    yield bash('echo waiting; until [ -e /tmp/go ]; do sleep .01; done');
    yield verdict('failed');
  });
  const stop = new AbortController();
  async function meanwhile() {
    await sandbox.fs.writeFile('shared', 'typed\n');
    await createFileTools(sandbox).create_file.execute({ path: 'parallel', content: '' });
    await sandbox.exec('touch /tmp/log; until [ -e log ]; do sleep .01; done');
    if (ending === 'stopped') stop.abort();
    else await sandbox.exec('touch /tmp/go');
  }
  const command = '(until [ -e /tmp/log ]; do sleep .01; done; echo job > /workspace/log) & false';
  const onOutput = (text) => text === 'waiting\n' && void meanwhile();
  const { output, exitCode, changes } = await tool.execute({ command }, { onOutput, abortSignal: stop.signal });
  expect([exitCode, output]).toEqual([1, expect.stringContaining('changes to /workspace/shared stay')]);
  expect(changes.map(({ path }) => path)).toEqual(['/workspace/log', '/workspace/shared']);
  expect((await tool.execute({ command: 'sleep .05; pwd; ls; cat shared' })).output).toBe(
    '/workspace\ndata\nlog\nparallel\nshared\ntyped\n',
  );
});

test("the helper asks too, even without the guard, and the person's time is not its own", async () => {
  vi.useFakeTimers({
    toFake: ['setTimeout', 'clearTimeout', 'performance'],
    shouldAdvanceTime: true,
    advanceTimeDelta: 1,
  });
  onTestFinished(() => vi.useRealTimers());
  const asked = [];
  const approve = ({ command }) => {
    asked.push(command);
    vi.advanceTimersByTime(120_000);
    return true;
  };
  function* script() {
    yield { tool: 'store_bash_context', input: { action: 'upsert', id: 'n', note: 'n' } };
    yield* correctPath();
  }
  const { tool } = await open(script, { guard: false }, { approve });
  expect((await tool.execute({ command: 'cat a.txt' })).exitCode).toBe(0);
  expect(asked).toEqual(['cat a.txt', expect.stringMatching(/^store_bash_context /), 'cat data/a.txt']);
});

test("a folder's own notes apply in it and below it", async () => {
  const { tool, seen, sandbox } = await open(function* () {
    yield verdict('noop');
  });
  const notes = createContextTool(sandbox);
  await notes.execute({ action: 'upsert', id: 'how', note: 'Anywhere.' });
  await notes.execute({ action: 'upsert', id: 'how', note: 'Only in data.', folder: 'data' });
  expect(await sandbox.fs.readFile('data/.tabshell/bash-context.json', 'utf8')).toContain('Only in data.');
  await tool.execute({ command: 'false' });
  await tool.execute({ command: 'mkdir data/deep; cd data/deep; false' });
  expect(seen.map(({ prompt }) => prompt.match(/- how: .*/g))).toEqual([
    ['- how: Anywhere.'],
    ['- how: Only in data.'],
  ]);
});
