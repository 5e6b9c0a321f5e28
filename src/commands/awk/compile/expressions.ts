import { CommandError } from '../../../kernel/index.ts';
import { Joiner } from '../../../text/joiner.ts';
import type { Regex } from '../../../text/regex/index.ts';
import { Field } from '../runtime/record.ts';
import { type Runtime, SEPARATORS } from '../runtime/runtime.ts';
import {
  type AwkArray,
  AwkError,
  arrayAt,
  Cell,
  isTrue,
  type Key,
  keyOfText,
  type Place,
  type Scalar,
  scalarOf,
  TypedRegex,
  toNumber,
  type Value,
} from '../runtime/values.ts';
import { type Expression, isAssignable } from '../syntax/tree.ts';
import { BUILTINS } from './builtins.ts';
import { asNumber, asScalar, type Compiled, dynamic, logical, numeric, textual } from './compiled.ts';
import { ARITHMETIC, COMPARISONS, OPERATIONS } from './operators.ts';

/** Turns expressions that never wait into plain closures. Each public method gives one for a kind of use. */
export class ExpressionCompiler {
  readonly runtime: Runtime;
  /** The regexes that the text of the program gives. */
  readonly knownPatterns: { source: string; testOnly: boolean; literalAt?: string }[] = [];
  /** Some regex is known only at run time. */
  hasUnknownPatterns = false;
  /** The program mentions NF, and so may need all the fields of a record. */
  countsFields = false;
  /** The slot of each local variable. */
  scope = new Map<string, number>();
  sourcePlace = '';
  readonly #functions: ReadonlyMap<string, unknown>;

  constructor(runtime: Runtime, functions: ReadonlyMap<string, unknown>) {
    this.runtime = runtime;
    this.#functions = functions;
  }

  refuse(message: string): never {
    throw new CommandError(`${this.sourcePlace}: error: ${message}`, 1);
  }

  scalar(expression: Expression): () => Scalar {
    return asScalar(this.compile(expression));
  }

  /** May give an array. */
  value(expression: Expression): () => Value {
    if (expression.kind !== 'variable' && expression.kind !== 'element') return this.scalar(expression);
    const place = this.place(expression, false);
    return () => place().value;
  }

  number(expression: Expression): () => number {
    if (expression.kind !== 'field') return asNumber(this.compile(expression));
    const { record } = this.runtime;
    const index = this.integer(expression.args[0]);
    return () => record.numberAt(index());
  }

  integer(expression: Expression): () => number {
    const constant = Math.trunc(Number(expression.text));
    const number = this.number(expression);
    return expression.kind === 'number' ? () => constant : () => Math.trunc(number());
  }

  text(expression: Expression): () => string {
    if (expression.kind !== 'field') return this.#asText(this.compile(expression));
    const { record } = this.runtime;
    const [which] = expression.args;
    const index = this.integer(which);
    if (which.kind !== 'number') return () => record.textAt(index());
    const constant = index();
    return () => record.textAt(constant);
  }

  test(expression: Expression): () => boolean {
    const { type, run } = this.compile(expression);
    return type === 'boolean' ? run : () => isTrue(run());
  }

  regex(expression: Expression, testOnly = false): () => Regex {
    const { runtime } = this;
    if (!this.expectPattern(expression, testOnly)) {
      const source = this.text(expression);
      return () => runtime.patterns.get(source(), testOnly);
    }
    let exact: Regex | undefined;
    return () => {
      if (runtime.ignoreCase) return runtime.patterns.get(expression.text, testOnly);
      exact ??= runtime.patterns.get(expression.text, testOnly);
      return exact;
    };
  }

  /** Notes that the expression will serve as a regex, and says whether it is a constant. */
  expectPattern({ kind, text: source }: Expression, testOnly = false): boolean {
    const isConstant = kind === 'regex' || kind === 'string' || kind === 'typedRegex';
    if (isConstant)
      this.knownPatterns.push({ source, testOnly, literalAt: kind === 'string' ? undefined : this.sourcePlace });
    else this.hasUnknownPatterns = true;
    return isConstant;
  }

  array(expression: Expression): () => AwkArray {
    if (expression.kind !== 'variable' && expression.kind !== 'element') {
      return () => {
        throw new AwkError('attempt to use a scalar value as array');
      };
    }
    const { kind, text: name } = expression;
    const place = this.place(expression, false);
    if (kind === 'element' || this.scope.has(name)) return () => arrayAt(place(), name);
    const global = place();
    return () => arrayAt(global, name);
  }

  key(subscripts: readonly Expression[]): () => Key {
    const { runtime } = this;
    if (subscripts.length > 1) {
      const [first, ...rest] = subscripts.map((subscript) => this.text(subscript));
      return () =>
        keyOfText(runtime.made(rest.reduce((key, part) => key + runtime.subscriptSeparator + part(), first())));
    }
    if (subscripts[0].kind === 'field') {
      const text = this.text(subscripts[0]);
      return () => keyOfText(text());
    }
    const value = this.scalar(subscripts[0]);
    return () => runtime.key(value());
  }

  /** Something that is no variable, element or field gets a place that nobody else sees. */
  place(expression: Expression, writes = true): () => Place {
    const { runtime } = this;
    const { kind, text: name, args } = expression;
    if (!isAssignable(expression)) {
      const value = this.scalar(expression);
      return () => new Cell(value());
    }
    if (kind === 'field') {
      const index = this.integer(args[0]);
      return () => new Field(runtime.record, index());
    }
    if (kind === 'element') {
      const array = this.array(args[0]);
      const key = this.key(args.slice(1));
      return () => runtime.element(array(), key());
    }
    const slot = this.scope.get(name);
    if (slot !== undefined) return () => runtime.locals[slot];
    if (name === 'IGNORECASE' || (writes && SEPARATORS.includes(name))) this.hasUnknownPatterns = true;
    if (name === 'NF') this.countsFields = true;
    const place = this.#global(name);
    return () => place;
  }

