import fc from 'fast-check';
import { expect, test } from './support/site.ts';

const bash = (command) => ({ tool: 'bash', input: { command } });
const files = async (app, script) => (await app.exec(script)).output;

async function rewindTo(app, card, answer = 'Rewind') {
  await card.getByRole('button', { name: 'Rewind to here' }).click();
  const dialog = app.page.getByRole('dialog');
  const text = await dialog.textContent();
  await dialog.getByRole('button', { name: answer, exact: true }).click();
  await expect(app.button('Send')).toBeVisible();
  return text;
}

test('a turn, its rewind and a new conversation all outlive a reload', async ({ app, connect, site, page }) => {
  const replies = [
    { tool: 'create_plan', input: { subtasks: ['first', 'second'] } },
    bash('echo one > f; echo old > gone'),
    bash('echo two > f; echo agent > shared; echo up; until [ -e during ]; do sleep .01; done; exit 3'),
    { tool: 'subtask_done', input: { number: 1 } },
    bash('rm gone; mkdir d; echo half > d/half; sleep 99'),
  ];
  let sent;
  const answer = ({ body }) => {
    sent = JSON.stringify(body);
    return replies.shift() ?? { text: 'Finished.' };
  };
  await connect(answer, { 'Remember the key': true });
  await app.ask('Do the job');
  await app.expectScreen(/^up$/m);
  await app.exec('echo mine > during');
  const cards = app.conversation.locator('.card');
  await expect(cards.nth(1).locator('header')).toContainText(/exit 3 · [\d.]+ m?s/);
  await expect.poll(() => files(app, 'cat d/half')).toBe('half\n');
  await app.exec('echo mine >> shared');

  await app.open(site.url);
  await expect(app.conversation).toContainText(/Do the job.*first.*second.*Interrupted/s);
  await expect(app.conversation.getByRole('img', { name: 'Done' })).toHaveCount(1);
  await expect(cards.nth(1).locator('.path')).toHaveText(['f', 'shared']);
  await expect(cards.nth(1).locator('.patch').first()).toContainText('-one\n+two');
  await expect(cards.nth(2)).toContainText(/interrupted.*\+half.*-old/s);

  await app.keys('cd d{Enter}');
  await app.expectScreen(/d\$ $/);
  expect(await rewindTo(app, cards.nth(1), 'Cancel')).toMatch(/d\/half.*gone.*Changes stay in shared/s);
  expect(await files(app, 'cat f')).toBe('two\n');
  await rewindTo(app, cards.nth(1));
  await expect(cards).toHaveCount(1);
  expect(await files(app, 'echo *; cat *')).toBe('during f gone shared\nmine\none\nold\nagent\nmine\n');
  await app.keys('rm *{Enter}');
  await app.expectScreen(/d is gone, so the line was not run.*\n.*workspace\$ $/);

  await app.open(site.url);
  await app.button('Undo the rewind').click();
  await expect(cards).toHaveCount(3);
  expect(await files(app, 'echo *; cat f d/half')).toBe('d during f shared\ntwo\nhalf\n');

  await app.button('New conversation').click();
  await expect(cards).toHaveCount(0);
  await app.exec('true');
  await app.open(site.url);
  await page.getByRole('navigation', { name: 'Earlier conversations' }).getByText('Do the job').click();
  await app.ask('go on');
  await expect(app.conversation).toContainText('Finished.');
  expect(sent).toMatch(/Do the job.*interrupted.*go on/);
  await rewindTo(app, cards.first());
  expect(await files(app, 'echo *')).toBe('during shared\n');
});

// Every write is a line that names its step, so the test can tell whose work is where.
const ACTIONS = ['edit', 'shell', 'agent', 'agent', 'recovery', 'cut', 'rewind', 'rewind', 'unrewind', 'reload'];
const SEEDS = process.env.FUZZ_SEEDS?.split(',').map(Number) ?? [20_261_225];

