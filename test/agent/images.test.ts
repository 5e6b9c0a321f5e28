import * as ai7 from 'ai';
import * as ai6 from 'ai6';
import { scriptedModel } from 'tabshell/agent';
import { createFileTools } from 'tabshell/tools';
import { expect, test } from 'vitest';
import { anthropic, compatible, openAgent, turn } from '../support/agent.ts';
import { PNG } from '../support/images.ts';
import { openSandbox } from '../support/sandbox.ts';

const READ_IMAGE = { tool: 'read_file', input: { path: 'a.png' } };
const DATA = PNG.toString('base64');

test.each([
  ['Anthropic', anthropic, { type: 'image', source: { media_type: 'image/png', data: DATA } }],
  ['an OpenAI-compatible server', compatible, { image_url: { url: `data:image/png;base64,${DATA}` } }],
])('%s gets an image as an image, and a model without sight is told so', async (_name, modelAt, part) => {
  const refusal = { status: 400, error: { message: 'image input is not supported' } };
  const { agent, requests } = await openAgent([READ_IMAGE, refusal], {}, modelAt);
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
