import { expect, test } from 'vitest';
import { bash, openAgent, PLAN, turn } from '../support/agent.ts';

test('a plan that was stopped does not take over the next turn, but can be taken up again', async () => {
  const replies = [PLAN, bash('echo up; sleep 99'), { text: '4' }, { tool: 'subtask_done', input: { number: 1 } }];
  replies.push({ text: 'One is done.' }, { text: 'I need your help.' });
  const { agent, requests } = await openAgent(replies, { maxLoops: 'auto' });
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
  const { agent } = await openAgent(replies, { maxLoops: 'auto' });
  expect([(await turn(agent)).text, (await turn(agent)).text]).toEqual(['Looking.\n\nFound it.\n\nAll done.', 'Same.']);
});
