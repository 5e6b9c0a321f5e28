/** A variable, or with an index an element. */
export interface Target {
  readonly kind: 'variable';
  readonly name: string;
  readonly index?: Expression;
}

export type Expression =
  | Target
  | { readonly kind: 'number'; readonly text: string }
  /** A whole array, as an argument. */
  | { readonly kind: 'array'; readonly name: string }
  | { readonly kind: 'call'; readonly name: string; readonly args: readonly Expression[] }
  /** `-`, `!`, or `(` for parentheses, which make an assignment print. */
  | { readonly kind: 'unary'; readonly operator: string; readonly operand: Expression }
  | { readonly kind: 'binary'; readonly operator: string; readonly left: Expression; readonly right: Expression }
  /** The operator is empty for plain `=`. */
  | { readonly kind: 'assign'; readonly operator: string; readonly target: Target; readonly value: Expression }
  | { readonly kind: 'step'; readonly operator: string; readonly target: Target; readonly givesNew: boolean };

/** An array's name ends in `[]`, and starts with `*` where it is passed by reference. */
export interface Definition {
  readonly kind: 'define';
  readonly name: string;
  readonly isVoid: boolean;
  readonly parameters: readonly string[];
  readonly locals: readonly string[];
  readonly body: Statement;
}

export type Statement =
  | Definition
  | { readonly kind: 'block'; readonly body: readonly Statement[] }
  | { readonly kind: 'evaluate'; readonly value: Expression }
  | { readonly kind: 'print'; readonly items: readonly (string | Expression)[] }
  | { readonly kind: 'if'; readonly test: Expression; readonly body: Statement; readonly otherwise?: Statement }
  | {
      readonly kind: 'loop';
      readonly start?: Expression;
      readonly test?: Expression;
      readonly step?: Expression;
      readonly body: Statement;
    }
  | { readonly kind: 'return'; readonly value?: Expression }
  | { readonly kind: 'break' | 'continue' | 'halt' };
