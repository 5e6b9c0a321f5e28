import { expect, test } from './support/site.ts';

const PLOT = `echo '<svg xmlns="http://www.w3.org/2000/svg" width="90" height="40"><circle r="40"/></svg>' > plot.svg`;
const ANSWER = `Tom &amp; Jerry, \`a &amp; b\` and &lt;b&gt;

| ${Array(9).fill('Total').join(' | ')} |
|${'---|'.repeat(9)}
| ${Array(9).fill('1234567890.12').join(' | ')} |

${'More.\n\n'.repeat(30)}`;

test('the chat keeps in sight what matters, and shows results as they are', async ({ app, page, connect }) => {
  const bash = (script) => ({ tool: 'bash', input: { command: 'bash', args: ['-c', script] } });
  const steps = [
    { tool: 'create_plan', input: { subtasks: ['Draw a plot', 'Tidy up'] } },
    { text: ANSWER, ...bash(`${PLOT}; touch f{1..60}; echo out; echo err >&2`) },
    { text: 'And now:\n\n'.repeat(30), ...bash('rm plot.svg') },
  ];
  let release;
  const scrolledUp = new Promise((resolve) => {
    release = resolve;
  });
  await connect(
    async ({ results }) => {
      if (results.length === 2) await scrolledUp;
      return steps[results.length] ?? { text: 'Waiting.', hangs: true };
    },
    { 'Tool profile': 'argv', 'Ask before': true },
  );
  await page.getByLabel('Message to the agent').fill('go');
  await app.button('Send').dblclick();
  await expect(app.button('Allow')).toBeInViewport();
  await expect(page.getByLabel('Plan')).toBeInViewport();
  await expect(app.conversation).toContainText('Tom & Jerry, a &amp; b and <b>');
  expect((await page.getByRole('cell').first().boundingBox()).height).toBeLessThan(35);
  await app.button('Allow').click();

  await expect(page.locator('.card .output').first()).toHaveText('out\nerr');
  await expect(app.conversation.getByRole('img', { name: 'plot.svg' })).toHaveJSProperty('naturalWidth', 90);
  await app.button('and 51 more files').click();
  await expect(page.locator('.change')).toHaveCount(61);
  const scrollUp = () => app.conversation.evaluate((log) => log.scrollTo({ top: 0 }));
  await scrollUp();
  release();
  await expect(app.button('Deny')).toBeInViewport();
  await app.button('Deny').click();
  await expect(page.locator('.card > header').last()).toHaveText(/^bashdenied$/);

  await app.button('Stop').click();
  await expect(app.button('New conversation')).toBeVisible();
  await scrollUp();
  await app.ask('once more');
  await expect(app.conversation.getByText('once more')).toBeInViewport();
});
