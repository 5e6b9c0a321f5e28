import { spawn } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folderWith, readFolder } from '../support/folders.ts';
import { storeOf } from '../support/mount-source.ts';
import { openSandbox, outputOf } from '../support/sandbox.ts';

const mounting = (source, options = {}) => openSandbox({ mounts: { '/workspace': { source } }, ...options });
const pending = async (sandbox) =>
  (await sandbox.pendingChanges('/workspace')).map(({ kind, path }) => `${kind} ${path.slice('/workspace/'.length)}`);

test('a folder shows with its modes, times, links and odd names, and no link leads out of it', async () => {
  const outside = folderWith({ secret: 'secret' });
  const root = folderWith({ 'bin/run': 'echo ran', 'é.txt': '\ufeffa\r\nb' });
  fs.chmodSync(join(root, 'bin/run'), 0o750);
  fs.utimesSync(join(root, 'bin/run'), 1e9, 1e9);
  fs.symlinkSync(join(root, 'bin/run'), join(root, 'absolute'));
  fs.symlinkSync(outside, join(root, 'out'));
  fs.symlinkSync(`../${outside.split('/').at(-1)}/secret`, join(root, 'up'));
  fs.writeFileSync(Buffer.from(`${root}/caf\xe9`, 'latin1'), 'latin');
  const sandbox = await mounting(root);
  expect(
    await outputOf(sandbox, 'stat -c "%a %Y" bin/run; ./absolute; readlink absolute; cat caf*; wc -c < é.txt'),
  ).toBe('750 1000000000\nran\n/workspace/bin/run\nlatin7\n');
  expect(await outputOf(sandbox, 'cat out/secret up')).toBe(
    'cat: out/secret: No such file or directory\ncat: up: No such file or directory\n',
  );
  expect(await pending(sandbox)).toEqual([]);
});

test('changes stay in memory until they are written back', async () => {
  const before = { edit: 'one\n', gone: 'x', 'old/a': 'a', 'old/deep/b': 'b', mode: 'm', same: 's', swap: 'file' };
  const root = folderWith(before);
  const sandbox = await mounting(root);
  await sandbox.exec(`echo two >> edit; rm gone; mv old new; chmod +x mode; printf s > same
    rm swap; mkdir swap empty; printf in > swap/f; ln -s /workspace/edit link`);
  expect(readFolder(root)).toEqual(before);
  const changes = await sandbox.pendingChanges('/workspace');
  expect(changes.find(({ path }) => path.endsWith('edit')).patch).toContain(' one\n+two\n');
  expect(changes.some(({ path }) => path.endsWith('same'))).toBe(false);
  expect((await sandbox.writeBack('/workspace')).conflicts).toEqual([]);
  expect(readFolder(root)).toEqual({
    edit: 'one\ntwo\n',
    link: `-> ${root}/edit`,
    'new/a': 'a',
    'new/deep/b': 'b',
    mode: 'm',
    same: 's',
    'swap/f': 'in',
  });
  expect(fs.readdirSync(root)).toEqual(['edit', 'empty', 'link', 'mode', 'new', 'same', 'swap']);
  expect(fs.statSync(join(root, 'mode')).mode & 0o111).toBe(0o111);
  expect(await pending(sandbox)).toEqual([]);
});

test('outside changes show by the next call, also in files that were written back, and are in no diff', async () => {
  const root = folderWith({ a: 'a1', b: 'b1', 'd/c': 'c' });
  const sandbox = await mounting(root);
  await sandbox.exec('cat a d/c; printf b2 > b');
  await sandbox.writeBack('/workspace');
  const mark = await sandbox.checkpoint();
  for (const name of ['a', 'b', 'new']) fs.writeFileSync(join(root, name), `${name}3`);
  fs.rmSync(join(root, 'd'), { recursive: true });
  expect(await outputOf(sandbox, 'cat *')).toBe('a3b3new3');
  expect(await sandbox.diff(mark)).toEqual([]);
  expect(await pending(sandbox)).toEqual([]);
});

