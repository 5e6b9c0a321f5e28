import { expect, test } from 'vitest';
import loadWabt from 'wabt';
import { openSandbox } from '../support/sandbox.ts';

const wabt = await loadWabt();
const assemble = (text) => wabt.parseWat('test.wat', text).toBinary({}).buffer;

/** Copies standard input into the file that its argument names, and ends with the error number of opening that. */
const SAVE = assemble(`(module
  (import "wasi_snapshot_preview1" "args_get" (func $args (param i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "args_sizes_get" (func $sizes (param i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "path_open" (func $open (param i32 i32 i32 i32 i32 i64 i64 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "fd_read" (func $read (param i32 i32 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
  (memory (export "memory") 1)
  (func (export "_start") (local $error i32)
    (drop (memory.grow (i32.const 1)))
    (drop (call $sizes (i32.const 0) (i32.const 4)))
    (drop (call $args (i32.const 64) (i32.const 128)))
    (local.set $error (call $open (i32.const 3) (i32.const 1) (i32.load (i32.const 68))
      (i32.sub (i32.add (i32.load (i32.const 4)) (i32.const 127)) (i32.load (i32.const 68)))
      (i32.const 9) (i64.const 64) (i64.const 0) (i32.const 0) (i32.const 8)))
    (if (local.get $error) (then (call $exit (local.get $error))))
    (i32.store (i32.const 16) (i32.const 65536))
    (loop $copy
      (i32.store (i32.const 20) (i32.const 4096))
      (drop (call $read (i32.const 0) (i32.const 16) (i32.const 1) (i32.const 20)))
      (drop (call $write (i32.load (i32.const 8)) (i32.const 16) (i32.const 1) (i32.const 24)))
      (br_if $copy (i32.load (i32.const 20))))))`);

test('an executable that starts as WebAssembly does is a command', async () => {
  const sandbox = await openSandbox({ files: { '/usr/local/bin/save': SAVE } });
  const { output } = await sandbox.exec(`chmod +x /usr/local/bin/save
    seq 50000 | save a; wc -l < a; echo b | save tmp/b; cat /tmp/b; save none/c; echo $?
    mkdir tmp; save tmp/d; echo $?; ls tmp /tmp`);
  expect(output).toBe(
    '50000\nb\n44\nsave: tmp/d: WASI does not say whether this path is absolute, and both forms are possible here\n28\n/tmp:\nb\n\ntmp:\n',
  );
});

test('a module that cannot run, or that crashes, says why', async () => {
  const files = {
    broken: SAVE.slice(0, 40),
    library: assemble('(module (memory (export "memory") 1))'),
    trap: assemble('(module (memory (export "memory") 1) (func (export "_start") unreachable))'),
    foreign: assemble(
      '(module (import "js" "eval" (func $f)) (memory (export "memory") 1) (func (export "_start") (call $f)))',
    ),
  };
  const { stdout, stderr } = await (await openSandbox({ files })).exec(
    'chmod +x *; for p in broken library trap foreign; do ./$p; echo $?; done',
  );
  expect(stdout).toBe('126\n126\n134\n126\n');
  expect(stderr).toMatch(
    /^broken: cannot run: .*\nlibrary: .*does not export _start\ntrap: the program crashed: unreachable\nforeign: .*called eval, which/,
  );
});
