import { readFileSync } from 'node:fs';
import { PNG } from '../support/images.ts';
import { App, expect, test } from './support/site.ts';

const bash = (command) => ({ tool: 'bash', input: { command } });
const inTurn =
  (...replies) =>
  () =>
    replies.shift();

for (const Provider of ['anthropic', 'compatible']) {
  test(`the agent answers about a dropped file, through the ${Provider} provider`, async ({ app, connect }) => {
    const lock = readFileSync('package-lock.json');
    const count = Object.values(JSON.parse(lock).packages).filter(({ license }) => license === 'MIT').length;
    await app.drop({ 'package-lock.json': lock });
    await expect(app.button('package-lock.json')).toBeVisible();
    const pipeline = `grep '"license":' package-lock.json | cut -d'"' -f4 | sort | uniq -c | sort -rn | head -1`;
    let sent;
    await connect(
      ({ results, headers }) => {
        sent = headers;
        return results.length === 0 ? bash(pipeline) : { text: `Most are **${results[0].trim()}**.` };
      },
      { Provider },
    );
    await app.ask('Which licence is the commonest?');
    await expect(app.conversation.locator('.markdown strong')).toHaveText(`${count} MIT`);
    await app.expectScreen(new RegExp(`agent\\$ grep .*\\n +${count} MIT\\n`));
    expect(sent).toMatchObject(
      Provider === 'anthropic'
        ? { 'x-api-key': 'secret-key', 'anthropic-dangerous-direct-browser-access': 'true' }
        : { authorization: 'Bearer secret-key' },
    );
  });
}

for (const [title, answer] of [
  ['Analyse a log', /\/api\/checkout was down from 14:1\d:\d\d to 14:5\d:\d\d.* 5760 requests/],
  ['Fix a failing test', /all 3 tests pass, and the fix is commit [0-9a-f]{7}/],
  ['Explore transcripts', /Across 60 transcripts, export goes unsolved most often/],
]) {
  test(`the demo "${title}" runs with no key, and is labelled`, async ({ app }) => {
    await app.button(title).click();
    const last = app.conversation.locator('.answer').last();
    await expect(last).toContainText(answer);
    await expect(last.locator('.tag')).toHaveText('scripted');
    await expect(app.conversation.getByRole('img', { name: 'Done' })).toHaveCount(3);
  });
}

test('approval holds each write and command, and Stop ends one', async ({ app, connect }) => {
  const create = { tool: 'create_file', input: { path: 'unwanted', content: 'new text\n' } };
  await connect(inTurn(create, bash('touch denied'), bash('touch allowed; echo waiting; sleep 99')), {
    'Ask before': true,
  });
  await app.ask('go');
  await expect(app.conversation.locator('.card.waiting .patch')).toContainText('+new text');
  await app.button('Deny').click();
  await expect(app.conversation).toContainText('Run this command?');
  await app.button('Deny').click();
  await expect(app.conversation).toContainText('did not approve this command');
  await app.button('Allow').click();
  await app.expectScreen(/^waiting$/m);
  await app.button('Stop').click();
  await expect(app.conversation).toContainText(/exit 130.*Stopped\./s);
  expect((await app.exec('ls')).stdout).toBe('allowed\n');
});

test('recovery and goal mode show what they ran', async ({ app, connect }) => {
  const goal = { tool: 'run_bash', input: { goal: 'count the users' } };
  const typo = { tool: 'run_bash', input: { command: 'ehco hi' } };
  const replies = inTurn(
    typo,
    bash('echo hi'),
    { tool: 'report_result', input: { verdict: 'succeeded', summary: 'A typo.' } },
    goal,
    bash('wc -l /etc/passwd'),
    { tool: 'report_result', input: { verdict: 'succeeded', summary: 'Two.' } },
    { text: 'Finished.' },
  );
  await connect(replies, { Recovery: true, 'Tool profile': 'strict' });
  await app.ask('go');
  await expect(app.conversation.locator('.card.done .helper')).toHaveText([/\$ echo hi/, /\$ wc -l/]);
});

