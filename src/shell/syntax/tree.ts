// The syntax tree. Words keep their source text, which `declare -f`, `jobs` and brace expansion need.

export interface Word {
  readonly parts: readonly WordPart[];
  readonly raw: string;
  /** The offsets in `raw` of unquoted `{`, `,` and `}`. */
  readonly braces?: readonly number[];
  /** For an argument such as `a=(1 2)` to `declare`; the parts then hold only `a=`. */
  readonly elements?: readonly ArrayElement[];
}

export type WordPart =
  | { readonly type: 'text'; readonly text: string; readonly quoted: boolean }
  | { readonly type: 'double'; readonly parts: readonly WordPart[] }
  | Parameter
  | { readonly type: 'command'; readonly body: CommandNode }
  /** bash parses what is in backquotes only when it runs it. */
  | { readonly type: 'backquote'; readonly source: string }
  | { readonly type: 'process'; readonly direction: '<' | '>'; readonly body: CommandNode }
  | { readonly type: 'arithmetic'; readonly parts: readonly WordPart[] }
  /** A `${…}` that makes no sense, which is an error only when it is expanded. */
  | { readonly type: 'bad'; readonly raw: string };

export interface Parameter {
  readonly type: 'parameter';
  readonly name: string;
  /** Source text: only the variable's type can tell whether it is arithmetic or a key. */
  readonly subscript?: string;
  readonly indirect?: boolean;
  readonly operation?: Operation;
}

export type Operation =
  | { readonly kind: 'length' }
  /** `${!a[@]}` */
  | { readonly kind: 'keys' }
  /** `${!prefix*}` */
  | { readonly kind: 'names'; readonly star: boolean }
  | {
      readonly kind: 'default';
      readonly operator: string;
      readonly orEmpty: boolean;
      readonly word: readonly WordPart[];
    }
  | { readonly kind: 'trim'; readonly operator: string; readonly pattern: readonly WordPart[] }
  | { readonly kind: 'case'; readonly operator: string; readonly pattern: readonly WordPart[] }
  | {
      readonly kind: 'replace';
      readonly all: boolean;
      readonly pattern: readonly WordPart[];
      readonly replacement: readonly WordPart[];
    }
  | { readonly kind: 'slice'; readonly offset: readonly WordPart[]; readonly length?: readonly WordPart[] }
  | { readonly kind: 'transform'; readonly letter: string };

export interface ArrayElement {
  readonly subscript?: string;
  readonly append?: boolean;
  readonly value: Word;
  readonly raw: string;
}

export interface Assignment extends ArrayElement {
  readonly name: string;
}

export interface HereDocument {
  readonly delimiter: string;
  readonly quoted: boolean;
  /** Filled in when the parser reaches the end of the line. */
  body: string;
}

export interface Redirect {
  readonly operator: string;
  readonly fd?: number;
  /** The variable in `{name}>file`. */
  readonly variable?: string;
  readonly target: Word;
  readonly document?: HereDocument;
}

export type Condition =
  | { readonly type: '&&' | '||'; readonly left: Condition; readonly right: Condition }
  | { readonly type: 'not' | 'group'; readonly operand: Condition }
  | { readonly type: 'unary'; readonly operator: string; readonly operand: Word }
  | { readonly type: 'binary'; readonly operator: string; readonly left: Word; readonly right: Word };

export interface CaseClause {
  readonly patterns: readonly Word[];
  readonly body: CommandNode;
  readonly terminator: string;
}

export type CommandShape =
  | { readonly type: 'simple'; readonly assignments: readonly Assignment[]; readonly words: readonly Word[] }
  | { readonly type: 'list'; readonly commands: readonly CommandNode[] }
  | { readonly type: 'not' | 'group' | 'subshell'; readonly body: CommandNode }
  | { readonly type: 'background'; readonly body: CommandNode }
  | { readonly type: 'chain'; readonly commands: readonly CommandNode[]; readonly operators: readonly string[] }
  | { readonly type: 'pipeline'; readonly commands: readonly CommandNode[] }
  | { readonly type: 'time'; readonly portable: boolean; readonly body: CommandNode }
  | { readonly type: 'if'; readonly branches: readonly IfBranch[]; readonly otherwise?: CommandNode }
  | { readonly type: 'while' | 'until'; readonly test: CommandNode; readonly body: CommandNode }
  | {
      readonly type: 'for' | 'select';
      readonly name: string;
      readonly words: readonly Word[];
      readonly body: CommandNode;
    }
  | { readonly type: 'count'; readonly clauses: readonly Word[]; readonly body: CommandNode }
  | { readonly type: 'case'; readonly subject: Word; readonly clauses: readonly CaseClause[] }
  | { readonly type: 'arithmetic'; readonly expression: Word }
  | { readonly type: 'condition'; readonly condition: Condition }
  | { readonly type: 'function'; readonly name: string; readonly body: CommandNode; readonly length: number }
  | { readonly type: 'coproc'; readonly name: string; readonly body: CommandNode };

export interface IfBranch {
  readonly test: CommandNode;
  readonly body: CommandNode;
}

export type CommandNode = CommandShape & { readonly line: number; readonly redirects: readonly Redirect[] };
export type CommandOf<Type extends CommandNode['type']> = CommandNode & { readonly type: Type };
