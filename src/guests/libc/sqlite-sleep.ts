import { restarting } from '../system/steps.ts';
import { addToTable, asWasmFunction } from './assemble.ts';
import type { Program } from './program.ts';

/** Where `xSleep` is in a `sqlite3_vfs`, whose layout is part of SQLite's stable interface. */
const SLEEP_OFFSET = 60;

/** SQLite sleeps while it waits for a lock, and Emscripten's C library would spend that time in a busy loop. */
export function makeSqliteSleep(program: Program, table: WebAssembly.Table, vfs: number): void {
  const { memory, proc } = program;
  const sleep = proc.kernel.importOf(function* (_vfs: number, microseconds: number) {
    yield* restarting(() => proc.sleep(microseconds / 1000));
    return microseconds;
  });
  memory.words[(vfs + SLEEP_OFFSET) >> 2] = addToTable(table, asWasmFunction(sleep, 'ii:i'));
}