test('a wrong key gives a clear message', async ({ app, connect }) => {
  await connect(() => ({ status: 401 }));
  await app.ask('go');
  await expect(app.page.getByRole('alert')).toContainText('did not accept the API key');
});

test('the key stays in memory unless it is to be remembered', async ({ app, connect, site }) => {
  const stored = () => app.page.evaluate(() => JSON.stringify(localStorage));
  await connect(() => ({ text: 'Hello.' }));
  expect(await stored()).not.toContain('secret-key');
  expect((await app.exec('env; grep -rs secret-ke[y] /workspace /home /tmp')).output).not.toContain('secret-key');
  await app.configure({ 'Remember the key': true });
  await app.open(site.url);
  await app.ask('hi');
  await expect(app.conversation).toContainText('Hello.');
  await app.configure({ 'Remember the key': false });
  expect(await stored()).not.toContain('secret-key');
});

test('HTML and escapes stay text, and Markdown loads no image', async ({ app, connect, site }) => {
  const html = '<img src=x onerror="window.hacked=1">';
  const text = `${html} ![pic](${site.url}leak.png) [link](javascript:window.hacked=1)`;
  await connect(inTurn(bash(`touch '${html}'; printf '\\e[2J\\e]0;title\\a%s\\n' *`), { text }));
  await app.ask(html);
  await expect(app.conversation.locator('.markdown')).toHaveText(`${html} [image: pic] link`);
  await expect(app.button(html)).toBeVisible();
  await app.expectScreen(/\^\[\[2J\^\[\]0;title\^G<img/);
  await expect(app.page.locator('img, a[href^=javascript]')).toHaveCount(0);
  expect(await app.page.evaluate(() => window.hacked)).toBeUndefined();
  expect(site.requests.filter((path) => path.includes('leak'))).toEqual([]);
});

test("the tools are registered with the browser's WebMCP, bounded, and under approval", async ({
  playwright,
  launchOptions,
  site,
}) => {
  const browser = await playwright.chromium.launch({
    ...launchOptions,
    args: [...launchOptions.args, '--enable-features=WebMCP'],
  });
  const page = await browser.newPage();
  const app = await new App(page).open(site.url);
  const call = (name, input) =>
    page.evaluate(
      async ([wanted, args]) => {
        const tool = (await document.modelContext.getTools()).find((one) => one.name === wanted);
        return tool ? document.modelContext.executeTool(tool, args) : '';
      },
      [name, input],
    );
  await expect.poll(() => call('grep', { pattern: 'x' })).toContain('No line matches');
  const readOnly = async () =>
    (await document.modelContext.getTools()).filter((tool) => tool.annotations?.readOnlyHint).length;
  expect(await page.evaluate(readOnly)).toBe(4);
  const result = await call('bash', { command: 'touch /tmp/f{1..3000}; echo $((6 * 7))' });
  expect([JSON.parse(result).structuredContent.output, result.length < 2500]).toEqual(['42\n', true]);

  await app.exec(`printf '\\223hi\\224 \\200' > f`);
  expect(await call('read_file', { path: 'f' })).toContain('“hi” €');
  expect((await app.exec('iconv -f cp1252 f')).output).toBe('“hi” €');
  await app.exec(`base64 -d <<< ${PNG.toString('base64')} > a.png`);
  expect(JSON.parse(await call('read_file', { path: 'a.png' })).content[1]).toMatchObject({ mimeType: 'image/png' });
  await app.configure({ 'Ask before': true });
  const creating = call('create_file', { path: 'g', content: 'from the browser' });
  await expect(page.getByRole('dialog')).toContainText('+from the browser');
  await app.button('Deny').click();
  expect(await creating).toContain('did not approve');
  await browser.close();
});
