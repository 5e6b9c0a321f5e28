import { asSystemError } from '../../fs/errors.ts';
import { FOR_APPENDING, FOR_WRITING } from '../../kernel/open.ts';
import { decode, encode } from '../../text/codec.ts';
import { type FinishedChild, runChild } from '../system/children.ts';
import type { GuestProcess } from '../system/process.ts';
import { Database, ShellError } from './database.ts';
import { addExtensions, readFile } from './extensions.ts';
import type { Library } from './library.ts';
import { createPlanPrinter, createPrinter, type Style } from './modes.ts';
import { parameterValues } from './parameters.ts';

const BLOCK = 64 * 1024;
const STDOUT = 1;
const STDERR = 2;

/** The state of one sqlite3 command: its database, its settings and where it prints. */
export class Shell {
  readonly proc: GuestProcess;
  readonly library: Library;
  readonly style: Style = {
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
  #unwritten = '';
  #commandsLeftToRedirect = Infinity;

  constructor(proc: GuestProcess, library: Library) {
    this.proc = proc;
    this.library = library;
  }

  /** It is opened when it is first needed, so that a mistyped command makes no file. */
  async database(): Promise<Database> {
    if (!this.#database) {
      this.#database = await Database.open(this.library, this.#target.path, this.#target.readonly);
      addExtensions(this.#database);
    }
    return this.#database;
  }

  /** All that some SQL gives, as text. */
  async rows(sql: string): Promise<string[][]> {
    return (await this.database()).rows(sql);
  }

  /** Whether the files may change under it without harm. */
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

  /** Adds to what `flush` will write. A loop that prints should flush whenever `isBehind` holds. */
  print(text: string): void {
    this.#unwritten += text;
  }

  get isBehind(): boolean {
    return this.#unwritten.length >= BLOCK;
  }

  async flush(): Promise<void> {
    const text = this.#unwritten;
    this.#unwritten = '';
    if (text) await this.write(this.#output, text);
  }

  /** Writes at once, wherever the output is redirected to. */
  write(fd: number, text: string): Promise<void> {
    const { kernel, fds } = this.proc;
    return kernel.later(fds.write(fd, encode(text), { mayGather: fds.get(fd).type !== 'file' }));
  }

  async warn(line: string): Promise<void> {
    await this.flush();
    await this.write(STDERR, `${line}\n`).catch(asSystemError);
  }

  /** Sends output to a file: for so many commands, of which this is the first. */
  async redirect(path = 'stdout', { append = false, commands = Infinity } = {}): Promise<void> {
    const { kernel, fds } = this.proc;
    if (path.startsWith('|')) throw new ShellError('output to a command is not supported: use a pipeline');
    await this.flush();
    const previous = this.#output;
    const standard = [STDOUT, STDERR][['stdout', 'stderr'].indexOf(path.replace(/^\/dev\//, ''))];
    const options = append ? FOR_APPENDING : FOR_WRITING;
    this.#output = standard ?? (await kernel.later(fds.open(path === 'off' ? '/dev/null' : path, options)));
    this.#commandsLeftToRedirect = commands;
    if (previous > STDERR) await kernel.later(fds.close(previous));
  }

  async endCommand(): Promise<void> {
    await (--this.#commandsLeftToRedirect === 0 ? this.redirect() : this.flush());
  }

  async runInShell(script: string, stdout: 'pipe' | typeof STDOUT): Promise<FinishedChild> {
    const { proc } = this;
    await this.flush();
    const plan = { program: '/bin/sh', argv: ['sh', '-c', script], env: proc.env, stdio: [0, stdout, STDERR] };
    const child = await proc.kernel.later(runChild(proc, plan));
    if (this.isIdle) await proc.refreshView();
    return child;
  }

  /** The text of a file, a pipe or `|COMMAND`, without its byte order mark. */
  async readText(path: string): Promise<string> {
    const bytes = path.startsWith('|')
      ? (await this.runInShell(path.slice(1), 'pipe')).outputs[STDOUT]
      : await this.proc.kernel.later(readFile(this.proc, path)).catch((error) => void asSystemError(error));
    if (!bytes) throw new ShellError(`cannot open "${path}"`);
    return decode(bytes).replace(/^\uFEFF/, '');
  }

  async runSql(sql: string): Promise<void> {
    const { library, switches } = this;
    const database = await this.database();
    const started = performance.now();
    for await (const { names, parameters, isQueryPlan, bind, step } of database.statements(sql)) {
      if (parameters.length > 0) bind(await parameterValues(database, parameters));
      const printer = isQueryPlan
        ? createPlanPrinter()
        : createPrinter(this.style, names, (name) => library.identifier(name));
      let count = 0;
      try {
        for (let row = await step(); row; row = await step()) {
          this.print(printer.row(row, count++));
          if (this.isBehind) await this.flush();
        }
      } finally {
        this.print((count > 0 && printer.end?.()) || '');
      }
      if (count > 0) await this.flush();
    }
    const { c } = library;
    if (switches.timer) this.print(`Run Time: real ${((performance.now() - started) / 1000).toFixed(3)}\n`);
    if (switches.changes)
      this.print(`changes: ${c.changes(database.handle)}   total_changes: ${c.total_changes(database.handle)}\n`);
  }
}
