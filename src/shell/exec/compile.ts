// Commands compiled to closures.
import { andThen, type Step, type Task } from '../../kernel/task.ts';
import { ShellExit } from '../state/errors.ts';
import { type CompiledCommand, NO_JUMP, type ShellState } from '../state/shell.ts';
import { EXPORTED, READONLY } from '../state/variables.ts';
import type { CommandNode, CommandOf } from '../syntax/tree.ts';
import { compileArithmeticTest, compileCase, compileCondition } from './conditions.ts';
import { compileCount, compileFor, compileWhile } from './loops.ts';
import { compileBackground, compileCoprocess, compilePipeline } from './pipelines.ts';
import { compileRedirects } from './redirects.ts';
import { compileProgramLookUp, compileSimple } from './simple.ts';
import { closeSubstitutions, conclude, ensure, enter, leaf, markNegated, tested } from './status.ts';
import { runSubshell, type Stage } from './subshells.ts';
import { compileTimed } from './timing.ts';

/**
 * Whether more commands follow in the same process (`inner`), none do (`last`), or the command is a subshell's only one
 * (`whole`).
 */
export type CommandPosition = 'inner' | 'last' | 'whole';

export function compileCommand(command: CommandNode, position: CommandPosition = 'inner'): CompiledCommand {
  if (command.type === 'simple') return compileSimple(command, position !== 'inner');
  const run = compileShape(command, position);
  if (command.redirects.length === 0) return run;
  const redirected = compileRedirects(command.redirects, () => position === 'whole');
  return (sh) => {
    const substitutions = sh.substitutionFds.length;
    sh.line = command.line;
    return ensure(
      () => redirected(sh, run, () => conclude(sh, command, 1)),
      () => closeSubstitutions(sh, substitutions),
    );
  };
}

/** Compiles on first use, so that a branch or function that never runs costs nothing. */
export function lazily(command: CommandNode, position?: CommandPosition): CompiledCommand {
  let run: CompiledCommand | undefined;
  return (sh) => {
    run ??= compileCommand(command, position);
    return run(sh);
  };
}

const setStatus = (sh: ShellState, status: number): number => {
  sh.status = status;
  return status;
};

export const compileStage = (command: CommandNode): Stage => ({
  run: compileCommand(command, 'whole'),
  program: compileProgramLookUp(command),
});

const stagesOf = (command: CommandNode): Stage[] =>
  (command.type === 'pipeline' ? command.commands : [command]).map(compileStage);

function compileShape(command: Exclude<CommandNode, { type: 'simple' }>, position: CommandPosition): CompiledCommand {
  const atEnd = (index: number, all: readonly unknown[]): CommandPosition =>
    position !== 'inner' && index === all.length - 1 ? 'last' : 'inner';
  switch (command.type) {
    case 'list':
      return sequence(command.commands.map((one, i, all) => compileCommand(one, atEnd(i, all))));
    case 'chain':
      return sequence(
        command.commands.map((one, i, all): CompiledCommand => {
          const run = i < all.length - 1 ? tested(compileCommand(one)) : compileCommand(one, atEnd(i, all));
          const needsSuccess = command.operators[i - 1] === '&&';
          return i === 0 ? run : (sh) => ((sh.status === 0) === needsSuccess ? run(sh) : sh.status);
        }),
      );
    case 'group':
      return compileCommand(command.body);
    case 'not': {
      markNegated(command.body);
      const body = compileCommand(command.body);
      const testedBody = tested(body);
      // As in bash, `!` suspends `set -e` inside the command only if the option was on before the command started.
      return (sh) =>
        andThen((sh.options.errexit ? testedBody : body)(sh), (status) =>
          sh.jump === NO_JUMP ? setStatus(sh, status === 0 ? 1 : 0) : status,
        );
    }
    case 'subshell': {
      const body = compileCommand(command.body, 'whole');
      if (position === 'whole') return body;
      return (sh) => {
        enter(sh, command);
        return andThen(runSubshell(sh, body), (status) => conclude(sh, command, status));
      };
    }
    case 'pipeline':
      return compilePipeline(command, stagesOf(command), () =>
        compileCommand(command.commands[command.commands.length - 1]),
      );
    case 'background':
      return compileBackground(command, stagesOf(command.body));
    case 'coproc':
      return compileCoprocess(command, compileCommand(command.body, 'whole'));
    case 'time':
      return compileTimed(command.portable, compileCommand(command.body));
    case 'if':
      return compileIf(command);
    case 'while':
    case 'until':
      return compileWhile(command.type, tested(compileCommand(command.test)), compileCommand(command.body));
    case 'for':
    case 'select':
      return compileFor(command, compileCommand(command.body));
    case 'count':
      return compileCount(command, compileCommand(command.body));
    case 'case':
      return compileCase(
        command,
        command.clauses.map(({ body }) => lazily(body)),
      );
    case 'arithmetic': {
      const test = compileArithmeticTest(command.expression);
      return leaf(command, (sh) => andThen(test(sh), Math.sign));
    }
    case 'condition':
      return leaf(command, compileCondition(command.condition));
    case 'function':
      return compileDefinition(command);
  }
}

