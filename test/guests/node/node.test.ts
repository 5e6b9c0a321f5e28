// What the recorded cases cannot show: the limits, and where the local node differs from the real one.
import { createSandbox } from 'tabshell';
import { afterAll, beforeAll, expect, test } from 'vitest';

let sandbox;
beforeAll(async () => {
  sandbox = await createSandbox();
});
afterAll(() => sandbox.dispose());

const WRITE = 'fs.writeFileSync("kept", "whole"); console.log("written");';

test.each([
  ['an endless loop', 'for (;;) try {} catch {}'],
  ['endless promises', '(function again() { Promise.resolve().then(again) })()'],
  ['a catastrophic RegExp', '/(a+)+$/.test("a".repeat(60) + "b")'],
])('%s times out, and the files are whole', async (_title, source) => {
  await sandbox.exec('node -e 0; rm -f kept');
  const result = await sandbox.exec(`node -e '${WRITE} ${source}'`, { timeoutMs: 2000 });
  expect(result).toMatchObject({ exitCode: 124, stdout: 'written\n' });
  expect((await sandbox.exec('cat kept; node -p 1')).stdout).toBe('whole1\n');
});

test.each([
  ['deep recursion', '(function f() { f() })()', /Maximum call stack size exceeded/],
  ['deep recursion through built-ins', '(function f() { [1].map(f) })()', /Maximum call stack|nested too deeply/],
  ['deep JSON', 'JSON.parse("[".repeat(1e6))', /Maximum call stack|nested too deeply/],
  ['large allocations', 'for (const a = []; ; ) a.push(new Uint8Array(3e7))', /out of memory \(limit of 512 MiB\)/],
  [
    'small allocations',
    'const big = new Uint8Array(48e7); for (let list = { big }; ; ) list = { list }',
    /out of memory \(limit of 512 MiB\)/,
  ],
])('%s end with an error, and the files are whole', async (_title, source, message) => {
  const result = await sandbox.exec(`rm -f kept; node -e '${WRITE} ${source}'`);
  expect(result.stderr).toMatch(message);
  expect(result).toMatchObject({ timedOut: false, exitCode: expect.toSatisfy((code) => code !== 0) });
  expect((await sandbox.exec('cat kept; node -p 1')).stdout).toBe('whole1\n');
});

test('TypeScript runs, and its errors name the right line', async () => {
  await sandbox.fs.writeFile(
    'color.ts',
    'export enum Color { Red, Green }\nexport interface Shape { sides: number }\n',
  );
  await sandbox.fs.writeFile(
    'main.ts',
    `import { Color, Shape } from './color.js';
class Square implements Shape {
  constructor(public sides: number) {}
}
console.log(Color.Green, new Square(4) satisfies Shape);
throw new Error('here');
`,
  );
  const { stdout, stderr } = await sandbox.exec('node main.ts; npx tsx main.ts');
  expect(stdout).toBe('1 Square { sides: 4 }\n'.repeat(2));
  expect(stderr).toContain('/workspace/main.ts:6:');
});

test.each([
  `node -e 'require("http2").connect()'`,
  `node -e 'new (require("node:wasi").WASI)()'`,
  `node -e 'zlib.brotliCompressSync("a")'`,
  `node -e 'net.createServer().listen("/tmp/socket")'`,
  `node -e 'new worker_threads.Worker("a.js", { workerData: new SharedArrayBuffer(1) })'`,
  `node -e '/(a)/.test("a"); RegExp.$1'`,
  `NODE_OPTIONS='--loader x' node -e 0 || exit 1`,
  'npm publish',
])('%s says that it needs WebContainer', async (script) => {
  expect(await sandbox.exec(script)).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('needs WebContainer'),
  });
});

test('one run leaves nothing to the next', async () => {
  const { stdout } = await sandbox.exec(
    `node -e 'globalThis.left = Array.prototype.left = 1'; node -p '[typeof left, [].left]'`,
  );
  expect(stdout).toBe("[ 'undefined', undefined ]\n");
});

test('each run has random numbers of its own', async () => {
  expect((await sandbox.exec('for i in 1 2 3; do node -p "Math.random()"; done | sort -u | grep -c ^0')).stdout).toBe(
    '3\n',
  );
});

test("a program in the background sees others' files, and they see its own", async () => {
  const poll =
    'const t = setInterval(() => fs.existsSync("go") && (fs.writeFileSync("done", "ok"), clearInterval(t)), 20)';
  const script = `node -e 'fs.writeFileSync("up", ""); ${poll}' & until [ -e up ]; do sleep 0.02; done; touch go; wait; cat done`;
  expect((await sandbox.exec(script)).stdout).toBe('ok');
});
