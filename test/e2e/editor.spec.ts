import { asksBeforeLeaving, expect, test } from './support/site.ts';

async function openEditor(app, script) {
  await app.exec(script);
  await app.button(/^f$/).click();
  const { page } = app;
  const editor = page.getByLabel('Contents of');
  await editor.click();
  return {
    editor,
    alert: page.getByRole('alert'),
    expectFile: (text, path = 'f') =>
      expect.poll(async () => (await app.exec(`cat ${path}`)).stdout, { intervals: [50] }).toBe(text),
    paste: (text) => page.evaluate(pasteThenRun, [text]),
    /** The script is on its way before the editor can save, however slow the machine is. */
    editWhile: (text, racing) => page.evaluate(pasteThenRun, [text, racing]),
  };
}

async function pasteThenRun([text, script]) {
  const clipboardData = new DataTransfer();
  clipboardData.setData('text/plain', text);
  document.querySelector('.cm-content').dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true }));
  if (script) await window.tabshell.sandbox.exec(script);
}

test('edits merge with the shell, and the cursor and undo stay', async ({ app }, testInfo) => {
  const { keyboard } = app.page;
  const { editor, alert, expectFile, editWhile, paste } = await openEditor(app, 'seq 3 > real; ln -s real f');
  await keyboard.press('Control+Home');
  await keyboard.press('ArrowDown');
  await editWhile('a', '{ echo 0; echo "$(<real)"; echo 4; } > new; mv new real');
  await expectFile('0\n1\na2\n3\n4\n');
  await keyboard.type('b');
  await expectFile('0\n1\nab2\n3\n4\n');
  await keyboard.press('Control+z');
  await keyboard.press('Control+z');
  await expectFile('0\n1\n2\n3\n4\n');

  await editWhile('mine', 'printf "0\\n1\\ntheirs\\n3\\n5\\n" > real');
  await expect(alert.locator('pre')).toHaveText('theirs');
  await expect(app.page.locator('.save-state')).toHaveText('not saved');
  await app.page.screenshot({ path: testInfo.outputPath('conflict.png') });
  await app.button('Close the editor').click();
  expect(await asksBeforeLeaving(app.page)).toBe(true);
  await expectFile('0\n1\ntheirs\n3\n5\n');
  await app.button('Show them').click();
  await app.button('Keep both').click();
  await expectFile('0\n1\ntheirs\nmine2\n3\n5\n');
  await editor.press('Control+Home');
  await editWhile('x', 'echo y > real');
  await app.button('Keep mine').click();
  await expectFile('x0\n1\ntheirs\nmine2\n3\n5\n');
  await editWhile('x', 'printf "z\\r\\n" > real');
  await app.button('Take theirs').click();
  await expect(editor).toHaveText('z');

  await editor.press('Control+End');
  await paste('a\nb\r\nc\r');
  await expectFile('z\r\na\r\nb\r\nc\r\n');
  await app.exec('echo unix > real');
  await expect(editor).toHaveText('unix');
  await editor.press('Control+End');
  await paste('a\r\nb\r\n');
  await expectFile('unix\na\nb\n');

  // No pause between keys is as long as the editor's delay.
  await expect(async () => {
    await keyboard.type('k');
    expect((await app.exec('cat f')).stdout).toContain('k');
  }).toPass({ intervals: [20] });
});

test('the editor follows a move, and keeps the text that it cannot save', async ({ app }) => {
  const { page } = app;
  const { editor, alert, expectFile, editWhile } = await openEditor(app, 'echo text > f');
  await page.keyboard.press('Control+Home');
  await editWhile('1', 'mkdir d; mv f d/g');
  await expectFile('1text\n', 'd/g');
  await editWhile('2', 'mv d e');
  await expectFile('12text\n', 'e/g');
  await expect(page.getByLabel('Editor', { exact: true }).getByRole('heading')).toHaveText('e/g');
  expect((await app.exec('ls')).stdout).toBe('e\n');

  await editWhile('3', 'chmod 444 e/g');
  await expect(alert).toContainText(/could not be saved.*EACCES/);
  await app.exec('echo more > other');
  await expect(editor).toHaveText('123text');
  await app.exec('chmod 644 e/g');
  await expectFile('123text\n', 'e/g');

  await editWhile('4', 'rm -r e');
  await expect(alert).toContainText('has been removed');
  await app.button('Save it again').click();
  await expectFile('1234text\n', 'e/g');

  await editWhile('5', "printf '\\xff' >> e/g");
  await expect(alert).toContainText(/not UTF-8.*not saved/);
  await editor.press('Control+s');
  await app.button('Drop my edits').click();
  await expect(editor).toHaveCount(0);
  expect((await app.exec('wc -c < e/g; echo small > e/g')).stdout).toBe('10\n');
  await expect(editor).toHaveText('small');
  await editWhile('6', 'truncate -s 6M e/g');
  await expect(alert).toContainText(/too large.*not saved/);
  await editor.press('Control+s');
  expect((await app.exec('wc -c < e/g')).stdout).toBe(`${6 * 2 ** 20}\n`);
});
