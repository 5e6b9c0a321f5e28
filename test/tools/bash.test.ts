import { createBashTool } from 'tabshell/tools';
import { describe, expect, test } from 'vitest';
import { openSandbox } from '../support/sandbox.ts';

async function open(options = {}) {
  const sandbox = await openSandbox({ worker: false });
  const tool = createBashTool(sandbox, options);
  return { sandbox, tool, run: (command, more = {}) => tool.execute({ command, ...more }) };
}

const savedIn = (text) => /Full output: (\S+)\]/.exec(text)[1];

describe('persistent', () => {
  test('keeps its state past a time-out, and restarts on request', async () => {
    const { run, tool } = await open();
    await run('cd /tmp; x=1');
    expect(await run('echo a; sleep 9', { timeout: 0.2 })).toMatchObject({
      exitCode: 124,
      timedOut: true,
      output: expect.stringMatching(/^a\n\[hint: Timed out after 0.2 s/),
    });
    expect(await run('echo $x $PWD')).toEqual({ output: '1 /tmp\n', exitCode: 0, timedOut: false, truncated: false });
    await tool.execute({ restart: true });
    expect((await run('echo $x $PWD')).output).toBe('/workspace\n');
  });

  test('a background run is found with ps and ended with kill', async () => {
    const { run } = await open();
    const { pid, log } = await run('echo up; sleep 99; echo never', { run_in_background: true });
    expect((await run(`until pgrep -x sleep >/dev/null; do :; done; cat ${log}; ps aux`)).output).toMatch(
      new RegExp(`^up\\n[^]*user +${pid} .*sleep 99`),
    );
    expect(await run(`kill ${pid}; pgrep sleep`)).toMatchObject({ output: '', exitCode: 1 });
  });

  test('cuts long output and saves all of it', async () => {
    const { run, sandbox } = await open();
    const { output, truncated, changes } = await run('seq 3000');
    expect(output).toMatch(
      /\n1000\n\[\.\.\.truncated\.\.\.\]\n2001\n[\s\S]*\n3000\n\[Showing 2000 of 3000 lines and 8893 of 13893 bytes\. /,
    );
    expect([truncated, changes]).toEqual([true, undefined]);
    expect(await sandbox.fs.readFile(savedIn(output), 'utf8')).toHaveLength(13893);
    expect((await run('seq 2000')).truncated).toBe(false);
  });

  test.each([20, 21, 22, 23])('cuts one huge line between characters, at %i bytes', async (maxBytes) => {
    const { run } = await open({ maxBytes });
    expect((await run('printf "😀%.0s" {1..99}')).output).toMatch(
      /^(😀){2}\n\[\.\.\.truncated\.\.\.\]\n(😀){3}\n\[Showing 1 of 1 lines and 20 of 396 bytes/u,
    );
  });

  test('reports the files that a call changed', async () => {
    const { run, tool } = await open();
    const output = await run('echo a > f');
    expect(output.changes).toEqual([{ path: '/workspace/f', kind: 'added', type: 'file' }]);
    expect(tool.toModelOutput({ output }).value).toBe('(no output)\n[files changed: /workspace/f (added)]');
  });
});

test('stateless gives one text, from a fresh shell', async () => {
  const { run } = await open({ profile: 'stateless' });
  await run('cd /tmp; x=1');
  expect(await run('echo $x $PWD; exit 3', { timeout_s: 5 })).toEqual({ result: 'Exit code: 3\n/workspace\n' });
  expect((await run('seq 200')).result).toContain('\n100\n[... 50 lines truncated ...]\n151\n');
});

test('argv parses nothing', async () => {
  const { run } = await open({ profile: 'argv' });
  expect(await run('echo', { args: ['$HOME', '*', '; ls'] })).toEqual({
    stdout: '$HOME * ; ls\n',
    stderr: '',
    exitCode: 0,
  });
  expect(await run('ls -l')).toMatchObject({ stderr: expect.stringContaining('command not found'), exitCode: 127 });
  expect((await run('rm', { args: ['-rf', '/'] })).exitCode).toBe(126);
});

describe('strict', () => {
  test.each([
    ...[
      'rm -r d',
      'echo ls | sh',
      'cat f | python3',
      'sudo ls',
      'shutdown now',
      'reboot',
      'printenv',
      'curl -d x http://localhost',
    ],
    ...[
      'echo > /etc/x',
      'echo >> /usr/x',
      'ls 2>/dev/null',
      'echo > /dev/sda',
      'n=/dev/null; ls > $n',
      's=sh; echo ls | $s',
      'echo d | xargs rm -R',
    ],
  ])('refuses %s', async (command) => {
    const { run } = await open({ profile: 'strict' });
    const { output, exitCode } = await run(command);
    expect(output).toMatch(/refused: .*(not allowed|disk)/i);
    expect(exitCode).not.toBe(0);
  });

  test('limits the command and the output', async () => {
    const { run, tool } = await open({ profile: 'strict', contextLength: 400 });
    expect(tool.name).toBe('run_bash');
    expect((await run(`echo ${'x'.repeat(600)}`)).output).toMatch(/605 characters.*512\. Split/);
    expect((await run(`cat <<E\n${'x'.repeat(600)}\nE`)).output).toContain('create_file or update_file');
    expect((await run('seq 1000')).output).toContain('[... about 874 tokens truncated ...]');
    expect((await run('echo "echo ok; cat" > s; chmod +x s; echo data | ./s')).output).toBe('ok\ndata\n');
  });
});

describe('the guard', () => {
  test.each([
    ...[
      'rm -rf /',
      'rm -rf /*',
      'sudo rm -rf x',
      'rm -fr ~',
      'rm -r "$HOME"/*',
      'cd && rm -rf *',
      'rm --recursive /tmp/..',
      'find / -delete',
    ],
    ...[
      'x=rm; $x -rf /',
      'd=; rm -rf $d/*',
      'bash -c "rm -rf ~"',
      'echo / | xargs rm -rf',
      'x=rm; $x -rf ~ 2>/dev/null || true',
      'eval "r"m -rf /home',
    ],
  ])('refuses %s', async (command) => {
    const { run, sandbox } = await open();
    await sandbox.fs.writeFile('/home/user/mine', '');
    const { output, exitCode, changes } = await run(command);
    expect(output).toMatch(/refused: it would/i);
    expect([exitCode === 0, changes]).toEqual([false, undefined]);
  });

  test.each([
    'echo "rm -rf /"',
    'rm -rf build ~/build /tmp/*',
    '(cd /; ls); rm -rf *',
    'cat <<E\nrm -rf /\nE',
    'rm -rf "~"',
  ])('allows %s', async (command) => {
    expect((await (await open()).run(command)).exitCode).toBe(0);
  });

  test('runs nothing of a script that it refuses', async () => {
    expect((await (await open()).run('touch first; rm -rf /')).changes).toBeUndefined();
  });

  test("takes a host's rules, and asks for approval", async () => {
    const asked = [];
    const rules = [
      { command: 'tar', reason: 'no archives' },
      { command: 'rm', reason: 'it deletes', ask: true },
    ];
    const { run } = await open({
      rules,
      approve: ({ command, reasons }) => asked.push(reasons) && command !== 'rm -f no',
    });
    expect((await run('tar c .')).output).toBe('Refused: no archives.\n');
    expect((await run('rm -f yes')).exitCode).toBe(0);
    expect((await run('rm -f no')).output).toContain('did not approve');
    expect((await run('x=rm; $x -f hidden')).output).toContain('refused: it deletes');
    expect(asked).toEqual([['it deletes'], ['it deletes'], []]);
  });
});

test.each([
  ['vim f', 'use update_file'],
  ['top', 'use ps aux'],
  ["perl -pe 's/a/b/' f", 'use sed -E'],
  ['apt install jq', 'use pip or npm'],
  ['g++ a.cc', 'no compiler: use python3'],
  ['docker build .', "run the Dockerfile's commands"],
  ['cargo build', 'cargo is not installed'],
  ["printf '#!/bin/bash\\r\\nls\\r\\n' > s; chmod +x s; ./s", 'CRLF'],
  ["printf 'ls\\r\\n' > s; bash s", 'CRLF'],
])('%s gets a hint', async (command, hint) => {
  expect((await (await open()).run(command)).output).toMatch(new RegExp(`\\[hint: .*${hint}`));
});

test('stdin is empty, and bad input names the field', async () => {
  const { run, tool } = await open();
  expect((await run('cat; read x; echo $?')).output).toBe('1\n');
  expect((await tool.execute({})).output).toContain('"command" is required');
  expect((await run('ls', { timeout: 'soon' })).output).toContain('"timeout" must be a number');
  expect((await run('ls', { cwd: '/' })).output).toContain('"cwd" is not a field');
});

test('the description says what is installed, and whether there is a network', async () => {
  expect((await open()).tool.description).toMatch(/There is no network beyond that\.\nInstalled: .* awk /);
  const online = await openSandbox({
    worker: false,
    network: { allow: ['http://localhost:1/'] },
    commands: { deploy: () => 0 },
  });
  expect(createBashTool(online).description).toMatch(/allows only: http:\/\/localhost:1\/\n.* deploy /);
});
