// The table-valued function `generate_series(START, STOP, STEP)`.

import { assembleOnce, KIND, name, number, OP, SECTION, signature, sized } from '../libc/assemble.ts';
import { addToTable } from '../libc/function-table.ts';
import type { Database } from './database.ts';
import { NULL_TYPE, type SqliteLibrary } from './library.ts';

const SCHEMA = 'CREATE TABLE x(value, start HIDDEN, stop HIDDEN, step HIDDEN)';
const DEFAULT_ARGUMENTS = [0n, 0xffffffffn, 1n];
const CONSTRAINT_FAILED = 19;
const EQUALS = 2;
/** Where a cursor keeps its 64-bit numbers, after SQLite's own fields. The first four are the table's columns. */
const CURSOR = { value: 8, start: 16, stop: 24, step: 32, rowsLeft: 40, size: 48 };
const MOST_ROWS = 2n ** 63n - 1n;

/** Fills in SQLite's plan for a query: the hidden columns 1 to 3 are the function's arguments. */
function planSeries({ memory }: SqliteLibrary, info: number): number {
  const { words, bytes } = memory;
  const [count, constraints, , , usage] = words.subarray(info >> 2);
  let [used, given] = [0, 0];
  for (const column of [1, 2, 3]) {
    const offered = Array.from({ length: count }, (_, index) => index).filter(
      (index) => words[(constraints >> 2) + index * 3] === column && bytes[constraints + index * 12 + 4] === EQUALS,
    );
    if (offered.length === 0) continue;
    const usable = offered.find((index) => bytes[constraints + index * 12 + 5]);
    if (usable === undefined) return CONSTRAINT_FAILED;
    words.set([++used, 1], (usage >> 2) + usable * 2);
    given |= 1 << column;
  }
  words[(info >> 2) + 5] = given;
  new DataView(bytes.buffer).setFloat64(info + 40, 2, true);
  return given & 2 ? 0 : CONSTRAINT_FAILED;
}

/** The three methods that run for each row. They are WebAssembly, since calls into JavaScript would triple the time. */
function rowMethods({ c, linearMemory }: SqliteLibrary): WebAssembly.Exports {
  const cursor = [OP.local, 0];
  const load = (field: number): number[] => [...cursor, OP.loadLong, 0, ...number(field)];
  const store = (field: number, value: number[]): number[] => [...cursor, ...value, OP.storeLong, 0, ...number(field)];
  const succeed = [OP.constant, 0];
  const bodies = {
    next: [
      ...store(CURSOR.value, [...load(CURSOR.value), ...load(CURSOR.step), OP.addLong]),
      ...store(CURSOR.rowsLeft, [...load(CURSOR.rowsLeft), OP.longConstant, 1, OP.subtractLong]),
      ...succeed,
    ],
    eof: [...load(CURSOR.rowsLeft), OP.isZeroLong],
    // (cursor, context, index) => result_int64(context, the number at cursor + 8 * index + CURSOR.value)
    column: [
      ...[OP.local, 1, ...cursor, OP.local, 2, OP.constant, 8, OP.multiply, OP.add, OP.loadLong, 0, CURSOR.value],
      ...[OP.call, 0, ...succeed],
    ],
  };
  const module = assembleOnce('generate_series', () => [
    [SECTION.type, ['ij:', 'i:i', 'iii:i'].map(signature)],
    [
      SECTION.import,
      [
        [...name('sqlite'), ...name('result'), KIND.function, 0],
        [...name('sqlite'), ...name('memory'), KIND.memory, 0, 0],
      ],
    ],
    [SECTION.function, [[1], [1], [2]]],
    [SECTION.export, Object.keys(bodies).map((method, index) => [...name(method), KIND.function, index + 1])],
    [SECTION.code, Object.values(bodies).map((body) => sized([0, ...body, OP.end]))],
  ]);
  return new WebAssembly.Instance(module, { sqlite: { result: c.result_int64, memory: linearMemory } }).exports;
}

/** Sets a cursor to its first row. `given` has a bit for each argument in `list`, as `planSeries` chose them. */
function startSeries({ c, memory }: SqliteLibrary, cursor: number, given: number, list: number): void {
  let next = list >> 2;
  let hasNull = false;
  const [start, stop, givenStep] = DEFAULT_ARGUMENTS.map((fallback, index) => {
    if (!(given & (2 << index))) return fallback;
    const value = memory.words[next++];
    hasNull ||= c.value_type(value) === NULL_TYPE;
    return BigInt(c.value_int64(value));
  });
  const step = givenStep || 1n;
  const isEmpty = hasNull || (step > 0 ? start > stop : start < stop);
  const rows = isEmpty ? 0n : (stop - start) / step + 1n;
  const view = new DataView(memory.bytes.buffer, cursor + CURSOR.value);
  for (const [index, field] of [start, start, stop, step, rows < MOST_ROWS ? rows : MOST_ROWS].entries())
    view.setBigInt64(index * 8, field, true);
}

export function defineSeries({ library, handle }: Database): void {
  const { c, memory, table } = library;
  function create(result: number): number {
    const address = library.allocate(new Uint8Array(CURSOR.size));
    memory.words[result >> 2] = address;
    return 0;
  }
  const destroy = library.pointerTo((address) => {
    c.free(address);
    return 0;
  });
  const { next, eof, column } = rowMethods(library);
  // These are in the order of a `sqlite3_module`, after its version.
  const methods = {
    create: 0,
    connect: library.pointerTo(
      (db, _data, _count, _args, result, _error) =>
        library.withText(SCHEMA, (at) => c.declare_vtab(db, at)) || create(result),
    ),
    bestIndex: library.pointerTo((_table, info) => planSeries(library, info)),
    disconnect: destroy,
    destroy: 0,
    open: library.pointerTo((_table, result) => create(result)),
    close: destroy,
    filter: library.pointerTo((cursor, given, _plan, _count, list) => {
      startSeries(library, cursor, given, list);
      return 0;
    }),
    next: addToTable(table, next),
    eof: addToTable(table, eof),
    column: addToTable(table, column),
    rowid: library.pointerTo((cursor, result) => {
      memory.bytes.copyWithin(result, cursor + CURSOR.value, cursor + CURSOR.start);
      return 0;
    }),
  };
  const module = library.allocate(new Uint8Array(128));
  memory.words.set(Object.values(methods), (module >> 2) + 1);
  library.withText('generate_series', (at) => c.create_module(handle, at, module, 0));
}
