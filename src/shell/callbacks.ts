import { asSystemError } from '../fs/errors.ts';
import { settle, type Task } from '../kernel/index.ts';
import { BUILTINS } from './builtins/index.ts';
import { compileStage } from './exec/compile.ts';
import { evaluate, runSource } from './exec/script.ts';
import { captureOutput, connectProcess, type Stage, trimOutput } from './exec/subshells.ts';
import { calculateNow } from './expand/arithmetic/evaluate.ts';
import { compileFields } from './expand/fields.ts';
import { expandSubscript } from './expand/words.ts';
import type { ShellCallbacks, ShellState } from './state/shell.ts';
import { ShellParser } from './syntax/parser.ts';
import type { CommandNode, Word } from './syntax/tree.ts';

const substitutions = new WeakMap<CommandNode, Stage>();

function compiled(body: CommandNode): Stage {
  let stage = substitutions.get(body);
  if (!stage) {
    stage = compileStage(body);
    substitutions.set(body, stage);
  }
  return stage;
}

/** The file in `$(<file)`. */
function fileToRead(body: CommandNode | undefined): Word | undefined {
  if (body?.type !== 'simple' || body.words.length + body.assignments.length > 0 || body.redirects.length !== 1)
    return undefined;
  const [{ operator, fd = 0, target }] = body.redirects;
  return operator === '<' && fd === 0 ? target : undefined;
}

function* readFile(sh: ShellState, word: Word): Task<string> {
  const paths = yield* settle(compileFields([word])(sh));
  let text = '';
  let fault = paths.length === 1 ? '' : `${word.raw}: ambiguous redirect`;
  try {
    const input = fault ? undefined : yield* sh.proc.open(paths[0] === '-' ? './-' : paths[0]);
    if (input) text = yield* input.readAllText();
    input?.close();
  } catch (error) {
    fault = `${paths[0]}: ${asSystemError(error).message}`;
  }
  if (fault) sh.report(fault);
  sh.status = fault ? 1 : 0;
  sh.substitutionStatus = sh.status;
  return trimOutput(sh, text);
}

function capture(sh: ShellState, body: CommandNode | string): Task<string> {
  const parseIfRedirect = (text: string): CommandNode | undefined =>
    /^\s*<[^\n(<]*$/.test(text) ? new ShellParser(text, sh).next() : undefined;
  const file = fileToRead(typeof body === 'string' ? parseIfRedirect(body) : body);
  if (file) return readFile(sh, file);
  if (typeof body !== 'string') return captureOutput(sh, compiled(body));
  const script = { label: 'command substitution', firstLine: sh.line, endsProcess: true };
  return captureOutput(sh, { run: (child) => runSource(child, body, script) });
}

/** `<(<file)` gives the file's bytes. */
function connect(sh: ShellState, body: CommandNode, direction: '<' | '>'): string {
  const copier = fileToRead(body) && new ShellParser('command -p cat', sh).next();
  return connectProcess(sh, compiled(copier ? { ...copier, redirects: body.redirects } : body), direction);
}

export const SHELL_CALLBACKS: ShellCallbacks = {
  builtins: BUILTINS,
  calculate: calculateNow,
  expandSubscript,
  capture,
  connect,
  evaluate,
};
