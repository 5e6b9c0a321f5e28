// The playground's agent with a real model, on one thread. Each task's transcript is printed.
import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { App, expect, test } from '../../e2e/support/site.ts';
import { modelFile } from './model-file.ts';
import { RESET, TASKS } from './tasks.ts';

/** With fewer than this, the fault is unlikely to be the model's. */
const FEWEST_SOLVED = 5;
const TASK_MS = 1_800_000;

async function solveTasks(app) {
  let solved = 0;
  for (const { prompt, check, answer } of TASKS) {
    expect((await app.exec(RESET)).exitCode).toBe(0);
    if (check) expect((await app.exec(check)).exitCode).not.toBe(0);
    const started = Date.now();
    await app.ask(prompt);
    await expect(app.conversation).toContainText(prompt);
    await app.button('New conversation').waitFor({ timeout: TASK_MS });
    const said = (await app.conversation.locator('.answer').allInnerTexts()).join('\n');
    const isSolved = said !== '' && (check ? (await app.exec(check)).exitCode === 0 : answer.test(said));
    const transcript = (await app.conversation.innerText()).replace(/\n+/g, ' | ');
    console.log(`${isSolved ? 'solved' : 'FAILED'} in ${Math.round((Date.now() - started) / 1000)} s: ${transcript}`);
    solved += Number(isSolved);
    await app.button('New conversation').click();
  }
  console.log(`Solved ${solved} of ${TASKS.length}.`);
  expect(solved).toBeGreaterThanOrEqual(FEWEST_SOLVED);
}

async function startLlamaServer() {
  const probe = createServer();
  await new Promise((resolve) => probe.listen(0, '127.0.0.1', resolve));
  const { port } = probe.address();
  await new Promise((resolve) => probe.close(resolve));
  const flags = `--host 127.0.0.1 --port ${port} --threads 1 --parallel 1 --ctx-size 4096 --temp 0 --predict 256`;
  const server = spawn('llama-server', ['--model', modelFile(), ...flags.split(' ')], { stdio: 'ignore' });
  return { url: `http://127.0.0.1:${port}/v1`, close: () => server.kill() };
}

test("ten tasks, behind llama.cpp's server", async ({ app, keep }) => {
  const { url } = await keep(startLlamaServer());
  const status = () => fetch(`${url}/health`).then((response) => response.status, String);
  await expect.poll(status, { timeout: 120_000 }).toBe(200);
  await app.configure({ Provider: 'compatible', 'Base URL': url, 'Model name': 'local' });
  await solveTasks(app);
});

test('ten tasks, in the tab with the network cut', async ({ playwright, launchOptions, site, keep }) => {
  // A private window has too little storage for a model.
  const profile = mkdtempSync(join(tmpdir(), 'tabshell-profile-'));
  const context = await playwright.chromium.launchPersistentContext(profile, {
    ...launchOptions,
    serviceWorkers: 'allow',
    reducedMotion: 'reduce',
  });
  await keep({ close: () => context.close().then(() => rmSync(profile, { recursive: true })) });
  const app = await new App(await context.newPage()).open(site.url);
  await app.page.evaluate(() => navigator.serviceWorker.ready);
  await app.button('Settings').click();
  await app.page.getByLabel('Provider').selectOption('tab');
  await app.page.getByLabel('Or open a GGUF file').setInputFiles(modelFile());
  await app.page.getByText('Stored in this browser').waitFor();
  await app.page.getByRole('button', { name: 'Save', exact: true }).click();

  await site.close();
  await context.setOffline(true);
  await app.open(site.url);
  await solveTasks(app);
});
