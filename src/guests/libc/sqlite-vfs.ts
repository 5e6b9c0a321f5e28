import { restarting } from '../system/steps.ts';
import { addToTable } from './function-table.ts';
import { asWasmFunction } from './glue.ts';
import type { CProgram } from './program.ts';

/** Where these methods are in a `sqlite3_vfs`, whose layout is part of SQLite's stable interface. */
const OFFSETS = { xSleep: 60, xSetSystemCall: 76 };
const CANNOT_OPEN = 14;

/** Fits SQLite's file system for Unix to the sandbox, for the sqlite3 command and for Python's module. */
export function adaptSqliteVfs(
  program: CProgram,
  table: WebAssembly.Table,
  vfs: number,
  malloc: (size: number) => number,
): void {
  const { memory, proc } = program;
  // SQLite sleeps while it waits for a lock, and Emscripten's C library would spend that time in a busy loop.
  const sleep = proc.kernel.importOf(function* (_vfs: number, microseconds: number) {
    yield* restarting(() => proc.sleep(microseconds / 1000));
    return microseconds;
  });
  memory.words[(vfs + OFFSETS.xSleep) >> 2] = addToTable(table, asWasmFunction(sleep, 'ii:i'));

  // Each transaction would open its directory only to sync it, which does nothing here. SQLite skips that if it cannot.
  const refuse = addToTable(
    table,
    asWasmFunction(() => CANNOT_OPEN, 'ii:i'),
  );
  const name = malloc(16);
  memory.setText(name, 'openDirectory');
  table.get(memory.words[(vfs + OFFSETS.xSetSystemCall) >> 2])(vfs, name, refuse);
}
