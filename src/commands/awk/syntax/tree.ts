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
export interface AwkExpression {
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
  readonly args: readonly AwkExpression[];
}

export const node = (kind: AwkExpression['kind'], text: string, ...args: AwkExpression[]): AwkExpression => ({
  kind,
  text,
  args,
});

export const WHOLE_RECORD = node('field', '$', node('number', '0'));

export const NOTHING = node('string', '');

export const isAssignable = ({ kind }: AwkExpression): boolean =>
  kind === 'variable' || kind === 'field' || kind === 'element';

export interface PrintRedirection {
  /** `>`, `>>`, `|` or `|&`. */
  readonly mode: string;
  readonly target: AwkExpression;
}

export interface SwitchCase {
  /** None for `default`. */
  readonly label: AwkExpression | undefined;
  readonly body: AwkStatement;
}

export type StatementNode =
  | { kind: 'block'; body: readonly AwkStatement[] }
  | { kind: 'evaluate'; value: AwkExpression }
  | { kind: 'print' | 'printf'; args: readonly AwkExpression[]; redirection?: PrintRedirection }
  | { kind: 'if'; test: AwkExpression; body: AwkStatement; otherwise?: AwkStatement }
  | {
      kind: 'loop';
      start?: AwkStatement;
      test?: AwkExpression;
      step?: AwkStatement;
      body: AwkStatement;
      testsLast?: boolean;
    }
  | { kind: 'each'; key: AwkExpression; array: AwkExpression; body: AwkStatement }
  | { kind: 'switch'; value: AwkExpression; cases: readonly SwitchCase[] }
  | { kind: 'exit' | 'return'; value?: AwkExpression }
  | { kind: 'break' | 'continue' | 'next' | 'nextfile' };

/** `place` is how a message names its line: `cmd. line:3`. */
export type AwkStatement = Readonly<StatementNode> & { readonly place: string };

export interface AwkRule {
  readonly place: string;
  /** None, a condition, or the two ends of a range. */
  readonly patterns: readonly AwkExpression[];
  readonly body: AwkStatement;
}

export interface AwkFunction {
  readonly parameters: readonly string[];
  readonly body: AwkStatement;
}

export type SpecialPattern = 'BEGIN' | 'END' | 'BEGINFILE' | 'ENDFILE';

export interface AwkProgram {
  readonly phases: Record<SpecialPattern, AwkStatement[]>;
  readonly rules: AwkRule[];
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
