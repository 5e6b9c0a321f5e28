import { createBashTool, createContextTool, createFileTools } from 'tabshell/tools';
import { expect, test } from 'vitest';
import { PNG } from '../support/images.ts';
import { openSandbox } from '../support/sandbox.ts';

async function open(files = {}) {
  const sandbox = await openSandbox({ worker: false, files });
  const tools = { ...createFileTools(sandbox), notes: createContextTool(sandbox, { path: 'notes.json' }) };
  return { fs: sandbox.fs, use: async (name, input) => (await tools[name].execute(input)).output };
}

test.each([
  ['LF', 'é\nb\nc\n', ''],
  ['CRLF and a BOM', '\ufeffé\r\nb\r\nc\r\n', ''],
  ['CR', 'é\rb\rc\r', ''],
  [
    'UTF-16 BE and CRLF',
    Buffer.from('\ufeffé\r\nb\r\nc', 'utf16le').swap16(),
    '[The file is not UTF-8; it was read as utf-16be.]\n',
  ],
  ['no last newline', 'é\nb\nc', ''],
  ['UTF-16', Buffer.from('\ufeffé\nb\nc\n', 'utf16le'), '[The file is not UTF-8; it was read as utf-16le.]\n'],
  ['Latin-1', Buffer.from('é\nb\nc\n', 'latin1'), '[The file is not UTF-8; it was read as windows-1252.]\n'],
])('read_file reads a range of a file with %s', async (_name, f, note) => {
  expect(await (await open({ f })).use('read_file', { path: 'f', end_line: 2 })).toBe(`     1\té\n     2\tb\n${note}`);
});

test.each([
  ['a\r\n\r\nb', '     1\ta\n     2\t\n     3\tb\n'],
  ['a\r\rb', '     1\ta\n     2\t\n     3\tb\n'],
  ['a\rb\nc\r\n', '     1\ta\rb\n     2\tc\n'],
  ['\n', '     1\t\n'],
  ['\ufeff', 'f is empty.'],
  ['\ufeff\ufeffa', '     1\t\ufeffa\n'],
])('read_file shows every line of %j', async (f, shown) => {
  expect(await (await open({ f })).use('read_file', { path: 'f' })).toBe(shown);
});

test('update_file takes lines as read_file showed them, and leaves UTF-16 alone', async () => {
  const wide = Buffer.from('\ufeffa\n', 'utf16le');
  const { use, fs } = await open({ f: 'a\rb\rc\r', wide });
  expect(await use('update_file', { path: 'f', old_string: 'b\nc', new_string: 'x\ny' })).toBe('Updated f at line 2.');
  expect(await use('update_file', { path: 'f', old_string: 'y', new_string: 'y\nz' })).toBe('Updated f at line 3.');
  expect(await fs.readFile('f', 'utf8')).toBe('a\rx\ry\rz\r');
  expect(await use('update_file', { path: 'wide', old_string: 'a', new_string: 'b' })).toContain('iconv -f utf-16le');
  expect([...(await fs.readFile('wide'))]).toEqual([...wide]);
});

test('read_file says why it cannot, and where it stopped', async () => {
  const { use } = await open({ binary: Uint8Array.of(0, 1), long: 'x\n'.repeat(2500) });
  expect(await use('read_file', { path: 'nope' })).toContain('No such file');
  expect(await use('read_file', { path: 'binary' })).toContain('binary file');
  expect(await use('read_file', { path: 'long', start_line: 9999 })).toContain('has 2500 lines');
  expect(await use('read_file', { path: 'long' })).toContain('Go on with start_line 2001');
});

test('update_file makes one exact replacement and keeps all other bytes', async () => {
  const { use, fs } = await open({ f: '\ufeffa\r\nb\r\nb2\r\n', latin: Buffer.from('é=1', 'latin1') });
  expect(await use('update_file', { path: 'f', old_string: 'b', new_string: '' })).toContain(
    'more than once, at lines 2, 3',
  );
  expect(await use('update_file', { path: 'f', old_string: 'z', new_string: '' })).toContain('is not in f');
  expect(await use('update_file', { path: 'f', old_string: 'a\nb\n', new_string: '$&\n' })).toBe(
    'Updated f at line 1.',
  );
  expect(await fs.readFile('f', 'utf8')).toBe('\ufeff$&\r\nb2\r\n');
  await use('update_file', { path: 'latin', old_string: '1', new_string: '2' });
  expect([...(await fs.readFile('latin'))]).toEqual([0xe9, 61, 50]);
});

test('the tools create, list and search, and take their input as data', async () => {
  const { use } = await open({ 'src/a.ts': 'let a\n', '.git/x.ts': 'let x\n' });
  expect(await use('create_file', { path: 'src/deep/b c.tsx', content: 'LET b\n' })).toBe(
    'Created src/deep/b c.tsx (6 bytes).',
  );
  expect(await use('list_directory', { path: 'src' })).toBe('a.ts\ndeep/\n');
  expect(await use('glob', { pattern: '**/*.{ts,tsx}' })).toBe('src/a.ts\nsrc/deep/b c.tsx\n');
  expect(await use('glob', { pattern: '$(touch made)' })).toBe('No file matches.');
  expect(await use('grep', { pattern: '^let', ignore_case: true })).toBe(
    './src/a.ts:1:let a\n./src/deep/b c.tsx:1:LET b\n',
  );
  expect(await use('grep', { pattern: '(' })).toContain('regex parse error');
  expect(await use('list_directory', {})).toBe('.git/\nsrc/\n');
});

