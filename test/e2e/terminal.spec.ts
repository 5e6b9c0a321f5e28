import { expect, test } from './support/site.ts';

test('pipelines end, output is live, and Ctrl-C stops a loop', async ({ app }) => {
  await app.keys('yes | head -3\n');
  await app.expectScreen(/\ny\ny\ny\n\/workspace\$ $/);
  await app.keys('while :; do echo tick; sleep 0.2; done\n');
  await app.expectScreen(/tick\ntick\n?$/);
  await app.keys('{Control+c}echo $?\n');
  await app.expectScreen(/\^C\n\/workspace\$ echo \$\?\n130\n/);
  await app.keys('sleep 0.5; printf open\necho ahead\n');
  await app.expectScreen(/\nopen\n\/workspace\$ echo ahead\nahead\n/);
});

test('a busy loop times out while the page goes on', async ({ app }) => {
  const busy = app.exec('touch started; while :; do :; done', { timeoutMs: 3000 });
  await app.keys('until [ -e started ]; do sleep 0.1; done; ls\n');
  await app.expectScreen(/\nstarted\n/);
  expect(await busy).toMatchObject({ exitCode: 124, timedOut: true, stderr: '' });
});

test('jobs: &, ps, kill, Ctrl-Z and fg', async ({ app }) => {
  await app.keys('sleep 100 &\nps -o args\nkill %1\n');
  await app.expectScreen(/\[1\] \d+\n[\s\S]*\nsleep 100\n[\s\S]*\[1\]\+ +Terminated +sleep 100/);
  await app.keys(`sh -c 'echo up; sleep 100'\n`);
  await app.expectScreen(/\nup$/);
  await app.keys('{Control+z}');
  await app.expectScreen(/\[1\]\+ +Stopped +sh -c .*\n\/workspace\$ $/);
  await app.keys('fg\n');
  await app.expectScreen(/fg\nsh -c .*$/);
  await app.keys('{Control+c}jobs; pgrep sleep; echo $?\n');
  await app.expectScreen(/echo \$\?\n1\n/);
});

test("errors get bash's words and status, and change no file", async ({ app }) => {
  expect(await app.exec('touch f; if then')).toMatchObject({
    stderr: "bash: -c: line 1: syntax error near unexpected token `then'\nbash: -c: line 1: `touch f; if then'\n",
    exitCode: 2,
  });
  expect(await app.exec('nope')).toMatchObject({ stderr: 'bash: line 1: nope: command not found\n', exitCode: 127 });
  expect((await app.exec('ls -A')).stdout).toBe('');
});

