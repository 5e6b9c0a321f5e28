import { createAgent } from 'tabshell/agent';
import { expect, test } from 'vitest';
import { bash, openAgent, PLAN, turn } from '../support/agent.ts';

test('an agent goes on from what was saved in the middle of a call', async () => {
  const replies = [PLAN, bash('mkdir d; cd d'), bash('touch half; echo up; sleep 99'), bash('ls'), { text: 'Done.' }];
  const { agent, sandbox, model, requests } = await openAgent(replies, { maxLoops: 'auto' });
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
