import { asSystemError } from '../../fs/errors.ts';
import { FOR_APPENDING, FOR_WRITING } from '../../kernel/open.ts';
import { ByteBuffer } from '../../text/byte-buffer.ts';
import { encode, toBytes } from '../../text/codec.ts';
import { type FinishedChild, runChild } from '../system/children.ts';
import type { GuestProcess } from '../system/process.ts';
import { Database } from './database.ts';
import { SqliteShellError } from './errors.ts';
import { addExtensions, readFile } from './extensions.ts';
import type { SqliteLibrary } from './library.ts';
import type { OutputStyle } from './modes.ts';
import { bindParameters } from './parameters.ts';
import { createPrinter, type RowPrinter } from './printers.ts';
import type { SqlStatement } from './statement.ts';

const BLOCK = 64 * 1024;
const BYTE_ORDER_MARK = [0xef, 0xbb, 0xbf];
/** A whole table goes out in pieces, so that a pipe never has to hold all of it. */
const LARGEST_WRITE = 4 * BLOCK;
const STDOUT = 1;
const STDERR = 2;

/** The state of one sqlite3 command: its database, its settings and where it prints. */
export class SqliteShell {
  readonly proc: GuestProcess;
  readonly library: SqliteLibrary;
  readonly style: OutputStyle = {
    mode: 'list',
    headers: undefined,
    columnSeparator: '|',
    rowSeparator: '\n',
    nullText: '',
    table: '"table"',
    widths: [],
    wrap: Infinity,
  };
  readonly switches = { bail: false, changes: false, echo: false, timer: false };
  #target = { path: ':memory:', readonly: false };
  #database: Database | undefined;
  #output = STDOUT;
  readonly #unwritten = new ByteBuffer();
  #commandsLeftToRedirect = Infinity;

  constructor(proc: GuestProcess, library: SqliteLibrary) {
    this.proc = proc;
    this.library = library;
  }

  /** Gives the database, and opens it on first use, so that a mistyped command creates no file. */
  async database(): Promise<Database> {
    if (!this.#database) {
      this.#database = await Database.open(this.library, this.#target.path, this.#target.readonly);
      addExtensions(this.#database);
    }
    return this.#database;
  }

  /** Runs SQL, and gives all its rows as text. */
  async rows(sql: string): Promise<string[][]> {
    return (await this.database()).rows(sql);
  }

  /** Whether no transaction is open, so that the view of the files may be refreshed. */
  get isIdle(): boolean {
    return !this.#database?.inTransaction;
  }

  async use(path: string, readonly: boolean): Promise<void> {
    await this.#database?.close();
    this.#database = undefined;
    this.#target = { path, readonly };
  }

  async close(): Promise<void> {
    await this.#database?.close();
    await this.redirect();
  }

  /** Adds to what `flush` will write. */
  print(text: string): void {
    this.#unwritten.append(encode(text));
  }

  /** Runs a statement and prints its rows, with the printer that `start` makes at the first of them. */
  async printRows(statement: SqlStatement, start: (out: ByteBuffer) => RowPrinter): Promise<void> {
    const out = this.#unwritten;
    let printer: RowPrinter | undefined;
    function printRow(): boolean {
      printer ??= start(out);
      printer.row(statement);
      return out.length < BLOCK;
    }
    try {
      while (await statement.runWhile(printRow)) await this.flush();
    } finally {
      printer?.end?.();
    }
    if (printer) await this.flush();
  }

  get hasUnwritten(): boolean {
    return this.#unwritten.length > 0;
  }

  async flush(): Promise<void> {
    const bytes = this.#unwritten.take();
    for (let start = 0; start < bytes.length; start += LARGEST_WRITE)
      await this.write(this.#output, bytes.subarray(start, start + LARGEST_WRITE));
  }

  /** Writes to a descriptor at once, past the buffer and any `.output`. */
  write(fd: number, data: string | Uint8Array): Promise<void> {
    const { kernel, fds } = this.proc;
    return kernel.later(fds.write(fd, toBytes(data), { mayGather: fds.get(fd).type !== 'file' }));
  }

  async warn(line: string): Promise<void> {
    await this.flush();
    await this.write(STDERR, `${line}\n`).catch(asSystemError);
  }

  /**
   * Sends output to a file for the next `commands` commands, counting the current one. Without a path, back to stdout.
   */
  async redirect(path = 'stdout', { append = false, commands = Infinity } = {}): Promise<void> {
    const { kernel, fds } = this.proc;
    if (path.startsWith('|')) throw new SqliteShellError('output to a command is not supported: use a pipeline');
    await this.flush();
    const previous = this.#output;
    const standard = [STDOUT, STDERR][['stdout', 'stderr'].indexOf(path.replace(/^\/dev\//, ''))];
    const options = append ? FOR_APPENDING : FOR_WRITING;
    this.#output = standard ?? (await kernel.later(fds.open(path === 'off' ? '/dev/null' : path, options)));
    this.#commandsLeftToRedirect = commands;
    if (previous > STDERR) await kernel.later(fds.close(previous));
  }

  /** Call this after each command. Gives true if the redirection ends with that command. */
  countCommand(): boolean {
    this.#commandsLeftToRedirect--;
    return this.#commandsLeftToRedirect === 0;
  }

  async runInShell(script: string, stdout: 'pipe' | typeof STDOUT): Promise<FinishedChild> {
    const { proc } = this;
    await this.flush();
    const plan = { program: '/bin/sh', argv: ['sh', '-c', script], env: proc.env, stdio: [0, stdout, STDERR] };
    const child = await proc.kernel.later(runChild(proc, plan));
    if (this.isIdle) await proc.refreshView();
    return child;
  }

  /** The content of a file, a pipe or `|COMMAND`, without its byte order mark. */
  async readSource(path: string): Promise<Uint8Array> {
    const bytes = path.startsWith('|')
      ? (await this.runInShell(path.slice(1), 'pipe')).outputs[STDOUT]
      : await this.proc.kernel.later(readFile(this.proc, path)).catch((error) => void asSystemError(error));
    if (!bytes) throw new SqliteShellError(`cannot open "${path}"`);
    return BYTE_ORDER_MARK.every((byte, at) => bytes[at] === byte) ? bytes.subarray(BYTE_ORDER_MARK.length) : bytes;
  }

  async runSql(sql: string): Promise<void> {
    const { library, switches } = this;
    const database = this.#database ?? (await this.database());
    const started = switches.timer ? performance.now() : 0;
    const identifier = (name: string): string => library.identifier(name);
    await database.forEachStatement(sql, (statement) => {
      const print = () => this.printRows(statement, (out) => createPrinter(out, this.style, statement, identifier));
      return statement.parameters.length > 0 ? bindParameters(database, statement).then(print) : print();
    });
    const { c } = library;
    if (switches.timer) this.print(`Run Time: real ${((performance.now() - started) / 1000).toFixed(3)}\n`);
    if (switches.changes)
      this.print(`changes: ${c.changes(database.handle)}   total_changes: ${c.total_changes(database.handle)}\n`);
  }
}
