import { CommandError } from '../../kernel/index.ts';

export type YqExpression =
  | { kind: 'literal'; value: unknown; source?: string }
  | { kind: 'text'; parts: YqExpression[] }
  | { kind: 'variable'; name: string }
  | { kind: 'index'; of: YqExpression; key?: YqExpression; optional: boolean }
  | { kind: 'slice'; of: YqExpression; from?: YqExpression; to?: YqExpression }
  | { kind: 'array'; body?: YqExpression }
  | { kind: 'object'; entries: [YqExpression, YqExpression][] }
  | { kind: 'call'; name: string; args: YqExpression[] }
  | { kind: 'binary'; operator: string; left: YqExpression; right: YqExpression };

/** yq's own order, which is not jq's: a comma binds less than a pipe, and equals group from the right. */
const PRECEDENCE: [RegExp, number][] = [
  [/,/y, 10],
  [/(or|and)\b/y, 20],
  [/\|=|[-+]=|\*=[+d?n]*(?![a-z])|[=!<>]=|[=<>]|as\b/y, 40],
  [/\|/y, 30],
  [/ireduce\b/y, 35],
  [/\/\/|\*(?:[+d?n]+(?![a-z]))?|[-+/%]/y, 42],
];
/** An object's entry ends at a comma. */
const IN_OBJECT = 15;
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r', '"': '"', '\\': '\\' };
const NAME = /[^\s;}{:[\],|.()=!?"]+/y;

const literal = (value: unknown, source?: string): YqExpression => ({ kind: 'literal', value, source });
const named = (name: string, args: YqExpression[] = []): YqExpression => ({ kind: 'call', name, args });

class Parser {
  readonly #text: string;
  #at = 0;

  constructor(text: string) {
    this.#text = text;
  }

  all(): YqExpression {
    if (this.#take(/$/y) !== undefined) return named('.');
    const expression = this.#expression();
    this.#expect(/$/y);
    return expression;
  }

  #here(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.#at;
    const found = pattern.exec(this.#text)?.[0];
    this.#at += found?.length ?? 0;
    return found;
  }

  #take(pattern: RegExp): string | undefined {
    this.#here(/(?:\s|#.*)*/y);
    return this.#here(pattern);
  }

  #expect(pattern: RegExp): string {
    const found = this.#take(pattern);
    if (found !== undefined) return found;
    const rest = this.#text.slice(this.#at, this.#at + 20);
    throw new CommandError(
      `bad expression: unexpected ${rest ? JSON.stringify(rest) : 'end'} at character ${this.#at + 1}`,
    );
  }

  #expression(least = 0): YqExpression {
    let left = this.#postfix(this.#primary());
    for (;;) {
      const start = this.#at;
      const found = this.#takeOperator();
      if (!found || found.precedence < least) {
        this.#at = start;
        return left;
      }
      left = { kind: 'binary', operator: found.operator, left, right: this.#expression(found.precedence) };
    }
  }

  #takeOperator(): { operator: string; precedence: number } | undefined {
    for (const [pattern, precedence] of PRECEDENCE) {
      const operator = this.#take(pattern);
      if (operator) return { operator, precedence };
    }
    return undefined;
  }

  #primary(): YqExpression {
    const number = this.#take(/-?(0x[\da-f]+|\d+(\.\d+)?(e[-+]?\d+)?)/iy);
    if (number) return literal(Number(number), number);
    const recursion = this.#take(/\.{2,3}/y);
    if (recursion) return named(recursion);
    if (this.#take(/\./y)) return this.#field(named('.'));
    if (this.#take(/"/y)) return this.#string();
    if (this.#take(/\$/y)) return { kind: 'variable', name: this.#expect(/[\w-]+/y) };
    if (this.#take(/\(/y)) {
      const [first, second] = this.#arguments();
      return second ? named(';', [first, second]) : first;
    }
    if (this.#take(/\[/y)) return { kind: 'array', body: this.#until(/]/y) };
    if (this.#take(/\{/y)) return this.#object();
    const name = this.#expect(/@?[a-z_]\w*|~/iy);
    if (/^(true|false|null|~)$/.test(name)) return literal(name === '~' ? null : JSON.parse(name));
    if (!this.#take(/\(/y)) return named(name);
    if (name !== 'env' && name !== 'strenv') return named(name, this.#arguments());
    return named(name, [
      literal(
        this.#expect(/[^)]+\)/y)
          .slice(0, -1)
          .trim(),
      ),
    ]);
  }

  #until(closer: RegExp): YqExpression | undefined {
    if (this.#take(closer)) return undefined;
    const body = this.#expression();
    this.#expect(closer);
    return body;
  }

  #arguments(): YqExpression[] {
    const args = [this.#expression()];
    while (this.#expect(/[;)]/y) === ';') args.push(this.#expression());
    return args;
  }

  #object(): YqExpression {
    const entries: [YqExpression, YqExpression][] = [];
    if (this.#take(/}/y)) return { kind: 'object', entries };
    do {
      const key = this.#expression(IN_OBJECT);
      this.#expect(/:/y);
      entries.push([key, this.#expression(IN_OBJECT)]);
    } while (this.#expect(/[,}]/y) === ',');
    return { kind: 'object', entries };
  }

  #string(): YqExpression {
    const parts: YqExpression[] = [];
    for (;;) {
      const text = this.#here(/(?:[^"\\]|\\[^(])*/y) ?? '';
      parts.push(literal(text.replace(/\\(.)/gs, (both, letter) => ESCAPES[letter] ?? both)));
      if (this.#expect(/"|\\\(/y) === '"') return parts.length === 1 ? parts[0] : { kind: 'text', parts };
      parts.push(this.#arguments()[0]);
    }
  }

  /** What follows a dot. */
  #field(of: YqExpression): YqExpression {
    const name = this.#here(NAME);
    const key = name ? literal(name) : this.#here(/"/y) && this.#string();
    return key ? { kind: 'index', of, key, optional: this.#here(/\?/y) !== undefined } : of;
  }

  #postfix(start: YqExpression): YqExpression {
    for (let of = start; ; ) {
      const attribute = this.#take(/(style|tag|anchor|comments|(line|head|foot)_comment)(?=\s*\|?=[^=])/y);
      if (attribute) return { kind: 'binary', operator: '|', left: of, right: named(attribute) };
      if (this.#take(/\.(?!\.)/y)) of = this.#field(of);
      else if (!this.#take(/\[/y)) return of;
      else {
        const key = this.#take(/(?=[\]:])/y) === undefined ? this.#expression() : undefined;
        if (this.#expect(/[\]:]/y) === ':') of = { kind: 'slice', of, from: key, to: this.#until(/]/y) };
        else of = { kind: 'index', of, key, optional: this.#here(/\?/y) !== undefined };
      }
    }
  }
}

export const parseExpression = (text: string): YqExpression => new Parser(text).all();
