import { LimitError, type Process } from '../../../kernel/index.ts';
import { type AwkToken, type ProgramSource, parseLiteral, syntaxError, tokenize, unescapeString } from './lexer.ts';
import { ARITIES, type AwkExpression, isAssignable, NOTHING, node, WHOLE_RECORD } from './tree.ts';

const ASSIGNMENTS = ['=', '+=', '-=', '*=', '/=', '%=', '^='];
const COMPARISONS = ['<', '<=', '==', '!=', '>=', '>'];
const OPERAND_STARTS = ['name', 'call', 'builtin', 'number', 'string', 'regex', '$', '(', '!', '++', '--', '@'];

/** The expression half of the parser: one method for each level of precedence, loosest first. */
export class ExpressionParser {
  protected readonly proc: Process;
  /** Among print's arguments, a bare `>` or `|` starts a redirection. */
  protected inPrint = false;
  readonly #source: ProgramSource;
  readonly #tokens: AwkToken[];
  readonly #bytes: boolean;
  #index = 0;
  #depth = 0;

  constructor(proc: Process, source: ProgramSource, bytes: boolean) {
    this.proc = proc;
    this.#source = source;
    this.#tokens = tokenize(proc.name, source);
    this.#bytes = bytes;
  }

  protected get token(): AwkToken {
    return this.#tokens[this.#index];
  }

  protected get place(): string {
    return `${this.#source.name}:${this.token.line}`;
  }

  protected kindAhead(distance: number): string | undefined {
    return this.#tokens[this.#index + distance]?.kind;
  }

  protected sees(...kinds: string[]): boolean {
    return kinds.includes(this.token.kind);
  }

  protected take(...kinds: string[]): AwkToken | undefined {
    return this.sees(...kinds) ? this.#tokens[this.#index++] : undefined;
  }

  protected expect(...kinds: string[]): AwkToken {
    return this.take(...kinds) ?? this.fail();
  }

  protected fail(message = this.sees('\n', 'end') ? 'unexpected newline or end of string' : 'syntax error'): never {
    throw syntaxError(this.proc.name, this.#source, this.token, message);
  }

  protected nested<Result>(parse: () => Result): Result {
    if (++this.#depth > this.proc.limits.syntaxDepth) throw new LimitError(this.proc.limits, 'syntaxDepth');
    const result = parse();
    this.#depth--;
    return result;
  }

  protected expressions(): AwkExpression[] {
    const items = [this.expression()];
    while (this.take(',')) items.push(this.expression());
    return items;
  }

  protected expression(): AwkExpression {
    return this.nested(() => {
      const test = this.#chain('logical', ['||'], () => this.#chain('logical', ['&&'], () => this.#membership()));
      if (!this.take('?')) return test;
      const chosen = this.expression();
      this.expect(':');
      return node('conditional', '?', test, chosen, this.expression());
    });
  }

  #chain(kind: AwkExpression['kind'], operators: string[], operand: () => AwkExpression): AwkExpression {
    let left = operand();
    for (let token = this.take(...operators); token; token = this.take(...operators)) {
      left = node(kind, token.kind, left, operand());
    }
    return left;
  }

  #membership(): AwkExpression {
    let left = this.#chain('match', ['~', '!~'], () => this.#comparison());
    while (this.take('in')) {
      left = node('in', 'in', this.variable(), left);
      const operator = this.#takeComparison();
      if (operator) left = node('compare', operator, left, this.#piped());
    }
    return left;
  }

  #takeComparison(): string | undefined {
    return this.inPrint && this.sees('>') ? undefined : this.take(...COMPARISONS)?.kind;
  }

  #comparison(): AwkExpression {
    const left = this.#piped();
    const operator = this.#takeComparison();
    return operator ? node('compare', operator, left, this.#piped()) : left;
  }

  #piped(): AwkExpression {
    let left = this.concatenation();
    while (!this.inPrint && this.sees('|', '|&') && this.kindAhead(1) === 'getline') {
      const mode = this.expect('|', '|&').kind;
      this.expect('getline');
      left = node('getline', mode, left, this.#getlineTarget());
    }
    return left;
  }