test.each([
  ['leave', { both: 'theirs', born: 'theirs', removed: 'theirs' }, 'oursours'],
  ['overwrite', { both: 'ours', born: 'ours' }, 'oursours'],
  ['setAside', { both: 'theirs', born: 'theirs', removed: 'theirs' }, 'theirsourstheirsours'],
])('a path that changed on both sides is a conflict: %s', async (onConflict, onDisk, inSandbox) => {
  const root = folderWith({ both: '1', removed: '1', calm: '1' });
  const sandbox = await mounting(root);
  await sandbox.exec('printf ours | tee both born calm; rm removed');
  for (const name of ['both', 'born', 'removed']) fs.writeFileSync(join(root, name), 'theirs');
  const { conflicts } = await sandbox.writeBack('/workspace', { onConflict });
  expect(conflicts).toHaveLength(onConflict === 'overwrite' ? 0 : 3);
  expect(readFolder(root)).toEqual({ ...onDisk, calm: 'ours' });
  expect(await outputOf(sandbox, 'cat bo*')).toBe(inSandbox);
});

test('an edit that is made from what an earlier call read does not overwrite a later outside change', async () => {
  const root = folderWith({ f: 'first\n' });
  const sandbox = await mounting(root);
  const call = sandbox.exec('old=$(cat f); echo read; sleep 0.3; echo "$old and more" > f', {
    onOutput: () => fs.writeFileSync(join(root, 'f'), 'second\n'),
  });
  await call;
  expect((await sandbox.writeBack('/workspace')).conflicts).toEqual(['/workspace/f']);
  expect(readFolder(root)).toEqual({ f: 'second\n' });
});

test('write-back neither writes nor deletes through a link that has replaced a folder', async () => {
  const outside = folderWith({ f: 'outside', g: 'outside' });
  const root = folderWith({ 'd/f': 'f', 'd/g': 'g' });
  const sandbox = await mounting(root);
  await sandbox.exec('echo new | tee d/f d/h; rm d/g');
  fs.rmSync(join(root, 'd'), { recursive: true });
  fs.symlinkSync(outside, join(root, 'd'));
  expect((await sandbox.writeBack('/workspace', { onConflict: 'overwrite' })).written).toEqual([]);
  expect(readFolder(outside)).toEqual({ f: 'outside', g: 'outside' });
  expect(await outputOf(sandbox, 'cat d/f')).toBe('new\n');
});

test('a read-only mount refuses every kind of change, from commands and guests', async () => {
  const sandbox = await openSandbox({ mounts: { '/docs': { source: folderWith({ 'd/f': 'x' }), readOnly: true } } });
  const attempts = [
    'echo > d/f',
    'touch new',
    'rm d/f',
    'mkdir e',
    'chmod 600 d/f',
    'mv d e',
    'ln -s d l',
    'sed -i s/x/y/ d/f',
  ];
  for (const attempt of [...attempts, `python3 -c "open('d/f', 'a')"`])
    expect(await sandbox.exec(attempt, { cwd: '/docs' }), attempt).toMatchObject({
      stderr: expect.stringContaining('Read-only file system'),
    });
  expect(await outputOf(sandbox, 'cp -r /docs/d . && echo y >> d/f && cat d/f')).toBe('xy\n');
});

test("a host's source is read only where needed, and takes changes back", async () => {
  const { store, reads, source } = storeOf({ 'a/big': 'x'.repeat(5 * 2 ** 20), 'a/b.json': '{"n":1}', unread: 'u' });
  const sandbox = await mounting(source, { limits: { fileBytes: 2 ** 20 } });
  expect(await outputOf(sandbox, 'find . -type f -size +1M; head -c 3 a/big')).toBe('./a/big\nxxx');
  expect(reads).toEqual([['a/big', 0, 2 ** 20]]);
  await sandbox.exec('jq -c .n+=1 a/b.json > t && mv t a/b.json; rm a/big');
  await sandbox.writeBack('/workspace');
  expect([...store].map(([path, bytes]) => `${path} ${bytes}`)).toEqual(['a/b.json {"n":2}\n', 'unread u']);
});

const PROJECT = {
  '.gitignore': 'skipped\n',
  skipped: 'needle\n',
  'src/a.txt': 'b needle\na\n',
  'src/b.txt': 'a\nc\n',
  'lib.sh': 'greet() { echo hi; }\n',
  'prog.awk': '{ print NR }\n',
  'm.py': 'X = 7\n',
  'm.js': 'module.exports = 8\n',
  'd.json': '[1]',
  'fix.patch': '--- src/b.txt\n+++ src/b.txt\n@@ -1,2 +1,2 @@\n a\n-c\n+d\n',
};

