// CPython calls C functions with three arguments, whether or not they take that many, which WebAssembly forbids.
// It can go through JavaScript, but a run cannot be suspended across that, so this makes the call in WebAssembly.

import { assemble, FUNCREF, integers, KIND, NO_RESULT, name, OP, SECTION, signature, sized } from '../libc/assemble.ts';
import { addToTable } from '../libc/function-table.ts';

const REF_TEST = [0xfb, 0x14];
/** The parameters: where to say whether the call was made, the function, and then its arguments. */
const [SUCCESS, TARGET, FIRST_ARGUMENT] = [0, 1, 2];
const ARITIES = [0, 1, 2, 3];

const setSuccess = (value: number): number[] => [OP.local, SUCCESS, OP.constant, value, OP.store, 2, 0];

/** Type number N is that of a function with N parameters. */
const callIfTakes = (count: number): number[] => [
  ...[OP.local, TARGET, OP.tableGet, 0, ...REF_TEST, count, OP.if, NO_RESULT],
  ...ARITIES.slice(0, count).flatMap((index) => [OP.local, FIRST_ARGUMENT + index]),
  ...[OP.local, TARGET, OP.callIndirect, count, 0, OP.return, OP.end],
];

function compile(): WebAssembly.Module | undefined {
  const body = [0, ...setSuccess(1), ...ARITIES.flatMap(callIfTakes), ...setSuccess(0), OP.constant, 0, OP.end];
  try {
    return assemble([
      [SECTION.type, [...ARITIES, 5].map((count) => signature(integers(count)))],
      [
        SECTION.import,
        [
          [...name('env'), ...name('table'), KIND.table, FUNCREF, 0, 0],
          [...name('env'), ...name('memory'), KIND.memory, 0, 0],
        ],
      ],
      [SECTION.function, [[ARITIES.length]]],
      [SECTION.export, [[...name('call'), 0, 0]]],
      [SECTION.code, [sized(body)]],
    ]);
  } catch (error) {
    if (error instanceof WebAssembly.CompileError) return undefined;
    throw error;
  }
}

const module = compile();

/** Gives a function pointer, or 0 in an engine that cannot test a function's type. */
export const addTrampoline = (table: WebAssembly.Table, memory: WebAssembly.Memory): number =>
  module ? addToTable(table, new WebAssembly.Instance(module, { env: { table, memory } }).exports.call) : 0;
