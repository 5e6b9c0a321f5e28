// Two changes to Pyodide's binary: the functions that src/guests/python/hooks.ts lists call out of it, and functions
// that recurse take more of the C stack, for src/guests/python/stacks.ts.
import {
  KIND,
  MAGIC,
  NO_RESULT,
  name,
  number,
  OP,
  passOn,
  SECTION,
  VALUE_TYPES,
} from '../../src/guests/libc/assemble.ts';
import { readImports, WasmReader } from '../../src/guests/libc/wasm-reader.ts';
import { HOOKS, type PythonHookName, VARIABLES } from '../../src/guests/python/hooks.ts';

/** About how many bytes of the engine's stack one level of a recursion takes, by the check that it calls. */
const CHECKS = { _Py_CheckRecursiveCall: 512, Py_EnterRecursiveCall: 160 };
/** `_Py_Dealloc` has a check of its own. */
const DEALLOC_PADDING = 320;
/** A function below this size that calls a check does so for its callers. */
const SMALL_FUNCTION = 64;

const join = (...parts: (Uint8Array | number[])[]): Buffer => Buffer.concat(parts.map((part) => Buffer.from(part)));
const withSize = (bytes: Uint8Array): Buffer => join(number(bytes.length), bytes);
const constant = (value: number): number[] => [OP.constant, ...number(value)];

class Binary {
  /** The code of each function, by its number. Imported functions have none. */
  readonly bodies = new Map<number, Buffer>();
  readonly tableSize: number;
  readonly #sections: Map<number, Uint8Array>;
  readonly #importedFunctions: number;
  readonly #importedGlobals: number;
  readonly #exported: Map<string, number>;
  readonly #types: number[];
  readonly #parameterCounts: number[];

  constructor(bytes: Uint8Array) {
    this.#sections = new WasmReader(bytes.subarray(MAGIC.length)).sections();
    const kinds = readImports(this.#sections.get(SECTION.import)).map(({ kind }) => kind);
    this.#importedFunctions = kinds.filter((kind) => kind === KIND.function).length;
    this.#importedGlobals = kinds.filter((kind) => kind === KIND.global).length;
    this.#exported = new Map(this.#list(SECTION.export, (one) => [one.name(), [one.number(), one.number()][1]]));
    this.#types = this.#list(SECTION.function, (one) => one.number());
    this.#parameterCounts = this.#list(SECTION.type, (one) => [one.take(1), one.sized(), one.sized()][1].length);
    for (const [index, body] of this.#list(SECTION.code, (one) => one.sized()).entries())
      this.bodies.set(this.#importedFunctions + index, Buffer.from(body));
    // The first table's size follows the count of tables, its type and its flags.
    const tables = new WasmReader(this.#sections.get(SECTION.table) as Uint8Array);
    tables.take(3);
    this.tableSize = tables.number();
  }

  indexOf(symbol: string): number {
    const index = this.#exported.get(symbol);
    if (index === undefined) throw new Error(`Pyodide's binary no longer exports ${symbol}`);
    return index;
  }

  /** The instruction that reads an exported variable. */
  read(symbol: string): number[] {
    return [OP.global, ...number(this.indexOf(symbol))];
  }

  addVariable(symbol: string): void {
    const index = this.#importedGlobals + this.#append(SECTION.global, [VALUE_TYPES.i, 1, ...constant(0), OP.end]);
    this.#append(SECTION.export, [...name(symbol), KIND.global, ...number(index)]);
    this.#exported.set(symbol, index);
  }

  /** Moves a function's code to a new function, and puts a wrapper in its place. `size` is code that gives a number. */
  padFrame(index: number, size: number[]): void {
    const type = this.#typeOf(index);
    const moved = this.#importedFunctions + this.#append(SECTION.function, number(type));
    const pointer = number(this.indexOf('__stack_pointer'));
    const move = (op: number): number[] => [OP.global, ...pointer, ...size, op, OP.setGlobal, ...pointer];
    const call = [...passOn(this.#parameterCounts[type]), OP.call, ...number(moved)];
    this.bodies.set(moved, this.bodies.get(index) as Buffer);
    this.bodies.set(index, join([0], move(OP.subtract), call, move(OP.add), [OP.end]));
  }

  /** Has a function give the result of the one in a slot of the table, whenever `condition` holds at its start. */
  divert(index: number, slot: number, condition: number[]): void {
    const [body, type] = [this.bodies.get(index) as Buffer, this.#typeOf(index)];
    const code = new WasmReader(body);
    code.list(() => [code.number(), code.number()]);
    const locals = body.subarray(0, body.length - code.rest.length);
    const call = [...passOn(this.#parameterCounts[type]), ...constant(slot), OP.callIndirect, ...number(type), 0];
    this.bodies.set(index, join(locals, [...condition, OP.if, NO_RESULT, ...call, OP.return, OP.end], code.rest));
  }

  toBytes(): Uint8Array {
    const code = [join(number(this.bodies.size)), ...[...this.bodies.values()].map(withSize)];
    this.#sections.set(SECTION.code, Buffer.concat(code));
    return join(MAGIC, ...[...this.#sections].map(([id, content]) => join([id], withSize(content))));
  }

  #typeOf(index: number): number {
    return this.#types[index - this.#importedFunctions];
  }

  #list<Item>(id: number, read: (reader: WasmReader) => Item): Item[] {
    const reader = new WasmReader(this.#sections.get(id) as Uint8Array);
    return reader.list(() => read(reader));
  }

  /** Gives the new item's number in its section. */
  #append(id: number, item: number[]): number {
    const reader = new WasmReader(this.#sections.get(id) as Uint8Array);
    const count = reader.number();
    this.#sections.set(id, join(number(count + 1), reader.rest, item));
    return count;
  }
}

/** The search is for bytes, and may find a few functions more. That does no harm. */
function padRecursiveFrames(binary: Binary): void {
  const paddings = new Map<number, number[]>();
  const callersOf = (index: number): [number, Buffer][] => {
    const call = join([OP.call], number(index));
    return [...binary.bodies].filter(([, body]) => body.includes(call));
  };
  for (const [check, size] of Object.entries(CHECKS).reverse()) {
    const direct = callersOf(binary.indexOf(check));
    const helpers = direct.filter(([, body]) => body.length < SMALL_FUNCTION);
    for (const [index] of [...direct, ...helpers.flatMap(([one]) => callersOf(one))])
      paddings.set(index, constant(size));
  }
  paddings.set(binary.indexOf('_Py_Dealloc'), constant(DEALLOC_PADDING));
  paddings.set(binary.indexOf('_PyEval_EvalFrameDefault'), binary.read('evaluationPadding'));
  for (const [index, size] of paddings) binary.padFrame(index, size);
}

export function adaptBinary(bytes: Uint8Array): Uint8Array {
  const binary = new Binary(bytes);
  for (const symbol of VARIABLES) binary.addVariable(symbol);
  padRecursiveFrames(binary);
  const conditions: Partial<Record<PythonHookName, number[]>> = {
    PyThread_acquire_lock_timed: [OP.local, 0, OP.loadByte, 0, 0],
    _PyEval_EvalFrameDefault: [...binary.read('__stack_pointer'), ...binary.read('stackMark'), OP.isBelow],
  };
  for (const [slot, symbol] of (Object.keys(HOOKS) as PythonHookName[]).entries())
    binary.divert(binary.indexOf(symbol), binary.tableSize + slot, conditions[symbol] ?? constant(1));
  return binary.toBytes();
}
