// Shared libraries, and HTTPS. test/projects/python/ does the same with real packages.
import { expect, test } from 'vitest';
import loadWabt from 'wabt';
import { list, name, sized } from '../../../src/guests/libc/assemble.ts';
import { openSandbox } from '../../support/sandbox.ts';

const wabt = await loadWabt();

function library(body, { needed = [], searchPath = [] } = {}) {
  const { buffer } = wabt.parseWat('library.wat', `(module (import "env" "memory" (memory 0)) ${body})`).toBinary({});
  const parts = [
    1,
    ...sized([16, 2, 0, 0]),
    2,
    ...sized(list(needed.map(name))),
    5,
    ...sized(list(searchPath.map(name))),
  ];
  return Uint8Array.from([
    ...buffer.subarray(0, 8),
    0,
    ...sized([...name('dylink.0'), ...parts]),
    ...buffer.subarray(8),
  ]);
}

const BASE = (value) =>
  library(`(import "env" "__memory_base" (global $base i32))
  (global (export "counter") i32 (i32.const 4))
  (func (export "__wasm_call_ctors") (i32.store offset=4 (global.get $base) (i32.const ${value})))
  (func (export "twice") (param i32) (result i32) (i32.mul (local.get 0) (i32.const 2)))`);

const TOP = library(
  `(import "env" "twice" (func $twice (param i32) (result i32)))
  (import "env" "abs" (func $abs (param i32) (result i32)))
  (import "env" "own" (func $own (result i32)))
  (import "env" "emscripten_run_script" (func $script (param i32)))
  (import "env" "constructor" (func $inherited))
  (import "GOT.mem" "counter" (global $counter (mut i32)))
  (import "GOT.func" "abs" (global $pointer (mut i32)))
  (func (export "own") (result i32) (i32.const -1))
  (func (export "compute") (result i32) (i32.add (call $twice (i32.load (global.get $counter))) (call $abs (call $own))))
  (func (export "pointer") (result i32) (global.get $pointer))
  (func (export "script") (result i32) (call $script (i32.const 0)) (i32.const 0))
  (func (export "inherited") (result i32) (call $inherited) (i32.const 0))`,
  { needed: ['libbase.so'], searchPath: ['$ORIGIN/../libs'] },
);

test('a library is linked to the program and to what it needs, and to nothing else', async () => {
  const files = {
    'top/top.so': TOP,
    'libs/libbase.so': BASE(20),
    'lonely.so': library('', { needed: ['libabsent.so'] }),
    'undefined.so': library('(import "GOT.mem" "absent" (global (mut i32)))'),
    'elf.so': '\x7fELF',
  };
  const sandbox = await openSandbox({ files });
  const run = (source) =>
    sandbox.execFile('python3', ['-c', `from ctypes import *\ntop = CDLL("top/top.so")\n${source}`]);
  const { output } = await run(`print(top.compute(), top.pointer() == cast(CDLL(None).abs, c_void_p).value)
for name in "lonely", "undefined", "elf":
    try: CDLL(f"./{name}.so")
    except OSError as error: print(str(error).partition(": ")[2])`);
  expect(output.split('\n')).toEqual([
    '41 True',
    'cannot open shared object file libabsent.so: No such file',
    'undefined symbol: absent',
    expect.stringContaining('it is not WebAssembly'),
    '',
  ]);

  await sandbox.fs.writeFile('libs/libbase.so', BASE(30));
  expect((await run('print(top.compute())')).output).toBe('61\n');
  for (const [call, symbol] of Object.entries({ script: 'emscripten_run_script', inherited: 'constructor' }))
    expect((await run(`top.${call}()`)).stderr).toContain(`called ${symbol}, which this sandbox does not have`);
});

test('https reaches what the sandbox allows, and never goes out without TLS', async () => {
  const fetch = async (url) => new Response(`from ${url}`);
  const sandbox = await openSandbox({
    network: { allow: ['https://service.test/', 'http://plain.test:8080/'], fetch },
  });
  const source = `import asyncio, urllib.request as u
for url in "https://service.test/a", "https://other.test/", "https://plain.test:8080/":
    try: print(u.urlopen(url, timeout=30).read().decode())
    except OSError as error: print(error.reason)
async def main():
    reader, writer = await asyncio.open_connection("service.test", 443, ssl=True)
    writer.write(b"GET /b HTTP/1.0\\r\\n\\r\\n")
    print((await reader.read()).decode().splitlines()[-1])
asyncio.run(main())`;
  const { stdout, stderr } = await sandbox.execFile('python3', ['-c', source]);
  expect(stdout.split('\n'), stderr).toEqual([
    'from https://service.test/a',
    '[Errno 101] Network unreachable',
    'this sandbox allows only http://plain.test:8080 there, which has no TLS',
    'from https://service.test/b',
    '',
  ]);
});
