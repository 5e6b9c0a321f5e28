import { expect, test } from './support/site.ts';

/** Writes and reads a folder in the origin-private file system, which stands in for one on the disk. */
function diskOf(page) {
  const use = (path, text) =>
    page.evaluate(
      async ([names, text]) => {
        let folder = await navigator.storage.getDirectory();
        for (const name of names.slice(0, -1)) folder = await folder.getDirectoryHandle(name, { create: true });
        const file = await folder.getFileHandle(names.at(-1), { create: text !== null }).catch(() => null);
        if (text !== null) await new Blob([text]).stream().pipeTo(await file.createWritable());
        return file && (await file.getFile()).text();
      },
      [['project', ...path.split('/')], text],
    );
  return { read: (path) => use(path, null), write: use };
}

test('a folder is opened, edited, reviewed and written back, across a reload', async ({ app, page }, info) => {
  const disk = diskOf(page);
  const files = {
    'src/m.py': 'X = 7\n',
    'src/m.js': 'module.exports = 8\n',
    'notes.txt': 'one\n',
    gone: '',
    both: '1\n',
  };
  for (const [path, text] of Object.entries(files)) await disk.write(path, text);
  await page.evaluate(() => {
    window.showDirectoryPicker = async () => (await navigator.storage.getDirectory()).getDirectoryHandle('project');
  });
  await app.button('Open a folder').click();
  await expect(app.button('Close project')).toBeVisible();
  const run = async (script) => (await app.exec(script, { cwd: 'project' })).output;
  expect(await run(`cd src; node -p 'require("./m.js") + fs.readdirSync("..").length'`)).toBe('12\n');
  expect(await run(`cd src; python3 -Bc 'import m; print(m.X)'`)).toBe('7\n');
  await disk.write('src/late.txt', 'late\n');
  expect(await run('cat src/late.txt; git init -q; git add .; git commit -qm first; git status -s')).toBe('late\n');
  await run('echo two >> notes.txt; rm gone; echo ours > both');

  await app.open(page.url());
  await disk.write('both', 'theirs\n');
  await app.button('Review').click();
  const dialog = page.getByRole('dialog');
  expect(await disk.read('notes.txt')).toBe('one\n');
  await dialog.getByRole('button', { name: 'Write back' }).click();
  await expect(dialog.getByRole('alert')).toContainText('project/both');
  await expect(dialog).toContainText('+ours');
  await page.screenshot({ path: info.outputPath('review.png') });
  expect(await Promise.all(['notes.txt', 'gone', 'both'].map(disk.read))).toEqual(['one\ntwo\n', null, 'theirs\n']);
  await app.button('Keep both').click();
  await expect(dialog).toContainText('both.sandbox');
  await dialog.getByRole('button', { name: 'Write back' }).click();
  await expect(app.button('Review')).toBeHidden();
  expect(await disk.read('both.sandbox')).toBe('ours\n');

  await app.button('Close project').click();
  await expect.poll(async () => (await app.exec('ls')).output).toBe('');
  await page.evaluate(async () => {
    const source = await (await navigator.storage.getDirectory()).getDirectoryHandle('project');
    await window.tabshell.sandbox.mount('/workspace/project', { source, readOnly: true });
  });
  expect(await run('git log --format=%s; git status -s')).toBe(
    'first\n M both\n D gone\n M notes.txt\n?? both.sandbox\n',
  );
});

test('files that are read ahead keep their own contents, also when one changes on the disk', async ({ app, page }) => {
  const disk = diskOf(page);
  const names = Array.from({ length: 90 }, (_, i) => `f${i + 10}`);
  const files = Object.fromEntries(names.map((name, i) => [name, `${name}${'é'.repeat(i % 7)}\n`]));
  for (const name of names) await disk.write(name, files[name]);
  await page.exposeFunction('writeDisk', disk.write);
  await page.evaluate(async () => {
    const source = await (await navigator.storage.getDirectory()).getDirectoryHandle('project');
    await window.tabshell.sandbox.mount('/workspace/project', { source });
  });
  /** Runs a script, and rewrites a file on the disk while the script waits. */
  const runAndChange = (script, name) =>
    page.evaluate(
      async ([script, name, text]) => {
        const started = Promise.withResolvers();
        const options = {
          cwd: 'project',
          stdin: true,
          onOutput: (text) => text.includes('waiting') && started.resolve(),
        };
        const program = window.tabshell.sandbox.spawn(
          'bash',
          ['-c', `pause() { echo waiting; read; }; ${script}`],
          options,
        );
        await started.promise;
        await window.writeDisk(name, text);
        await program.write('\n');
        return program.result;
      },
      [script, name, files[name].toUpperCase()],
    );
  const catAll = async () => (await app.exec('cat f*', { cwd: 'project' })).output;
  const textOf = (some) => some.map((name) => files[name]).join('');
  expect(await catAll()).toBe(textOf(names));

  // The changed file fails by itself, and the others of its batch are still read.
  const before = await runAndChange('pause; cat f*', 'f40');
  expect(before.stdout).toBe(`waiting\n${textOf(names.filter((name) => name !== 'f40'))}`);
  expect(before.stderr).toMatch(/^cat: f40: Input\/output error[^\n]*\n$/);
  expect(before.exitCode).toBe(1);
  files.f40 = files.f40.toUpperCase();
  expect(await catAll()).toBe(textOf(names));

  // A file that has been read ahead keeps its listed version until the call ends, and no longer.
  const after = await runAndChange('cat f[12]*; pause; cat f3*', 'f35');
  expect([after.output, after.exitCode]).toEqual([
    `${textOf(names.slice(0, 20))}waiting\n${textOf(names.slice(20, 30))}`,
    0,
  ]);
  await runAndChange('cat f[12]*; pause', 'f45');
  for (const name of ['f35', 'f45']) files[name] = files[name].toUpperCase();
  expect(await catAll()).toBe(textOf(names));
});

test("node reads files from a program's own source", async ({ app, page }) => {
  await page.evaluate(() =>
    window.tabshell.sandbox.mount('/workspace/remote', {
      source: {
        list: async () => ['lib/a.js', 'lib/deep/b.txt'],
        read: async (path) => new TextEncoder().encode(path.endsWith('.js') ? 'module.exports = 5' : 'é'.repeat(9)),
      },
    }),
  );
  const { output } = await app.exec(`cd remote; node -p 'require("./lib/a") + fs.readFileSync("lib/deep/b.txt")'`);
  expect(output).toBe(`5${'é'.repeat(9)}\n`);
});
