// CPython calls C functions with three arguments even if they take fewer, which WebAssembly forbids. Its own workaround
// goes through JavaScript, which is slow and which JSPI cannot suspend. This trampoline makes the call in WebAssembly.
import {
  assembleOnce,
  FUNCREF,
  integers,
  KIND,
  NO_RESULT,
  name,
  number,
  OP,
  SECTION,
  signature,
  sized,
  VALUE_TYPES,
} from '../libc/assemble.ts';
import { addToTable } from '../libc/function-table.ts';
import type { ProgramMemory } from '../libc/memory.ts';
import type { PythonExports } from './api.ts';

/** The parameters: where to say whether the call was made, the function, and then its three arguments. */
const [SUCCESS, TARGET, FIRST_ARGUMENT] = [0, 1, 2];
/** A local variable: 1 more than the number of parameters that the function takes, or 0 while that is not known. */
const SHAPE = 5;
const ARITIES = [0, 1, 2, 3];
/**
 * The shape of each function in the first slots of the table is cached, in one byte. Later slots are looked up on each
 * call.
 */
const KNOWN_SLOTS = 2 ** 16;

const setSuccess = (value: number): number[] => [OP.local, SUCCESS, OP.constant, value, OP.store, 2, 0];
const when = (condition: number[], code: number[]): number[] => [...condition, OP.if, NO_RESULT, ...code, OP.end];
const shapeIs = (shape: number): number[] => [OP.local, SHAPE, OP.constant, shape, OP.isEqual];

/** Type number N is that of a function with N parameters. */
const callWith = (count: number): number[] => [
  ...ARITIES.slice(0, count).flatMap((index) => [OP.local, FIRST_ARGUMENT + index]),
  ...[OP.local, TARGET, OP.callIndirect, count, 0, OP.return],
];

const CODE = [
  ...when(
    [OP.local, TARGET, OP.constant, ...number(KNOWN_SLOTS), OP.isBelow],
    [OP.global, 0, OP.local, TARGET, OP.add, OP.loadByte, 0, 0, OP.setLocal, SHAPE],
  ),
  ...when(shapeIs(0), [OP.local, TARGET, OP.call, 0, OP.setLocal, SHAPE]),
  ...setSuccess(1),
  ...ARITIES.flatMap((count) => when(shapeIs(count + 1), callWith(count))),
  ...setSuccess(0),
  ...[OP.constant, 0, OP.end],
];

const compile = (): WebAssembly.Module =>
  assembleOnce('trampoline', () => [
    [SECTION.type, [...ARITIES, 5].map((count) => signature(integers(count)))],
    [
      SECTION.import,
      [
        [...name('env'), ...name('table'), KIND.table, FUNCREF, 0, 0],
        [...name('env'), ...name('memory'), KIND.memory, 0, 0],
        [...name('env'), ...name('shapes'), KIND.global, VALUE_TYPES.i, 0],
        [...name('env'), ...name('findShape'), KIND.function, 1],
      ],
    ],
    [SECTION.function, [[ARITIES.length]]],
    [SECTION.export, [[...name('call'), KIND.function, 1]]],
    [SECTION.code, [sized([1, 1, VALUE_TYPES.i, ...CODE])]],
  ]);

export interface Trampoline {
  /** Call this when a slot of the function table gets another function, which may take other parameters. */
  forget(slot: number): void;
}

/** Call this after the binary's constructors, and before the interpreter starts. */
export function installTrampoline(c: PythonExports, memory: ProgramMemory): Trampoline {
  const table = c.__indirect_function_table;
  const shapes = c.malloc(KNOWN_SLOTS);
  memory.bytes.fill(0, shapes, shapes + KNOWN_SLOTS);
  function findShape(slot: number): number {
    const shape = table.get(slot).length + 1;
    if (slot < KNOWN_SLOTS) memory.bytes[shapes + slot] = shape;
    return shape;
  }
  const { exports } = new WebAssembly.Instance(compile(), { env: { table, memory: c.memory, shapes, findShape } });
  // CPython exports this offset so that an embedder can install a trampoline.
  const offset = memory.words[c._PyEM_EMSCRIPTEN_TRAMPOLINE_OFFSET.value >> 2];
  memory.words[(c._PyRuntime.value + offset) >> 2] = addToTable(table, exports.call);
  return {
    forget(slot) {
      if (slot < KNOWN_SLOTS) memory.bytes[shapes + slot] = 0;
    },
  };
}