test('commands give the same on a source that answers later as on files in memory', async () => {
  const scripts = [
    'git init -q; rg needle; grep -r needle src',
    '. lib.sh; greet; BASH_ENV=lib.sh bash -c greet; bash lib.sh; echo "$(< d.json)"; read l < m.py; echo $l',
    'file src/a.txt d.json; wc src/*; tail -n1 src/a.txt; tac src/b.txt; sort src/*; sha1sum m.py; cmp src/*',
    'awk -f prog.awk src/*; awk -i inplace "{ print NF }" src/a.txt; sed -i s/a/z/ src/b.txt; cat src/*',
    'awk \'BEGIN { getline l < "m.py"; print l }\'; sed "1r m.py" src/a.txt; grep -f src/b.txt src/a.txt',
    'diff -r src/a.txt src/b.txt; patch -p0 < fix.patch; truncate -s 3 m.py; echo x >> d.json; cat src/b.txt m.py d.json',
    'cp -r src c; mv m.py n; ln d.json h; install m.js i; cat c/* n h i; dd if=lib.sh of=prog.awk conv=notrunc bs=1 count=2 status=none; cat prog.awk',
    'tar czf /tmp/t src; tar xOf /tmp/t; zip -qr /tmp/z.zip src; unzip -p /tmp/z.zip; gzip m.py; zcat m.py.gz',
    'git init -q; git add .; git -c user.name=a -c user.email=a@b commit -qm m; git ls-files -s; git status -s',
    'tree --gitignore; tar cf - --exclude-vcs-ignores . | tar t; cp -b m.py m.js; sed -i.old 1d src/a.txt; cat m.js~ src/*.old',
    'git diff --no-index src/a.txt src/b.txt; git apply -p0 fix.patch; cat src/b.txt',
    'python3 -Bc "import m; print(m.X)"; node -p "require(\'./m.js\')"; jq . d.json; sqlite3 "" "select readfile(\'m.py\')"',
    'curl -s file:///workspace/m.py; xargs -a src/b.txt; date -f /dev/null; split -l1 src/b.txt; cat xa*; od -c d.json',
  ];
  for (const script of scripts) {
    const [mounted, plain] = await Promise.all([mounting(storeOf(PROJECT).source), openSandbox({ files: PROJECT })]);
    expect.soft(await outputOf(mounted, script), script).toBe(await outputOf(plain, script));
  }
}, 60_000);

test('a source that fails gives an error with its cause, and never an empty file or folder', async () => {
  let fault;
  const failing = (kind, value) => (fault === kind ? Promise.reject(new Error(`no ${kind}`)) : Promise.resolve(value));
  const sandbox = await mounting({
    list: () => failing('list', [{ path: 'f', size: 2 }]),
    read: () => failing('read', fault === 'short' ? '' : 'ok'),
  });
  for (const [kind, script, cause] of [
    ['read', 'cat f', 'no read'],
    ['read', 'cp f /tmp', 'no read'],
    ['read', 'echo more >> f', 'no read'],
    ['read', 'grep -r ok .', 'no read'],
    ['short', 'wc -l f', 'gave 0 bytes'],
    ['list', 'ls', 'no list'],
    ['list', 'find .', 'no list'],
  ]) {
    fault = kind;
    const { stderr, exitCode } = await sandbox.exec(script);
    expect.soft(stderr, script).toMatch(new RegExp(`Input/output error.*${cause}`));
    expect.soft(exitCode, script).not.toBe(0);
  }
  fault = 'read';
  await expect(sandbox.fs.readFile('f')).rejects.toMatchObject({ code: 'EIO' });
  fault = undefined;
  expect(await outputOf(sandbox, 'cat f')).toBe('ok');
  await sandbox.exec('touch g');
  await expect(sandbox.writeBack('/workspace')).rejects.toThrow('has no `write`');
});

