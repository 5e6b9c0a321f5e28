import { call, LimitError, type Step, settle, type Task } from '../../kernel/index.ts';
import { ShellError } from '../state/errors.ts';
import { Positionals } from '../state/positionals.ts';
import { getText } from '../state/read.ts';
import { NO_JUMP, RETURN, type ShellFunction, type ShellState, withEntry } from '../state/shell.ts';
import { TRACED } from '../state/variables.ts';
import { runInside } from './failures.ts';
import { isInherited, runTrap } from './traps.ts';

/**
 * Function calls nest on JavaScript's stack, which is fastest. Every eighth level moves to the scheduler's stack, so
 * that deep recursion cannot overflow.
 */
const CALLS_PER_STACK = 8;

export function checkDepth(sh: ShellState): void {
  if (sh.depth >= sh.proc.limits.callDepth) throw new LimitError(sh.proc.limits, 'callDepth');
}

export function callFunction(sh: ShellState, definition: ShellFunction, argv: readonly string[]): Step<number> {
  checkDepth(sh);
  if (sh.variables.get('FUNCNEST')) checkFunctionNesting(sh, argv[0]);
  const { args, frame, loopDepth, optionsToRestore, line } = sh;
  let size = 0;
  for (const arg of argv) size += arg.length + 8;
  sh.proc.reserve(size);
  sh.variables.openScope();
  sh.args = new Positionals(argv, 1);
  sh.frame = {
    name: argv[0],
    source: definition.source,
    calledFromLine: line,
    caller: frame,
    scope: sh.variables.depth,
    args: sh.args,
  };
  sh.loopDepth = 0;
  sh.optionsToRestore = undefined;
  sh.depth++;
  const leave = (): void => {
    sh.proc.reserve(-size);
    sh.variables.closeScope();
    if (sh.jump === RETURN) sh.jump = NO_JUMP;
    sh.options = sh.optionsToRestore ?? sh.options;
    sh.args = args;
    sh.frame = frame;
    sh.loopDepth = loopDepth;
    sh.optionsToRestore = optionsToRestore;
    sh.depth--;
  };
  return runInside(
    sh,
    () => {
      if (sh.traps.size > 0 || sh.depth % CALLS_PER_STACK === 0 || sh.proc.due())
        return call(runWithTraps(sh, definition));
      const step = definition.run(sh);
      return typeof step === 'number' && sh.traps.size === 0 ? step : finishBody(sh, step);
    },
    leave,
  );
}

function* finishBody(sh: ShellState, body: Step<number>): Task<number> {
  const status = typeof body === 'number' ? body : yield* body;
  if (sh.traps.has('RETURN')) yield* runTrap(sh, 'RETURN');
  return status;
}

/**
 * Runs a function without the ERR, DEBUG and RETURN traps that it does not inherit. Afterwards each is restored, unless
 * the function set its own.
 */
function* runWithTraps(sh: ShellState, definition: ShellFunction): Task<number> {
  const keeps = (name: string): boolean => isInherited(sh, name) || (name !== 'ERR' && (definition.flags & TRACED) > 0);
  const hidden = [...sh.traps].filter(([name]) => ['ERR', 'DEBUG', 'RETURN'].includes(name) && !keeps(name));
  for (const [name] of hidden) sh.traps = withEntry(sh.traps, name);
  try {
    yield;
    sh.line = definition.body.line;
    yield* runTrap(sh, 'DEBUG');
    return yield* finishBody(sh, yield* settle(definition.run(sh)));
  } finally {
    for (const [name, action] of hidden) if (!sh.traps.has(name)) sh.traps = withEntry(sh.traps, name, action);
  }
}

function checkFunctionNesting(sh: ShellState, name: string): void {
  const limit = Number(getText(sh, 'FUNCNEST'));
  if (limit > 0 && sh.depth >= limit)
    throw new ShellError(`${name}: maximum function nesting level exceeded (${limit})`);
}
