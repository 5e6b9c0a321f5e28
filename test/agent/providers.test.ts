import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { createOpenRouter } from '@openrouter/ai-sdk-provider';
import { createAgent, withPromptedTools } from 'tabshell/agent';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { startModelServer } from '../support/model-server.ts';
import {
  bindsThinking,
  cachesMarkedPrefixes,
  hasContext,
  needsThoughtSignatures,
  OVERFLOWS,
} from '../support/provider-rules.ts';
import { openSandbox } from '../support/sandbox.ts';

const PROVIDERS = {
  anthropic: (baseURL) => createAnthropic({ baseURL, apiKey: 'key' })('claude-sonnet-5-5'),
  openrouter: (baseURL) => createOpenRouter({ baseURL, apiKey: 'key', compatibility: 'strict' })('google/gemini'),
  compatible: (baseURL) =>
    createOpenAICompatible({ name: 'local', baseURL, includeUsage: true, supportsStructuredOutputs: true })('stand-in'),
};

const bash = (command) => ({ tool: 'bash', input: { command } });
const inTurn =
  (...replies) =>
  () =>
    replies.shift() ?? { text: 'Done.' };
const NO_WAIT = { 'retry-after': '0' };

/** An agent whose model is the stand-in. `requests` has each request, with the `status` that it got. */
async function connect(provider, answer, options = {}) {
  const requests = [];
  const server = await startModelServer(async (request) => {
    const reply = await answer(request);
    requests.push({ ...request, status: reply.status ?? 200 });
    return reply;
  });
  onTestFinished(server.close);
  const sandbox = await openSandbox({ worker: false });
  const agentOptions = { model: PROVIDERS[provider](server.url), sandbox, ...options };
  const agent = createAgent(agentOptions);
  const run = async (prompt = 'go', which = agent) => {
    const events = [];
    for await (const event of which.run(prompt)) events.push(event);
    const ofType = (type) => events.filter((event) => event.type === type);
    return { ofType, ending: events.at(-1).ending, error: ofType('error')[0] };
  };
  return { agent, agentOptions, sandbox, requests, run, statuses: () => requests.map(({ status }) => status) };
}

describe("Claude's thinking", () => {
  test('stays valid when the network changes, and the model hears of the change', async () => {
    const { run, sandbox, requests, statuses } = await connect(
      'anthropic',
      bindsThinking(inTurn(bash('true'), { text: 'One.' }, bash('true'))),
    );
    await run();
    await sandbox.setNetwork({ allow: ['https://example.com/'] });
    expect((await run()).ending).toBe('answered');
    expect(statuses()).toEqual([200, 200, 200, 200]);
    const sent = JSON.stringify(requests[3].body.messages);
    expect(sent.match(/"type":"thinking"/g)).toHaveLength(3);
    expect(sent.match(/allows only: https:..example/g)).toHaveLength(1);
  });

  test('is dropped once for each compaction, and new thinking is kept', async () => {
    const replies = inTurn(...Array(10).fill(bash('seq -s, 500')));
    const { run, requests, statuses } = await connect('anthropic', bindsThinking(replies), {
      contextLength: 10_000,
      selectedTools: ['bash'],
    });
    const { ending, ofType } = await run();
    expect([ending, ofType('compacted').length, ofType('retry').length]).toEqual(['answered', 1, 0]);
    expect(statuses().filter((status) => status === 400)).toHaveLength(1);
    expect(JSON.stringify(requests.at(-1).body)).toContain('"type":"thinking"');
  });

  test('does not block a saved conversation under new instructions', async () => {
    const { run, agent, agentOptions } = await connect('anthropic', bindsThinking(inTurn(bash('true'))));
    await run();
    const messages = JSON.parse(JSON.stringify(agent.messages));
    expect((await run('more', createAgent({ ...agentOptions, messages, instructions: 'New.' }))).ending).toBe(
      'answered',
    );
  });
});

test('each request to Claude reads the one before from the cache, and carries providerOptions', async () => {
  const answer = cachesMarkedPrefixes(inTurn(...Array(5).fill(bash('seq 50'))));
  const { run, requests } = await connect('anthropic', answer, { providerOptions: { anthropic: { effort: 'low' } } });
  const cached = (await run()).ofType('usage').map(({ cachedTokens }) => cachedTokens);
  expect(cached.map((tokens, index) => tokens > (cached[index - 1] ?? 0))).toEqual([
    false,
    true,
    true,
    true,
    true,
    true,
  ]);
  expect(requests[0].body.output_config).toEqual({ effort: 'low' });
});

