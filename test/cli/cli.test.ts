import { spawn, spawnSync } from 'node:child_process';
import { chmodSync, readdirSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test } from 'vitest';
import { bin } from '../../package.json';
import { folderWith, readFolder } from '../support/folders.ts';
import { PNG } from '../support/images.ts';

const tabshell = (args, input = '') =>
  spawnSync(process.execPath, [bin.tabshell, ...args], { input, encoding: 'latin1' });

test('-c runs a script on the real streams, byte for byte', () => {
  const result = tabshell(['-c', 'cat; echo "$0 $1" >&2; exit 3', 'name', '--flag'], Buffer.from([0, 255, 10]));
  expect(result).toMatchObject({ stdout: '\0\xff\n', stderr: 'name --flag\n', status: 3 });
  expect(tabshell([], 'read x\ndata\necho $x').stdout).toBe('data\n');
  expect(tabshell(['--timeout', '0.2', '-c', 'sleep 9']).status).toBe(124);
  expect(tabshell(['--nope'])).toMatchObject({ stderr: expect.stringContaining('--nope'), status: 2 });
});

test('--root alone never writes to the disk', () => {
  const root = folderWith({});
  writeFileSync(join(root, 'run'), 'echo ran', { mode: 0o755 });
  symlinkSync('run', join(root, 'link'));
  expect(tabshell(['--root', root, '-c', './link; rm *; touch new; ls']).stdout).toBe('ran\nnew\n');
  expect(readdirSync(root)).toEqual(['link', 'run']);
});

test('--root takes a folder with an unreadable part and a file beyond the limits', () => {
  const root = folderWith({ 'locked/f': '', huge: 'start' });
  truncateSync(join(root, 'huge'), 600e6);
  chmodSync(join(root, 'locked'), 0);
  const result = tabshell(['--root', root, '-c', 'head -c 5 huge; tail -c 1 huge | wc -c; ls locked']);
  chmodSync(join(root, 'locked'), 0o700);
  expect(result).toMatchObject({ stdout: 'start1\n', stderr: expect.stringContaining('Permission denied') });
});

test('--write writes back, even after a failure', () => {
  const root = folderWith({ old: 'x' });
  expect(tabshell(['--root', root, '--write', '-c', 'mv old new; exit 3']).status).toBe(3);
  expect(readFolder(root)).toEqual({ new: 'x' });
  expect(tabshell(['--write', '-c', ':'])).toMatchObject({ stderr: 'tabshell: --write needs --root\n', status: 2 });
});

test('mcp says whether edits reach the disk, and reports a conflict', async () => {
  const root = folderWith({ f: 'first' });
  async function connect(...flags) {
    const client = new Client({ name: 'test', version: '1' });
    const args = [bin.tabshell, 'mcp', '--root', root, ...flags];
    await client.connect(new StdioClientTransport({ command: process.execPath, args }));
    onTestFinished(() => client.close());
    return client;
  }
  expect((await (await connect()).listTools()).tools[0].description).toContain('do NOT reach it');
  const client = await connect('--write');
  await client.callTool({ name: 'create_file', arguments: { path: 'a/new', content: 'new' } });
  expect(readFolder(root)).toEqual({ f: 'first', 'a/new': 'new' });
  const command = '{ sleep 0.2; printf ours > f; } &';
  await client.callTool({ name: 'bash', arguments: { command } });
  const ours = { name: 'read_file', arguments: { path: 'f' } };
  await expect.poll(async () => (await client.callTool(ours)).content[0].text, { timeout: 30_000 }).toContain('ours');
  writeFileSync(join(root, 'f'), 'theirs');
  const result = await client.callTool({ name: 'bash', arguments: { command: ':' } });
  expect(result).toMatchObject({ isError: true, content: [{}, { text: expect.stringContaining('f.sandbox') }] });
  expect(readFolder(root)).toMatchObject({ f: 'theirs', 'f.sandbox': 'ours' });
});

test('on a terminal it is interactive', async () => {
  const child = spawn('python3', [
    '-c',
    'import pty, sys; sys.exit(pty.spawn(sys.argv[1:]) >> 8)',
    process.execPath,
    bin.tabshell,
  ]);
  let screen = '';
  child.stdout.on('data', (data) => {
    screen += data;
  });
  await expect.poll(() => screen, { timeout: 30_000 }).toContain('/workspace');
  child.stdin.write('echo $((6 * 7)); true\rexit 5\r');
  expect(await new Promise((resolve) => child.on('close', resolve))).toBe(5);
  expect(screen).toContain('42\r');
});

test.each([
  [[], 'bash', { command: 'echo hi' }, { result: 'Exit code: 0\nhi\n' }],
  [
    ['--profile', 'argv'],
    'bash',
    { command: 'touch', args: ['f'] },
    { stdout: '', exitCode: 0, changes: [{ path: '/workspace/f' }] },
  ],
  [['--profile', 'strict'], 'run_bash', { command: 'sudo ls' }, { exitCode: 126 }],
])('mcp %o serves the official client', async (flags, name, input, expected) => {
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [bin.tabshell, 'mcp', ...flags] }));
  onTestFinished(() => client.close());
  const { tools } = await client.listTools();
  expect(tools[0]).toMatchObject({ name, outputSchema: { type: 'object' } });
  expect((await client.callTool({ name, arguments: input })).structuredContent).toMatchObject(expected);
  expect(await client.callTool({ name, arguments: {} })).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining('"command"') }],
  });
  expect(
    (await client.callTool({ name: 'read_file', arguments: { path: '/etc/hostname' } })).content[0].text,
  ).toContain('localhost');
});

test('mcp serves a client pinned to the newest protocol, with bounded results, hints and images', async () => {
  const client = new Client({ name: 'test', version: '1' }, { versionNegotiation: { mode: { pin: '2026-07-28' } } });
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [bin.tabshell, 'mcp'] }));
  onTestFinished(() => client.close());
  const readOnly = (await client.listTools()).tools.filter(({ annotations }) => annotations.readOnlyHint);
  expect(readOnly.map(({ name }) => name)).toEqual(['read_file', 'list_directory', 'glob', 'grep']);
  const data = PNG.toString('base64');
  const command = `touch f{1..3000}; base64 -d <<< ${data} > a.png`;
  const result = await client.callTool({ name: 'bash', arguments: { command } });
  expect([result.structuredContent.changes.length, result.structuredContent.moreChanges]).toEqual([20, 2981]);
  expect(JSON.stringify(result).length).toBeLessThan(2500);
  const { content } = await client.callTool({ name: 'read_file', arguments: { path: 'a.png' } });
  expect(content[1]).toEqual({ type: 'image', mimeType: 'image/png', data });
});