  compile(expression: Expression): Compiled {
    const { runtime } = this;
    const { record } = runtime;
    const { kind, text, args } = expression;
    switch (kind) {
      case 'number': {
        const number = Number(text);
        return numeric(() => number);
      }
      case 'string':
        return textual(() => text);
      case 'typedRegex':
        return dynamic(() => new TypedRegex(text));
      case 'regex': {
        const regex = this.regex(expression, true);
        return logical(() => regex().test(record.text));
      }
      case 'variable':
      case 'element':
        return this.#read(expression);
      case 'field': {
        const index = this.integer(args[0]);
        return dynamic(() => record.valueAt(index()));
      }
      case 'in': {
        const array = this.array(args[0]);
        const key = this.key(args.slice(1));
        return logical(() => array().get(key()) !== undefined);
      }
      case 'assign':
        return text === '=' ? this.#assign(args[0], args[1]) : this.#update(text[0], args[0], this.number(args[1]));
      case 'prefix':
      case 'postfix':
        return this.#increment(args[0], text === '++' ? 1 : -1, kind === 'prefix');
      case 'unary': {
        if (text === '!') {
          const operand = this.test(args[0]);
          return logical(() => !operand());
        }
        const operand = this.number(args[0]);
        return numeric(text === '-' ? () => -operand() : operand);
      }
      case 'arithmetic':
        return numeric(ARITHMETIC[text](this.number(args[0]), this.number(args[1])));
      case 'compare':
        return this.#compare(text, this.compile(args[0]), this.compile(args[1]));
      case 'match': {
        const subject = this.text(args[0]);
        const regex = this.regex(args[1], true);
        const wanted = text === '~';
        return logical(() => {
          const searched = subject();
          return regex().test(searched) === wanted;
        });
      }
      case 'logical': {
        const [left, right] = args.map((arg) => this.test(arg));
        return logical(text === '&&' ? () => left() && right() : () => left() || right());
      }
      case 'conditional': {
        const test = this.test(args[0]);
        const [chosen, other] = args.slice(1).map((arg) => this.scalar(arg));
        return dynamic(() => (test() ? chosen() : other()));
      }
      case 'concat':
        return this.#concat(args.map((arg) => this.text(arg)));
      case 'list':
        return args.length === 1 ? this.compile(args[0]) : this.refuse('a list in parentheses is no value');
      default:
        return BUILTINS[text](this, args);
    }
  }

  #global(name: string): Place {
    if (this.#functions.has(name)) {
      this.refuse(`function \`${name}' called with space between name and \`(',\nor used as a variable or an array`);
    }
    if (name === 'SYMTAB' || name === 'FUNCTAB') this.refuse(`${name} is not supported`);
    return this.runtime.global(name);
  }

  #asText(compiled: Compiled): () => string {
    if (compiled.type === 'string') return compiled.run;
    const { runtime } = this;
    const value = asScalar(compiled);
    return () => runtime.text(value());
  }

  #read(expression: Expression): Compiled {
    const { runtime } = this;
    const { kind, text: name } = expression;
    const place = this.place(expression, false);
    if (kind === 'element') return dynamic(() => scalarOf(place().value, name));
    const slot = this.scope.get(name);
    if (slot !== undefined) return dynamic(() => scalarOf(runtime.locals[slot].value, name));
    if (name === 'NF') return numeric(() => runtime.record.count);
    const global = place();
    return dynamic(() => scalarOf(global.value, name));
  }

  #assign(target: Expression, source: Expression): Compiled {
    const setsSeparator = target.kind === 'variable' && SEPARATORS.includes(target.text);
    if (setsSeparator) this.expectPattern(source);
    const place = this.place(target, !setsSeparator);
    const value = this.scalar(source);
    return dynamic(() => {
      const result = value();
      const found = place();
      if (target.kind !== 'field') scalarOf(found.value, target.text);
      found.value = result;
      return result;
    });
  }

  #update(operator: string, target: Expression, operand: () => number): Compiled {
    const place = this.place(target);
    const operate = OPERATIONS[operator];
    return numeric(() => {
      const right = operand();
      const found = place();
      const result = operate(toNumber(scalarOf(found.value, target.text)), right);
      found.value = result;
      return result;
    });
  }

  #increment(target: Expression, step: number, givesNew: boolean): Compiled {
    const place = this.place(target);
    return numeric(() => {
      const found = place();
      const old = toNumber(scalarOf(found.value, target.text));
      found.value = old + step;
      return givesNew ? old + step : old;
    });
  }

  #compare(operator: string, left: Compiled, right: Compiled): Compiled {
    const { runtime } = this;
    const holds = COMPARISONS[operator];
    if (left.type === 'string' || right.type === 'string') {
      const [a, b] = [this.#asText(left), this.#asText(right)];
      return logical(() => holds(runtime.compareTexts(a(), b()), 0));
    }
    const [a, b] = [asScalar(left), asScalar(right)];
    return logical(() => {
      const x = a();
      const y = b();
      return typeof x === 'number' && typeof y === 'number' ? holds(x, y) : holds(runtime.compare(x, y), 0);
    });
  }

  #concat([first, ...rest]: (() => string)[]): Compiled {
    const { memory } = this.runtime;
    const joiner = new Joiner();
    return textual(() => {
      let text = first();
      for (const part of rest) {
        const addition = part();
        // The first part is shared, not copied.
        memory.addText(text.length + addition.length, addition.length);
        text = joiner.join(text, addition);
      }
      return text;
    });
  }
}