test('store_bash_context loses no note to a bad regex, a race or a damaged file', async () => {
  const { use, fs } = await open();
  await Promise.all(['a', 'b'].map((id) => use('notes', { action: 'upsert', id, note: id, command: '^make' })));
  expect(await use('notes', { action: 'upsert', id: 'a', note: 'x', output: '(' })).toContain(
    '"output" is not a valid regex',
  );
  await use('notes', { action: 'delete', id: 'b' });
  expect(JSON.parse(await use('notes', { action: 'list' }))).toEqual([{ id: 'a', note: 'a', command: '^make' }]);
  await fs.appendFile('notes.json', '}');
  const damaged = await fs.readFile('notes.json', 'utf8');
  expect(await use('notes', { action: 'upsert', id: 'c', note: 'c' })).toContain('notes.json is damaged');
  expect(await fs.readFile('notes.json', 'utf8')).toBe(damaged);
});

test('stored context of format 1 opens', async () => {
  const note = { id: 'n', note: 'text', command: 'a', goal: 'b', output: 'c', directory: 'd' };
  const { use } = await open({ 'notes.json': `{"version":1,"notes":[${JSON.stringify(note)}]}` });
  expect(JSON.parse(await use('notes', { action: 'list' }))).toEqual([note]);
});

test('read_file reads Windows-1252 as iconv does', async () => {
  const sandbox = await openSandbox({ worker: false, files: { f: Buffer.from('93686994208020e9', 'hex') } });
  expect((await createFileTools(sandbox).read_file.execute({ path: 'f' })).output).toContain('“hi” € é\n');
  const script = `iconv -f windows-1252 f; printf '\\201' | iconv -f cp1252; printf '\\300' | iconv -f cp1251`;
  expect(await sandbox.exec(script)).toMatchObject({ stdout: '“hi” € éА', stderr: expect.stringContaining('illegal') });
});

test('read_file gives an image as an image, by its content, within the limits of providers', async () => {
  const wide = Buffer.from(PNG);
  wide.writeUInt32BE(9000, 16);
  const sandbox = await openSandbox({ worker: false, files: { 'a.dat': PNG, 'b.png': 'text\n', wide } });
  const { read_file: tool } = createFileTools(sandbox);
  const read = async (path) => tool.toModelOutput({ output: await tool.execute({ path }) }).value;
  expect(await read('a.dat')).toEqual([
    { type: 'text', text: expect.stringContaining('1x1 pixels') },
    { type: 'image-data', mediaType: 'image/png', data: PNG.toString('base64') },
  ]);
  expect([await read('b.png'), await read('wide')]).toEqual([
    '     1\ttext\n',
    expect.stringContaining('At most 8000'),
  ]);
});

test('a write waits for approval with its patch, and asks again if the file has changed meanwhile', async () => {
  const sandbox = await openSandbox({ worker: false, files: { f: 'a\nb\n' } });
  const patches = [];
  async function approve({ tool, changes: [{ patch }] }) {
    if (patches.push(patch) === 1) await sandbox.fs.appendFile('f', 'typed\n');
    return tool === 'update_file';
  }
  const tools = createFileTools(sandbox, { approve });
  await tools.update_file.execute({ path: 'f', old_string: 'a', new_string: 'A' });
  expect(await tools.create_file.execute({ path: 'f', content: '' })).toMatchObject({ isError: true });
  expect(await createContextTool(sandbox, { approve }).execute({ action: 'upsert', id: 'n', note: 'n' })).toMatchObject(
    {
      output: expect.stringContaining('did not approve'),
    },
  );
  expect(patches).toEqual(
    [/-a\n\+A\n b\n$/, /\+A\n b\n typed\n$/, /-A\n-b\n-typed\n$/, /\+.*"note"/].map((one) =>
      expect.stringMatching(one),
    ),
  );
  expect((await sandbox.exec('cat f; ls -A ~')).output).toBe('A\nb\ntyped\n');
});

test('calls side by side lose no edit, and each reports only its own changes', async () => {
  const sandbox = await openSandbox({ worker: false, files: { f: 'a b c' } });
  const waiting = createBashTool(sandbox).execute({
    command: 'until grep -q "A B C" f; do sleep .01; done; touch own',
  });
  const update = (old) =>
    createFileTools(sandbox).update_file.execute({ path: 'f', old_string: old, new_string: old.toUpperCase() });
  await Promise.all(['a', 'b', 'c'].map(update));
  expect(await waiting).toMatchObject({ exitCode: 0, changes: [{ path: '/workspace/own' }] });
});
