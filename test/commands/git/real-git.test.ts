// Our git against the real one, which must be installed.
import { execFileSync, spawn } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createSandbox } from 'tabshell';
import { expect, onTestFinished, test } from 'vitest';

const HISTORY = `git init -qb main; mkdir d; ln -s d link; echo é > 'd/é f'; echo x > d.txt; chmod +x d.txt
  for i in 1 2 3 4 5; do seq $((i * 9000)) > long; git add .; git commit -qm "c$i"; done
  git tag -am one v1; git switch -qc side HEAD~2; echo s > s; git add s; git commit -qm s
  git switch -q main; git merge -q --no-edit side; echo w >> s; git stash -q; echo n > n; git add n`;
const SURVEY = 'git status -sb; git log --all --graph --stat --format="%H%d"; git ls-files -s; git stash list';

function realShell() {
  const cwd = mkdtempSync(join(tmpdir(), 'tabshell-git-'));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const env = {
    PATH: process.env.PATH,
    HOME: cwd,
    GIT_CONFIG_NOSYSTEM: '1',
    EMAIL: 'a@example.com',
    GIT_AUTHOR_NAME: 'A',
    GIT_COMMITTER_NAME: 'A',
  };
  return { cwd, env, real: (script, input?) => execFileSync('bash', ['-ec', script], { cwd, env, input }) };
}

async function ourShell(options = {}) {
  const sandbox = await createSandbox({ worker: false, ...options });
  onTestFinished(() => sandbox.dispose());
  const ours = async (script) => {
    const { stdout, stderr, exitCode } = await sandbox.exec(`set -e; ${script}`);
    expect(exitCode, stderr).toBe(0);
    return stdout;
  };
  return { sandbox, ours };
}

