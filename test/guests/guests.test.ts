import { execFileSync } from 'node:child_process';
import { createSandbox } from 'tabshell';
import { afterEach, expect, test } from 'vitest';

let sandbox;
afterEach(() => sandbox?.dispose());

async function run(script, options = {}, execOptions = {}) {
  sandbox = await createSandbox({ allowUncontainedPython: true, ...options });
  return sandbox.exec(script, execOptions);
}

/** Python acts on a mirror that has not heard of what `shell` did. */
async function race(setup, shell, python) {
  const script = `set -o pipefail; ${setup}; mkfifo go
    python3 -c 'import os; print(flush=True); open("go").read(); ${python}' | { read; ${shell}; echo > go; cat; }; echo "status $?"`;
  return (await run(script)).output;
}

test('a time-out ends a guest, keeps its output and leaves the files whole', async () => {
  await run('echo old > a; python3 -c pass; sqlite3 d "create table t(x); insert into t values (1)"');
  const endless = [
    'python3 -c \'print("start"); open("a", "w").write("new"); exec("while True: pass")\'',
    'jq -rn \'"start", (0 | until(false; . + 1))\'',
    "sqlite3 d '.print start' 'insert into t select 2 from generate_series(1) where value < 0'",
  ];
  for (const script of endless) {
    expect(await sandbox.exec(script, { timeoutMs: 1000 })).toMatchObject({ stdout: 'start\n', exitCode: 124 });
  }
  const check = "cat a; sqlite3 d 'select * from t; pragma integrity_check'; python3 -c 'print(2)' | jq .";
  expect((await sandbox.exec(check)).output).toBe('old\n1\nok\n2\n');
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

test('quota and permissions hold in the mirror', async () => {
  const write = (path, size) => `python3 -c 'with open("${path}", "w") as f: f.write("x" * ${size})' 2>&1 | tail -1`;
  const script = `touch r; chmod 444 r; ${write('r', 1)}; ${write('/etc/x', 1)}; ${write('big', 5000)}`;
  expect((await run(script, { limits: { fileBytes: 4000 } })).output.match(/\] [\w ]+/g)).toEqual([
    '] Permission denied',
    '] Permission denied',
    '] No space left on device',
  ]);
});

test('an edit that would undo a concurrent one is refused aloud', async () => {
  expect(await race('echo old > f', 'echo shell > f', 'open("f", "w").write("python")')).toBe(
    'python3: /workspace/f: not saved, because another process changed it meanwhile\nstatus 1\n',
  );
  expect((await sandbox.exec('cat f; python3 -c \'print(open("f").read())\'')).output).toBe('shell\nshell\n\n');
});

test.each([
  ['appends', 'echo 1 > f', 'echo 2 >> f', 'open("f", "a").write("3")', 'cat f', '1\n2\n3'],
  ['appends to a new file', ':', 'echo 2 >> f', 'open("f", "a").write("3")', 'cat f', '2\n3'],
  ['a new directory', ':', 'mkdir d; touch d/a', 'os.mkdir("d"); open("d/b", "w")', 'ls d', 'a\nb\n'],
  ['a move and an edit', 'echo 1 > f', 'mv f g', 'open("f", "w").write("2")', 'cat g', '2'],
])('concurrent changes merge: %s', async (_title, setup, shell, python, check, expected) => {
  expect(await race(setup, shell, python)).toBe('status 0\n');
  const seenByPython = 'python3 -c \'import glob; print(*sorted(glob.glob("**", recursive=True)), sep="\\n")\'';
  expect((await sandbox.exec(`${check}; diff <(${seenByPython}) <(find * | sort)`)).output).toBe(expected);
});

test('a guest sees a restored checkpoint', async () => {
  await run('sqlite3 d "create table t(x); insert into t values (1)"');
  const checkpoint = await sandbox.checkpoint();
  await sandbox.exec('sqlite3 d "insert into t values (2)"');
  await sandbox.restore(checkpoint);
  expect((await sandbox.exec('sqlite3 d "select * from t"')).output).toBe('1\n');
});

test('under Node, Python is off unless the host allows it', async () => {
  const { stderr, exitCode } = await run('python3 -c pass', { allowUncontainedPython: false });
  expect(stderr).toContain('allowUncontainedPython');
  expect(exitCode).toBe(126);
  expect(sandbox.programs).toContain('jq');
  expect(sandbox.programs).not.toContain('python3');
});

test("Python's child processes are the sandbox's, and it has no sockets", async () => {
  const { output } = await run(`python3 -c 'import os; os.system("head -1 /etc/os-release")'
    python3 -c 'import socket; socket.socket()' 2>&1 | tail -1`);
  expect(output).toMatch(/^NAME="tabshell"\nOSError: .*Python has no network/);
});

test('work for a daemon thread that had to end is not lost in silence', async () => {
  const source = `import queue, threading, time
q = queue.Queue()
threading.Thread(target=q.get, name="worker", daemon=True).start()
time.sleep(0.01)
q.put(1)`;
  expect((await run(`python3 -c '${source}'`)).stderr).toContain('worker does not go on');
});
