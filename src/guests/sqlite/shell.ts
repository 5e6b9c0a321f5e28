import { SystemError } from '../../fs/errors.ts';
import { FOR_APPENDING, FOR_WRITING } from '../../kernel/open.ts';
import type { OpenFile } from '../../kernel/open-file.ts';
import { decode, encode } from '../../text/codec.ts';
import type { Descriptors } from '../libc/descriptors.ts';
import type { Child, ChildResult } from '../protocol.ts';
import type { Session } from '../worker/session.ts';
import { Database, ShellError } from './database.ts';
import { addExtensions } from './extensions.ts';
import type { Library } from './library.ts';
import { createPlanPrinter, createPrinter, type Style } from './modes.ts';
import { parameterValues } from './parameters.ts';

const BLOCK = 16 * 1024;

/** The state of one sqlite3 command: its database, its settings and where it prints. */
export class Shell {
  readonly session: Session<unknown>;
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
  readonly #fds: Descriptors;
  #target = { path: ':memory:', readonly: false };
  #database: Database | undefined;
  #output: OpenFile;
  #commandsLeftToRedirect = Infinity;

  constructor(session: Session<unknown>, library: Library, fds: Descriptors) {
    this.session = session;
    this.library = library;
    this.#fds = fds;
    this.#output = fds.get(1).retain();
  }

  /** It is opened when it is first needed, so that a mistyped command makes no file. */
  get database(): Database {
    if (!this.#database) {
      this.#database = new Database(this.library, this.#target.path, this.#target.readonly);
      addExtensions(this.#database, this.session.fs);
    }
    return this.#database;
  }

  /** Whether the files may change under it without harm. */
  get isIdle(): boolean {
    return !this.#database?.inTransaction;
  }

  use(path: string, readonly: boolean): void {
    this.#database?.close();
    this.#database = undefined;
    this.#target = { path, readonly };
  }

  close(): void {
    this.#database?.close();
    this.#output.release();
  }

  print(text: string): void {
    if (text) this.#output.write(encode(text));
  }

  warn(line: string): void {
    this.session.write(2, `${line}\n`);
  }

  /** Sends output to a file: for so many commands, of which this is the first. */
  redirect(path = 'stdout', { append = false, commands = Infinity } = {}): void {
    if (path.startsWith('|')) throw new ShellError('output to a command is not supported: use a pipeline');
    const named = path === 'stdout' || path === 'stderr' ? `/dev/${path}` : path === 'off' ? '/dev/null' : path;
    const file = this.#fds.open(this.session.fs, named, append ? FOR_APPENDING : FOR_WRITING);
    if (!file) throw new SystemError('ENXIO', path);
    file.retain();
    this.#output.release();
    this.#output = file;
    this.#commandsLeftToRedirect = commands;
  }

  endCommand(): void {
    if (--this.#commandsLeftToRedirect === 0) this.redirect();
  }

  async runInShell(script: string, stdout: Child['outputs'][number]): Promise<ChildResult> {
    const { session } = this;
    const argv = ['/bin/sh', '-c', script];
    const { fs, env } = session;
    const result = await session.ask('run', { argv, cwd: fs.getcwd(), umask: fs.umask, env, outputs: [stdout, 2] });
    if ('error' in result) throw new SystemError(result.error, argv[0]);
    return result;
  }

  /** The text of a file, a pipe or `|COMMAND`, without its byte order mark. */
  async readText(path: string): Promise<string> {
    return decode(await this.#readBytes(path)).replace(/^\uFEFF/, '');
  }

  async #readBytes(path: string): Promise<Uint8Array> {
    const { session } = this;
    if (path.startsWith('|')) return (await this.runInShell(path.slice(1), 'first')).first;
    const isStdin = path === '/dev/stdin';
    if (isStdin) await session.fillStdin(true);
    const content = isStdin ? session.readStdin() : await session.ask('read', path);
    if (!content || 'error' in content) throw new ShellError(`cannot open "${path}"`);
    return content;
  }

  async runSql(sql: string): Promise<void> {
    const { database, library, session, switches } = this;
    const started = performance.now();
    for (const { names, parameters, isQueryPlan, bind, step } of database.statements(sql)) {
      bind(parameterValues(database, parameters));
      const printer = isQueryPlan
        ? createPlanPrinter()
        : createPrinter(this.style, names, (name) => library.identifier(name));
      let text = '';
      let count = 0;
      try {
        for (let row = step(); row; row = step()) {
          text += printer.row(row, count++);
          if (text.length < BLOCK) continue;
          this.print(text);
          text = '';
          if (session.congested) await session.ask('room', null);
        }
      } finally {
        this.print(text + ((count > 0 && printer.end?.()) || ''));
      }
    }
    const { c } = library;
    if (switches.timer) this.print(`Run Time: real ${((performance.now() - started) / 1000).toFixed(3)}\n`);
    if (switches.changes)
      this.print(`changes: ${c.changes(database.handle)}   total_changes: ${c.total_changes(database.handle)}\n`);
  }
}
