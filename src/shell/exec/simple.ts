import { andThen, type Step, settle, type Task } from '../../kernel/task.ts';
import { type AddFields, collectFields, compilePlainFields, compileWord } from '../expand/fields.ts';
import { inOrder } from '../expand/words.ts';
import { ShellExit } from '../state/errors.ts';
import type { CompiledCommand, ShellState } from '../state/shell.ts';
import { DECLARATIONS } from '../syntax/names.ts';
import { quoteForTrace } from '../syntax/quote.ts';
import type { Assignment, CommandNode, CommandOf, Word } from '../syntax/tree.ts';
import { compileAssignment, compileBinding } from './assignments.ts';
import { findBuiltin, invoke } from './invoke.ts';
import { findRunnable } from './programs.ts';
import { compileRedirects, type Redirected } from './redirects.ts';
import { ensure, leaf } from './status.ts';
import type { Stage } from './subshells.ts';
import { trace } from './trace.ts';

type Dispatch = (sh: ShellState, argv: string[]) => Step<number>;

function compileArgument(word: Word, declares: boolean): AddFields {
  const { elements, raw } = word;
  if (!elements) return compileWord(word, declares);
  return (sh, sink) => {
    sh.arrayArguments ??= new Map();
    sh.arrayArguments.set(raw, elements);
    sink.push(raw);
  };
}

const isProgram = (sh: ShellState, name: string): boolean => !sh.functions.has(name) && !findBuiltin(sh, name);
const isPosixSpecial = (sh: ShellState, name: string): boolean =>
  sh.options.posix && findBuiltin(sh, name)?.special === true;

/**
 * Gives a function that finds the program which a simple command would run. That function gives nothing where expanding
 * the command could have a side effect or set off a trap.
 */
export function compileProgramLookUp(command: CommandNode): Stage['program'] {
  if (command.type !== 'simple' || command.assignments.length + command.redirects.length > 0) return undefined;
  const expand = compilePlainFields(command.words);
  return (sh) => {
    const argv = sh.options.xtrace || sh.traps.has('DEBUG') || sh.traps.has('ERR') ? undefined : expand(sh);
    return argv && isProgram(sh, argv[0]) ? findRunnable(sh, argv) : undefined;
  };
}

/** Runs the expanded words with the command's redirections, and traces them first under `set -x`. */
function compileInvocation(redirected: Redirected | undefined, endsProcess: (sh: ShellState) => boolean): Dispatch {
  const execute: Dispatch = (sh, argv) => {
    if (!redirected) return invoke(sh, argv, endsProcess(sh));
    const failed = (): number => {
      if (isPosixSpecial(sh, argv[0]) && !sh.interactive) throw new ShellExit(1);
      return 1;
    };
    sh.redirectedCalls++;
    return ensure(
      () => redirected(sh, () => invoke(sh, argv, endsProcess(sh)), failed, isProgram(sh, argv[0])),
      () => sh.redirectedCalls--,
    );
  };
  function* traceAndExecute(sh: ShellState, argv: string[]): Task<number> {
    yield* trace(sh, argv.map(quoteForTrace).join(' '));
    return yield* settle(execute(sh, argv));
  }
  return (sh, argv) => (sh.options.xtrace ? traceAndExecute(sh, argv) : execute(sh, argv));
}

/** Binds the `x=1` of `x=1 command` while the command runs. Before a special builtin, POSIX mode assigns it for good. */
function withBindings(
  assignments: readonly Assignment[],
  assignAll: (sh: ShellState) => Step<void>,
  run: Dispatch,
): Dispatch {
  const bindAll = inOrder<void>(assignments.map(compileBinding));
  return (sh, argv) => {
    if (isPosixSpecial(sh, argv[0]) && !sh.frame?.scope) return andThen(assignAll(sh), () => run(sh, argv));
    sh.variables.openScope();
    return ensure(
      () => andThen(bindAll(sh), () => run(sh, argv)),
      () => sh.variables.closeScope(),
    );
  };
}

/** With `isLast`, nothing follows the command in its process. */
export function compileSimple(command: CommandOf<'simple'>, isLast: boolean): CompiledCommand {
  const { words, assignments, redirects } = command;
  const endsProcess = (sh: ShellState): boolean => isLast && sh.traps.size === 0;
  const redirected = redirects.length > 0 ? compileRedirects(redirects, endsProcess) : undefined;
  const assignAll = inOrder<void>(assignments.map(compileAssignment));

  const withoutCommand: CompiledCommand = (sh) =>
    andThen(assignAll(sh), () => {
      sh.lastArgument = '';
      if (!redirected) return sh.substitutionStatus;
      return redirected(
        sh,
        () => sh.substitutionStatus,
        () => 1,
      );
    });
  if (words.length === 0) {
    return leaf(command, (sh) => {
      sh.substitutionStatus = 0;
      return withoutCommand(sh);
    });
  }

  const run = compileInvocation(redirected, endsProcess);
  const start = assignments.length > 0 ? withBindings(assignments, assignAll, run) : run;
  const last = words[words.length - 1];
  const lastArray = last.elements && last.raw.replace(/\+?=.*/s, '');
  const noteLastArgument = (sh: ShellState, argv: string[], status: number): number => {
    sh.lastArgument = lastArray ?? argv[argv.length - 1];
    return status;
  };
  const dispatch: Dispatch = (sh, argv) => {
    if (argv.length === 0) return withoutCommand(sh);
    const step = start(sh, argv);
    return typeof step === 'number'
      ? noteLastArgument(sh, argv, step)
      : andThen(step, (status) => noteLastArgument(sh, argv, status));
  };

  const declares = DECLARATIONS.has(words[0].raw);
  const expand = collectFields(words.map((word) => compileArgument(word, declares)));
  return leaf(command, (sh) => {
    sh.substitutionStatus = 0;
    const argv = expand(sh);
    return Array.isArray(argv) ? dispatch(sh, argv) : andThen(argv, (fields) => dispatch(sh, fields));
  });
}
