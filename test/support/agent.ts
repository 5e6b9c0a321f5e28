import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { createAgent } from 'tabshell/agent';
import { onTestFinished } from 'vitest';
import { PNG } from './images.ts';
import { startModelServer } from './model-server.ts';
import { openSandbox } from './sandbox.ts';

export const bash = (command) => ({ tool: 'bash', input: { command } });
export const PLAN = { tool: 'create_plan', input: { subtasks: ['one', 'two'] } };
export const compatible = (baseURL) => createOpenAICompatible({ name: 'local', baseURL })('stand-in');
export const anthropic = (baseURL) => createAnthropic({ baseURL, apiKey: 'key' })('claude-sonnet-4-5');

/** An agent whose model gives these replies in turn. A reply may be a function of the request. */
export async function openAgent(replies, options = {}, modelAt = compatible) {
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

export async function turn(agent, prompt = 'go', onEvent = () => {}) {
  const events = [];
  for await (const event of agent.run(prompt)) {
    events.push(event);
    onEvent(event);
  }
  const pick = (type, field) => events.filter((event) => event.type === type).map((event) => event[field]);
  return { text: pick('text', 'text').join(''), ids: pick('tool-call', 'id'), results: pick('tool-result', 'text') };
}
