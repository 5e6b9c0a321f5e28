// Splits input into SQL and dot-commands, runs them and reports their errors.
import { SystemError } from '../../fs/errors.ts';
import { decode, encode } from '../../text/codec.ts';
import { exit, statusOf } from '../libc/program.ts';
import { ShellError, SqlError } from './database.ts';
import { runDotCommand } from './dot-commands.ts';
import type { Shell } from './shell.ts';

const MAX_NESTING = 25;
const [CONTEXT_BEFORE, CONTEXT_WIDTH] = [50, 78];
const ONLY_COMMENTS = /^(\s|--[^\n]*(\n|$)|\/\*([^*]|\*(?!\/))*\*\/)*$/;

/** Ctrl-C at the prompt: what was typed of a statement is dropped. */
export const INTERRUPTED = Symbol('interrupted');

type Line = string | typeof INTERRUPTED | undefined;

/** Gives the next line, or nothing at the end. `continues` says that a statement is unfinished. */
export type LineSource = (continues: boolean) => Promise<Line> | Line;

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
export async function runCommand(shell: Shell, command: string, depth = 0, line?: number): Promise<number> {
  const isSql = !command.startsWith('.');
  async function read(path: string): Promise<number> {
    if (depth >= MAX_NESTING) throw new ShellError(`input is nested more than ${MAX_NESTING} deep`);
    const lines = (await shell.readText(path)).split('\n').values();
    return runScript(shell, () => lines.next().value, depth + 1);
  }
  try {
    if (shell.switches.echo) shell.print(`${command}\n`);
    const status = isSql ? await shell.runSql(command) : await runDotCommand(shell, command, read);
    await shell.flush();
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
    else if (error instanceof ShellError) await shell.warn(`Error: ${error.message}`);
    else throw error;
    return 1;
  } finally {
    await shell.endCommand();
  }
}

export async function runScript(shell: Shell, nextLine: LineSource, depth = 0): Promise<number> {
  let status = 0;
  let sql = '';
  let firstLine = 0;
  async function run(command: string): Promise<void> {
    sql = '';
    if ((await runCommand(shell, command, depth, firstLine)) !== 0) status = shell.switches.bail ? exit(1) : 1;
  }
  async function runLines(): Promise<number> {
    for (let number = 1; ; number++) {
      const next = await nextLine(sql !== '');
      if (next === undefined) break;
      if (next === INTERRUPTED) {
        sql = '';
        continue;
      }
      const line = next.replace(/\r$/, '');
      if (sql === '' && line.startsWith('.')) await run(line);
      else if (sql !== '' || !line.startsWith('#')) {
        if (sql === '') firstLine = number;
        sql = sql === '' ? line.trimStart() : `${sql}\n${line}`;
        if (/^[-/]/.test(sql) && ONLY_COMMENTS.test(sql)) sql = '';
        else if (line.includes(';') && shell.library.isComplete(sql)) await run(sql);
      }
    }
    if (sql !== '') await run(sql);
    return 0;
  }
  // `.quit` ends only this script, and does not hide the errors before it.
  const exitStatus = await statusOf(runLines);
  return exitStatus === 0 ? status : exit(exitStatus);
}