test("OpenRouter gets Gemini's reasoning back, with cache marks", async () => {
  const { run, statuses, requests } = await connect('openrouter', needsThoughtSignatures(inTurn(bash('true'))));
  expect([(await run()).ending, statuses()]).toEqual(['answered', [200, 200]]);
  expect(JSON.stringify(requests[1].body).match(/cache_control/g)).toHaveLength(2);
});

test("the upstream error behind OpenRouter's is shown", async () => {
  const { run } = await connect('compatible', needsThoughtSignatures(inTurn(bash('true'))));
  expect((await run()).error.message).toContain('Google: Function call is missing a thought_signature.');
});

describe('the context', () => {
  const longWork = () => {
    const write = { tool: 'create_file', input: { path: 'f', content: 'a line of text\n'.repeat(900) } };
    const replies = [write, bash('seq -s, 3000'), ...Array(30).fill(bash('seq -s, 200')), { text: 'Done.' }];
    return () => ({ id: `call_${replies.length}`, ...replies.shift() });
  };

  test.each(Object.keys(OVERFLOWS))('an overflow in the words of %s is compacted and tried again', async (words) => {
    const provider = words === 'anthropic' ? words : 'compatible';
    const { run, agent, requests } = await connect(provider, hasContext(4096, OVERFLOWS[words], longWork()), {
      maxLoops: 40,
    });
    const { ending, ofType } = await run('the task');
    expect([ending, ofType('retry')[0].kind]).toEqual(['answered', 'context']);
    if (words !== 'no figure')
      expect([ofType('retry').length, ofType('usage').at(-1).contextLength]).toEqual([1, 4096]);
    expect(JSON.stringify(requests.at(-1).body)).toMatch(/Earlier steps were dropped.*the task/);
    expect(JSON.stringify(agent.messages)).not.toContain('dropped');
  });

  test.each(Object.keys(PROVIDERS))(
    'the usage that %s reports keeps a known size from overflowing',
    async (provider) => {
      const { run, requests, statuses } = await connect(provider, hasContext(4096, OVERFLOWS.openai, longWork()), {
        maxLoops: 40,
        contextLength: 4096,
      });
      const { ending, ofType } = await run();
      expect([ending, statuses().includes(400)]).toEqual(['answered', false]);
      expect(ofType('usage').at(-1)).toMatchObject({ inputTokens: requests.at(-1).tokens, outputTokens: 7 });
    },
  );

  test('a message that can never fit fails, and the next one has the earlier turns', async () => {
    const { run, requests } = await connect('compatible', hasContext(4096, OVERFLOWS.openai, inTurn()));
    await run('remember this');
    expect((await run('word '.repeat(5000))).error.kind).toBe('context');
    expect((await run('short')).ending).toBe('answered');
    expect(requests.at(-1).body.messages[1].content).toBe('remember this');
  });

  test('brief offers one short tool', async () => {
    const { run, requests } = await connect('compatible', inTurn(bash('echo hi')), { brief: true });
    await run();
    expect(requests[0].tokens).toBeLessThan(200);
    expect(requests[1].results).toEqual(['hi\n']);
  });
});

test('a model without tool calls of its own writes them as JSON, and half a call never runs', async () => {
  const written = (name, input) => JSON.stringify({ name, arguments: input });
  const half = '{"name":"bash","arguments":{"command":"touch half';
  const texts = [written('bash', { command: 'echo hi' }), half, half, written('answer', { text: 'It said "hi".' })];
  const answer = inTurn(...texts.map((text) => ({ text })));
  const { run, agent, agentOptions, requests, sandbox } = await connect('compatible', answer, { brief: true });
  agent.configure({ model: withPromptedTools(agentOptions.model) });
  expect((await run()).ofType('text')).toMatchObject([{ text: 'It said "hi".' }]);
  expect((await sandbox.exec('ls')).stdout).toBe('');
  const choices = ({ body }) => body.response_format.json_schema.schema.anyOf.map((one) => one.properties.name.const);
  expect(requests.map(choices)).toEqual([['bash'], ['answer', 'bash'], ['answer', 'bash'], ['answer']]);
  expect(requests[1].body.tools).toBeUndefined();
  expect(requests[1].body.messages.slice(2).map(({ content }) => content)).toEqual([texts[0], 'Result of bash:\nhi\n']);
});

