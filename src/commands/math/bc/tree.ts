/** A variable, or with an index an element. */
export interface BcVariable {
  readonly kind: 'variable';
  readonly name: string;
  readonly index?: BcExpression;
}

export type BcExpression =
  | BcVariable
  | { readonly kind: 'number'; readonly text: string }
  /** A whole array, as an argument. */
  | { readonly kind: 'array'; readonly name: string }
  | { readonly kind: 'call'; readonly name: string; readonly args: readonly BcExpression[] }
  /** `-`, `!`, or `(` for parentheses, which make an assignment print. */
  | { readonly kind: 'unary'; readonly operator: string; readonly operand: BcExpression }
  | { readonly kind: 'binary'; readonly operator: string; readonly left: BcExpression; readonly right: BcExpression }
  /** The operator is empty for plain `=`. */
  | { readonly kind: 'assign'; readonly operator: string; readonly target: BcVariable; readonly value: BcExpression }
  | { readonly kind: 'step'; readonly operator: string; readonly target: BcVariable; readonly givesNew: boolean };

/** An array's name ends in `[]`, and starts with `*` where it is passed by reference. */
export interface BcFunction {
  readonly kind: 'define';
  readonly name: string;
  readonly isVoid: boolean;
  readonly parameters: readonly string[];
  readonly locals: readonly string[];
  readonly body: BcStatement;
}

export type BcStatement =
  | BcFunction
  | { readonly kind: 'block'; readonly body: readonly BcStatement[] }
  | { readonly kind: 'evaluate'; readonly value: BcExpression }
  | { readonly kind: 'print'; readonly items: readonly (string | BcExpression)[] }
  | { readonly kind: 'if'; readonly test: BcExpression; readonly body: BcStatement; readonly otherwise?: BcStatement }
  | {
      readonly kind: 'loop';
      readonly start?: BcExpression;
      readonly test?: BcExpression;
      readonly step?: BcExpression;
      readonly body: BcStatement;
    }
  | { readonly kind: 'return'; readonly value?: BcExpression }
  | { readonly kind: 'break' | 'continue' | 'halt' };
