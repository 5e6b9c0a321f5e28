import type { SqliteLibrary } from './library.ts';

/** A failure that sqlite3 reports as `Error: message`. */
export class SqliteShellError extends Error {}

/** A failure that SQLite itself reports. */
export class SqlError extends SqliteShellError {
  readonly code: number;
  /** Whether the statement had begun to run. */
  readonly running: boolean;
  /** The statement, and the byte in it that is to blame or else -1. */
  readonly place: { readonly sql: string; readonly offset: number };

  constructor(message: string, code: number, running: boolean, place: SqlError['place']) {
    super(message);
    this.code = code;
    this.running = running;
    this.place = place;
  }
}

/** The last error of a connection. `sql` is the statement that could not be prepared, if that is what failed. */
export function lastError({ c, memory }: SqliteLibrary, connection: number, running: boolean, sql = ''): SqlError {
  const offset = sql ? c.error_offset(connection) : -1;
  return new SqlError(memory.text(c.errmsg(connection)), c.errcode(connection), running, { sql, offset });
}
