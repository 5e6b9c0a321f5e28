// The Python guest reads and writes private structures of Pyodide's binary. These tests fail if an upgrade moves them.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { KIND, MAGIC, OP, SECTION } from '../../../src/guests/libc/assemble.ts';
import { readImports, WasmReader } from '../../../src/guests/libc/wasm-reader.ts';
import { SEMAPHORE, THREAD_STATE } from '../../../src/guests/python/binary-layout.ts';

const sections = new WasmReader(
  readFileSync('node_modules/pyodide/pyodide.asm.wasm').subarray(MAGIC.length),
).sections();

function itemsIn(id, read) {
  const reader = new WasmReader(sections.get(id));
  return reader.list(() => read(reader));
}

const importedFunctions = readImports(sections.get(SECTION.import)).filter(({ kind }) => kind === KIND.function).length;
const bodies = itemsIn(SECTION.code, (reader) => reader.sized());
const exported = itemsIn(SECTION.export, (reader) => ({
  name: reader.name(),
  kind: reader.number(),
  index: reader.number(),
}));

/** The number that follows the first occurrence of some instructions in an exported function. */
function operandAfter(symbol, instructions) {
  const found = exported.find(({ name }) => name === symbol);
  expect(found, `Pyodide no longer exports ${symbol}`).toBeDefined();
  const body = Buffer.from(bodies[found.index - importedFunctions]);
  const at = body.indexOf(Buffer.from(instructions));
  expect(at, `${symbol} no longer has the expected instructions`).not.toBe(-1);
  return new WasmReader(body.subarray(at + instructions.length)).number();
}

// Each of these functions starts by using one field of its first argument.
const LOAD_FIELD = [OP.local, 0, 0x28, 2];
const ADDRESS_OF_FIELD = [OP.local, 0, OP.constant];

test.each([
  ['c_stack_soft_limit', THREAD_STATE, '_Py_ReachedRecursionLimitWithMargin', LOAD_FIELD],
  ['c_stack_hard_limit', THREAD_STATE, '_Py_CheckRecursiveCall', LOAD_FIELD],
  ['counter', SEMAPHORE, '_PySemaphore_Wakeup', ADDRESS_OF_FIELD],
])("%s is where CPython's own code finds it", (field, offsets, symbol, instructions) => {
  const remedy = `CPython has moved ${field}: correct it in src/guests/python/binary-layout.ts`;
  expect(offsets[field], remedy).toBe(operandAfter(symbol, instructions));
});

test('the ties that no exported function shows were checked for this version of Pyodide', () => {
  const remedy = `Check these against the new version's sources, and then change the version here:
    python/binary-layout.ts  THREAD_START, against bootstate and ThreadHandle in Modules/_threadmodule.c
    python/signals.ts        IGNORE and RESET_CLOCK, against SIG_IGN and Python/emscripten_signal.c
    python/thread-hooks.ts   that a lock is one byte, against Python/thread_pthread_stubs.h
    python/trampoline.ts     the parameters, against Python/emscripten_trampoline.c
    libc/dynamic-linker.ts   HANDLE, against struct dso in Emscripten's dynlink.h
    libc/foreign-calls.ts    shapeAt and the closure's fields, against libffi's src/wasm/`;
  expect(JSON.parse(readFileSync('node_modules/pyodide/package.json', 'utf8')).version, remedy).toBe('314.0.8');
});
