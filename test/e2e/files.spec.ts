import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { gzipSync, zipSync } from 'fflate';
import { expect, test } from './support/site.ts';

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
  await expect(app.page.locator('.notice')).toContainText('bad.zip could not be imported');
  expect(await listing(app)).toBe('./a-2.bin\n./a.bin\n./project-2/src/é.txt\n./project/src/é.txt\n./z/x\n./z/y\n');
  expect((await app.exec('xxd -p a-2.bin; cat a.bin')).stdout).toBe('00ff\nmine\n');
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
