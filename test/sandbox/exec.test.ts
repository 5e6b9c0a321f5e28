import { execFileSync } from 'node:child_process';
import { createSandbox } from 'tabshell';
import { describe, expect, test } from 'vitest';
import { HANG, openSandbox } from '../support/sandbox.ts';

describe.each([true, false])('with worker: %s', (worker) => {
  test('gives both streams, apart and in order', async () => {
    const sandbox = await openSandbox({ worker, files: { 'data/a.csv': 'x,y\n1,2\n' } });
    expect(await sandbox.exec('cut -d, -f2 data/a.csv; echo oops >&2; echo end; exit 3')).toMatchObject({
      stdout: 'y\n2\nend\n',
      stderr: 'oops\n',
      output: 'y\n2\noops\nend\n',
      exitCode: 3,
      timedOut: false,
    });
  });

  test('takes stdin, cwd and env', async () => {
    const sandbox = await openSandbox({ worker, env: { A: '1' } });
    expect((await sandbox.exec('cat; echo $PWD $A $B', { stdin: 'in\n', cwd: '/tmp', env: { B: '2' } })).stdout).toBe(
      'in\n/tmp 1 2\n',
    );
  });

  test("a time-out keeps the output and ends the call's processes", async () => {
    const sandbox = await openSandbox({ worker });
    const result = await sandbox.exec('echo start; sleep 99 & while :; do :; done', { timeoutMs: 500 });
    expect(result).toMatchObject({ stdout: 'start\n', exitCode: 124, timedOut: true });
    expect((await sandbox.exec('pgrep sleep')).exitCode).toBe(1);
  });

  test('output is live, and an abort gives 130', async () => {
    const sandbox = await openSandbox({ worker });
    const controller = new AbortController();
    const result = await sandbox.exec('echo go; sleep 99', {
      signal: controller.signal,
      onOutput: () => controller.abort(),
    });
    expect(result).toMatchObject({ stdout: 'go\n', exitCode: 130, timedOut: false });
  });

  test('a background job outlives its call', async () => {
    const sandbox = await openSandbox({ worker });
    const { stdout: pid } = await sandbox.exec('sleep 99 & echo $!');
    expect((await sandbox.exec(`ps -o args= -p ${pid.trim()}; kill ${pid}`)).output).toBe('sleep 99\n');
  });

  test('a custom command streams inside a pipeline, and hears of its end', async () => {
    let aborted;
    const ended = new Promise((resolve) => {
      aborted = resolve;
    });
    const commands = {
      async shout({ stdin, stdout, signal }) {
        signal.addEventListener('abort', aborted);
        for await (const block of stdin) await stdout.write(new TextDecoder().decode(block).toUpperCase());
      },
      peek: async ({ args, fs }) => ({ stdout: await fs.readFile(args[0]), exitCode: 4 }),
      broken() {
        throw new Error('no luck');
      },
    };
    const sandbox = await openSandbox({ worker, commands, files: { 'd/--help': 'text\n' } });
    const result = await sandbox.exec('yes | shout | head -2; cd d; peek --help; echo $?; broken');
    expect(result).toMatchObject({ output: 'Y\nY\ntext\n4\nbroken: no luck\n', exitCode: 1 });
    await ended;
  });
});

test('strings are well-formed, even where a character spans writes', async () => {
  const sandbox = await openSandbox();
  expect((await sandbox.exec("printf '\\xc3'; sleep 0.02; printf '\\xa9 \\xff'")).stdout).toBe('é \ufffd');
});

test('output past the limit keeps its head and tail, and says so', async () => {
  const sandbox = await openSandbox({ limits: { outputBytes: 20 } });
  const { stdout, truncated } = await sandbox.exec('seq 100000');
  expect(stdout).toBe(
    '1\n2\n3\n4\n5\n\n[... 588875 bytes of stdout left out (limit outputBytes = 20) ...]\n99\n100000\n',
  );
  expect(truncated).toBe(true);
});

test('the output of a filter belongs to the call', async () => {
  const sandbox = await openSandbox();
  expect((await sandbox.exec('exec > >(tee log); echo kept')).stdout).toBe('kept\n');
});

test.each([
  [(sandbox) => sandbox.exec(1), 'script must be a string'],
  [(sandbox) => sandbox.exec('', { timeoutMs: -1 }), 'timeoutMs must be'],
  [(sandbox) => sandbox.exec('', { timeout: 1 }), 'options.timeout must be left out'],
  [(sandbox) => sandbox.exec('', { env: { A: 1 } }), 'env.A must be a string'],
  [() => createSandbox({ files: { a: 1 } }), "files['a'] must be"],
  [() => createSandbox({ limits: { words: 0 } }), 'limits.words must be'],
  [() => createSandbox({ network: { allow: ['example.com'] } }), 'network.allow must be'],
  [() => createSandbox({ persist: 'x' }), 'persist needs IndexedDB'],
])('wrong use names the argument: %#', async (use, message) => {
  await expect(use(await openSandbox({ worker: false }))).rejects.toThrow(message);
});

