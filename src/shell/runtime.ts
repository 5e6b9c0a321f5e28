import { asSystemError } from '../fs/errors.ts';
import { settle, type Task } from '../kernel/index.ts';
import { BUILTINS } from './builtins/index.ts';
import { compileStage } from './exec/compile.ts';
import { evaluate, runSource } from './exec/script.ts';
import { captureOutput, connectProcess, type Stage, trimOutput } from './exec/subshells.ts';
import { calculateNow } from './expand/arithmetic/evaluate.ts';
import { compileFields } from './expand/fields.ts';
import { expandSubscript } from './expand/words.ts';
import type { Runtime, Shell } from './state/shell.ts';
import { Parser } from './syntax/parser.ts';
import type { Command, Word } from './syntax/tree.ts';

const substitutions = new WeakMap<Command, Stage>();

function compiled(body: Command): Stage {
  let stage = substitutions.get(body);
  if (!stage) {
    stage = compileStage(body);
    substitutions.set(body, stage);
  }
  return stage;
}

/** The file in `$(<file)`. */
function fileToRead(body: Command | undefined): Word | undefined {
  if (body?.type !== 'simple' || body.words.length + body.assignments.length > 0 || body.redirects.length !== 1)
    return undefined;
  const [{ operator, fd = 0, target }] = body.redirects;
  return operator === '<' && fd === 0 ? target : undefined;
}

function* readFile(sh: Shell, word: Word): Task<string> {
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

function capture(sh: Shell, body: Command | string): Task<string> {
  const file = fileToRead(
    typeof body !== 'string' ? body : /^\s*<[^\n(<]*$/.test(body) ? new Parser(body, sh).next() : undefined,
  );
  if (file) return readFile(sh, file);
  if (typeof body !== 'string') return captureOutput(sh, compiled(body));
  const script = { label: 'command substitution', firstLine: sh.line, endsProcess: true };
  return captureOutput(sh, { run: (child) => runSource(child, body, script) });
}

/** `<(<file)` gives the file's bytes. */
function connect(sh: Shell, body: Command, direction: '<' | '>'): string {
  const copier = fileToRead(body) && new Parser('command -p cat', sh).next();
  return connectProcess(sh, compiled(copier ? { ...copier, redirects: body.redirects } : body), direction);
}

export const RUNTIME: Runtime = {
  builtins: BUILTINS,
  calculate: calculateNow,
  expandSubscript,
  capture,
  connect,
  evaluate,
};
