/**
 * What `text` and `args` hold for each kind:
 * - `number`, `string`, `regex`, `typedRegex`, `variable`: the value or name, and no arguments;
 * - `field`: the index; `element` and `in`: the array, then the subscripts;
 * - `assign`, `prefix`, `postfix`: the operator, and the target first;
 * - `unary`, `arithmetic`, `compare`, `match`, `logical`, `conditional`, `concat`: the operator and its operands;
 * - `list`: what stood in parentheses;
 * - `call` and `builtin`: the name and arguments; `indirectCall` has the name as its first argument;
 * - `getline`: the redirection (none, `<`, `|` or `|&`), its source, then the target.
 */
export interface Expression {
  readonly kind:
    | 'number'
    | 'string'
    | 'regex'
    | 'typedRegex'
    | 'variable'
    | 'field'
    | 'element'
    | 'in'
    | 'assign'
    | 'prefix'
    | 'postfix'
    | 'unary'
    | 'arithmetic'
    | 'compare'
    | 'match'
    | 'logical'
    | 'conditional'
    | 'concat'
    | 'list'
    | 'call'
    | 'indirectCall'
    | 'builtin'
    | 'getline';
  readonly text: string;
  readonly args: readonly Expression[];
}

export const node = (kind: Expression['kind'], text: string, ...args: Expression[]): Expression => ({
  kind,
  text,
  args,
});

export const WHOLE_RECORD = node('field', '$', node('number', '0'));

export const NOTHING = node('string', '');

export const isAssignable = ({ kind }: Expression): boolean =>
  kind === 'variable' || kind === 'field' || kind === 'element';

export interface Redirection {
  /** `>`, `>>`, `|` or `|&`. */
  readonly mode: string;
  readonly target: Expression;
}

export interface Case {
  /** None for `default`. */
  readonly label: Expression | undefined;
  readonly body: Statement;
}

export type Action =
  | { kind: 'block'; body: readonly Statement[] }
  | { kind: 'evaluate'; value: Expression }
  | { kind: 'print' | 'printf'; args: readonly Expression[]; redirection?: Redirection }
  | { kind: 'if'; test: Expression; body: Statement; otherwise?: Statement }
  | { kind: 'loop'; start?: Statement; test?: Expression; step?: Statement; body: Statement; testsLast?: boolean }
  | { kind: 'each'; key: Expression; array: Expression; body: Statement }
  | { kind: 'switch'; value: Expression; cases: readonly Case[] }
  | { kind: 'exit' | 'return'; value?: Expression }
  | { kind: 'break' | 'continue' | 'next' | 'nextfile' };

/** `place` is how a message names its line: `cmd. line:3`. */
export type Statement = Readonly<Action> & { readonly place: string };

export interface Rule {
  readonly place: string;
  /** None, a condition, or the two ends of a range. */
  readonly patterns: readonly Expression[];
  readonly body: Statement;
}

export interface AwkFunction {
  readonly parameters: readonly string[];
  readonly body: Statement;
}

export type Phase = 'BEGIN' | 'END' | 'BEGINFILE' | 'ENDFILE';

export interface Program {
  readonly phases: Record<Phase, Statement[]>;
  readonly rules: Rule[];
  readonly functions: Map<string, AwkFunction>;
}

/** The least and most arguments of each built-in function. */
export const ARITIES = new Map<string, readonly [number, number]>(
  Object.entries({
    '0-0': 'rand systime',
    '0-1': 'length srand fflush',
    '0-3': 'strftime',
    '1-1': 'sin cos exp log sqrt int tolower toupper system strtonum compl isarray typeof',
    '1-2': 'close mktime',
    '1-3': 'asort asorti',
    '1-Infinity': 'sprintf',
    '2-2': 'atan2 index lshift rshift',
    '2-3': 'substr sub gsub match',
    '2-4': 'split patsplit',
    '2-Infinity': 'and or xor',
    '3-4': 'gensub',
  }).flatMap(([range, names]) =>
    names.split(' ').map((name) => [name, range.split('-').map(Number) as [number, number]]),
  ),
);
