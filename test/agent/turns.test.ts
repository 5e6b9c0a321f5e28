// Plans, the choice of tools, approval, images, rewind, and going on from saved progress.
import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import * as ai7 from 'ai';
import * as ai6 from 'ai6';
import { createAgent, scriptedModel } from 'tabshell/agent';
import { createFileTools } from 'tabshell/tools';
import { expect, onTestFinished, test } from 'vitest';
import { PNG } from '../support/images.ts';
import { startModelServer } from '../support/model-server.ts';
import { openSandbox } from '../support/sandbox.ts';

const bash = (command) => ({ tool: 'bash', input: { command } });
const PLAN = { tool: 'create_plan', input: { subtasks: ['one', 'two'] } };
const compatible = (baseURL) => createOpenAICompatible({ name: 'local', baseURL })('stand-in');
const anthropic = (baseURL) => createAnthropic({ baseURL, apiKey: 'key' })('claude-sonnet-4-5');

/** An agent whose model gives these replies in turn. A reply may be a function of the request. */
async function open(replies, options = {}, modelAt = compatible) {
  const requests = [];
  const server = await startModelServer(({ body }) => {
    requests.push(body);
    const reply = replies.shift() ?? { text: 'Done.' };
    return typeof reply === 'function' ? reply(body) : reply;
  });
  onTestFinished(server.close);
  const sandbox = await openSandbox({ worker: false, files: { 'a.png': PNG } });
  const model = modelAt(server.url);
  return { sandbox, model, requests, agent: createAgent({ model, sandbox, ...options }) };
}

async function turn(agent, prompt = 'go', onEvent = () => {}) {
  const events = [];
  for await (const event of agent.run(prompt)) {
    events.push(event);
    onEvent(event);
  }
  const pick = (type, field) => events.filter((event) => event.type === type).map((event) => event[field]);
  return { text: pick('text', 'text').join(''), ids: pick('tool-call', 'id'), results: pick('tool-result', 'text') };
}

test('a plan that was stopped does not take over the next turn, but can be taken up again', async () => {
  const replies = [PLAN, bash('echo up; sleep 99'), { text: '4' }, { tool: 'subtask_done', input: { number: 1 } }];
  replies.push({ text: 'One is done.' }, { text: 'I need your help.' });
  const { agent, requests } = await open(replies, { maxLoops: 'auto' });
  await turn(agent, 'go', ({ type }) => type === 'output' && agent.stop());
  expect((await turn(agent, 'What is 2+2?')).text).toBe('4');
  expect(JSON.stringify(requests)).not.toContain('open subtasks');
  expect((await turn(agent, 'go on')).text).toBe('One is done.\n\nI need your help.');
  expect(JSON.stringify(requests.at(-1)).match(/open subtasks/g)).toHaveLength(1);
});

test("a turn's texts are apart, and a summary that repeats the last one is left out", async () => {
  const complete = (text, summary) => ({ text, tool: 'complete_task', input: { summary } });
  const replies = [
    { text: 'Looking.', ...bash('true') },
    complete('Found it.', 'All done.'),
    complete('Same.', 'Same.'),
  ];
  const { agent } = await open(replies, { maxLoops: 'auto' });
  expect([(await turn(agent)).text, (await turn(agent)).text]).toEqual(['Looking.\n\nFound it.\n\nAll done.', 'Same.']);
});

test('selectedTools takes the plan tools, and run_bash for the strict profile', async () => {
  const selectedTools = ['run_bash', 'create_plan', 'subtask_done', 'complete_task', 'respond_to_user'];
  const replies = [PLAN, { tool: 'run_bash', input: { command: 'printenv' } }];
  replies.push({ tool: 'respond_to_user', input: { message: 'Which one?' } });
  const { agent, requests } = await open(replies, { selectedTools });
  expect(await turn(agent)).toMatchObject({ text: 'Which one?', results: [expect.stringContaining('Refused')] });
  expect(requests[0].tools.map((tool) => tool.function.name)).toEqual(selectedTools);
  expect(agent.plan).toHaveLength(2);
});

test('every tool that can change anything asks first', async () => {
  const asked = [];
  const approve = ({ tool }) => !asked.push(tool);
  const own = (name, readOnly) => ({
    ...createFileTools({}).glob,
    name,
    readOnly,
    execute: async () => ({ output: 'ran' }),
  });
  const calls = [
    bash('touch f'),
    { tool: 'create_file', input: { path: 'f', content: '' } },
    { tool: 'store_bash_context', input: { action: 'upsert', id: 'n', note: 'n' } },
    { tool: 'deploy', input: {} },
    { tool: 'look', input: {} },
  ];
  const { agent, sandbox } = await open([...calls], { approve, tools: [own('deploy'), own('look', true)] });
  const { results } = await turn(agent);
  expect(asked).toEqual(['bash', 'create_file', 'store_bash_context', 'deploy']);
  expect(results).toEqual([...asked.map(() => expect.stringContaining('did not approve')), 'ran']);
  expect((await sandbox.exec('ls')).output).toBe('a.png\n');
});

