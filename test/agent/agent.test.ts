import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import * as ai7 from 'ai';
import * as ai6 from 'ai6';
import { createAgent, scriptedModel } from 'tabshell/agent';
import { createBashTool, createFileTools } from 'tabshell/tools';
import { describe, expect, onTestFinished, test } from 'vitest';
import { startModelServer } from '../support/model-server.ts';
import { openSandbox } from '../support/sandbox.ts';

const bash = (command) => ({ tool: 'bash', input: { command } });

async function collect(run, onEvent = () => {}) {
  const events = [];
  for await (const event of run) {
    events.push(event);
    onEvent(event);
  }
  const ofType = (type) => events.filter((event) => event.type === type);
  return {
    ofType,
    text: ofType('text')
      .map(({ text }) => text)
      .join(''),
    ending: events.at(-1).ending,
  };
}

async function openAgent(script, options = {}) {
  const sandbox = await openSandbox({ worker: false });
  return { sandbox, agent: createAgent({ model: scriptedModel(script), sandbox, ...options }) };
}

async function serve(answer) {
  const server = await startModelServer(answer);
  onTestFinished(server.close);
  return server.url;
}

test('tool calls really run, stream, and feed the answer', async () => {
  const { agent } = await openAgent(function* () {
    const unknown = yield { tool: 'nope', input: {} };
    return `${yield bash('echo $((6 * 7)) | tee f')} ${unknown}`;
  });
  const { ofType, text, ending } = await collect(agent.run('go'));
  expect(text).toMatch(/^42\n.*added.* Error: there is no tool "nope"/s);
  expect(ofType('output')).toMatchObject([{ text: '42\n' }]);
  expect(ofType('tool-result')).toMatchObject([{ changes: [{ path: '/workspace/f' }] }]);
  expect(ending).toBe('answered');
});

test('selectedTools and maxLoops bound it', async () => {
  let offered;
  const endless = function* ({ tools }) {
    offered = tools;
    for (;;) yield bash('true');
  };
  const { agent, sandbox } = await openAgent(endless, { selectedTools: ['bash', 'grep'], maxLoops: 3 });
  const { ofType, ending } = await collect(agent.run('go'));
  expect([offered, ofType('tool-call').length, ending]).toEqual([['bash', 'grep'], 3, 'limit']);
  agent.configure({ maxLoops: 'auto', maxSteps: 5 });
  expect((await collect(agent.run('go'))).ofType('tool-call')).toHaveLength(5);
  expect(() => createAgent({ model: scriptedModel(endless), sandbox, selectedTools: ['x'] })).toThrow(
    'selectedTools: "x"',
  );
});

test('with maxLoops: auto it works through a plan', async () => {
  const script = function* () {
    yield { tool: 'create_plan', input: { subtasks: ['one', 'two'] } };
    yield { tool: 'subtask_done', input: { number: 1 } };
    yield { tool: 'complete_task', input: { summary: 'All done.' } };
    return 'never asked';
  };
  const { agent } = await openAgent(script, { maxLoops: 'auto' });
  expect(await collect(agent.run('go'))).toMatchObject({ text: 'All done.', ending: 'answered' });
  expect(agent.plan).toEqual([
    { title: 'one', done: true },
    { title: 'two', done: false },
  ]);
});

test('stop ends a running command, and the conversation goes on', async () => {
  const { agent } = await openAgent(function* ({ prompt }) {
    return prompt === 'go' ? yield bash('echo up; sleep 99') : 'still here';
  });
  const stopped = await collect(agent.run('go'), ({ type }) => type === 'output' && agent.stop());
  expect([stopped.ending, stopped.ofType('tool-result')[0].output.exitCode]).toEqual(['stopped', 130]);
  expect((await collect(agent.run('again'))).text).toBe('still here');
});

test('rewind takes files and conversation back to before a call', async () => {
  const { agent, sandbox } = await openAgent(function* () {
    yield bash('echo 1 > f');
    yield bash('echo 2 > f; touch g');
    return 'done';
  });
  const calls = (await collect(agent.run('go'))).ofType('tool-call');
  await agent.rewind(calls[1].id);
  expect((await sandbox.exec('ls; cat f')).output).toBe('f\n1\n');
  expect(agent.messages.map(({ role }) => role)).toEqual(['user', 'assistant', 'tool']);
});

const PROVIDERS = {
  anthropic: (baseURL) => createAnthropic({ baseURL, apiKey: 'key' })('claude-sonnet-4-5'),
  'openai-compatible': (baseURL) => createOpenAICompatible({ name: 'local', baseURL })('stand-in'),
};

describe.each(Object.entries(PROVIDERS))('through the %s provider', (_name, modelAt) => {
  test.each([
    [{ status: 401 }, 'auth'],
    [{ status: 429 }, 'rate-limit'],
    [{ text: 'Half an ans', drops: true }, 'dropped'],
  ])('%o gives a clear message, and the conversation goes on', async (failure, kind) => {
    const replies = [bash('echo hi'), failure];
    const model = modelAt(await serve(({ results }) => replies.shift() ?? { text: `saw ${results}` }));
    const agent = createAgent({ model, sandbox: await openSandbox({ worker: false }), maxRetries: 0 });
    const failed = await collect(agent.run('go'));
    expect([failed.ending, failed.ofType('error')[0].kind]).toEqual(['error', kind]);
    expect(await collect(agent.run('go on'))).toMatchObject({ text: 'saw hi\n', ending: 'answered' });
  });
});

test.each([
  [6, ai6],
  [7, ai7],
])('the tools go straight into AI SDK %i', async (_major, { streamText, stepCountIs }) => {
  const sandbox = await openSandbox({ worker: false });
  const model = scriptedModel(function* () {
    yield { tool: 'create_file', input: { path: 'f', content: 'a\nb\n' } };
    return `${yield bash('wc -l < f')}${yield { tool: 'bash', input: { command: 1 } }}`;
  });
  const tools = { bash: createBashTool(sandbox), ...createFileTools(sandbox) };
  expect(await streamText({ model, tools, prompt: 'go', stopWhen: stepCountIs(5) }).text).toMatch(
    /^2\n.*command.* must be a string/s,
  );
});

test("the tool serves Anthropic's built-in bash tool", async () => {
  const replies = [bash('x=1; echo $x'), { tool: 'bash', input: { command: 'echo "[$x]"', restart: true } }];
  const baseURL = await serve(
    ({ body, results }) => replies.shift() ?? { text: `${body.tools[0].type} ${results.join('')}` },
  );
  const anthropic = createAnthropic({ baseURL, apiKey: 'key' });
  const { execute, toModelOutput } = createBashTool(await openSandbox({ worker: false }));
  const tools = { bash: anthropic.tools.bash_20250124({ execute, toModelOutput }) };
  const { text } = ai7.streamText({
    model: anthropic('claude-sonnet-4-5'),
    tools,
    prompt: 'go',
    stopWhen: ai7.stepCountIs(5),
  });
  expect(await text).toBe('bash_20250124 1\n[]\n');
});
