import { createFileTools } from 'tabshell/tools';
import { expect, test } from 'vitest';
import { bash, openAgent, PLAN, turn } from '../support/agent.ts';

test('selectedTools takes the plan tools, and run_bash for the strict profile', async () => {
  const selectedTools = ['run_bash', 'create_plan', 'subtask_done', 'complete_task', 'respond_to_user'];
  const replies = [PLAN, { tool: 'run_bash', input: { command: 'printenv' } }];
  replies.push({ tool: 'respond_to_user', input: { message: 'Which one?' } });
  const { agent, requests } = await openAgent(replies, { selectedTools });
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
  const { agent, sandbox } = await openAgent([...calls], { approve, tools: [own('deploy'), own('look', true)] });
  const { results } = await turn(agent);
  expect(asked).toEqual(['bash', 'create_file', 'store_bash_context', 'deploy']);
  expect(results).toEqual([...asked.map(() => expect.stringContaining('did not approve')), 'ran']);
  expect((await sandbox.exec('ls')).output).toBe('a.png\n');
});