test('wrong mounts are refused with the cause, and unmounting loses nothing unasked', async () => {
  const root = folderWith({ f: 'f' });
  const sandbox = await openSandbox({ files: { mine: '' } });
  await expect(sandbox.mount('/workspace', { source: root })).rejects.toThrow('not empty');
  await expect(sandbox.mount('/a', { source: join(root, 'missing') })).rejects.toThrow('ENOENT');
  await expect(sandbox.mount('/a', { source: { list: async () => ['../x'], read() {} } })).rejects.toThrow('../x');
  await sandbox.mount('/workspace/a', { source: root });
  expect(await outputOf(sandbox, 'mv a b; touch a/new')).toContain('Device or resource busy');
  await expect(sandbox.unmount('/workspace/a')).rejects.toThrow('1 pending');
  await sandbox.unmount('/workspace/a', { discard: true });
  expect([sandbox.mounts, await outputOf(sandbox, 'find .')]).toEqual([[], '.\n./a\n./mine\n']);
  expect(await outputOf(sandbox, 'mkdir d; chmod 7555 d; find d')).toBe('d\n');
});

test('checkpoints, undo and snapshots hold the changes to a mount, and not its files', async () => {
  const before = { edit: 'one\n', gone: 'gone\n', big: 'x'.repeat(3 * 2 ** 20) };
  const root = folderWith(before);
  const sandbox = await mounting(root);
  const mark = await sandbox.checkpoint();
  const change = () => sandbox.exec('wc big; echo two > edit; rm gone; touch new', { author: 'bot' });
  await change();
  expect((await sandbox.diff(mark)).map(({ kind }) => kind)).toEqual(['modified', 'removed', 'added']);
  const snapshot = await sandbox.snapshot();
  expect(snapshot.length).toBeLessThan(5000);
  const later = await mounting(root, { snapshot });
  expect(await pending(later)).toEqual(['modified edit', 'removed gone', 'added new']);

  await sandbox.undo(mark, { authors: ['bot'] });
  expect([await pending(sandbox), await outputOf(sandbox, 'cat edit gone')]).toEqual([[], 'one\ngone\n']);
  await change();
  await sandbox.exec('rm big');
  await sandbox.restore(mark);
  expect([await pending(sandbox), await outputOf(sandbox, 'wc -c < big')]).toEqual([[], '3145728\n']);

  await change();
  await sandbox.writeBack('/workspace');
  await sandbox.restore(mark);
  await sandbox.writeBack('/workspace');
  expect(readFolder(root)).toEqual(before);
});

test('a write-back that is killed leaves each file whole', async () => {
  const names = Array.from({ length: 60 }, (_, index) => `f${index}`);
  const root = folderWith(Object.fromEntries(names.map((name) => [name, 'old'])));
  const script = 'for f in *; do yes new | head -c 500000 > $f; done';
  const child = spawn(process.execPath, ['dist/lib/node/cli.js', '--root', root, '--write', '-c', script]);
  let events = 0;
  const watcher = fs.watch(root, () => ++events === 40 && child.kill('SIGKILL'));
  await new Promise((resolve) => child.on('close', resolve));
  watcher.close();
  const contents = new Set(names.map((name) => fs.readFileSync(join(root, name), 'utf8')));
  contents.delete('old');
  expect([...contents].map(({ length }) => length)).toEqual([500_000]);
  expect(await outputOf(await mounting(root), 'ls -A | wc -l')).toBe('60\n');
});

test('a write that fails is reported, the rest is written, and it can be tried again', async () => {
  const { store, source } = storeOf({ a: '1', b: '1' });
  const { write } = source;
  source.write = (path, bytes) => (path === 'a' ? Promise.reject(new Error('quota')) : write(path, bytes));
  const sandbox = await mounting(source);
  await sandbox.exec('printf 22 | tee a b');
  await expect(sandbox.writeBack('/workspace')).rejects.toMatchObject({
    message: 'Cannot write /workspace/a: quota',
    written: ['/workspace/b'],
  });
  source.write = write;
  expect((await sandbox.writeBack('/workspace')).written).toEqual(['/workspace/a']);
  expect([...store.values()].join()).toBe('22,22');
});

test('stored stubs of WebContainer packages are dropped, and a real node_modules is not', async () => {
  const sandbox = await openSandbox();
  await sandbox.exec(`mkdir -p {a,b}/node_modules/p; touch {a,b}/node_modules/p/package.json
    chmod 444 a/*/p/*; chmod 7111 a/*/p; chmod 7555 */node_modules`);
  const later = await openSandbox({ snapshot: await sandbox.snapshot() });
  expect(await outputOf(later, 'find a; find b -type f')).toBe('a\nb/node_modules/p/package.json\n');
});
