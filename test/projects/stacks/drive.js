// Runs in a project that has the samples of docs/stacks.md, compiled, and their packages.
import assert from 'node:assert/strict';
import { createServer } from 'node:http';
import { after, test } from 'node:test';
import { Runner, Usage } from '@openai/agents';
import { createSandbox } from 'tabshell';

const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const CALLS = [
  ['bash', { command: 'seq 3 | paste -sd+ | bc' }],
  ['read_file', { path: 'dot.png' }],
];

globalThis.sandbox = await createSandbox({ files: { 'dot.png': Buffer.from(PNG, 'base64') } });
globalThis.tools = (await import('./sample-0.js')).tools;
const { sandbox } = globalThis;
after(() => sandbox.dispose());

test("the Anthropic SDK's tool runner", async () => {
  let results;
  const server = createServer(async (request, response) => {
    const { messages } = JSON.parse(Buffer.concat(await request.toArray()));
    results = Array.isArray(messages.at(-1).content) && messages.at(-1).content;
    const calls = CALLS.map(([name, input]) => ({ type: 'tool_use', id: name, name, input }));
    const [content, reason] = results ? [[{ type: 'text', text: 'done' }], 'end_turn'] : [calls, 'tool_use'];
    response.setHeader('content-type', 'application/json').setHeader('connection', 'close');
    response.end(JSON.stringify({ type: 'message', role: 'assistant', content, stop_reason: reason, usage: {} }));
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve).unref());
  process.env.ANTHROPIC_BASE_URL = `http://127.0.0.1:${server.address().port}`;
  process.env.ANTHROPIC_API_KEY = 'stand-in';
  assert.equal((await import('./sample-1.js')).answer.content[0].text, 'done');
  assert.match(results[0].content, /^6$/m);
  assert.deepEqual(results[1].content[1].source, { type: 'base64', media_type: 'image/png', data: PNG });
});

test('the OpenAI Agents SDK', async () => {
  let results;
  const getResponse = async ({ input }) => {
    results = input.filter?.(({ type }) => type === 'function_call_result') ?? [];
    const calls = CALLS.map(([name, args]) => ({
      type: 'function_call',
      callId: name,
      name,
      arguments: JSON.stringify(args),
    }));
    const done = {
      type: 'message',
      role: 'assistant',
      status: 'completed',
      content: [{ type: 'output_text', text: 'done' }],
    };
    return { usage: new Usage(), output: results.length > 0 ? [done] : calls };
  };
  const runner = new Runner({ tracingDisabled: true, modelProvider: { getModel: () => ({ getResponse }) } });
  assert.equal((await runner.run((await import('./sample-2.js')).agent, 'go')).finalOutput, 'done');
  assert.match(results[0].output.text, /^6$/m);
  assert.equal(results[1].output[1].image, `data:image/png;base64,${PNG}`);
});

test('LangChain', async () => {
  const { langChainTools } = await import('./sample-3.js');
  const call = ([name, args]) =>
    langChainTools.find((tool) => tool.name === name).invoke({ type: 'tool_call', id: name, name, args });
  assert.match((await call(CALLS[0])).content, /^6$/m);
  assert.equal((await call(CALLS[1])).content[1].image_url.url, `data:image/png;base64,${PNG}`);
});

test('bash-tool', async () => {
  const { bash, readFile, writeFile } = (await import('./sample-4.js')).toolkit.tools;
  await writeFile.execute({ path: 'a/b/c.txt', content: 'é\n' }, {});
  assert.deepEqual(await readFile.execute({ path: 'a/b/c.txt' }, {}), { content: 'é\n' });
  const result = await bash.execute({ command: 'cat a/b/c.txt; exit 3' }, {});
  assert.deepEqual(result, { stdout: 'é\n', stderr: '', exitCode: 3 });
  assert.match(bash.description, /jq/);
});

test('deepagents', async () => {
  const { backend } = await import('./sample-5.js');
  const path = '/workspace/deep/er/notes.txt';
  assert.equal((await backend.write(path, 'one\ntwo\n')).error, undefined);
  assert.equal((await backend.edit(path, 'two', 'three')).occurrences, 1);
  assert.match((await backend.read(path)).content, /one\n.*three/);
  assert.deepEqual((await backend.grep('three', '/workspace/deep')).matches, [{ path, line: 2, text: 'three' }]);
  assert.match((await backend.glob('**/*.txt', '/workspace/deep')).files[0].path, /er\/notes.txt$/);
  assert.equal((await backend.ls('/workspace/deep')).files[0].is_dir, true);
  assert.equal((await backend.downloadFiles(['/workspace/none']))[0].error, 'file_not_found');
});

test('@vercel/sandbox', async () => {
  const { vercelSandbox } = await import('./sample-6.js');
  await vercelSandbox.writeFiles([{ path: 'v/f', content: Buffer.from('x') }]);
  assert.equal(await (await vercelSandbox.runCommand('cat', ['v/f'])).stdout(), 'x');
  assert.equal(String(await vercelSandbox.readFileToBuffer({ path: 'v/f' })), 'x');
  assert.throws(() => vercelSandbox.domain(3000), /no 'domain'/);
});
