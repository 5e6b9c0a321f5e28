import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { openSandbox } from '../support/sandbox.ts';

const TEXT = Array.from({ length: 30_000 }, (_, i) => `${i * i} é\n`).join('');

test.for(['xz', 'bzip2', 'zstd'])('%s agrees with the real tool, and refuses damage', async (tool) => {
  const sandbox = await openSandbox();
  const packed = execFileSync(tool, { input: TEXT });
  const damaged = Buffer.from(packed);
  damaged[packed.length >> 1] ^= 1;
  const files = { plain: TEXT, twice: Buffer.concat([packed, packed]), cut: packed.subarray(0, -9), damaged };
  for (const [name, data] of Object.entries(files)) await sandbox.fs.writeFile(name, data);
  expect((await sandbox.exec(`${tool} -dc twice`)).stdout).toBe(TEXT + TEXT);
  const ours = await sandbox.exec(`{ ${tool} -9 <plain; ${tool} </dev/null; } | base64`);
  expect(String(execFileSync(tool, ['-d'], { input: Buffer.from(ours.stdout, 'base64') }))).toBe(TEXT);
  for (const name of ['cut', 'damaged', 'plain']) {
    const { exitCode, stderr } = await sandbox.exec(`${tool} -t ${name}`);
    expect(exitCode).toBe(tool === 'bzip2' ? 2 : 1);
    expect(stderr).toMatch(new RegExp(`^${tool}: ${name}: .*(end|corrupt|integrity|checksum|format)`));
  }
});

test.for([
  ['xz', 'xz'],
  ['bzip2', 'bz2'],
  ['zstd', 'zst'],
])('%s stops where a file expands past the quota, and leaves no part of it', async ([tool, suffix]) => {
  const sandbox = await openSandbox({ limits: { fileBytes: 2 ** 20 } });
  await sandbox.fs.writeFile(`big.${suffix}`, execFileSync(tool, ['-1'], { input: Buffer.alloc(2 ** 22) }));
  const { stdout, stderr } = await sandbox.exec(`${tool} -d big.${suffix}; echo $?; ls`);
  expect(stdout).toBe(`1\nbig.${suffix}\n`);
  expect(stderr).toMatch(/No space left on device/);
});

test('zstd names the memory limit that a file expands past', async () => {
  const sandbox = await openSandbox({ limits: { memoryBytes: 2 ** 25 } });
  await sandbox.fs.writeFile('big.zst', execFileSync('zstd', { input: Buffer.alloc(2 ** 26) }));
  expect(await sandbox.exec('zstd -t big.zst')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('limit memoryBytes'),
  });
});

test('unzip reads the bzip2 and LZMA entries that Python writes', async () => {
  const sandbox = await openSandbox();
  const script = `import io, sys, zipfile
data = io.BytesIO()
with zipfile.ZipFile(data, 'w') as z:
  for method in 12, 14: z.writestr(str(method), f'method {method};' * 2, method)
sys.stdout.buffer.write(data.getvalue())`;
  await sandbox.fs.writeFile('a.zip', execFileSync('python3', ['-c', script]));
  expect(await sandbox.exec('unzip -p a.zip')).toMatchObject({
    exitCode: 0,
    stdout: 'method 12;method 12;method 14;method 14;',
  });
});

test('awk --csv keeps quoted commas, quotes and newlines', async () => {
  const sandbox = await openSandbox();
  await sandbox.fs.writeFile('t.csv', 'a,"b,""c""",\r\n"x\r\ny",,"z"');
  const { stdout } = await sandbox.exec(`awk --csv '{ print NF "|" $1 "|" $2 "|" $3 "|" split($0, parts) }' t.csv`);
  expect(stdout).toBe('3|a|b,"c"||3\n3|x\ny||z|3\n');
});

test('apply_patch changes all files or none, and keeps line ends and modes', async () => {
  const sandbox = await openSandbox();
  await sandbox.exec(String.raw`printf 'f()\r\n  x\r\ng()\r\n  x' > a; chmod +x a; touch old`);
  const patch = (line) => `apply_patch <<'END'
*** Begin Patch
*** Add File: d/new
+hello
*** Delete File: old
*** Update File: a
*** Move to: b
@@ g()
-${line}
+  y
*** End Patch
END`;
  expect(await sandbox.exec(`${patch('absent')}\necho $?; ls`)).toMatchObject({
    stdout: '1\na\nold\n',
    stderr: 'apply_patch: Failed to find expected lines in a:\nabsent\n',
  });
  expect((await sandbox.exec(`${patch('  x')}\nls -F; cat d/new b`)).stdout).toBe(
    'Success. Updated the following files:\nA d/new\nM b\nD old\nb*\nd/\nhello\nf()\r\n  x\r\ng()\r\n  y',
  );
});

test('yq -i changes only what it is told to', async () => {
  const sandbox = await openSandbox();
  const text = '\ufeff# é\r\nbase: &b\r\n  mode: 0755\r\n\r\nweb:\r\n  <<: *b\r\n  n: 1 # one\r\n';
  await sandbox.fs.writeFile('a.yml', text);
  await sandbox.fs.writeFile('wanted', text.replace('n: 1', 'n: 2'));
  expect(await sandbox.exec(`yq -i '.web.n += 1' a.yml && cmp a.yml wanted`)).toMatchObject({
    stdout: '',
    exitCode: 0,
  });
});
