import { execFileSync } from 'node:child_process';
import { createSandbox } from 'tabshell';
import { afterEach, expect, test } from 'vitest';

let sandbox;
afterEach(() => sandbox?.dispose());

async function run(script, options = {}, execOptions = {}) {
  sandbox = await createSandbox({ ...options });
  return sandbox.exec(script, execOptions);
}

test('a time-out ends a guest, and keeps its output and what it has written', async () => {
  await run('echo old > a; python3 -c pass; sqlite3 d "create table t(x); insert into t values (1)"');
  const endless = [
    'python3 -c \'print("start"); open("a", "w").write("new\\n"); exec("while True: pass")\'',
    'jq -rn \'"start", (0 | until(false; . + 1))\'',
    "sqlite3 d '.print start' 'insert into t select 2 from generate_series(1) where value < 0'",
  ];
  for (const script of endless) {
    expect(await sandbox.exec(script, { timeoutMs: 1000 })).toMatchObject({ stdout: 'start\n', exitCode: 124 });
  }
  const check = "cat a; sqlite3 d 'select * from t; pragma integrity_check'; python3 -c 'print(2)' | jq .";
  expect((await sandbox.exec(check)).output).toBe('new\n1\nok\n2\n');
});

test('a worker is kept between calls, and its loading is reported', async () => {
  await run('true');
  const events = [];
  sandbox.on('runtime', (event) => events.push(event));
  expect((await sandbox.exec('jq -n 1; jq -n 2')).stdout).toBe('1\n2\n');
  expect(events[0]).toMatchObject({ name: 'jq', state: 'loading' });
  expect(events.filter(({ state }) => state !== 'loading')).toMatchObject([{ state: 'ready' }]);
});

test.each([true, false])('an idle guest does not keep Node running (worker: %s)', (worker) => {
  const program = `const sandbox = await (await import('tabshell')).createSandbox({ worker: ${worker} });
    console.log((await sandbox.exec('jq -n 1')).stdout); ${worker ? '' : 'await sandbox.dispose();'}`;
  expect(String(execFileSync(process.execPath, ['--input-type=module', '-e', program], { timeout: 20_000 }))).toBe(
    '1\n\n',
  );
});

test('a slow reader holds up the guest, and its output does not pile up', async () => {
  const { output } = await run('jq -rn \'range(20000) | "x" * 999\' | { sleep 0.5; wc -c; }', {
    limits: { memoryBytes: 2 ** 22 },
  });
  expect(output).toBe('20000000\n');
});

test('quota and permissions hold for a guest', async () => {
  const write = (path, size) => `python3 -c 'with open("${path}", "w") as f: f.write("x" * ${size})' 2>&1 | tail -1`;
  const script = `touch r; chmod 444 r; ${write('r', 1)}; ${write('/etc/x', 1)}; ${write('big', 5000)}`;
  expect((await run(script, { limits: { fileBytes: 4000 } })).output.match(/\] [\w ]+/g)).toEqual([
    '] Permission denied',
    '] Permission denied',
    '] No space left on device',
  ]);
});

test('a full disk fails the write that does not fit, also in a flood of them', async () => {
  const source =
    'import os\nfd = os.open("f", os.O_WRONLY | os.O_CREAT); n = 0\ntry:\n  while True: n += os.write(fd, b"x" * 1000)\nexcept OSError as e: print(e.errno, n)';
  const { output } = await run(`python3 -c '${source}'; wc -c < f`, { limits: { fileBytes: 5_000_000 } });
  expect(output).toBe('28 5000000\n5000000\n');
});

test('the end of a flood of output is not lost when the program then hangs', async () => {
  await run('python3 -c pass; node -e 0');
  for (const script of [
    "python3 -uc 'for i in range(5000): print(i)\nwhile True: pass'",
    "node -e 'for (let i = 0; i < 5000; i++) console.log(i); for (;;);'",
  ]) {
    const controller = new AbortController();
    const onOutput = (text) => text.includes('4999') && controller.abort();
    expect((await sandbox.exec(script, { signal: controller.signal, onOutput })).exitCode).toBe(130);
  }
});

test('passing the limit on guests is an error at once', async () => {
  const script = 'mkfifo p; jq . p & jq . p & sleep 0.1; jq -n 1; echo $?; kill %1 %2; wait; jq -n 2';
  expect((await run(script, { limits: { guests: 2 } })).output).toMatch(
    /^jq: too many programs at once \(limit guests = 2\)\n126\n.*2\n$/s,
  );
});

test("a guest's children obey the call's policy", async () => {
  const policy = [{ reason: 'no removing', command: 'rm' }];
  const script = `touch f; python3 -c 'import os; print(os.system("rm f") >> 8)'
    node -e 'require("child_process").spawn("rm", ["f"]).on("exit", (code) => console.log(code))'; ls`;
  expect(await run(script, {}, { policy })).toMatchObject({ stdout: '126\n126\nf\n', refusals: ['no removing'] });
});

test('a guest that catches a signal and never takes it is ended by force', async () => {
  const script = `mkfifo up; node -e 'process.on("SIGTERM", () => {}); require("fs").writeFileSync("up", "x"); for (;;);' &
    cat up; kill $!; wait $!; echo $?`;
  expect((await run(script)).stdout).toBe('x143\n');
});

test('a guest sees a restored checkpoint', async () => {
  await run('sqlite3 d "create table t(x); insert into t values (1)"');
  const checkpoint = await sandbox.checkpoint();
  await sandbox.exec('sqlite3 d "insert into t values (2)"');
  await sandbox.restore(checkpoint);
  expect((await sandbox.exec('sqlite3 d "select * from t"')).output).toBe('1\n');
});
