import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { gzipSync, zipSync } from 'fflate';
import { asksBeforeLeaving, expect, test } from './support/site.ts';

const listing = async (app) => (await app.exec('find . -type f | sort')).stdout;

test('files, folders and archives come in, and overwrite nothing', async ({ app }, { outputDir }) => {
  mkdirSync(`${outputDir}/project/src`, { recursive: true });
  writeFileSync(`${outputDir}/project/src/é.txt`, 'text');
  const tar = execFileSync('tar', ['-c', 'project'], { cwd: outputDir });
  await app.page.locator('input[webkitdirectory]').setInputFiles(`${outputDir}/project`);
  await expect(app.button('project')).toBeVisible();
  await app.exec('echo mine > a.bin');
  await app.drop({
    'a.bin': [0, 255],
    'p.tar.gz': gzipSync(tar),
    'bad.zip': 'not a zip',
    'z.zip': zipSync({ x: Uint8Array.of(1), y: Uint8Array.of(2) }),
  });
  await expect(app.page.locator('.notice')).toContainText([/Browsers leave/, /bad.zip could not be imported/]);
  expect(await listing(app)).toBe('./a-2.bin\n./a.bin\n./project-2/src/é.txt\n./project/src/é.txt\n./z/x\n./z/y\n');
  expect((await app.exec('xxd -p a-2.bin; cat a.bin')).stdout).toBe('00ff\nmine\n');
});

test('a repository comes in clean, and an import is all or nothing', async ({ app, site }, { outputDir }) => {
  const { page } = app;
  mkdirSync(outputDir, { recursive: true });
  const script = `git init -q repo; cd repo; mkdir d e; echo 'echo ran' > 'd/r é'; chmod +x d/*; echo f > f; echo e > e/e; touch gone
    for i in $(seq 300); do echo same > d/$i; done; ln -s f to-file; ln -s e to-folder; ln -s ../nowhere d/dangling
    git init -q --separate-git-dir .git/sub sub; echo 'gitdir: ../.git/sub' > sub/.git; install /dev/null sub/program
    git -C sub add .; git -C sub -c user.name=A -c user.email=a@example.com commit -qm one
    git add . 2> /dev/null; git update-index --add --cacheinfo 160000,${'1'.repeat(40)},module; mkdir module
    git -c user.name=A -c user.email=a@example.com commit -qm one; git gc -q; rm -r .git/hooks gone e`;
  // Whether Chromium leaves out a link's folder depends on the order of the listing, so the script removes `e` itself.
  execFileSync('bash', ['-ec', script], { cwd: outputDir });
  const pick = () => page.locator('input[webkitdirectory]').setInputFiles(`${outputDir}/repo`);
  const afterFirstBatch = (fate) =>
    page.evaluate((fails) => {
      let left = 250;
      File.prototype.arrayBuffer = function () {
        if (left-- > 0) return Blob.prototype.arrayBuffer.call(this);
        return fails ? Promise.reject(new Error('gone')) : new Promise(() => {});
      };
    }, fate === 'fail');

  await afterFirstBatch('fail');
  await pick();
  await expect(page.locator('.notice')).toContainText(/Nothing was imported.*could not be read: gone/);
  await afterFirstBatch('hang');
  await pick();
  await expect(page.locator('.progress')).toContainText(/200 of \d+ files/);
  expect(await asksBeforeLeaving(page)).toBe(true);
  await app.open(site.url);
  await expect(page.locator('.notice')).toContainText('closed during an import');
  expect((await app.exec('find . /tmp -mindepth 1')).stdout).toBe('');

  await pick();
  await expect(page.locator('.notice').last()).toContainText(
    /2 executable bits and 3 links were restored.*repo\/e, now/,
  );
  expect(
    (await app.exec('cd repo; git status -s; git -C sub status -s; d/r*; cat to-folder/e; ls -d module')).output,
  ).toBe(' D gone\nran\ne\nmodule\n');
});

test('archives come in as macOS, Windows and browsers save them', async ({ app }, { outputDir }) => {
  const appleDouble = Uint8Array.of(0, 5, 22, 7);
  mkdirSync(`${outputDir}/mac`, { recursive: true });
  const files = { '._mac': appleDouble, '.DS_Store': '', 'mac/._a': appleDouble, 'mac/a': 'a', 'mac/._mine': 'text' };
  for (const [path, content] of Object.entries(files)) writeFileSync(`${outputDir}/${path}`, content);
  const tar = execFileSync('tar', ['-cz', '--mode=644', '.'], { cwd: outputDir });
  const zip = Buffer.from(zipSync({ 'win\\cafX': Uint8Array.of(1) })).toString('latin1');
  await app.drop({
    'mac.tar (1).gz': tar,
    'WIN.ZIP': Buffer.from(zip.replaceAll('cafX', 'caf\x82'), 'latin1'),
    'rooted.zip': zipSync({ '/top/x': Uint8Array.of(1) }),
  });
  await expect.poll(() => listing(app)).toBe('./mac/._mine\n./mac/a\n./top/x\n./win/café\n');
});

test('the tree is live, and the editor keeps a BOM and CRLF and follows the shell', async ({ app }) => {
  await app.exec("mkdir d; printf '\\xef\\xbb\\xbfone\\r\\ntwo' > d/f.txt; printf '\\xff' > d/binary");
  await app.page.getByRole('button', { name: 'd', exact: true }).click();
  await app.button('f.txt').click();
  const editor = app.page.getByLabel('Contents of');
  await editor.press('Control+End');
  await app.page.keyboard.type('\né');
  await expect.poll(async () => (await app.exec('cat d/f.txt')).stdout).toBe('\ufeffone\r\ntwo\r\né');
  await app.exec('echo changed > d/f.txt; touch d/new');
  await expect(editor).toHaveText('changed');
  await expect(app.page.getByRole('button', { name: 'new', exact: true })).toBeVisible();
  await app.button('binary').click();
  await expect(app.page.getByRole('alert')).toContainText('binary, or not UTF-8');
});

test('a file and the workspace can be downloaded', async ({ app }) => {
  const download = async (name) => {
    const [file] = await Promise.all([app.page.waitForEvent('download'), app.button(name).click()]);
    return file.path();
  };
  await app.exec('echo text > notes.txt');
  await app.button('notes.txt').click();
  expect(readFileSync(await download('Download this file'), 'utf8')).toBe('text\n');
  expect(String(execFileSync('tar', ['-xzOf', await download('Download the workspace'), 'workspace/notes.txt']))).toBe(
    'text\n',
  );
});
