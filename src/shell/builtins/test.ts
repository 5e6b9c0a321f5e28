import { NUMBER_TESTS, testBinary, testUnary } from '../exec/tests.ts';
import type { Int } from '../expand/arithmetic/operators.ts';
import type { ShellState } from '../state/shell.ts';
import { BINARY_TESTS, UNARY_TESTS } from '../syntax/names.ts';
import { BuiltinError, defineBuiltin, parseInteger } from './define.ts';

const fault = (message: string): BuiltinError => new BuiltinError(message, 2);

function integer(text: string): Int {
  const value = parseInteger(text);
  if (value === undefined) throw fault(`${text}: integer expression expected`);
  return value;
}

function unary(sh: ShellState, operator: string, operand: string): boolean {
  const truth = testUnary(sh, operator, operand);
  if (typeof truth !== 'boolean') throw fault(`${operand}: a command substitution in a subscript needs [[ ]]`);
  return truth;
}

function binary(sh: ShellState, left: string, operator: string, right: string): boolean {
  return NUMBER_TESTS.get(operator)?.(integer(left), integer(right)) ?? testBinary(sh, left, operator, right);
}

/** POSIX fixes the meaning of up to four arguments by their count; only longer tests have a grammar. */
function evaluate(sh: ShellState, args: readonly string[]): boolean {
  const [first, second, third] = args;
  if (args.length < 2) return Boolean(first);
  if (args.length === 3 && BINARY_TESTS.has(second)) return binary(sh, first, second, third);
  if (args.length === 3 && (second === '-a' || second === '-o'))
    return second === '-a' ? first !== '' && third !== '' : first !== '' || third !== '';
  if (args.length <= 4 && first === '!') return !evaluate(sh, args.slice(1));
  if (args.length === 2) {
    if (!UNARY_TESTS.has(first)) throw fault(`${first}: unary operator expected`);
    return unary(sh, first, second);
  }
  if (args.length <= 4 && first === '(' && args.at(-1) === ')') return evaluate(sh, args.slice(1, -1));
  if (args.length === 3) throw fault(`${second}: binary operator expected`);
  return evaluateGrammar(sh, args);
}

function evaluateGrammar(sh: ShellState, args: readonly string[]): boolean {
  let at = 0;
  const eat = (token: string): boolean => args[at] === token && ++at > 0;
  function term(): boolean {
    if (at >= args.length) throw fault('argument expected');
    if (eat('!')) return !term();
    if (eat('(')) {
      const truth = either();
      if (!eat(')')) throw fault(`\`)' expected${at < args.length ? `, found ${args[at]}` : ''}`);
      return truth;
    }
    if (at + 2 < args.length && BINARY_TESTS.has(args[at + 1])) return binary(sh, args[at++], args[at++], args[at++]);
    if (at + 1 < args.length && UNARY_TESTS.has(args[at])) return unary(sh, args[at++], args[at++]);
    return args[at++] !== '';
  }
  function both(): boolean {
    let truth = term();
    while (eat('-a')) truth = term() && truth;
    return truth;
  }
  function either(): boolean {
    let truth = both();
    while (eat('-o')) truth = both() || truth;
    return truth;
  }
  const truth = either();
  if (at < args.length)
    throw fault(args[at][0] === '-' ? `syntax error: \`${args[at]}' unexpected` : 'too many arguments');
  return truth;
}

export const test = defineBuiltin({
  name: 'test',
  usage: '[expr]',
  summary: 'Test files, texts and integers.',
  run: (sh, args) => (evaluate(sh, args) ? 0 : 1),
});

export const bracket = defineBuiltin({
  name: '[',
  usage: 'arg... ]',
  summary: 'The same as test, with a closing bracket.',
  run(sh, args) {
    if (args[args.length - 1] !== ']') throw fault("missing `]'");
    return evaluate(sh, args.slice(0, -1)) ? 0 : 1;
  },
});
