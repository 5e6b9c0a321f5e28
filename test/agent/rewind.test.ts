import { expect, test } from 'vitest';
import { bash, openAgent, turn } from '../support/agent.ts';

test("rewind finds the right call among reused ids, spares the person's work, and can be undone", async () => {
  const job = '(while sleep .01; do echo >> /workspace/log; done) &';
  const scripts = ['echo 1 > f', `echo 2 > f; echo 2 > shared; mkdir d; cd d; ${job}`, 'echo 3 > ../f'];
  const replies = scripts.map((script) => ({ ...bash(script), id: 'call_0' }));
  const { agent, sandbox } = await openAgent(replies);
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
