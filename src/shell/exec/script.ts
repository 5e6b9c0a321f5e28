// Running source text: one line's commands are parsed and run before the next line is looked at.

import { call, settle, type Task } from '../../kernel/index.ts';
import { encode } from '../../text/codec.ts';
import { FailureExit, ShellExit } from '../state/errors.ts';
import { Positionals } from '../state/positionals.ts';
import { NO_JUMP, RETURN, type ShellState } from '../state/shell.ts';
import { isIncomplete, textAfterFirstCommand } from '../syntax/fragments.ts';
import { ShellParser } from '../syntax/parser.ts';
import { ParseError } from '../syntax/scanner.ts';
import type { CommandNode } from '../syntax/tree.ts';
import { compileCommand } from './compile.ts';
import { isFatal, isScriptError, runInside } from './failures.ts';
import { checkDepth } from './functions.ts';
import { closeSubstitutions } from './status.ts';
import { runTrap } from './traps.ts';

export interface ScriptSettings {
  /** Names the text in syntax errors: `-c`, `eval`, or nothing for a file. */
  readonly label: string;
  readonly firstLine?: number;
  /** The process ends with the text, so its last command may take the process over. */
  readonly endsProcess?: boolean;
  /** A syntax error ends the shell, and not only this text. */
  readonly exitsOnSyntaxError?: boolean;
}

export function* runSource(sh: ShellState, source: string, script: ScriptSettings): Task<number> {
  const parser = new ShellParser(source, sh, script.firstLine);
  let status = 0;
  while (sh.jump === NO_JUMP) {
    let command: CommandNode | undefined;
    const start = parser.position;
    try {
      command = parser.next();
    } catch (error) {
      if (!(error instanceof ParseError)) throw error;
      sh.report(error.message, script.label, error.line);
      if (error.excerpt !== undefined && !sh.interactive) sh.report(`\`${error.excerpt}'`, script.label, error.line);
      if (script.exitsOnSyntaxError) throw new ShellExit(2);
      sh.status = 2;
      return 2;
    }
    if (sh.options.verbose) sh.proc.printError(parser.source.slice(start, parser.position).replace(/[^\n]$/, '$&\n'));
    if (!command) break;
    if (parser.unterminated) {
      const { line, delimiter } = parser.unterminated;
      sh.report(
        `warning: here-document at line ${line} delimited by end-of-file (wanted \`${delimiter}')`,
        '',
        parser.line - (source.endsWith('\n') ? 1 : 0),
      );
    }
    if (!sh.options.noexec || sh.interactive)
      status = yield* runLine(sh, command, script.endsProcess === true && parser.finished);
    if (sh.proc.due()) yield;
  }
  return status;
}

function* runLine(sh: ShellState, command: CommandNode, isLast: boolean): Task<number> {
  const { tested, loopDepth } = sh;
  const substitutions = sh.substitutionFds.length;
  try {
    const step = compileCommand(command, isLast ? 'last' : 'inner')(sh);
    return typeof step === 'number' ? step : yield* step;
  } catch (error) {
    // As in bash, an error inside a subshell ends the whole subshell, even within `eval` or `source`.
    if (!isScriptError(error) || isFatal(sh, error) || sh.subshellDepth > 0) throw error;
    sh.reportOnce(error);
    if (sh.options.errexit && tested === 0) throw new FailureExit(1, 0);
    sh.status = 1;
    return 1;
  } finally {
    sh.tested = tested;
    sh.loopDepth = loopDepth;
    closeSubstitutions(sh, substitutions);
  }
}

/** Runs text inside a running command, as `eval` and traps do. */
export function* evaluate(sh: ShellState, source: string, label: string, firstLine = sh.line): Task<number> {
  checkDepth(sh);
  const tracesDeeper = label === 'exit trap' ? 0 : 1;
  sh.depth++;
  sh.traceDepth += tracesDeeper;
  try {
    return yield* call(runSource(sh, source, { label, firstLine }));
  } finally {
    sh.depth--;
    sh.traceDepth -= tracesDeeper;
  }
}

/** Runs a file's text as `source` does. */
export function* sourceText(sh: ShellState, path: string, text: string, args: readonly string[]): Task<number> {
  const outer = { frame: sh.frame, args: sh.args, line: sh.line };
  const given = new Positionals(args);
  sh.frame = {
    name: 'source',
    source: path,
    calledFromLine: sh.line,
    caller: sh.frame,
    scope: sh.frame?.scope ?? 0,
    args: given,
  };

  if (args.length > 0) sh.args = given;
  const leave = (): void => {
    if (sh.jump === RETURN) sh.jump = NO_JUMP;
    // Restore the caller's arguments, unless the file replaced them with `set --` outside any function.
    if (args.length > 0 && (sh.args === given || sh.frame?.scope)) sh.args = outer.args;
    sh.frame = outer.frame;
    sh.line = outer.line;
  };
  const status = yield* settle(runInside(sh, () => evaluate(sh, text, '', 1), leave));
  yield* runTrap(sh, 'RETURN');
  return status;
}

/**
 * Reads the next complete command from standard input, or gives an empty text at its end. What follows stays unread,
 * because the command may read it.
 */
function* readCommands(sh: ShellState): Task<string> {
  const { stdin } = sh.proc;
  let source = (yield* stdin.readLine()) ?? '';
  while (isIncomplete(source, sh)) {
    // Read all that is available and give back what is not needed, so that a long command is not parsed again for each
    // of its lines.
    const more = yield* stdin.readLineBlock();
    if (more === null) return source;
    const surplus = textAfterFirstCommand(source + more, sh);
    source += more.slice(0, more.length - surplus.length);
    stdin.unread(encode(surplus));
  }
  return source;
}

export function* runStandardInput(sh: ShellState): Task<number> {
  let firstLine = 1;
  for (let source = yield* readCommands(sh); source !== ''; source = yield* readCommands(sh)) {
    yield* runSource(sh, source, { label: '', firstLine, exitsOnSyntaxError: !sh.interactive });
    firstLine += source.split('\n').length - 1;
  }
  return sh.status;
}
