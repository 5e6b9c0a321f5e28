// `[[ … ]]`, `(( … ))` and `case`.
import { andThen, type Step, settle, type Task } from '../../kernel/task.ts';
import { escapeGlob } from '../../text/glob/index.ts';
import { calculate } from '../expand/arithmetic/evaluate.ts';
import type { Int } from '../expand/arithmetic/operators.ts';
import { matchesGlob } from '../expand/locale.ts';
import { compileArithmetic, compileText, type Text } from '../expand/words.ts';
import { ArithmeticError, AssignmentError } from '../state/errors.ts';
import { type CompiledCommand, NO_JUMP, type ShellState } from '../state/shell.ts';
import { storeList } from '../state/write.ts';
import type { CommandOf, Condition, Word } from '../syntax/tree.ts';
import { enter, recover } from './status.ts';
import { NUMBER_TESTS, testBinary, testUnary } from './tests.ts';
import { trace } from './trace.ts';
import { runTrap } from './traps.ts';

/** Tells a loop that its expression had an error, as opposed to being false. */
export const EXPRESSION_FAILED = 256;

const statusOf = (truth: boolean): number => (truth ? 0 : 1);

function reportExpression(sh: ShellState, name: string, error: unknown): number {
  if (!(error instanceof ArithmeticError || error instanceof AssignmentError)) throw error;
  sh.report(error instanceof ArithmeticError ? `${name}: ${error.message}` : error.message);
  return EXPRESSION_FAILED;
}

export function compileArithmeticTest({ parts }: Word): CompiledCommand {
  const evaluate = compileArithmetic(parts);
  let text: Text | undefined;
  function* traced(sh: ShellState): Task<Int> {
    text ??= compileText(parts);
    const source = yield* settle(text(sh));
    yield* trace(sh, `(( ${source} ))`);
    return yield* settle(calculate(sh, source));
  }
  return (sh) => {
    try {
      const value = sh.options.xtrace ? traced(sh) : evaluate(sh);
      if (typeof value !== 'object') return statusOf(value !== 0);
      return recover(
        () => andThen(value, (result) => statusOf(result !== 0)),
        (error) => reportExpression(sh, '((', error),
      );
    } catch (error) {
      return reportExpression(sh, '((', error);
    }
  };
}

const matchesPattern = (sh: ShellState, text: string, pattern: string, extended: boolean): boolean =>
  matchesGlob(sh, text, pattern, { extended, ignoreCase: sh.options.nocasematch });

let regexes: typeof import('./regexes.ts') | undefined;

async function importRegexes(): Promise<NonNullable<typeof regexes>> {
  regexes = await import('./regexes.ts');
  return regexes;
}

function* matchRegex(sh: ShellState, text: string, source: string): Task<number> {
  const { loadRegex, loadRegexEngine, RegexSyntaxError } = regexes ?? (yield* sh.proc.await(importRegexes()));
  try {
    const regex = yield* loadRegex(sh.proc, source, { dialect: 'extended', ignoreCase: sh.options.nocasematch });
    if (text.length > regex.nativeLimit) yield* sh.proc.await(loadRegexEngine());
    const match = regex.exec(text);
    storeList(sh, 'BASH_REMATCH', match ? Array.from(match.groups, (group) => group ?? '') : []);
    return statusOf(match !== null);
  } catch (error) {
    if (error instanceof RegexSyntaxError) return 2;
    throw error;
  }
}

// Marks each quoted special character with a NUL. A second pass then escapes those outside brackets, and leaves those
// inside as they are, as bash does.
const markQuoted = (text: string): string => text.replace(/[\\.[()*+?{|^$]/g, '\0$&');
const escapeMarked = (source: string): string =>
  source.includes('\0')
    ? source.replace(/\0(.)|\\.|\[\^?\]?(?:\[:\w+:\]|[^\]])*\]/gs, (all, char) =>
        char ? `\\${char}` : all.replaceAll('\0', ''),
      )
    : source;

function compileBinary({ operator, left, right }: Condition & { type: 'binary' }): CompiledCommand {
  const isPattern = operator.endsWith('=');
  const leftText = compileText(left.parts);
  const rightText = compileText(right.parts, isPattern ? escapeGlob : operator === '=~' ? markQuoted : undefined);
  const compare = NUMBER_TESTS.get(operator);
  const decide = (sh: ShellState, a: string, b: string): Step<number> => {
    if (isPattern) return statusOf(matchesPattern(sh, a, b, true) === (operator !== '!='));
    if (operator === '=~') return matchRegex(sh, a, escapeMarked(b));
    if (!compare) return statusOf(testBinary(sh, a, operator, b));
    return recover(
      () => andThen(calculate(sh, a), (x) => andThen(calculate(sh, b), (y) => statusOf(compare(x, y)))),
      (error) => Math.min(reportExpression(sh, '[[', error), 1),
    );
  };
  return (sh) =>
    andThen(leftText(sh), (a) =>
      andThen(rightText(sh), (b) =>
        sh.options.xtrace
          ? andThen(trace(sh, `[[ ${a || "''"} ${operator} ${escapeMarked(b) || "''"} ]]`), () => decide(sh, a, b))
          : decide(sh, a, b),
      ),
    );
}

export function compileCondition(condition: Condition): CompiledCommand {
  switch (condition.type) {
    case 'binary':
      return compileBinary(condition);
    case 'unary': {
      const { operator } = condition;
      const operand = compileText(condition.operand.parts);
      const decide = (sh: ShellState, text: string): Step<number> => andThen(testUnary(sh, operator, text), statusOf);
      return (sh) =>
        andThen(operand(sh), (text) =>
          sh.options.xtrace
            ? andThen(trace(sh, `[[ ${operator} ${text || "''"} ]]`), () => decide(sh, text))
            : decide(sh, text),
        );
    }
    case 'group':
      return compileCondition(condition.operand);
    case 'not': {
      const operand = compileCondition(condition.operand);
      return (sh) => andThen(operand(sh), (status) => statusOf(status !== 0));
    }
    default: {
      const left = compileCondition(condition.left);
      const right = compileCondition(condition.right);
      return (sh) => andThen(left(sh), (status) => ((status === 0) === (condition.type === '&&') ? right(sh) : status));
    }
  }
}

export function compileCase(command: CommandOf<'case'>, bodies: readonly CompiledCommand[]): CompiledCommand {
  const subject = compileText(command.subject.parts);
  const clauses = command.clauses.map(({ patterns, terminator }, i) => ({
    patterns: patterns.map(({ parts }) => compileText(parts, escapeGlob)),
    body: bodies[i],
    terminator,
  }));
  return function* (sh) {
    if (enter(sh, command)) yield* runTrap(sh, 'DEBUG');
    if (sh.options.xtrace) yield* trace(sh, `case ${command.subject.raw} in`);
    const text = yield* settle(subject(sh));
    let status = 0;
    let matched = false;
    for (const { patterns, body, terminator } of clauses) {
      for (let i = 0; i < patterns.length && !matched; i++) {
        const pattern = patterns[i](sh);
        matched = matchesPattern(sh, text, typeof pattern === 'string' ? pattern : yield* pattern, sh.options.extglob);
      }
      if (!matched) continue;
      const step = body(sh);
      status = typeof step === 'number' ? step : yield* step;
      if (terminator === ';;' || sh.jump !== NO_JUMP) break;
      matched = terminator === ';&';
    }
    sh.status = status;
    return status;
  };
}