test('line editing, history and Ctrl-R', async ({ app }) => {
  await app.keys('cho junk{Control+w}tw{Control+a}e{End}o{Alt+b}one {Control+k}three {Control+y}\n');
  await app.expectScreen(/\$ echo one three two\none three two\n/);
  await app.keys('echo other\n{ArrowUp}{ArrowUp}{Backspace}{Backspace}en\n');
  await app.expectScreen(/\none three ten\n/);
  await app.keys('{Control+r}oth');
  await app.expectScreen(/\(reverse-i-search\)`oth': echo other$/);
  await app.keys('\n');
  await app.expectScreen(/\$ echo other\nother\n\/workspace\$ $/);
});

test('Tab completes commands and paths', async ({ app }) => {
  await app.exec('mkdir "my dir"; touch "my dir"/{alpha,alps}');
  await app.keys('basena{Tab}my{Tab}{Tab}{Tab}');
  await app.expectScreen(/\nalpha +alps\n\/workspace\$ basename my\\ dir\/alp$/);
});

test('continuation lines, paste, wide characters and resizing', async ({ app }) => {
  await app.keys('for i in 1 2\ndo echo $i\ndone\n');
  await app.expectScreen(/\n> do echo \$i\n> done\n1\n2\n/);
  await app.page.evaluate(() => window.tabshell.xterm.paste('echo a\r\necho 日本語😀'));
  await app.expectScreen(/\$ echo a\n> echo 日本語😀$/);
  await app.keys('{ArrowLeft}{Backspace}');
  await expect.poll(() => app.page.evaluate(() => window.tabshell.xterm.buffer.active.cursorX)).toBe(11);
  await app.keys('\n');
  await app.expectScreen(/\na\n日本😀\n/);
  await app.page.setViewportSize({ width: 1000, height: 600 });
  await app.keys(`echo ${'x'.repeat(99)}{Home}{Delete}{Delete}{Delete}{Delete}:`);
  await app.expectScreen(/😀\n\/workspace\$ : x{99}$/);
  await app.keys('\ntouch {10..40}; ls\n');
  const columns = await app.page.evaluate(() => window.tabshell.xterm.cols);
  await app.expectScreen(/ 40\b/);
  expect(
    Math.max(
      ...(await app.screen())
        .split('\n')
        .slice(-4)
        .map(({ length }) => length),
    ),
  ).toBeLessThanOrEqual(columns);
});

test('programs read from the terminal', async ({ app }) => {
  await app.keys("read -p 'Name: ' a; read -s b; echo $a $b; wc -l\n");
  await app.expectScreen(/Name: $/);
  await app.keys('Adx{Backspace}a\nhidden\none\ntwo\n{Control+d}');
  await app.expectScreen(/Name: Ada\nAda hidden\none\ntwo\n2\n/);
});

test('ls, grep and git are in colour, and other escapes stay text', async ({ app }) => {
  const isColoured = (text) =>
    app.page.evaluate((wanted) => {
      const buffer = window.tabshell.xterm.buffer.active;
      const row = Array.from({ length: buffer.length }, (_, i) => buffer.getLine(i)).find(
        (line) => line.translateToString(true) === wanted,
      );
      return row?.getCell(0).isFgDefault() === false;
    }, text);
  await app.keys(
    "mkdir dir; ls; echo found | grep found; git init -q; touch new; git status -s; printf '\\e[6n\\e]52;c;x\\a'\n",
  );
  await app.expectScreen(/\^\[\[6n\^\[\]52;c;x\n\/workspace\$ $/);
  expect(await Promise.all(['dir', 'found', '?? new'].map(isColoured))).toEqual([true, true, true]);
});

test('a flood does not freeze it', async ({ app }) => {
  await app.keys('yes\n');
  await app.expectScreen(/(y\n){1000}/);
  await app.keys('{Control+c}echo alive\n');
  await app.expectScreen(/\nalive\n\/workspace\$ $/);
});

test('Ctrl-C gets through to a worker that hangs', async ({ app }) => {
  await app.keys(`cd /tmp; grep -q x /dev/null\necho go; echo ${'a'.repeat(40)}! | grep -P '^(a+)+\\1b$'\n`);
  await app.expectScreen(/\ngo$/);
  await app.keys('{Control+c}');
  await app.expectScreen(/stopped answering[\s\S]*\/tmp\$ $/);
});

test('it behaves as a real terminal does', async ({ app, page }) => {
  await test.step('Ctrl-Z ends a loop', async () => {
    await app.keys('while :; do sh -c "echo up; sleep 100"; echo again; done\n');
    await app.expectScreen(/\nup$/);
    await app.keys('{Control+z}');
    await app.expectScreen(/Stopped +sh -c .*\n\/workspace\$ $/);
  });
  await test.step('completion inside quotes and after variables', async () => {
    await app.exec(`mkdir "my dir"; touch "my dir/it's here"`);
    await app.keys(`ls "my d{Tab}{Tab}'my d{Tab}{Tab}$PWD/my{Tab}{Tab}`);
    await app.expectScreen(/\$ ls "my dir\/it's here" 'my dir\/it'\\''s here' \$PWD\/my\\ dir\/it\\'s\\ here +$/);
    await app.keys('{Control+c}');
  });
  await test.step('keys show during a command, and run after it', async () => {
    await app.keys('until [ -e go ]; do sleep 0.05; done\necho ahead');
    await app.expectScreen(/done\necho ahead$/);
    await app.exec('touch go');
    await app.expectScreen(/done\n\/workspace\$ echo ahead$/);
    await app.keys('\n');
  });
  await test.step('the size', async () => {
    await app.keys('echo $COLUMNS $LINES $(tput cols) $(tput lines)\n');
    const size = await page.evaluate(() => `${window.tabshell.xterm.cols} ${window.tabshell.xterm.rows}`);
    await app.expectScreen(new RegExp(`\n${size} ${size}\n`));
  });
  await test.step('a program that reads gets arrow keys', async () => {
    await app.keys("read -p 'A: ' a; read b; echo $a,$b\n");
    await app.expectScreen(/A: $/);
    await app.keys('ac{ArrowLeft}b');
    await app.expectScreen(/A: abc$/);
    await app.keys('\n{ArrowUp}d\n');
    await app.expectScreen(/\nA: abc\nabcd\nabc,abcd\n/);
  });
  await test.step('a paste that is taller than the screen', async () => {
    const lines = Array.from({ length: 120 }, (_, number) => `: line ${number}.`);
    await page.evaluate((text) => window.tabshell.xterm.paste(text), lines.join('\n'));
    await app.keys('{ArrowLeft}{Home}{End}; echo end\n');
    await app.expectScreen(/\nend\n/);
    expect((await app.screen()).match(/: line \d+\./g)).toEqual(lines);
  });
  await test.step('~/.bashrc, and the history after a reload', async () => {
    await app.exec(`echo 'alias hi="echo from bashrc"' > ~/.bashrc`);
    await expect(page.getByText('saved in this browser')).toBeVisible();
    await app.open(page.url());
    await app.keys('hi; history | head -1\n');
    await app.expectScreen(/\nfrom bashrc\n +1 {2}while :; do/);
  });
  await test.step('a nested bash has a prompt, and outlives Ctrl-C', async () => {
    await app.keys("PS1='inner> ' bash\nif true\nthen hi; fi\nwhile :; do echo tick; sleep 100; done\n");
    await app.expectScreen(/inner> if true\n> then hi; fi\nfrom bashrc\n.*\ntick$/);
    await app.keys('{Control+c}');
    await app.expectScreen(/tick\n\^C\ninner> $/);
    await app.keys('half{Control+c}');
    await app.expectScreen(/inner> half\^C\ninner> $/);
    await app.keys('echo $? $SHLVL\n{Control+d}');
    await app.expectScreen(/\n130 2\ninner> exit\n\/workspace\$ $/);
  });
});

test.describe('on a phone', () => {
  test.use({ hasTouch: true, isMobile: true, viewport: { width: 390, height: 700 } });

  test('a finger scrolls it, and a row of keys interrupts', async ({ app, page }) => {
    await page.getByRole('navigation').getByRole('button', { name: 'Terminal' }).tap();
    await app.keys('seq 200; sleep 100\n');
    await app.expectScreen(/\n200$/);
    await app.button('Ctrl-C').tap();
    await app.button('Up').tap();
    await app.expectScreen(/\^C\n\/workspace\$ seq 200; sleep 100$/);
    await expect(page.getByLabel('Terminal input')).toBeFocused();
    const session = await page.context().newCDPSession(page);
    for (const [type, y] of [
      ['touchStart', 200],
      ['touchMove', 260],
      ['touchMove', 330],
      ['touchMove', 400],
      ['touchEnd'],
    ])
      await session.send('Input.dispatchTouchEvent', { type, touchPoints: y ? [{ x: 150, y }] : [] });
    const scrolledBack = () =>
      page.evaluate(() => window.tabshell.xterm.buffer.active.baseY - window.tabshell.xterm.buffer.active.viewportY);
    await expect.poll(scrolledBack).toBeGreaterThan(8);
  });
});
