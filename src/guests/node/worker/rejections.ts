// QuickJS can report rejected promises that nobody handles, but its bindings leave that out. Without it a failing
// `async function main()` would end with status 0. So this file installs the callback by hand. It relies on the layout
// of the pinned build, and the tests of unhandled rejections fail where that changes.
import type { QuickJSContext, QuickJSHandle } from 'quickjs-emscripten-core';
import { concatBytes } from '../../../text/bytes.ts';
import { encode } from '../../../text/codec.ts';

export const TABLE_EXPORT = 'table';
const EXPORT_SECTION = 7;

/** Places in `struct JSRuntime`, in words. */
const INTERRUPT_HANDLER = 40;
const REJECTION_TRACKER = 45;

/** A module that exports its one import, and so gives a JavaScript function the type `(i32, i64, i64, i32, i32)`. */
// biome-ignore format: one line for each section
const TRAMPOLINE = Uint8Array.of(
  0, 0x61, 0x73, 0x6d, 1, 0, 0, 0,
  1, 9, 1, 0x60, 5, 0x7f, 0x7e, 0x7e, 0x7f, 0x7f, 0,
  2, 7, 1, 1, 0x6d, 1, 0x66, 0, 0,
  7, 5, 1, 1, 0x66, 0, 0,
);

const writeNumber = (value: number): number[] =>
  value < 0x80 ? [value] : [(value & 0x7f) | 0x80, ...writeNumber(value >> 7)];

/** Gives the same module with its function table among the exports. */
export function exportTable(module: Uint8Array): Uint8Array<ArrayBuffer> {
  let at = 8;
  const readNumber = (): number => {
    const byte = module[at++];
    return byte < 0x80 ? byte : (byte & 0x7f) + 0x80 * readNumber();
  };
  while (module[at++] !== EXPORT_SECTION) {
    const size = readNumber();
    at += size;
  }
  const start = at;
  const end = readNumber() + at;
  const count = readNumber();
  const body = [
    ...writeNumber(count + 1),
    ...module.subarray(at, end),
    TABLE_EXPORT.length,
    ...encode(TABLE_EXPORT),
    1,
    0,
  ];
  const section = Uint8Array.from([...writeNumber(body.length), ...body]);
  return concatBytes([module.subarray(0, start), section, module.subarray(end)]) as Uint8Array<ArrayBuffer>;
}

/** Gives the switch that turns it on and off. While it is on, the runtime can have no interrupt handler. */
export function trackRejections(
  context: QuickJSContext,
  memory: WebAssembly.Memory,
  table: WebAssembly.Table,
  listener: (promise: QuickJSHandle, reason: QuickJSHandle, isHandled: boolean) => void,
): (isOn: boolean) => void {
  const { runtime } = context;
  const fields = () => new Uint32Array(memory.buffer, (runtime as unknown as { rt: { value: number } }).rt.value);
  // The table cannot grow, so the callback borrows the interrupt handler's slot.
  runtime.setInterruptHandler(() => false);
  const slot = fields()[INTERRUPT_HANDLER];
  runtime.removeInterruptHandler();
  const interruptHandler = table.get(slot);

  // A handle points to a cell that holds a value. These two lend their cells to the callback's arguments.
  const cells = [context.newNumber(0), context.newNumber(0)] as const;
  const f = (_context: number, promise: bigint, reason: bigint, isHandled: number): void => {
    const view = new DataView(memory.buffer);
    view.setBigInt64(cells[0].value, promise, true);
    view.setBigInt64(cells[1].value, reason, true);
    listener(...cells, isHandled !== 0);
  };
  const tracker = new WebAssembly.Instance(new WebAssembly.Module(TRAMPOLINE), { m: { f } }).exports.f;
  return (isOn) => {
    fields()[REJECTION_TRACKER] = isOn ? slot : 0;
    table.set(slot, isOn ? tracker : interruptHandler);
  };
}