  protected concatenation(): AwkExpression {
    const parts = [this.#sum()];
    while (this.sees(...OPERAND_STARTS)) parts.push(this.#sum());
    return parts.length === 1 ? parts[0] : node('concat', '', ...parts);
  }

  #sum(): AwkExpression {
    return this.#chain('arithmetic', ['+', '-'], () => this.#chain('arithmetic', ['*', '/', '%'], () => this.#unary()));
  }

  #unary(): AwkExpression {
    const sign = this.take('!', '-', '+');
    if (sign) return this.nested(() => node('unary', sign.kind, this.#unary()));
    const base = this.#update();
    return this.take('^') ? this.nested(() => node('arithmetic', '^', base, this.#unary())) : base;
  }

  /** An assignment takes all that follows, wherever its target stands: `a && b = c` assigns to `b`. */
  #update(): AwkExpression {
    if (this.sees('++', '--')) return this.#prefixed();
    const operand = this.primary();
    if (!isAssignable(operand)) return operand;
    const operator = this.take('++', '--', ...ASSIGNMENTS)?.kind;
    if (!operator) return operand;
    return operator.endsWith('=')
      ? node('assign', operator, operand, this.expression())
      : node('postfix', operator, operand);
  }

  #prefixed(): AwkExpression {
    const { kind } = this.expect('++', '--');
    if (!this.sees('name', '$')) this.fail();
    return node('prefix', kind, this.primary());
  }

  protected primary(): AwkExpression {
    if (this.sees('name')) return this.variable();
    const { kind, text } = this.expect('number', 'string', 'regex', '$', '(', 'call', 'builtin', '@', 'getline');
    switch (kind) {
      case 'number':
        return node('number', String(parseLiteral(text)));
      case 'string': {
        const warn = (char: string): void =>
          this.proc.warn(`${this.place}: warning: escape sequence \`\\${char}' treated as plain \`${char}'`);
        return node('string', unescapeString(text.slice(1, -1), !this.#bytes, warn));
      }
      case 'regex':
        return node('regex', text.slice(1, -1).replaceAll('\\\n', ''));
      case '$':
        return this.nested(() => node('field', '$', this.#fieldIndex()));
      case '(': {
        const items = this.#enclosed(')');
        if (items.length === 0) this.fail();
        if (items.length > 1 && this.take('in')) return node('in', 'in', this.variable(), ...items);
        if (items.length > 1 && !this.inPrint) this.fail();
        return node('list', '', ...items);
      }
      case 'call':
        return node('call', text, ...this.#arguments());
      case 'builtin':
        return this.#builtin(text);
      case '@':
        if (this.sees('regex')) return node('typedRegex', this.primary().text);
        return node('indirectCall', '@', node('variable', this.expect('call').text), ...this.#arguments());
      default: {
        const target = this.#getlineTarget();
        return this.take('<') ? node('getline', '<', this.#sum(), target) : node('getline', '', NOTHING, target);
      }
    }
  }

  /** A name, with any subscripts. */
  protected variable(): AwkExpression {
    let result = node('variable', this.expect('name').text);
    while (this.take('[')) {
      if (this.sees(']')) this.fail();
      result = node('element', result.text, result, ...this.#enclosed(']'));
    }
    return result;
  }

  #fieldIndex(): AwkExpression {
    const sign = this.take('!', '-', '+');
    if (sign) return this.nested(() => node('unary', sign.kind, this.#fieldIndex()));
    return this.sees('++', '--') ? this.#prefixed() : this.primary();
  }

  #getlineTarget(): AwkExpression {
    return this.sees('name', '$') ? this.primary() : WHOLE_RECORD;
  }

  #enclosed(closer: string): AwkExpression[] {
    const { inPrint } = this;
    this.inPrint = false;
    const items = this.sees(closer) ? [] : this.expressions();
    this.inPrint = inPrint;
    this.expect(closer);
    return items;
  }

  #arguments(): AwkExpression[] {
    this.expect('(');
    return this.#enclosed(')');
  }

  #builtin(name: string): AwkExpression {
    const args = name === 'length' && !this.sees('(') ? [] : this.#arguments();
    const [least, most] = ARITIES.get(name) as [number, number];
    if (args.length < least || args.length > most) {
      this.#index--;
      this.fail(`${args.length} is invalid as number of arguments for ${name}`);
    }
    return node('builtin', name, ...args);
  }
}
