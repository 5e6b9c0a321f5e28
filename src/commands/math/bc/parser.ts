import type { Process, Task } from '../../../kernel/index.ts';
import { LimitError, type Limits } from '../../../kernel/limits.ts';
import type { BcExpression, BcFunction, BcStatement, BcVariable } from './tree.ts';

export class BcSyntaxError extends Error {}
/** The text ends in the middle of a statement, which the next line may complete. */
export class IncompleteInput extends BcSyntaxError {}
/** `quit` ends bc as soon as it is read, even where it would not be run. */
export class Quit extends Error {}

const TOKEN =
  /[ \t]+|\\\n|#[^\n]*|\/\*.*?(?:\*\/|$)|"[^"]*"?|[a-z][a-z\d_]*|(?:[\dA-Z]|\\\n)*\.(?:[\dA-Z]|\\\n)*|[\dA-Z](?:[\dA-Z]|\\\n)*|\+\+|--|&&|\|\||[-+*/%^=<>!]=?|./sy;
const KEYWORDS = /^(define|if|else|while|for|break|continue|return|halt|quit|print|auto|void)$/;
const ESCAPES = new Map(Object.entries({ a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', q: '"', '\\': '\\' }));
/** The binary operators by precedence, loosest first. */
const LEVELS = [['||'], ['&&'], ['<', '<=', '==', '!=', '>=', '>'], ['+', '-'], ['*', '/', '%'], ['^']];
const RELATION = 2;
const SUM = 3;
const POWER = 5;
const PRECEDENCE = new Map(LEVELS.flatMap((operators, level) => operators.map((operator) => [operator, level])));

/** About what a token and its part of the tree take. */
const TOKEN_BYTES = 96;

function* tokenize(proc: Process, text: string): Task<string[]> {
  const tokens: string[] = [];
  for (let at = 0; at < text.length; ) {
    TOKEN.lastIndex = at;
    TOKEN.test(text);
    const token = text.slice(at, TOKEN.lastIndex);
    const first = text[at];
    at += token.length;
    const isComment = first === '/' && token[1] === '*';
    if (isComment && (token.length < 4 || !token.endsWith('*/'))) throw new IncompleteInput('syntax error');
    if (first === '"' && (token.length < 2 || !token.endsWith('"'))) throw new IncompleteInput('syntax error');
    const isSkipped =
      isComment || first === ' ' || first === '\t' || first === '#' || (first === '\\' && token[1] === '\n');
    if (!isSkipped) tokens.push(first !== '"' && token.length > 2 ? token.replaceAll('\\\n', '') : token);
    if (tokens.length % 256 === 255 || proc.due()) {
      proc.checkRoom(tokens.length * TOKEN_BYTES);
      yield;
    }
  }
  return tokens;
}

/** Parses whole lines. */
export function* parse(proc: Process, text: string): Task<BcStatement[]> {
  return new Parser(yield* tokenize(proc, text), proc.limits).lines();
}

class Parser {
  readonly #tokens: readonly string[];
  readonly #limits: Limits;
  #at = 0;
  #depth = 0;

  constructor(tokens: readonly string[], limits: Limits) {
    this.#tokens = tokens;
    this.#limits = limits;
  }

  lines(): BcStatement[] {
    const body: BcStatement[] = [];
    do {
      this.#skip('\n', ';');
      if (this.#take('define')) body.push(this.#definition());
      else if (this.#token !== '') {
        body.push(this.#statement());
        this.#expect('\n', ';');
      }
    } while (this.#token !== '');
    return body;
  }

  get #token(): string {
    return this.#tokens[this.#at] ?? '';
  }

  #take(...tokens: string[]): string | undefined {
    return tokens.includes(this.#token) ? this.#tokens[this.#at++] : undefined;
  }

  #skip(...tokens: string[]): void {
    while (this.#take(...tokens));
  }

  #expect(...tokens: string[]): string {
    return this.#take(...tokens) ?? this.#fail();
  }

  #fail(): never {
    const token = this.#token;
    if (token === '') throw new IncompleteInput('syntax error');
    const isKnown = /^[-\w.+*/%^=<>!(){}[\],;\n"]|&&|\|\|/.test(token) && token !== '_';
    throw new BcSyntaxError(isKnown ? 'syntax error' : `illegal character: ${token === '\r' ? '^M' : token}`);
  }

  #nested<Result>(parsePart: () => Result): Result {
    if (++this.#depth > this.#limits.syntaxDepth) throw new LimitError(this.#limits, 'syntaxDepth');
    const result = parsePart();
    this.#depth--;
    return result;
  }

  #name(): string {
    return /^[a-z]/.test(this.#token) && !KEYWORDS.test(this.#token) ? this.#tokens[this.#at++] : this.#fail();
  }

  #list<Item>(item: () => Item): Item[] {
    const items = [item()];
    while (this.#take(',')) items.push(item());
    return items;
  }

  #enclosed<Item>(item: () => Item): Item[] {
    this.#expect('(');
    const items = this.#token === ')' ? [] : this.#list(item);
    this.#expect(')');
    return items;
  }

  #definition(): BcFunction {
    const declared = (): string =>
      (this.#take('*') ?? '') + this.#name() + (this.#take('[') ? `[${this.#expect(']')}` : '');
    const isVoid = this.#take('void') !== undefined;
    const name = this.#name();
    const parameters = this.#enclosed(declared);
    this.#skip('\n');
    this.#expect('{');
    this.#skip('\n');
    const locals = this.#take('auto') ? this.#list(declared) : [];
    return { kind: 'define', name, isVoid, parameters, locals, body: this.#block() };
  }

  #block(): BcStatement {
    const body: BcStatement[] = [];
    for (this.#skip('\n', ';'); !this.#take('}'); this.#skip('\n', ';')) {
      body.push(this.#statement());
      if (this.#token !== '}') this.#expect('\n', ';');
    }
    return { kind: 'block', body };
  }

  #statement(): BcStatement {
    this.#skip('\n');
    return this.#nested(() => this.#action());
  }

  #until(end: string): BcExpression | undefined {
    const value = this.#token === end ? undefined : this.#expression();
    this.#expect(end);
    return value;
  }

  #action(): BcStatement {
    if (this.#token[0] === '"') return { kind: 'print', items: [this.#tokens[this.#at++].slice(1, -1)] };
    const word = this.#take('{', 'if', 'while', 'for', 'print', 'return', 'break', 'continue', 'halt', 'quit');
    if (word === 'if' || word === 'while' || word === 'for') this.#expect('(');
    switch (word) {
      case '{':
        return this.#block();
      case 'if': {
        const test = this.#until(')') ?? this.#fail();
        return {
          kind: 'if',
          test,
          body: this.#statement(),
          otherwise: this.#take('else') ? this.#statement() : undefined,
        };
      }
      case 'while':
        return { kind: 'loop', test: this.#until(')') ?? this.#fail(), body: this.#statement() };
      case 'for':
        return {
          kind: 'loop',
          start: this.#until(';'),
          test: this.#until(';'),
          step: this.#until(')'),
          body: this.#statement(),
        };
      case 'print':
        return { kind: 'print', items: this.#list(() => (this.#token[0] === '"' ? this.#text() : this.#expression())) };
      case 'return':
        if (this.#token === '(' && this.#tokens[this.#at + 1] === ')') this.#at += 2;
        return { kind: word, value: ['\n', ';', '}', 'else'].includes(this.#token) ? undefined : this.#expression() };
      case 'break':
      case 'continue':
      case 'halt':
        return { kind: word };
      case 'quit':
        throw new Quit();
      default:
        return { kind: 'evaluate', value: this.#expression() };
    }
  }

  #text(): string {
    return this.#tokens[this.#at++].slice(1, -1).replace(/\\(.?)/gs, (_text, char) => ESCAPES.get(char) ?? '');
  }

  #expression(level = 0): BcExpression {
    let left = this.#nested(() => this.#operand());
    for (
      let found = PRECEDENCE.get(this.#token);
      found !== undefined && found >= level;
      found = PRECEDENCE.get(this.#token)
    ) {
      const operator = this.#tokens[this.#at++];
      const right = operator === '^' ? this.#nested(() => this.#expression(POWER)) : this.#expression(found + 1);
      left = { kind: 'binary', operator, left, right };
    }
    return left;
  }

  #operand(): BcExpression {
    if (this.#token !== '.' && /^[\dA-Z.]/.test(this.#token)) return { kind: 'number', text: this.#tokens[this.#at++] };
    const operator = this.#take('-', '!', '(', '++', '--');
    if (operator === '(') return { kind: 'unary', operator, operand: this.#until(')') ?? this.#fail() };
    if (operator === '-' || operator === '!') {
      return { kind: 'unary', operator, operand: this.#expression(operator === '!' ? RELATION : LEVELS.length) };
    }
    const name = this.#take('.') ? 'last' : this.#name();
    if (!operator && this.#token === '(') return { kind: 'call', name, args: this.#enclosed(() => this.#argument()) };
    const target: BcVariable = {
      kind: 'variable',
      name,
      index: this.#take('[') ? (this.#until(']') ?? this.#fail()) : undefined,
    };
    const step = operator ?? this.#take('++', '--');
    if (step) return { kind: 'step', operator: step[0], target, givesNew: operator !== undefined };
    const assignment = this.#take('=', '+=', '-=', '*=', '/=', '%=', '^=');
    return assignment
      ? { kind: 'assign', operator: assignment.slice(0, -1), target, value: this.#expression(SUM) }
      : target;
  }

  #argument(): BcExpression {
    if (this.#tokens[this.#at + 1] !== '[' || this.#tokens[this.#at + 2] !== ']') return this.#expression();
    const name = this.#name();
    this.#at += 2;
    return { kind: 'array', name };
  }
}