async function serve({ cwd, env }) {
  const server = createServer((request, response) => {
    if (request.url.startsWith('/moved/'))
      return void response.writeHead(301, { location: request.url.slice(6) }).end();
    if (request.url.startsWith('/secret') && request.headers.authorization !== `Basic ${btoa('ann:p@ss')}`)
      return void response.writeHead(401).end();
    const [PATH_INFO, QUERY_STRING = ''] = request.url.split('?');
    const variables = {
      PATH_INFO,
      QUERY_STRING,
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers['content-type'],
    };
    const backend = spawn('git', ['http-backend'], {
      env: { ...env, ...variables, GIT_PROJECT_ROOT: cwd, GIT_HTTP_EXPORT_ALL: '1', REMOTE_USER: 'a' },
    });
    request.pipe(backend.stdin);
    backend.stdout.toArray().then((blocks) => {
      const reply = Buffer.concat(blocks);
      response.setHeader('content-type', /^Content-Type: (.*)/m.exec(reply.toString())[1]);
      response.end(reply.subarray(reply.indexOf('\r\n\r\n') + 4));
    }, response.destroy);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${server.address().port}`;
}

test('real git accepts a repository made without any configuration', async () => {
  const [{ real }, { sandbox, ours }] = [realShell(), await ourShell()];
  await ours(`${HISTORY}; tar cf /tmp/all.tar .`);
  real('tar xmf - --no-same-owner', await sandbox.fs.readFile('/tmp/all.tar'));
  expect(`${real('git fsck --strict --no-dangling 2>&1')}`).toBe('');
  expect(await ours(SURVEY)).toBe(`${real(SURVEY)}`);
}, 30_000);

test.each(['true', 'git gc -q --aggressive'])(
  "reads real git's repository after `%s`",
  async (pack) => {
    const { real } = realShell();
    const { ours } = await ourShell({
      files: { '/tmp/all.tar': real(`{ ${HISTORY}; ${pack}; } >/dev/null; tar cf - .`) },
    });
    expect(await ours(`tar xf /tmp/all.tar; ${SURVEY}`)).toBe(`${real(SURVEY)}`);
  },
  30_000,
);

test('clones, pushes and pulls over HTTP, only where the network allows', async () => {
  const shell = realShell();
  shell.real(`${HISTORY}; git clone -q --bare . r.git`);
  const url = await serve(shell);
  const { ours } = await ourShell({ network: { allow: [url], methods: ['GET', 'POST'] } });
  const pushed = await ours(
    `git clone -q ${url}/r.git; cd r; echo o > o; git add o; git commit -qm o; git push -q; git rev-parse @ v1`,
  );
  expect(`${shell.real('cd r.git; git fsck --strict --no-dangling; git rev-parse @ v1')}`).toBe(pushed);
  shell.real('git reset -q --hard; git pull -q r.git; git commit -q --allow-empty -m new; git push -q r.git main');
  expect(await ours('cd r; git pull -q; git log -2 --format=%s')).toBe('new\no\n');
  expect(await ours(`git clone -q --depth 1 ${url}/r.git one; git -C one log --format=%s`)).toBe('new\n');
  const survey = 'git rev-list --count @; git tag';
  const whole = `${shell.real(`cd r.git; ${survey}`)}`;
  expect(await ours(`cd one; git fetch -q --unshallow; ${survey}`)).toBe(whole);
  await ours('cd r; git tag -am two v2; git push -q origin v2 @:refs/heads/new; git push -qd origin side');
  expect(
    `${shell.real('cd r.git; git fsck --strict --no-dangling; git for-each-ref --format="%(refname:short)"')}`,
  ).toBe('main\nnew\nv1\nv2\n');
  const { sandbox } = await ourShell();
  const refused = await sandbox.exec(`git clone -q ${url}/r.git; echo $?; ls -A`);
  expect(refused).toMatchObject({ stdout: '128\n', stderr: expect.stringContaining('Connection refused') });
}, 30_000);

test('over HTTP, follows a move, sends the password, fills an empty repository and reports a refusal', async () => {
  const shell = realShell();
  shell.real(`git init -q --bare -b main secret.git
    printf '#!/bin/sh\\ntest $1 = refs/heads/main' > secret.git/hooks/update; chmod +x secret.git/hooks/update`);
  const url = await serve(shell);
  const { sandbox, ours } = await ourShell({ network: { allow: [url], methods: ['GET', 'POST'] } });
  const remote = `${url.replace('//', '//ann:p%40ss@')}/moved/secret.git`;
  const pushed = await ours(`${HISTORY}; git push -q ${remote} main; git rev-parse @`);
  expect(`${shell.real('cd secret.git; git fsck --strict --no-dangling; git rev-parse @')}`).toBe(pushed);
  expect(await sandbox.exec(`git push ${remote} side`)).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('[remote rejected] side -> side (hook declined)'),
  });
  expect(await sandbox.exec(`git ls-remote ${url}/secret.git`)).toMatchObject({
    exitCode: 128,
    stderr: `fatal: Authentication failed for '${url}/secret.git/'\n`,
  });
}, 30_000);

test('real git accepts the index of a pack that came over HTTP, and one too large to expand is refused', async () => {
  const shell = realShell();
  shell.real(`${HISTORY}; git gc -q; git clone -q --bare . r.git
    head -c 20000000 /dev/zero > big; git add big; git commit -qm big; git clone -q --bare . big.git`);
  const url = await serve(shell);
  const { sandbox, ours } = await ourShell({
    network: { allow: [url], methods: ['GET', 'POST'] },
    limits: { memoryBytes: 8 << 20 },
  });
  await ours(`git clone -q ${url}/r.git; tar cf /tmp/all.tar r`);
  shell.real('tar xmf - --no-same-owner', await sandbox.fs.readFile('/tmp/all.tar'));
  const check = 'cd r; git fsck --strict --no-dangling 2>&1; git verify-pack -s .git/objects/pack/*.idx';
  expect(`${shell.real(check)}`).toMatch(/^non delta: \d+ objects\nchain length = 1:/);
  expect(await sandbox.exec(`git clone -q ${url}/big.git || ls`)).toMatchObject({
    stdout: 'r\n',
    stderr: expect.stringContaining('memoryBytes'),
  });
}, 30_000);

test('a git that has timed out touches no more files', async () => {
  const { sandbox, ours } = await ourShell();
  await ours('git init -q; seq 400000 > /tmp/big; for i in {1..40}; do cp /tmp/big $i; echo $i >> $i; done');
  expect((await sandbox.exec('git add .', { timeoutMs: 100 })).timedOut).toBe(true);
  const files = await ours('find .git -type f');
  expect(await ours('sleep 0.3; find .git -type f')).toBe(files);
  expect(await ours('git ls-files')).toBe('');
}, 30_000);

test.each(['true', 'git gc -q'])(
  'an object that expands beyond the memory limit is refused after `%s`',
  async (pack) => {
    const { real } = realShell();
    const archive = real(
      `git init -q; head -c 20000000 /dev/zero > big; git add big; git commit -qm big; ${pack}; tar cf - .git`,
    );
    const { sandbox, ours } = await ourShell({ files: { '/tmp/all.tar': archive }, limits: { memoryBytes: 8 << 20 } });
    expect(await ours('tar xf /tmp/all.tar; git cat-file -s @:big; git cat-file -t @:big')).toBe('20000000\nblob\n');
    for (const script of ['git show @:big', 'git restore big', 'git archive @', 'git log -p', 'git clone -q . copy']) {
      const { stderr, exitCode } = await sandbox.exec(`${script} > /dev/null`);
      expect({ stderr, failed: exitCode > 0 }).toEqual({
        stderr: expect.stringContaining('memoryBytes'),
        failed: true,
      });
    }
  },
  30_000,
);

test('more data than the memory limit passes through, a file at a time', async () => {
  const { ours } = await ourShell({ limits: { memoryBytes: 4 << 20 } });
  await ours('git init -q; for i in {1..8}; do { echo $i; head -c 1000000 /dev/zero; } > $i; done');
  const sum = await ours('cat [1-8] | cksum');
  await ours('git add .; git commit -qm all; rm [1-8]; git restore .; git log -p --binary; git clone -q . copy');
  expect(await ours('cat [1-8] | cksum; cat copy/[1-8] | cksum')).toBe(sum + sum);
  expect(await ours('git archive --format=tgz @ | tar xzO | cksum')).toBe(sum);
}, 30_000);

test('other processes run while git expands one large object', async () => {
  const { ours } = await ourShell();
  await ours('git init -q; seq 9000000 > big; git add big; rm big');
  // Git makes the file only once it has expanded it, so the loop turns at most once unless git pauses before that.
  const turns = await ours(
    'git checkout -q big & while [[ ! -e big ]]; do sleep 0.001; : $((n += 1)); done; wait; echo $n',
  );
  expect(Number(turns)).toBeGreaterThan(4);
}, 30_000);

test('a bundle keeps the deltas of a pack, and real git reads it', async () => {
  const [{ real }, { sandbox, ours }] = [realShell(), await ourShell()];
  await sandbox.fs.writeFile('/tmp/all.tar', real(`${HISTORY}; git gc -q --aggressive; tar cf - .`));
  await ours('tar xf /tmp/all.tar; git bundle create -q /tmp/b HEAD main; git bundle create -q /tmp/part main~2..main');
  const bundle = await sandbox.fs.readFile('/tmp/b');
  expect(bundle.length).toBeLessThan(Number(real('cat .git/objects/pack/*.pack | wc -c')) * 1.1);
  expect(`${real('cat > b; git clone -q b copy; git -C copy fsck --strict 2>&1', bundle)}`).toBe('');
  real('cat > part; git -C copy fetch -q ../part main', await sandbox.fs.readFile('/tmp/part'));
}, 30_000);

test('what git has parsed is not used once its file has changed', async () => {
  const { ours } = await ourShell();
  const fileOf = (name) => `.git/objects/$(git rev-parse ${name} | sed 's,..,&/,')`;
  await ours(
    'git init -q; echo 1 > a; git add a; git commit -qm a; cp .git/index /tmp/old; git mv a b; git commit -qm b',
  );
  expect(await ours('git ls-files; cp /tmp/old .git/index; git ls-files')).toBe('b\na\n');
  const swapTrees = `t=${fileOf('HEAD:')}; cp $t /tmp/tree; cp -f ${fileOf('HEAD~:')} $t`;
  const list = 'git ls-tree -r --name-only HEAD';
  expect(await ours(`${list}; ${swapTrees}; ${list}; cp -f /tmp/tree $t; ${list}`)).toBe('b\na\nb\n');
});

test('many paths as operands choose what real git chooses', async () => {
  const [{ real }, { ours }] = [realShell(), await ourShell()];
  const script = `git init -q; mkdir -p d/e de x; touch f{1..12} d/{a,b} d/e/c de/f x/y.txt x/z
    git add f{1..9} d/e/ de '*.txt' ':!f2'; git ls-files; git rm -q --cached f{3..9} f1 d nothing 2>&1 || git status -s`;
  expect(await ours(script)).toBe(`${real(script)}`);
});
