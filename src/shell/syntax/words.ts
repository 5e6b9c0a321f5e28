import { resolveEscapes } from '../../text/escapes.ts';
import { readBracedParameter } from './parameters.ts';
import type { ShellScanner } from './scanner.ts';
import type { Word, WordPart } from './tree.ts';

/** How to read text in one kind of place, such as a command's word, double quotes or a here-document. */
export interface WordContext {
  /** The characters that end it, outside any nesting. */
  readonly stops: string;
  /** Where text counts as quoted: the characters that a backslash escapes there. */
  readonly escapes?: string;
  /** Pairs of characters between which `stops` do not apply. */
  readonly nests?: string;
  /**
   * With `literal`, quotes are ordinary characters. With `kept`, single quotes stay in the text, but `stops` do not
   * apply between them.
   */
  readonly quotes?: 'literal' | 'kept';
  /** Words of a command, with extended globs and process substitution. */
  readonly isWord?: boolean;
  readonly isArithmetic?: boolean;
}

const WORD: WordContext = { stops: ' \t\n;&|()<>', isWord: true };
const DOUBLE_QUOTED: WordContext = { stops: '"', escapes: '$`"\\', quotes: 'literal' };
export const REGEX: WordContext = { stops: ' \t\n;&)<>', nests: '()' };
export const HERE_DOCUMENT: WordContext = { stops: '', escapes: '$`\\', quotes: 'literal' };
export const UNQUOTED: WordContext = { stops: '' };

export const arithmeticUpTo = (stops: string, nests = '()'): WordContext => ({
  stops,
  nests,
  escapes: '$`"\\',
  quotes: 'kept',
  isArithmetic: true,
});

const ORDINARY = /[\w.,=%^~#-]+/y;

class Parts {
  readonly list: WordPart[] = [];

  add(part: WordPart): void {
    const last = this.list.at(-1);
    if (part.type === 'text' && last?.type === 'text' && last.quoted === part.quoted) {
      this.list[this.list.length - 1] = { ...last, text: last.text + part.text };
    } else this.list.push(part);
  }

  text(text: string, quoted: boolean): void {
    this.add({ type: 'text', text, quoted });
  }
}

/** Reads a word, or nothing where an operator or the end comes first. */
export function readWord(scanner: ShellScanner, context = WORD, extglob = scanner.dialect.extglob): Word | undefined {
  const start = scanner.position;
  const marks: number[] = [];
  const parts = readParts(scanner, context, extglob, marks);
  if (scanner.position === start) return undefined;
  const braces = marks.length > 1 ? marks.map((at) => at - start) : undefined;
  return { parts, raw: scanner.source.slice(start, scanner.position), braces };
}

export function readParts(
  scanner: ShellScanner,
  context: WordContext,
  extglob = false,
  braceMarks?: number[],
): WordPart[] {
  const parts = new Parts();
  const quoted = context.escapes !== undefined;
  let nests = context.nests ?? '';
  let depth = 0;
  let conditionals = 0;
  for (let char = scanner.peek(); char !== ''; char = scanner.peek()) {
    const opensParenthesis = scanner.peek(1) === '(';
    if (context.isWord && depth === 0 && opensParenthesis && (char === '<' || char === '>')) {
      scanner.position += 2;
      parts.add({ type: 'process', direction: char, body: scanner.parseSubstitution() });
    } else if (extglob && opensParenthesis && '?*+@!'.includes(char)) {
      parts.text(scanner.take(/../y), false);
      nests = '()';
      depth++;
    } else if (depth === 0 && context.stops.includes(char) && !(char === ':' && conditionals-- > 0)) break;
    else if (char === '\\') readBackslash(scanner, context, parts);
    else if (char === '$') readDollar(scanner, context, parts);
    else if (char === '`') parts.add(readBackquotes(scanner, context));
    else if (char === '"' && context.quotes !== 'literal') parts.add(readDoubleQuotes(scanner));
    else if (char === "'" && context.quotes !== 'literal') readSingleQuotes(scanner, context, parts);
    else if (char === '[' && context.isArithmetic && readPlainSubscript(scanner, parts)) continue;
    else {
      const nesting = nests.indexOf(char);
      if (nesting >= 0) depth = Math.max(0, depth + (nesting % 2 === 0 ? 1 : -1));
      if (char === '?' && context.isArithmetic && depth === 0) conditionals++;
      const text = scanner.match(ORDINARY)?.[0] ?? char;
      for (let i = 0; braceMarks && i < text.length; i++)
        if ('{,}'.includes(text[i])) braceMarks.push(scanner.position + i);
      scanner.position += text.length;
      parts.text(text, quoted);
    }
  }
  if (depth > 0 && context.stops !== '') throw scanner.unclosed(nests[1]);
  return parts.list;
}

/** Reads from `[` to its `]` and gives the text between. */
export function readSubscript(scanner: ShellScanner): string | undefined {
  const start = scanner.position++;
  scanner.nested(() => readParts(scanner, { stops: ']', nests: '[]' }));
  if (scanner.eat(']')) return scanner.source.slice(start + 1, scanner.position - 1);
  scanner.position = start;
  return undefined;
}

/** In arithmetic, a subscript is left for the evaluator to expand, so that a key's characters stay data. */
function readPlainSubscript(scanner: ShellScanner, parts: Parts): boolean {
  const afterName = /\w/.test(scanner.peek(-1));
  const text = afterName ? scanner.take(/\[(?:[^[\]`()]|\[[^[\]`()]*\])*\]/y) : '';
  if (text) parts.text(text, true);
  return text !== '';
}