describe('a lasting shell', () => {
  test.each([
    'exit 3',
    'set -e; false',
    'if then',
    'set -u; echo $nope',
    'f() { f; }; f',
    'exec true',
    'g() { local x=no; while :; do :; done > out; }; g',
  ])('survives %s', async (script) => {
    const shell = await (await openSandbox()).shell();
    await shell.exec('cd /tmp; x=1; greet() { echo hi; }');
    await shell.exec(script, { timeoutMs: 300 });
    expect((await shell.exec('false; greet; echo $x $PWD')).output).toBe('hi\n1 /tmp\n');
  });

  test('comes back from a kill with its directory and exports', async () => {
    const shell = await (await openSandbox()).shell();
    expect((await shell.exec('cd /tmp; export A=1; kill -9 $$')).exitCode).toBe(137);
    expect((await shell.exec('echo $A $PWD')).output).toBe('1 /tmp\n');
  });

  test('runs its calls in order, while other calls go on beside them', async () => {
    const sandbox = await openSandbox();
    const shell = await sandbox.shell();
    const calls = [
      shell.exec('until [ -e go ]; do sleep 0.01; done; x=first'),
      shell.exec('echo $x'),
      sandbox.exec('touch go'),
    ];
    expect((await Promise.all(calls))[1].stdout).toBe('first\n');
  });
});

test('the watchdog replaces a hung worker, and nothing finished is lost', async () => {
  const sandbox = await openSandbox({ files: { given: 'one\n' } });
  const shell = await sandbox.shell();
  await shell.exec('cd /tmp; export A=1; echo two > written; ln written twin; grep -q x written');
  const checkpoint = await sandbox.checkpoint();
  const bystander = sandbox.exec('sleep 99');
  const hung = await shell.exec(`echo start; ${HANG}`, { timeoutMs: 500 });
  expect(hung).toMatchObject({
    stdout: 'start\n',
    exitCode: 124,
    timedOut: true,
    stderr: expect.stringContaining('stopped answering'),
  });
  expect((await bystander).exitCode).toBe(137);
  expect((await shell.exec('echo $A; echo three >> twin; cat ../workspace/given written')).output).toBe(
    '1\none\ntwo\nthree\n',
  );
  await sandbox.restore(checkpoint);
  expect(await sandbox.fs.readFile('/tmp/written', 'utf8')).toBe('two\n');
});

test('dispose ends pending calls and lets Node exit', () => {
  const script = `import { createSandbox } from 'tabshell';
    for (const worker of [true, false]) {
      const sandbox = await createSandbox({ worker });
      await sandbox.exec('sleep 999 &');
      const pending = sandbox.exec('sleep 999');
      await sandbox.dispose();
      console.log((await pending).exitCode, await sandbox.exec('').catch((error) => error.message));
    }`;
  const printed = execFileSync(process.execPath, ['--input-type=module', '-e', script], {
    timeout: 30_000,
    env: { NO_COLOR: '1' },
  });
  expect(String(printed)).toBe('137 The sandbox has been disposed.\n'.repeat(2));
});

test.each([
  [{ fileBytes: 1000 }, 'yes > f', 'No space left on device'],
  [{ fileCount: 20 }, 'touch f{1..30}', 'limit of 20 files'],
  [{ processes: 5 }, 'for i in {1..9}; do sleep 9 & done', 'limit processes = 5'],
  [{ callDepth: 5 }, 'f() { f; }; f', 'limit callDepth = 5'],
  [{ syntaxDepth: 3 }, '{ { { { :; } } } }', 'limit syntaxDepth = 3'],
  [{ stringBytes: 100 }, 'printf %200s x', 'limit stringBytes = 100'],
  [{ memoryBytes: 100_000 }, 'for i in {1..999}; do a[i]=$(printf %999s); done', 'limit memoryBytes = 100000'],
  [{ memoryBytes: 100_000 }, 'for i in {1..999}; do eval "f$i() { :; }"; done', 'limit memoryBytes = 100000'],
  [{ memoryBytes: 100_000 }, 'for i in {1..999}; do alias a$i="$(printf %999s)"; done', 'limit memoryBytes = 100000'],
  [
    { memoryBytes: 100_000 },
    'for i in {1..200}; do pushd -n "$(printf %999s)" > /dev/null; done',
    'limit memoryBytes = 100000',
  ],
  [{ stringBytes: 100_000 }, 's=a; while :; do s=${s//?/&&}; done', 'limit stringBytes = 100000'],
  [{ words: 10 }, 'echo {1..11}', 'limit words = 10'],
  [{ words: 10 }, 'read -a a <<< "$(seq -s " " 11)"', 'limit words = 10'],
])('passing %o names the limit, and the sandbox goes on', async (limits, script, message) => {
  const sandbox = await openSandbox({ limits, worker: false });
  const { stderr, exitCode } = await sandbox.exec(script);
  expect(stderr).toContain(message);
  expect(exitCode).not.toBe(0);
  expect((await sandbox.exec('echo fine')).output).toBe('fine\n');
});

test('a terminal hears once of each wait for input', async () => {
  const sandbox = await openSandbox();
  const echoes = [];
  const session = sandbox.terminal({
    columns: 80,
    rows: 24,
    onOutput() {},
    onReading({ echo }) {
      if (echoes.push(echo) === 1) session.signal('SIGINT');
      else session.write('line\n');
    },
  });
  expect(await session.run('read a')).toBe(130);
  expect(await session.run('read a; read -s b; sed q')).toBe(0);
  expect(echoes).toEqual([true, true, false, true]);
});
