// What the sqlite3 command has beyond the library: readfile, writefile, REGEXP and generate_series.
import { FOR_READING, FOR_WRITING } from '../../kernel/open.ts';
import { memoize } from '../../text/cache.ts';
import { decode, encode } from '../../text/codec.ts';
import type { GuestProcess } from '../system/process.ts';
import type { Steps } from '../system/steps.ts';
import { InputWanted } from '../system/view.ts';
import type { Database } from './database.ts';
import { type Library, TRANSIENT } from './library.ts';

const [UTF8, DIRECT_ONLY] = [1, 0x80000];
const NULL_TYPE = 5;
const CONSTRAINT_FAILED = 19;
const EQUALS = 2;

/** Only the stricter syntax matches by whole characters, and only the other takes a lone `}` or `\-`. */
const compile = memoize((source) => {
  try {
    return new RegExp(source, 'u');
  } catch {
    return new RegExp(source);
  }
});

type SqlFunction = (...args: string[]) => Steps<string | number | undefined>;

function defineFunction({ library, handle }: Database, name: string, flags: number, run: SqlFunction): void {
  const { c, memory } = library;
  function* call(context: number, count: number, list: number): Steps {
    const values = [...memory.words.subarray(list >> 2, (list >> 2) + count)];
    if (values.some((value) => c.value_type(value) === NULL_TYPE)) return;
    try {
      const result = yield* run(...values.map((value) => library.text(c.value_text(value), c.value_bytes(value))));
      if (typeof result === 'number') c.result_int(context, result);
      else if (result !== undefined)
        library.withText(result, (at, size) => c.result_blob(context, at, size, TRANSIENT));
    } catch (error) {
      if (error instanceof InputWanted) throw error;
      library.withText(`${name}: ${(error as Error).message}`, (at, size) => c.result_error(context, at, size));
    }
  }
  const pointer = library.pointerToWaiting(call, false);
  library.withText(name, (at) => c.create_function(handle, at, run.length, UTF8 | flags, 0, pointer, 0, 0));
}

/** Fills in SQLite's plan for a query: the hidden columns 1 to 3 are the function's arguments. */
function planSeries({ memory }: Library, info: number): number {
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

function defineSeries({ library, handle }: Database): void {
  const { c, memory } = library;
  /** For each cursor: value, start, stop and step, as the table's columns. */
  const cursors = new Map<number, bigint[]>();
  const stateOf = (cursor: number): bigint[] => cursors.get(cursor) as bigint[];
  const create = (result: number): number => {
    const address = library.allocate(new Uint8Array(16));
    memory.words[result >> 2] = address;
    return 0;
  };
  const destroy = (address: number): number => {
    cursors.delete(address);
    c.free(address);
    return 0;
  };
  const schema = 'CREATE TABLE x(value, start HIDDEN, stop HIDDEN, step HIDDEN)';
  const methods: Record<string, ((...args: number[]) => number) | undefined> = {
    create: undefined,
    connect: (db, _data, _count, _args, table, _error) =>
      library.withText(schema, (at) => c.declare_vtab(db, at)) || create(table),
    bestIndex: (_table, info) => planSeries(library, info),
    disconnect: destroy,
    destroy: undefined,
    open: (_table, cursor) => create(cursor),
    close: destroy,
    filter(cursor, given, _plan, _count, list) {
      let next = list >> 2;
      let isEmpty = false;
      const [start, stop, step] = [0n, 0xffffffffn, 1n].map((fallback, index) => {
        if (!(given & (2 << index))) return fallback;
        isEmpty ||= c.value_type(memory.words[next]) === NULL_TYPE;
        return BigInt(c.value_int64(memory.words[next++]));
      });
      cursors.set(cursor, isEmpty ? [1n, 1n, 0n, 1n] : [start, start, stop, step || 1n]);
      return 0;
    },
    next(cursor) {
      const state = stateOf(cursor);
      state[0] += state[3];
      return 0;
    },
    eof(cursor) {
      const [value, , stop, step] = stateOf(cursor);
      return +(step > 0 ? value > stop : value < stop);
    },
    column(cursor, context, index) {
      c.result_int64(context, stateOf(cursor)[index]);
      return 0;
    },
    rowid(cursor, result) {
      memory.setLong(result, Number(stateOf(cursor)[0]));
      return 0;
    },
  };
  const module = library.allocate(new Uint8Array(128));
  const pointers = Object.values(methods).map((method) => (method ? library.pointerTo(method) : 0));
  memory.words.set(pointers, (module >> 2) + 1);
  library.withText('generate_series', (name) => c.create_module(handle, name, module, 0));
}

export function* readFile({ fds }: GuestProcess, path: string): Steps<Uint8Array> {
  const fd = path === '/dev/stdin' ? 0 : yield* fds.open(path, FOR_READING);
  try {
    return yield* fds.readAll(fd);
  } finally {
    if (fd !== 0) yield* fds.close(fd);
  }
}

export function addExtensions(database: Database): void {
  const { proc } = database.library;
  defineFunction(database, 'regexp', 0, function* (pattern, text) {
    return Number(compile(pattern).test(text));
  });
  defineFunction(database, 'readfile', DIRECT_ONLY, function* (path) {
    return (yield* proc.paths.find(path)) && decode(yield* readFile(proc, path));
  });
  defineFunction(database, 'writefile', DIRECT_ONLY, function* (path, data) {
    const bytes = encode(data);
    const fd = yield* proc.fds.open(path, FOR_WRITING);
    try {
      yield* proc.fds.write(fd, bytes);
    } finally {
      yield* proc.fds.close(fd);
    }
    return bytes.length;
  });
  defineSeries(database);
}
