import { expect, test } from 'vitest';
import { openSandbox } from '../support/sandbox.ts';

test('each call and each request is an event', async () => {
  const fetch = async () => new Response('ok', { status: 201 });
  const sandbox = await openSandbox({ network: { allow: ['https://allowed.test/'], fetch } });
  const events = [];
  for (const name of ['call', 'request']) sandbox.on(name, (detail) => events.push(detail));
  const command = 'curl -s https://allowed.test/a; curl -s https://refused.test/b; sleep 0.05; exit 3';
  const { durationMs } = await sandbox.exec(command, { author: 'bot' });
  expect(durationMs).toBeGreaterThanOrEqual(45);
  expect(events).toMatchObject([
    { method: 'GET', url: 'https://allowed.test/a', status: 201 },
    { url: 'https://refused.test/b', refused: true },
    { command, author: 'bot', exitCode: 3, durationMs },
  ]);
});
