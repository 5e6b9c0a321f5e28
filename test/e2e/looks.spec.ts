import { expect, test } from './support/site.ts';

async function check(page, testInfo, view) {
  await page.screenshot({ path: testInfo.outputPath(`${view}.png`) });
  const { violations } = await page.evaluate(() => window.axe.run());
  const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
  expect(serious.map(({ id, nodes }) => `${view}: ${id}: ${nodes[0].html}`)).toEqual([]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth - innerWidth)).toBe(0);
}

for (const colorScheme of ['light', 'dark']) {
  for (const width of [1360, 390]) {
    test.describe(`${colorScheme} at ${width}`, () => {
      test.use({ colorScheme, viewport: { width, height: 820 } });

      test('fits, and has no serious finding from axe', async ({ app, page }, testInfo) => {
        const show = (name) => width < 900 && page.getByRole('navigation').getByRole('button', { name }).click();
        await page.addScriptTag({ path: 'node_modules/axe-core/axe.min.js' });
        await expect(page.locator('html')).toHaveAttribute('data-theme', colorScheme);
        await check(page, testInfo, 'welcome');
        await app.button('Explore transcripts').click();
        await expect(app.button('New conversation')).toBeVisible();
        await check(page, testInfo, 'agent');
        await show('Terminal');
        await app.keys('ls transcripts\n');
        await app.expectScreen(/week-3\n/);
        await check(page, testInfo, 'terminal');
        await show('Files');
        for (const name of ['transcripts', 'week-1', 'chat-100.json'])
          await page.getByRole('button', { name, exact: true }).click();
        await expect(page.getByLabel('Contents of')).toContainText('customer');
        await check(page, testInfo, 'files');
        await app.button('Settings').click();
        await page.getByLabel('Provider').selectOption('anthropic');
        await check(page, testInfo, 'settings');
      });
    });
  }
}

test('the keyboard alone reaches everything, past the terminal', async ({ app, page }) => {
  const focused = () => page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent);
  async function tabTo(name) {
    for (let presses = 0; presses < 20 && !(await focused()).startsWith(name); presses++)
      await page.keyboard.press('Tab');
    expect(await focused()).toContain(name);
  }
  await tabTo('Use the dark theme');
  await page.keyboard.press('Enter');
  await expect(page.locator('html')).toHaveAttribute('data-theme', 'dark');
  await tabTo('Terminal input');
  await page.keyboard.press('Escape');
  await tabTo('Analyse a log');
  await page.keyboard.press('Enter');
  await expect(app.conversation).toContainText('was down from');
});
