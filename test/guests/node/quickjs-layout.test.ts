// The tracking of rejected promises writes into one of QuickJS's structures. These tests fail if an upgrade moves it.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { QuickJsModule } from '../../../src/guests/node/worker/quickjs-module.ts';
import { exportTable, RUNTIME_LAYOUT, trackRejections } from '../../../src/guests/node/worker/rejections.ts';

const BINARY = 'node_modules/@jitl/quickjs-ng-wasmfile-release-sync/dist/emscripten-module.wasm';
const wasm = new WebAssembly.Module(exportTable(readFileSync(BINARY)));

async function rejectionsSeenWith(layout) {
  const { context, memory, table } = await QuickJsModule.load(wasm);
  const seen = [];
  trackRejections(
    context,
    memory,
    table,
    (_promise, reason, isHandled) => seen.push([context.dump(reason), isHandled]),
    layout,
  );
  context.evalCode('Promise.reject("late").catch(() => {})');
  return seen;
}

test('the pinned build has the layout that rejections.ts expects', async () => {
  expect(await rejectionsSeenWith(RUNTIME_LAYOUT)).toEqual([
    ['late', false],
    ['late', true],
  ]);
});

test.each(Object.keys(RUNTIME_LAYOUT))('a move of %s is an error that names it', async (field) => {
  const moved = { ...RUNTIME_LAYOUT, [field]: RUNTIME_LAYOUT[field] + 1 };
  await expect(rejectionsSeenWith(moved)).rejects.toThrow(`QuickJS has moved JSRuntime.${field}`);
});