function readBackslash(scanner: ShellScanner, { escapes }: WordContext, parts: Parts): void {
  const char = scanner.take(/\\./suy).slice(1);
  if (char === '') parts.text(scanner.take(/\\/y), true);
  else if (char !== '\n') parts.text(escapes === undefined || escapes.includes(char) ? char : `\\${char}`, true);
}

function readSingleQuotes(scanner: ShellScanner, context: WordContext, parts: Parts): void {
  const end = scanner.source.indexOf("'", scanner.position + 1);
  if (end < 0 && context.stops === '') {
    parts.text(scanner.take(/'/y), true);
    return;
  }
  if (end < 0) throw scanner.unclosed("'");
  const text = scanner.source.slice(scanner.position + 1, end);
  scanner.position = end + 1;
  if (context.quotes !== 'kept') parts.text(text, true);
  else {
    const inner = readParts(scanner.fragment(`'${text}'`), { ...context, stops: '', quotes: 'literal' });
    for (const part of inner) parts.add(part);
  }
}

function readDoubleQuotes(scanner: ShellScanner): WordPart {
  const { line } = scanner;
  scanner.position++;
  const parts = readParts(scanner, DOUBLE_QUOTED);
  if (!scanner.eat('"')) throw scanner.unclosed('"', line);
  return { type: 'double', parts };
}

function readBackquotes(scanner: ShellScanner, context: WordContext): WordPart {
  const text = scanner.take(/`(?:[^`\\]|\\.)*`/sy);
  if (!text) throw scanner.unclosed('`');
  const escaped = context === DOUBLE_QUOTED ? /\\([$`\\"])/g : /\\([$`\\])/g;
  return { type: 'backquote', source: text.slice(1, -1).replace(escaped, '$1') };
}

function readDollar(scanner: ShellScanner, context: WordContext, parts: Parts): void {
  const start = scanner.position;
  scanner.take(/\$(?:\\\n)*/y);
  const char = scanner.peek();
  const quoted = context.escapes !== undefined;
  if (char === '{') parts.add(scanner.nested(() => readBracedParameter(scanner, start, quoted, readers)));
  else if (char === '(') {
    const expression = readDoubleParentheses(scanner);
    if (expression) parts.add({ type: 'arithmetic', parts: expression.parts });
    else if (scanner.eat('(')) parts.add({ type: 'command', body: scanner.parseSubstitution() });
  } else if (scanner.eat('[')) {
    parts.add({ type: 'arithmetic', parts: scanner.nested(() => readParts(scanner, arithmeticUpTo(']', '[]'))) });
    if (!scanner.eat(']')) throw scanner.unclosed(']');
  } else if (char === "'" && context.quotes !== 'literal') {
    const text = scanner.take(/'(?:[^'\\]|\\.)*'/sy);
    if (!text) throw scanner.unclosed("'");
    parts.text(resolveEscapes(text.slice(1, -1), 'ansi-c').text.split('\0', 1)[0], true);
  } else if (char !== '"' || context.quotes === 'literal') {
    const name = scanner.take(/[A-Za-z_](?:\w|\\\n(?=\w))*|[\d@*#?$!-]/y).replaceAll('\\\n', '');
    if (name) parts.add({ type: 'parameter', name });
    else parts.text('$', quoted);
  }
}

const notArithmetic = new WeakMap<ShellScanner, Set<number>>();

/** Reads `((…))`. Where the parentheses turn out to be two subshells, it reads nothing. */
export function readDoubleParentheses(scanner: ShellScanner): Word | undefined {
  const start = scanner.position;
  // Remembering a failure keeps nested attempts from doubling the work at each level.
  if (notArithmetic.get(scanner)?.has(start) || !scanner.eat('((')) return undefined;
  const parts = scanner.nested(() => readParts(scanner, arithmeticUpTo(')')));
  if (scanner.atEnd) throw scanner.unclosed(')');
  if (scanner.eat('))')) return { parts, raw: scanner.source.slice(start + 2, scanner.position - 2) };
  notArithmetic.set(scanner, (notArithmetic.get(scanner) ?? new Set<number>()).add(start));
  scanner.position = start;
  return undefined;
}

const readers = {
  subscript: readSubscript,
  arithmetic: (scanner: ShellScanner, stops: string) => readParts(scanner, arithmeticUpTo(stops)),
  operand: (scanner: ShellScanner, stops: string, quoted: boolean) =>
    readParts(scanner, quoted ? { stops, escapes: '$`"\\}', quotes: 'kept' } : { stops, isWord: true }),
};