for (const seed of SEEDS) {
  test(`edits, shell writes, calls, recovery, rewinds and reloads lose nothing (seed ${seed})`, async ({
    app,
    connect,
    site,
  }) => {
    const step = fc.record({ file: fc.constantFrom('a', 'b', 'd/c'), way: fc.nat(2), card: fc.nat(9) });
    const order = fc.shuffledSubarray(ACTIONS, { minLength: ACTIONS.length });
    const actions = ['shell', 'agent', ...fc.sample(order, { seed, numRuns: 2 }).flat()];
    const details = fc.sample(step, { seed, numRuns: actions.length, unbiased: true });
    let replies = [];
    await connect(() => replies.shift()?.() ?? { text: 'Finished.' }, { Recovery: true, 'Remember the key': true });
    const cards = app.conversation.locator('.card');
    const lines = async () => (await files(app, 'cat a b d/c 2> /dev/null')).split('\n').filter(Boolean);
    const append = (file, line, way) =>
      `mkdir -p d; ${[`echo ${line} >> ${file}`, `touch ${file}; { cat ${file}; echo ${line}; } > new; mv new ${file}`][way % 2]}`;
    async function ask(...scripted) {
      replies = scripted.map((reply) => (typeof reply === 'function' ? reply : () => reply));
      const count = await cards.count();
      await app.ask('go');
      await expect(cards).toHaveCount(count + 1);
    }
    const finished = () => expect(app.button('Send')).toBeVisible();
    const mine = [];
    /** For each card, the line that its call wrote. */
    let calls = [];
    let undone = [];

    for (const [index, action] of actions.entries()) {
      const { file, way, card } = details[index];
      const edit = async () => {
        mine.push(`mine-${index}`);
        await app.page.evaluate(
          async ([path, line]) => {
            const { fs } = window.tabshell.sandbox;
            await fs.writeFiles([{ path, content: (await fs.readFile(path, 'utf8').catch(() => '')) + line }]);
          },
          [file, `mine-${index}\n`],
        );
      };
      if (action === 'edit') await edit();
      else if (action === 'shell') {
        mine.push(`mine-${index}`);
        await app.keys(`${append(file, `mine-${index}`, way)}; echo ok-$((${index})){Enter}`);
        await app.expectScreen(new RegExp(`^ok-${index}$`, 'm'));
      } else if (action === 'agent' || action === 'cut') {
        await ask(bash(`${append(file, `agent-${index}`, way)}${action === 'cut' ? '; sleep 99' : ''}`));
        await expect.poll(lines).toContain(`agent-${index}`);
        await (action === 'cut' ? app.open(site.url) : finished());
        [calls, undone] = [[...calls, `agent-${index}`], []];
      } else if (action === 'recovery') {
        // The helper wrecks the other files, and the person writes before it gives up.
        const others = ['a', 'b', 'd/c'].filter((one) => one !== file).join(' ');
        const giveUp = () => edit().then(() => ({ tool: 'report_result', input: { verdict: 'failed', summary: '' } }));
        await ask(bash('false'), bash(`rm -f ${others}; touch junk`), giveUp);
        await finished();
        expect(await files(app, 'echo junk*')).toBe('junk*\n');
        [calls, undone] = [[...calls, undefined], []];
      } else if (action === 'rewind' && calls.length > 0) {
        const first = card % calls.length;
        const before = await lines();
        const question = await rewindTo(app, cards.nth(first));
        // A rewound call's line stays only where the person was told so.
        const left = (await lines()).filter((line) => calls.slice(first).includes(line));
        for (const line of left)
          expect(question.split('Changes stay in')[1]).toMatch(
            new RegExp(`[ ,]${(await files(app, `grep -lx ${line} a b d/c -s`)).trim()},`),
          );
        undone.push({
          calls,
          gone: before.filter((line) => calls.slice(first).includes(line) && !left.includes(line)),
          edits: mine.length,
        });
        calls = calls.slice(0, first);
      } else if (action === 'unrewind' && undone.length > 0) {
        const last = undone.pop();
        await app.button('Undo the rewind').click();
        await expect(cards).toHaveCount(last.calls.length);
        await finished();
        if (last.edits === mine.length) expect(await lines()).toEqual(expect.arrayContaining(last.gone));
        calls =
          last.edits === mine.length
            ? last.calls
            : last.calls.map((line) => (last.gone.includes(line) ? undefined : line));
      } else if (action === 'reload') await app.open(site.url);

      await expect(cards).toHaveCount(calls.length);
      expect(await lines(), `step ${index}: ${action}`).toEqual(
        expect.arrayContaining([...mine, ...calls.filter(Boolean)]),
      );
    }
  });
}
