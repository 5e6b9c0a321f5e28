import { startModelServer } from '../support/model-server.ts';
import { hasContext, needsThoughtSignatures, OVERFLOWS } from '../support/provider-rules.ts';
import { expect, test } from './support/site.ts';

const bash = (command) => ({ tool: 'bash', input: { command } });

test('settings refuse a bad address or key, list models, and say when the key is forgotten', async ({
  app,
  keep,
  site,
}) => {
  const models = [
    { id: 'small', context_length: 32_000, supported_parameters: ['tools'] },
    { id: 'no-tools', supported_parameters: [] },
  ];
  const answer = needsThoughtSignatures(({ results }) => (results.length > 0 ? { text: 'Signed.' } : bash('true')));
  const { url } = await keep(startModelServer(answer, { models }));
  const dialog = app.page.getByRole('dialog');
  await app.configure({ Provider: 'openrouter', 'Base URL': 'localhost:1234/v1', 'API key': 'sk-\u200bkey' });
  await expect(dialog).toContainText(/must start with https:.*position 4.*U\+200B/s);
  await dialog.getByLabel('Base URL').fill(url);
  await dialog.getByLabel('API key').fill(' sk-key ');
  await app.button('List models').click();
  await expect(dialog).toContainText('Models listed: 1. This is not one of them');
  await dialog.getByLabel('Model name').fill('small');
  await app.page.getByRole('button', { name: 'Save', exact: true }).click();
  await app.ask('go');
  await expect(app.conversation).toContainText('Signed.');
  await expect(app.page.locator('.tokens')).toHaveText(/^[\d,]+ of 32,000 tokens$/);

  await app.open(site.url);
  await expect(app.button('Key forgotten')).toBeVisible();
  await app.ask('again');
  await expect(app.page.getByRole('alert')).toContainText('forgotten when the page was loaded again');
});

test('a small local model recovers from an overflow, and waits and retries show', async ({ app, connect }) => {
  const overload = { text: 'Half an answer', error: { type: 'overloaded_error', message: 'Busy here.' } };
  const replies = [bash('seq -s, 3000'), overload, { hangs: true }];
  let offered;
  const answer = ({ body }) => {
    offered = body.tools.map((tool) => tool.function.name);
    return replies.shift();
  };
  await app.page.clock.install();
  await connect(hasContext(1024, OVERFLOWS['llama.cpp'], answer), { Provider: 'lmstudio' });
  await app.ask('go');
  await expect(app.conversation).toContainText(/does not fit.*Trying again.*Busy here\. Trying again\./s);
  await expect.poll(() => replies.length).toBe(0);
  await app.page.clock.fastForward(10_000);
  await expect(app.conversation).toContainText(/Waiting for the model: \d+ s/);
  await expect(app.conversation).not.toContainText('Half an answer');
  await expect(app.page.locator('.tokens')).toContainText('older steps shortened');
  expect(offered).toEqual(['bash']);
});

test('a model for the tab is downloaded only when asked, is kept, and a bad file is named', async ({ app, site }) => {
  const dialog = app.page.getByRole('dialog');
  const bodies = ['<html>Sign in to this network', 'GGUF and then no model'];
  await app.page.route('https://huggingface.co/**', (route) =>
    route.fulfill({ body: bodies.shift(), headers: { 'access-control-allow-origin': '*' } }),
  );
  await app.configure({ Provider: 'tab' });
  await app.ask('go');
  await expect(app.conversation).toContainText('is not stored in this browser');
  expect([bodies.length, site.requests.filter((path) => path.includes('wllama'))]).toEqual([2, []]);

  await app.button('Settings').click();
  await dialog
    .getByLabel('Or open')
    .setInputFiles({ name: 'a.gguf', mimeType: 'text/plain', buffer: Buffer.from('text') });
  await expect(dialog.getByRole('alert')).toContainText('a.gguf is not a model in the GGUF format');
  await dialog.getByLabel('Model to run').selectOption({ index: 1 });
  await app.button('Download 533 MB').click();
  await expect(dialog.getByRole('alert')).toContainText(/Qwen.* is not a model/);
  await app.button('Download 533 MB').click();
  await expect(dialog).toContainText('Stored in this browser');
  await app.page.getByRole('button', { name: 'Save', exact: true }).click();

  await app.open(site.url);
  await app.ask('again');
  await expect(app.conversation).toContainText('The model could not be loaded');
  await app.button('Settings').click();
  await dialog.getByRole('button', { name: 'Remove' }).click();
  await expect(app.button('Download 533 MB')).toBeVisible();
});
