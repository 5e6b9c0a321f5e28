// Splits input into SQL and dot-commands, runs them and reports their errors.
import { SystemError } from '../../fs/errors.ts';
import { decode, encode } from '../../text/codec.ts';
import { exit, statusOf } from '../libc/program.ts';
import { runDotCommand } from './dot-commands.ts';
import { SqlError, SqliteShellError } from './errors.ts';
import { PendingSql } from './pending-sql.ts';
import type { SqliteShell } from './shell.ts';

const MAX_NESTING = 25;
const [CONTEXT_BEFORE, CONTEXT_WIDTH] = [50, 78];

/** Ctrl-C at the prompt: what was typed of a statement is dropped. */
export const INTERRUPTED = Symbol('interrupted');

export type InputLine = string | typeof INTERRUPTED | undefined;

/** Gives the next line, or nothing at the end. `continues` says that a statement is unfinished. */
export type ReadInputLine = (continues: boolean) => Promise<InputLine> | InputLine;

function describe({ message, code, place: { sql, offset } }: SqlError): string {
  const text = code > 1 ? `${message} (${code})` : message;
  if (offset < 0) return text;
  const column = decode(encode(sql).subarray(0, offset)).length;
  const start = Math.max(0, column - CONTEXT_BEFORE);
  const indent = column - start;
  const pointer = indent < 25 ? `${' '.repeat(indent)}^--- error here` : `${' '.repeat(indent - 14)}error here ---^`;
  return `${text}\n  ${sql.slice(start, start + CONTEXT_WIDTH).replace(/\s/g, ' ')}\n  ${pointer}`;
}

/** Runs SQL or a dot-command, and gives its status. `line` is where it starts in a script. */
export async function runCommand(shell: SqliteShell, command: string, depth = 0, line?: number): Promise<number> {
  const isSql = !command.startsWith('.');
  async function read(path: string): Promise<number> {
    if (depth >= MAX_NESTING) throw new SqliteShellError(`input is nested more than ${MAX_NESTING} deep`);
    const lines = decode(await shell.readSource(path))
      .split('\n')
      .values();
    return runScript(shell, () => lines.next().value, depth + 1);
  }
  try {
    if (shell.switches.echo) shell.print(`${command}\n`);
    const status = isSql ? await shell.runSql(command) : await runDotCommand(shell, command, read);
    if (shell.hasUnwritten) await shell.flush();
    return status ?? 0;
  } catch (error) {
    if (error instanceof SqlError && isSql) {
      const [phase, kind] = error.running ? ['stepping', 'Runtime'] : ['in prepare', 'Parse'];
      await shell.warn(
        `${line === undefined ? `Error: ${phase},` : `${kind} error near line ${line}:`} ${describe(error)}`,
      );
      return error.code;
    }
    if (error instanceof SystemError)
      await shell.warn(`Error: ${error.path ? `cannot open "${error.path}": ` : ''}${error.message}`);
    else if (error instanceof SqliteShellError) await shell.warn(`Error: ${error.message}`);
    else throw error;
    return 1;
  } finally {
    if (shell.countCommand()) await shell.redirect();
    else if (shell.hasUnwritten) await shell.flush();
  }
}

/** Runs lines of SQL and dot-commands. Gives 1 if any of them failed. `depth` counts the `.read`s that led here. */
export async function runScript(shell: SqliteShell, nextLine: ReadInputLine, depth = 0): Promise<number> {
  const sql = new PendingSql();
  const isComplete = (text: string): boolean => shell.library.isComplete(text);
  let status = 0;
  let firstLine = 0;
  async function run(command: string): Promise<void> {
    if ((await runCommand(shell, command, depth, firstLine)) === 0) return;
    if (shell.switches.bail) exit(1);
    status = 1;
  }
  async function runLines(): Promise<number> {
    for (let number = 1; ; number++) {
      const next = await nextLine(!sql.isEmpty);
      if (next === undefined) break;
      if (next === INTERRUPTED) {
        sql.take();
        continue;
      }
      const line = next.endsWith('\r') ? next.slice(0, -1) : next;
      if (sql.isEmpty && line.startsWith('.')) await run(line);
      else if (!(sql.isEmpty && line.startsWith('#'))) {
        if (sql.isEmpty) firstLine = number;
        sql.add(line);
        if (sql.isWhole(isComplete)) await run(sql.take());
      }
    }
    if (!sql.isEmpty) await run(sql.take());
    return 0;
  }
  // `.quit` ends only this script, and does not hide the errors before it.
  const exitStatus = await statusOf(runLines);
  return exitStatus === 0 ? status : exit(exitStatus);
}