function sequence(runs: readonly CompiledCommand[]): CompiledCommand {
  function* resume(sh: ShellState, pending: Task<number>, next: number): Task<number> {
    let status = yield* pending;
    for (let i = next; i < runs.length && sh.jump === NO_JUMP; i++) {
      const step = runs[i](sh);
      status = typeof step === 'number' ? step : yield* step;
    }
    return status;
  }
  return (sh) => {
    let step: Step<number> = 0;
    for (let i = 0; i < runs.length && sh.jump === NO_JUMP; i++) {
      step = runs[i](sh);
      if (typeof step !== 'number') return i === runs.length - 1 ? step : resume(sh, step, i + 1);
    }
    return step;
  };
}

function compileIf({ branches, otherwise }: CommandOf<'if'>): CompiledCommand {
  const tests = branches.map(({ test }) => tested(compileCommand(test)));
  const bodies = branches.map(({ body }) => lazily(body));
  const fallback: CompiledCommand = otherwise ? lazily(otherwise) : (sh) => setStatus(sh, 0);
  /** Runs a branch if its test has succeeded. Gives nothing if the next test must be tried. */
  function take(sh: ShellState, index: number, status: number): Step<number> | undefined {
    if (sh.jump !== NO_JUMP) return status;
    return status === 0 ? bodies[index](sh) : undefined;
  }
  function tryFrom(sh: ShellState, first: number): Step<number> {
    for (let i = first; i < tests.length; i++) {
      const step = tests[i](sh);
      const taken =
        typeof step === 'number'
          ? take(sh, i, step)
          : andThen(step, (status) => take(sh, i, status) ?? tryFrom(sh, i + 1));
      if (taken !== undefined) return taken;
    }
    return fallback(sh);
  }
  return (sh) => tryFrom(sh, 0);
}

function whyUndefinable(sh: ShellState, name: string, flags: number): string | undefined {
  if (/[$`'"\\]/.test(name)) return `\`${name}': not a valid identifier`;
  if (sh.options.posix && sh.callbacks.builtins.get(name)?.special) return `\`${name}': is a special builtin`;
  return flags & READONLY ? `${name}: readonly function` : undefined;
}

function compileDefinition(command: CommandOf<'function'>): CompiledCommand {
  const { name, body, line, length } = command;
  const run = lazily(body);
  return (sh) => {
    const flags = sh.functions.get(name)?.flags ?? 0;
    const fault = whyUndefinable(sh, name, flags);
    if (fault) {
      sh.report(fault, '', line);
      if (sh.options.posix && !sh.interactive) throw new ShellExit(2);
      return conclude(sh, command, 1);
    }
    const source = sh.frame?.source ?? (sh.mode === 'c' ? 'environment' : 'main');
    sh.setFunction(name, {
      body,
      run,
      source,
      line,
      length,
      flags: flags | (sh.options.allexport ? EXPORTED : 0),
    });
    return setStatus(sh, 0);
  };
}
