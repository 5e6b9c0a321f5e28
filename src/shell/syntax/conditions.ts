import { BINARY_TESTS, UNARY_TESTS } from './names.ts';
import type { ShellScanner } from './scanner.ts';
import type { Condition, Word } from './tree.ts';
import { REGEX, readWord } from './words.ts';

/** Parses what follows `[[`, with the closing `]]`. */
export function parseCondition(scanner: ShellScanner): Condition {
  const condition = parseChain(scanner, '||');
  if (!scanner.eatToken(']]')) throw scanner.error('syntax error in conditional expression');
  return condition;
}

function parseChain(scanner: ShellScanner, type: '&&' | '||'): Condition {
  const left = type === '||' ? parseChain(scanner, '&&') : parseTerm(scanner);
  scanner.skipNewlines();
  return scanner.eatToken(type) ? { type, left, right: scanner.nested(() => parseChain(scanner, type)) } : left;
}

function parseTerm(scanner: ShellScanner): Condition {
  scanner.skipNewlines();
  if (scanner.eatToken('(')) {
    const operand = scanner.nested(() => parseChain(scanner, '||'));
    if (!scanner.eatToken(')')) throw scanner.error(`unexpected token \`${scanner.token()}', expected \`)'`);
    return { type: 'group', operand };
  }
  if (!(scanner.dialect.extglob && scanner.sees('!(')) && scanner.eatToken('!'))
    return { type: 'not', operand: scanner.nested(() => parseTerm(scanner)) };

  const left = readOperand(scanner, 'in conditional command');
  if (UNARY_TESTS.has(left.raw)) {
    return { type: 'unary', operator: left.raw, operand: readOperand(scanner, 'to conditional unary operator') };
  }
  const operator = scanner.token();
  if ([']]', '&&', '||', ')'].includes(operator)) return { type: 'unary', operator: '-n', operand: left };
  if (!BINARY_TESTS.has(operator) && operator !== '=~') throw scanner.error('conditional binary operator expected');
  scanner.position += operator.length;
  return { type: 'binary', operator, left, right: readOperand(scanner, 'to conditional binary operator', operator) };
}

function readOperand(scanner: ShellScanner, place: string, operator = ''): Word {
  const token = scanner.token();
  const extglob = scanner.dialect.extglob || operator.endsWith('=');
  const word =
    token !== ']]' && (operator === '=~' ? readWord(scanner, REGEX, false) : readWord(scanner, undefined, extglob));
  if (!word) throw scanner.error(`unexpected argument \`${token === '\n' ? 'newline' : token}' ${place}`);
  return word;
}
