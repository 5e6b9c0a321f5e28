import type { ShellScanner } from './scanner.ts';
import type { Operation, Parameter, WordPart } from './tree.ts';

/** How to read what stands inside `${…}`. Words hold parameters and parameters hold words, so these are passed in. */
interface Readers {
  subscript(scanner: ShellScanner): string | undefined;
  arithmetic(scanner: ShellScanner, stops: string): WordPart[];
  operand(scanner: ShellScanner, stops: string, quoted: boolean): WordPart[];
}

const NAME = /[A-Za-z_]\w*|\d+|[@*#?!-]|\$(?![({])/y;

/** Reads from the brace of a `${…}` whose dollar sign is at `start`. */
export function readBracedParameter(scanner: ShellScanner, start: number, quoted: boolean, read: Readers): WordPart {
  const { line } = scanner;
  scanner.position++;
  const parameter = readParameter(scanner, quoted, read);
  if (parameter && scanner.eat('}')) return parameter;
  read.operand(scanner, '}', quoted);
  if (!scanner.eat('}')) throw scanner.unclosed('}', line);
  return { type: 'bad', raw: scanner.source.slice(start, scanner.position) };
}

function readParameter(scanner: ShellScanner, quoted: boolean, read: Readers): Parameter | undefined {
  const isLength = scanner.take(/#(?=\w|[@*#?$!-]\})/y) !== '';
  const indirect = !isLength && scanner.take(/!(?=[\w@*#?])/y) !== '';
  const name = scanner.take(NAME);
  if (!name) return undefined;
  const isVariable = /^[A-Za-z_]/.test(name);
  const subscript = isVariable && scanner.sees('[') ? read.subscript(scanner) : undefined;
  if (subscript === '') return undefined;
  const base = { type: 'parameter', name, subscript } as const;
  if (isLength) return { ...base, operation: { kind: 'length' } };
  if (indirect && (subscript === '@' || subscript === '*') && scanner.sees('}'))
    return { ...base, operation: { kind: 'keys' } };
  const all = indirect && isVariable && subscript === undefined ? scanner.take(/[@*](?=\})/y) : '';
  if (all) return { ...base, operation: { kind: 'names', star: all === '*' } };
  if (scanner.sees('}')) return { ...base, indirect };
  const operation = readOperation(scanner, quoted, read);
  return operation && { ...base, indirect, operation };
}

function readOperation(scanner: ShellScanner, quoted: boolean, read: Readers): Operation | undefined {
  const operator = scanner.take(/:?[-=?+]|##?|%%?|\^\^?|,,?|~~?|\/\/?|:(?!\})|@[QEPAKakuUL](?=\})/y);
  if (!operator) return undefined;
  if (operator[0] === '@') return { kind: 'transform', letter: operator[1] };
  if (operator === ':') {
    const offset = read.arithmetic(scanner, ':}');
    return { kind: 'slice', offset, length: scanner.eat(':') ? read.arithmetic(scanner, '}') : undefined };
  }
  if (operator[0] === '/') {
    const all = operator === '//';
    const slash: WordPart[] = all && scanner.eat('/') ? [{ type: 'text', text: '/', quoted: true }] : [];
    const pattern = [...slash, ...read.operand(scanner, '/}', false)];
    return { kind: 'replace', all, pattern, replacement: scanner.eat('/') ? read.operand(scanner, '}', false) : [] };
  }
  if ('#%'.includes(operator[0])) return { kind: 'trim', operator, pattern: read.operand(scanner, '}', false) };
  if ('^,~'.includes(operator[0])) return { kind: 'case', operator, pattern: read.operand(scanner, '}', false) };
  const word = read.operand(scanner, '}', quoted);
  return { kind: 'default', operator: operator.slice(-1), orEmpty: operator[0] === ':', word };
}
