// QuickJS can report rejected promises that nobody handles, but its bindings leave that out. Without it a failing
// `async function main()` would end with status 0. So this file writes the callback into `struct JSRuntime` by hand.
// That relies on the layout of the pinned build, which is checked each time, so that an upgrade fails with a message.
import type { QuickJSContext, QuickJSHandle } from 'quickjs-emscripten-core';
import { KIND, name, number, SECTION } from '../../libc/assemble.ts';
import { addToTable } from '../../libc/function-table.ts';
import { asWasmFunction } from '../../libc/glue.ts';
import { changeSection } from '../../libc/wasm-reader.ts';

export const TABLE_EXPORT = 'table';

/** Where two fields of `struct JSRuntime` are, in words. The first is only a landmark for the second. */
export const RUNTIME_LAYOUT = { interrupt_handler: 40, host_promise_rejection_tracker: 45 };

type RejectionListener = (promise: QuickJSHandle, reason: QuickJSHandle, isHandled: boolean) => void;

/** Gives the same module with its function table among the exports. */
export const exportTable = (module: Uint8Array): Uint8Array<ArrayBuffer> =>
  changeSection(module, SECTION.export, (section) => {
    const count = section.number();
    return Uint8Array.of(...number(count + 1), ...section.rest, ...name(TABLE_EXPORT), KIND.table, 0);
  });

const movedField = (field: keyof typeof RUNTIME_LAYOUT): Error =>
  new Error(`this build of QuickJS has moved JSRuntime.${field}: correct RUNTIME_LAYOUT in rejections.ts`);

/** Calls `listener` for each promise that is rejected without a handler, and again if it gets one later. */
export function trackRejections(
  context: QuickJSContext,
  memory: WebAssembly.Memory,
  table: WebAssembly.Table,
  listener: RejectionListener,
  layout = RUNTIME_LAYOUT,
): void {
  const { runtime } = context;
  const fields = () => new Uint32Array(memory.buffer, (runtime as unknown as { rt: { value: number } }).rt.value);
  runtime.setInterruptHandler(() => false);
  const withHandler = fields()[layout.interrupt_handler];
  runtime.removeInterruptHandler();
  if (withHandler === 0 || fields()[layout.interrupt_handler] !== 0) throw movedField('interrupt_handler');

  // A handle points to a cell that holds a value. The callback writes its raw arguments into these two cells.
  const cells = [context.newNumber(0), context.newNumber(0)] as const;
  let isProven = false;
  function onRejection(_context: number, promise: bigint, reason: bigint, isHandled: number): void {
    const view = new DataView(memory.buffer);
    view.setBigInt64(cells[0].value, promise, true);
    view.setBigInt64(cells[1].value, reason, true);
    if (isProven) listener(...cells, isHandled !== 0);
  }
  fields()[layout.host_promise_rejection_tracker] = addToTable(table, asWasmFunction(onRejection, 'ijjii:'));

  context.evalCode('void Promise.reject(42)').dispose();
  isProven = context.getNumber(cells[1]) === 42;
  if (!isProven) throw movedField('host_promise_rejection_tracker');
}