const READ_IMAGE = { tool: 'read_file', input: { path: 'a.png' } };
const DATA = PNG.toString('base64');

test.each([
  ['Anthropic', anthropic, { type: 'image', source: { media_type: 'image/png', data: DATA } }],
  ['an OpenAI-compatible server', compatible, { image_url: { url: `data:image/png;base64,${DATA}` } }],
])('%s gets an image as an image, and a model without sight is told so', async (_name, modelAt, part) => {
  const refusal = { status: 400, error: { message: 'image input is not supported' } };
  const { agent, requests } = await open([READ_IMAGE, refusal], {}, modelAt);
  expect((await turn(agent)).text).toBe('Done.');
  expect(requests[1].messages.at(-1).content.at(-1)).toMatchObject(part);
  expect(JSON.stringify(requests[1]).split(DATA)).toHaveLength(2);
  expect(JSON.stringify(requests[2])).not.toContain(DATA);
  expect(JSON.stringify(requests[2])).toContain('cannot see it');
});

test.each([
  [6, ai6],
  [7, ai7],
])('AI SDK %i passes on the image of read_file', async (_major, { streamText, stepCountIs }) => {
  const tools = createFileTools(await openSandbox({ worker: false, files: { 'a.png': PNG } }));
  const scripted = scriptedModel(function* () {
    yield READ_IMAGE;
    return 'Seen.';
  });
  let prompt;
  const doStream = (options) => {
    prompt = options.prompt;
    return scripted.doStream(options);
  };
  await streamText({ model: { ...scripted, doStream }, tools, prompt: 'go', stopWhen: stepCountIs(3) }).text;
  expect(prompt.at(-1).content[0].output).toMatchObject({ type: 'content', value: [{}, { mediaType: 'image/png' }] });
});

test("rewind finds the right call among reused ids, spares the person's work, and can be undone", async () => {
  const job = '(while sleep .01; do echo >> /workspace/log; done) &';
  const scripts = ['echo 1 > f', `echo 2 > f; echo 2 > shared; mkdir d; cd d; ${job}`, 'echo 3 > ../f'];
  const replies = scripts.map((script) => ({ ...bash(script), id: 'call_0' }));
  const { agent, sandbox } = await open(replies);
  const { ids } = await turn(agent);
  await sandbox.exec('echo mine > mine; echo mine >> shared; until [ -e log ]; do sleep .01; done');
  const whole = structuredClone(agent.messages);
  const state = async () => (await sandbox.exec('sleep .05; echo *; cat f shared')).output;

  const preview = await agent.rewind(ids[1], { dryRun: true });
  expect(preview.changes.map(({ path, kind }) => `${kind} ${path.slice(11)}`)).toEqual([
    'removed d',
    'modified f',
    'removed log',
  ]);
  expect([preview.kept, agent.messages]).toEqual([['/workspace/shared'], whole]);
  await agent.rewind(ids[1]);
  expect([await state(), agent.messages]).toEqual(['a.png f mine shared\n1\n2\nmine\n', whole.slice(0, 3)]);
  expect([agent.progress.cwd, ids.map((id) => agent.canRewind(id))]).toEqual(['/workspace', [true, false, false]]);

  await agent.undoRewind();
  expect([await state(), agent.messages]).toEqual(['a.png d f log mine shared\n3\n2\nmine\n', whole]);
  replies.push(bash('pwd'));
  expect((await turn(agent)).results).toEqual(['/workspace/d\n']);
  await expect(agent.undoRewind()).rejects.toThrow('no rewind');
  await agent.rewind(ids[0]);
  replies.push(bash('pwd; echo *'));
  expect((await turn(agent)).results).toEqual(['/workspace\na.png mine shared\n']);
});

test('an agent goes on from what was saved in the middle of a call', async () => {
  const replies = [PLAN, bash('mkdir d; cd d'), bash('touch half; echo up; sleep 99'), bash('ls'), { text: 'Done.' }];
  const { agent, sandbox, model, requests } = await open(replies, { maxLoops: 'auto' });
  let saved;
  const { ids } = await turn(agent, 'go', ({ type }) => {
    if (type !== 'output') return;
    saved = JSON.parse(JSON.stringify({ messages: agent.messages, progress: agent.progress }));
    agent.stop();
  });
  const next = createAgent({ model, sandbox, maxLoops: 'auto', ...saved });
  expect([(await turn(next)).results, next.plan]).toEqual([['half\n'], agent.plan]);
  expect(requests[3].messages.at(-2)).toMatchObject({ role: 'tool', content: expect.stringContaining('interrupted') });
  expect((await next.rewind(ids[1])).changes).toMatchObject([{ path: '/workspace/d/half', kind: 'removed' }]);

  await sandbox.exec('rmdir d');
  replies.push(bash('rm *'));
  expect((await turn(next)).results[0]).toContain('Not run: /workspace/d is gone');
});
