import { andThen, settle, type Task } from '../../kernel/task.ts';
import { compileFields } from '../expand/fields.ts';
import { assignTo } from '../expand/locate.ts';
import { AssignmentError } from '../state/errors.ts';
import { getText, isReference } from '../state/read.ts';
import { BREAK, type CompiledCommand, NO_JUMP, RETURN, type ShellState } from '../state/shell.ts';

import { store } from '../state/write.ts';
import { isName } from '../syntax/names.ts';
import type { CommandOf, Word } from '../syntax/tree.ts';
import { compileArithmeticTest, EXPRESSION_FAILED } from './conditions.ts';
import { enter } from './status.ts';
import { trace } from './trace.ts';
import { runTrap } from './traps.ts';

/** Handles a pending `break` or `continue` for this loop, and gives `true` if the loop must end. */
function endsLoop(sh: ShellState): boolean {
  if (sh.jump === RETURN || --sh.jumpLoops > 0) return true;
  const breaks = sh.jump === BREAK;
  sh.jump = NO_JUMP;
  return breaks;
}

/**
 * Runs `body` while `test` gives 0. If `test` gives `EXPRESSION_FAILED`, the loop fails. It does not restore
 * `sh.loopDepth` after an error: the code that catches the error must.
 */
function* repeat(sh: ShellState, test: CompiledCommand, body: CompiledCommand): Task<number> {
  let status = 0;
  sh.loopDepth++;
  for (let turn = 0; ; turn++) {
    // Looking at the clock right after the first turn finds a slow body early.
    if (sh.proc.due(turn === 1 ? 32 : 1)) yield;
    const testing = test(sh);
    const verdict = typeof testing === 'number' ? testing : yield* testing;
    if (sh.jump !== NO_JUMP) {
      status = sh.status;
      if (endsLoop(sh)) break;
      continue;
    }
    if (verdict === EXPRESSION_FAILED) status = 1;
    if (verdict !== 0) break;
    const running = body(sh);
    status = typeof running === 'number' ? running : yield* running;
    if (sh.jump !== NO_JUMP && endsLoop(sh)) break;
  }
  sh.loopDepth--;
  sh.status = status;
  return status;
}

export function compileWhile(type: 'while' | 'until', test: CompiledCommand, body: CompiledCommand): CompiledCommand {
  const goesOn: CompiledCommand =
    type === 'while' ? test : (sh) => andThen(test(sh), (status) => (status === 0 ? 1 : 0));
  return (sh) => repeat(sh, goesOn, body);
}

export function compileCount(command: CommandOf<'count'>, body: CompiledCommand): CompiledCommand {
  const { line } = command;
  const [start, test, advance] = command.clauses.map((clause: Word): CompiledCommand => {
    const run = clause.raw.trim() === '' ? () => 0 : compileArithmeticTest(clause);
    return (sh) => (enter(sh, command, line) ? andThen(runTrap(sh, 'DEBUG'), () => run(sh)) : run(sh));
  });
  return (sh) => {
    let prepare = start;
    const proceed = (status: number): ReturnType<CompiledCommand> => {
      prepare = advance;
      return status === EXPRESSION_FAILED ? status : test(sh);
    };
    return repeat(sh, () => andThen(prepare(sh), proceed), body);
  };
}

function setLoopVariable(sh: ShellState, name: string, value: string): number {
  try {
    // A nameref is pointed at each word in turn.
    if (isReference(sh, name)) store(sh, name, undefined, value);
    else assignTo(sh, name, value);
    return 0;
  } catch (error) {
    if (!(error instanceof AssignmentError)) throw error;
    sh.report(error.message);
    return EXPRESSION_FAILED;
  }
}

export function compileFor(command: CommandOf<'for' | 'select'>, body: CompiledCommand): CompiledCommand {
  const { type, name, words, line } = command;
  const expand = compileFields(words);
  function* announce(sh: ShellState): Task {
    if (sh.options.xtrace) yield* trace(sh, `${type} ${name} in ${words.map(({ raw }) => raw).join(' ')}`);
    yield* runTrap(sh, 'DEBUG');
  }
  return function* (sh) {
    enter(sh, command);
    if (!isName(name)) {
      sh.report(`\`${name}': not a valid identifier`);
      sh.status = 1;
      return 1;
    }
    const items = yield* settle(expand(sh));
    let index = 0;
    const takeNext = (): number => setLoopVariable(sh, name, items[index++]);
    const next: CompiledCommand = () => {
      if (index === items.length) return 1;
      return enter(sh, command, line) || sh.options.xtrace ? andThen(announce(sh), takeNext) : takeNext();
    };
    return yield* repeat(
      sh,
      type === 'for' || items.length === 0 ? next : () => choose(sh, name, items, index++ === 0),
      body,
    );
  };
}

/** One turn of `select`. */
function* choose(sh: ShellState, name: string, items: readonly string[], isFirst: boolean): Task<number> {
  const { formatMenu } = yield* sh.proc.await(import('./menu.ts'));
  const menu = formatMenu(items, Number(getText(sh, 'COLUMNS')) || 80);
  for (let showsMenu = isFirst || getText(sh, 'REPLY') === ''; ; showsMenu = true) {
    sh.proc.printError((showsMenu ? menu : '') + (getText(sh, 'PS3') ?? '#? '));
    const line = yield* sh.proc.stdin.readLine();
    if (!line?.endsWith('\n')) {
      sh.proc.stdout.print('\n');
      sh.proc.flush();
      return EXPRESSION_FAILED;
    }
    store(sh, 'REPLY', undefined, line.slice(0, -1));
    if (line !== '\n') return setLoopVariable(sh, name, (/^\s*\d+\s*$/.test(line) && items[Number(line) - 1]) || '');
  }
}
