// What the sqlite3 command has beyond the library: readfile, writefile, REGEXP and generate_series.
import { FOR_READING, FOR_WRITING } from '../../kernel/open.ts';
import { memoize } from '../../text/cache.ts';
import { decode, encode } from '../../text/codec.ts';
import type { GuestProcess } from '../system/process.ts';
import type { Steps } from '../system/steps.ts';
import { RestartForInput } from '../system/view.ts';
import type { Database } from './database.ts';
import { NULL_TYPE, TRANSIENT } from './library.ts';
import { defineSeries } from './series.ts';

const [UTF8, DIRECT_ONLY] = [1, 0x80000];

/** The `u` flag matches by whole characters, but refuses a lone `}` or `\-`. Such patterns are compiled without it. */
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
      if (error instanceof RestartForInput) throw error;
      library.withText(`${name}: ${(error as Error).message}`, (at, size) => c.result_error(context, at, size));
    }
  }
  const pointer = library.pointerToWaiting(call, false);
  library.withText(name, (at) => c.create_function(handle, at, run.length, UTF8 | flags, 0, pointer, 0, 0));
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