describe.each(Object.keys(PROVIDERS))('through %s', (provider) => {
  test.each([
    ['cut-off', { text: 'Half', ending: 'length' }],
    ['cut-off', { signature: 'only thinking', ending: 'length' }],
    ['empty', {}],
    ['empty', { text: '\n' }],
    ['refused', { text: 'No.', ending: 'refusal' }],
    ...(provider === 'anthropic' ? [] : [['filtered', { ...bash('touch f'), ending: 'filter' }]]),
  ])('an answer that is %s ends in an error: %o', async (kind, reply) => {
    const { run, agent } = await connect(provider, inTurn(reply));
    const { ending, error, ofType } = await run();
    expect([ending, error.kind, ofType('tool-call')]).toEqual(['error', kind, []]);
    expect((await run()).ending).toBe('answered');
    expect(agent.messages.filter(({ content }) => content.length === 0)).toEqual([]);
  });

  test('a cut-off call does not run, and the model is told', async () => {
    const cut = { ...bash('touch one two three four'), ending: 'length' };
    const { run, requests } = await connect(provider, inTurn(cut, { text: 'Sorry.' }, cut, cut, cut));
    const { ending, ofType } = await run();
    expect([ending, ofType('tool-call')]).toEqual(['answered', []]);
    expect(JSON.stringify(requests[1].results)).toContain('was cut off');
    expect((await run()).error.kind).toBe('cut-off');
  });

  test.each([
    ['quota', 1, 429, { type: 'insufficient_quota', message: 'You exceeded your current quota.' }],
    ['quota', 1, 400, { type: 'invalid_request_error', message: 'Your credit balance is too low.' }],
    ['quota', 1, 402, { code: 402, message: 'Insufficient credits.' }],
    ['auth', 1, 401, { type: 'authentication_error', message: 'invalid x-api-key' }],
    ['forbidden', 1, 403, { type: 'permission_error', message: 'Country not supported.' }],
    ['filtered', 1, 403, { code: 403, message: 'Your input was flagged by moderation.' }],
    ['model', 1, 404, { type: 'not_found_error', message: 'model: retired-1' }],
    ['rate-limit', 3, 429, { type: 'rate_limit_error', message: 'Too many requests; see billing.' }],
    ['overloaded', 3, 529, { type: 'overloaded_error', message: 'Busy now.' }],
    ['model', 3, 502, 'upstream connect error'],
  ])('%s after %i requests, for %i %o', async (kind, count, status, error) => {
    const { run, requests } = await connect(provider, () => ({ status, error, headers: NO_WAIT }));
    const result = await run();
    expect([result.error.kind, requests.length, result.ofType('retry').length]).toEqual([kind, count, count - 1]);
    expect(result.error.message).toContain(error.message ?? error);
  });

  test('an error inside a stream keeps its text, and an overload there is tried again', async () => {
    const overload = { text: 'Half', error: { type: 'overloaded_error', message: 'Overloaded' } };
    const fatal = { text: 'Half', error: { type: 'billing_error', message: 'Pay up.' } };
    const { run, agent } = await connect(provider, inTurn(overload, { text: 'Whole.' }, fatal));
    const { ending, ofType } = await run();
    expect(ofType('retry')).toMatchObject([{ kind: 'overloaded', discardedText: 'Half', delayMs: 1000 }]);
    expect([ending, JSON.stringify(agent.messages).includes('Half')]).toEqual(['answered', false]);
    expect((await run()).error).toMatchObject({ kind: 'quota', message: expect.stringContaining('Pay up.') });
  });

  test('Stop ends an answer half way, and keeps what was said', async () => {
    const { agent } = await connect(provider, inTurn({ text: 'Half', hangs: true }));
    for await (const event of agent.run('go')) if (event.type === 'text') agent.stop();
    expect(agent.messages.at(-1)).toEqual({ role: 'assistant', content: 'Half' });
  });

  test('a model that hangs ends in a time-out', async () => {
    const answer = inTurn(new Promise(() => {}), { text: 'Half', hangs: true });
    const { run } = await connect(provider, answer, { maxSilenceSeconds: 0.2 });
    expect([(await run()).error.kind, (await run()).error.kind]).toEqual(['timeout', 'timeout']);
  });
});

test('a wait is reported, and Stop ends it or the pause before a retry', async () => {
  const answer = inTurn({ status: 429, headers: { 'retry-after': '50' } });
  const { agent } = await connect('anthropic', answer);
  const stopAtFirst = async () => {
    const events = [];
    for await (const event of agent.run('go')) {
      events.push(event);
      agent.stop();
    }
    return events;
  };
  expect(await stopAtFirst()).toMatchObject([{ type: 'retry', delayMs: 50_000 }, { ending: 'stopped' }]);

  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  onTestFinished(() => vi.useRealTimers());
  const silent = await startModelServer(() => new Promise(() => vi.advanceTimersByTime(10_000)));
  onTestFinished(silent.close);
  agent.configure({ model: PROVIDERS.anthropic(silent.url) });
  expect(await stopAtFirst()).toMatchObject([{ type: 'waiting', seconds: 10 }, { ending: 'stopped' }]);
});
