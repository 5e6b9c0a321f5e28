import { CommandError } from '../../../kernel/index.ts';
import { takeCharacterEscape } from '../../../text/regex/escapes.ts';
import { ARITIES } from './tree.ts';

/** One `-f` file, or text from the command line. */
export interface ProgramSource {
  readonly name: string;
  readonly text: string;
}

export interface AwkToken {
  /**
   * `name`, `call` (a name right before `(`), `builtin`, `number`, `string`, `regex` or `end`.
   * An operator, a keyword and a newline are their own kind.
   */
  readonly kind: string;
  readonly text: string;
  readonly at: number;
  readonly line: number;
}

const KEYWORDS = new Set(
  `BEGIN END BEGINFILE ENDFILE function func if else while do for in switch case default
   break continue next nextfile exit return delete getline print printf`.split(/\s+/),
);

/** After these a slash divides. */
const OPERAND_ENDS = new Set(['name', 'builtin', 'number', 'string', 'regex', ')', ']', '++', '--']);
/** After the parentheses of these a statement starts. */
const HEADS = new Set(['if', 'while', 'for']);
/** After these a line may break. */
const CONTINUES = new Set([',', '{', '&&', '||', '?', ':', 'do', 'else', '\n']);

const BLANKS = /(?:[ \t\r]+|\\\r?\n)*(?:#[^\n]*)?/y;
const WORD = /[A-Za-z_]\w*/y;
const NUMBER = /0[xX][\da-fA-F]+|(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?/y;
const OPERATOR = /\*\*=?|\+\+|--|&&|\|[|&]?|>>|!~|[-+*/%^!<>=]=?|[~?:$,;@(){}[\]\n]/y;
const STRING = /"(?:[^"\\\n]|\\\r?.)*"/sy;
const REGEX = /\/(?:[^/\\\n[]|\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\\n])*\])*\//sy;

/** Reads a number as awk's source and `strtonum` do: `0x1f` is hexadecimal and `017` is octal. */
export const parseLiteral = (text: string): number =>
  /^0[0-7]+$/.test(text) ? Number.parseInt(text, 8) : Number(text);

/** Turns the escapes of a string constant, or of `-v name=value`, into characters. */
export function unescapeString(text: string, joins: boolean, onUnknown?: (char: string) => void): string {
  let result = '';
  let at = 0;
  for (let slash = text.indexOf('\\'); slash >= 0 && slash < text.length - 1; slash = text.indexOf('\\', at)) {
    const escaped = takeCharacterEscape(text, slash + 1, 'awk', joins);
    const char = text[slash + 1];
    if (!escaped && !'\\"\n'.includes(char)) onUnknown?.(char);
    result += text.slice(at, slash) + (escaped?.text ?? (char === '\n' ? '' : char));
    at = escaped?.end ?? slash + 2;
  }
  return result + text.slice(at);
}

/** Shows the line, and a caret under the fault. */
export function syntaxError(
  program: string,
  source: ProgramSource,
  { at, line }: AwkToken,
  message: string,
): CommandError {
  const { name, text } = source;
  const start = at === 0 ? 0 : text.lastIndexOf('\n', at - 1) + 1;
  const indent = text.slice(start, at).replace(/[^\t]/g, ' ');
  const shown = text.slice(start).split('\n', 1)[0];
  return new CommandError(`${name}:${line}: ${shown}\n${program}: ${name}:${line}: ${indent}^ ${message}`, 1);
}

export function tokenize(program: string, source: ProgramSource): AwkToken[] {
  const { text } = source;
  const tokens: AwkToken[] = [];
  let at = 0;
  let line = 1;
  let previous = '\n';
  /** What came before each open parenthesis. */
  const openers: string[] = [];

  const take = (pattern: RegExp): string | undefined => {
    pattern.lastIndex = at;
    const found = pattern.exec(text)?.[0];
    at += found?.length ?? 0;
    if (found?.includes('\n')) line += found.split('\n').length - 1;
    return found;
  };

  function kindOfNext(): string | undefined {
    if (text[at] === '"') return take(STRING) && 'string';
    if (text[at] === '/' && !OPERAND_ENDS.has(previous)) return take(REGEX) && 'regex';
    const word = take(WORD);
    if (!word) return take(NUMBER) ? 'number' : take(OPERATOR)?.replace('**', '^');
    if (KEYWORDS.has(word)) return word;
    if (ARITIES.has(word)) return 'builtin';
    return text[at] === '(' ? 'call' : 'name';
  }

  for (take(BLANKS); at < text.length; take(BLANKS)) {
    const start = { at, line };
    const kind = kindOfNext();
    const token = { kind: kind ?? '', text: text.slice(start.at, at), ...start };
    if (kind === undefined) {
      const unterminated = { '"': 'unterminated string', '/': 'unterminated regexp' }[text[at]];
      throw syntaxError(program, source, token, unterminated ?? `invalid char '${text[at]}' in expression`);
    }
    if (kind === '\n' && CONTINUES.has(previous)) continue;
    tokens.push(token);
    if (kind === '(') openers.push(previous);
    previous = kind === ')' && HEADS.has(openers.pop() ?? '') ? ';' : kind;
  }
  tokens.push({ kind: 'end', text: '', at, line });
  return tokens;
}
