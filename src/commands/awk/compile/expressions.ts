import { CommandError, type Step } from '../../../kernel/index.ts';
import { Joiner } from '../../../text/joiner.ts';
import type { Regex } from '../../../text/regex/index.ts';
import type { AwkInterpreter } from '../execution/interpreter.ts';
import { type ProgramState, SEPARATORS } from '../execution/program-state.ts';
import { FieldPlace } from '../execution/record.ts';
import {
  type Assignable,
  type AwkArray,
  AwkError,
  type AwkValue,
  arrayAt,
  isTrue,
  keyOfText,
  type Scalar,
  type Subscript,
  scalarOf,
  TypedRegex,
  toNumber,
  ValueCell,
} from '../execution/values.ts';
import { type AwkExpression, isAssignable } from '../syntax/tree.ts';
import { asNumber, asScalar, dynamic, logical, numeric, type TypedClosure, textual } from './compiled.ts';
import { ARITHMETIC, COMPARISONS, OPERATIONS } from './operators.ts';

/** Compiles a call of a built-in function that never waits. */
export type InlineBuiltin = (compiler: ExpressionCompiler, args: readonly AwkExpression[]) => TypedClosure;

/** Compiles a call of a built-in function that may wait or pause. Such a call is an instruction of its own. */
export type WaitingBuiltin = (
  compiler: ExpressionCompiler,
  interpreter: AwkInterpreter,
  args: readonly AwkExpression[],
) => () => Step<number | string>;

/** Turns expressions that never wait into plain closures. Pick the method by the type of result that you need. */
export class ExpressionCompiler {
  readonly state: ProgramState;
  /** The constant regexes in the program. `literalAt` is the source line of one that was written as `/…/`. */
  readonly knownPatterns: { source: string; testOnly: boolean; literalAt?: string }[] = [];
  /** Some regex is known only at run time. */
  hasUnknownPatterns = false;
  /** The program mentions NF, and so may need all the fields of a record. */
  countsFields = false;
  /** The slot of each local variable. */
  scope = new Map<string, number>();
  /** The line being compiled, as a message names it: `cmd. line:3`. */
  sourcePlace = '';
  readonly #builtins: Readonly<Record<string, InlineBuiltin>>;
  readonly #functions: ReadonlyMap<string, unknown>;

  constructor(
    state: ProgramState,
    functions: ReadonlyMap<string, unknown>,
    builtins: Readonly<Record<string, InlineBuiltin>>,
  ) {
    this.#builtins = builtins;
    this.state = state;
    this.#functions = functions;
  }

  refuse(message: string): never {
    throw new CommandError(`${this.sourcePlace}: error: ${message}`, 1);
  }

  scalar(expression: AwkExpression): () => Scalar {
    return asScalar(this.compile(expression));
  }

  /** Like `scalar`, but the result may also be an array. */
  value(expression: AwkExpression): () => AwkValue {
    if (expression.kind !== 'variable' && expression.kind !== 'element') return this.scalar(expression);
    const place = this.place(expression, false);
    return () => place().value;
  }

  number(expression: AwkExpression): () => number {
    if (expression.kind !== 'field') return asNumber(this.compile(expression));
    const { record } = this.state;
    const index = this.integer(expression.args[0]);
    return () => record.numberAt(index());
  }

  integer(expression: AwkExpression): () => number {
    const constant = Math.trunc(Number(expression.text));
    const number = this.number(expression);
    return expression.kind === 'number' ? () => constant : () => Math.trunc(number());
  }

  text(expression: AwkExpression): () => string {
    if (expression.kind !== 'field') return this.#asText(this.compile(expression));
    const { record } = this.state;
    const [which] = expression.args;
    const index = this.integer(which);
    if (which.kind !== 'number') return () => record.textAt(index());
    const constant = index();
    return () => record.textAt(constant);
  }

  test(expression: AwkExpression): () => boolean {
    const { type, run } = this.compile(expression);
    return type === 'boolean' ? run : () => isTrue(run());
  }

  regex(expression: AwkExpression, testOnly = false): () => Regex {
    const { state } = this;
    if (!this.expectPattern(expression, testOnly)) {
      const source = this.text(expression);
      return () => state.patterns.get(source(), testOnly);
    }
    let exact: Regex | undefined;
    return () => {
      if (state.ignoreCase) return state.patterns.get(expression.text, testOnly);
      exact ??= state.patterns.get(expression.text, testOnly);
      return exact;
    };
  }

  /** Notes that the expression will serve as a regex, and says whether it is a constant. */
  expectPattern({ kind, text: source }: AwkExpression, testOnly = false): boolean {
    const isConstant = kind === 'regex' || kind === 'string' || kind === 'typedRegex';
    if (isConstant)
      this.knownPatterns.push({ source, testOnly, literalAt: kind === 'string' ? undefined : this.sourcePlace });
    else this.hasUnknownPatterns = true;
    return isConstant;
  }

  array(expression: AwkExpression): () => AwkArray {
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

  key(subscripts: readonly AwkExpression[]): () => Subscript {
    const { state } = this;
    if (subscripts.length > 1) {
      const [first, ...rest] = subscripts.map((subscript) => this.text(subscript));
      return () =>
        keyOfText(state.countText(rest.reduce((key, part) => key + state.subscriptSeparator + part(), first())));
    }
    if (subscripts[0].kind === 'field') {
      const text = this.text(subscripts[0]);
      return () => keyOfText(text());
    }
    const value = this.scalar(subscripts[0]);
    return () => state.key(value());
  }

  /** Compiles the target of an assignment. Any other expression gets a throwaway cell that holds its value. */
  place(expression: AwkExpression, writes = true): () => Assignable {
    const { state } = this;
    const { kind, text: name, args } = expression;
    if (!isAssignable(expression)) {
      const value = this.scalar(expression);
      return () => new ValueCell(value());
    }
    if (kind === 'field') {
      const index = this.integer(args[0]);
      return () => new FieldPlace(state.record, index());
    }
    if (kind === 'element') {
      const array = this.array(args[0]);
      const key = this.key(args.slice(1));
      return () => state.element(array(), key());
    }
    const slot = this.scope.get(name);
    if (slot !== undefined) return () => state.locals[slot];
    if (name === 'IGNORECASE' || (writes && SEPARATORS.includes(name))) this.hasUnknownPatterns = true;
    if (name === 'NF') this.countsFields = true;
    const place = this.#global(name);
    return () => place;
  }

  compile(expression: AwkExpression): TypedClosure {
    const { state } = this;
    const { record } = state;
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
      case 'unary':
        return this.#unary(text, args[0]);
      case 'arithmetic':
        return numeric(ARITHMETIC[text](this.number(args[0]), this.number(args[1])));
      case 'compare':
        return this.#compare(text, this.compile(args[0]), this.compile(args[1]));
      case 'match':
        return this.#match(args[0], args[1], text === '~');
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
        return this.#builtins[text](this, args);
    }
  }

  #unary(operator: string, argument: AwkExpression): TypedClosure {
    if (operator === '!') {
      const operand = this.test(argument);
      return logical(() => !operand());
    }
    const operand = this.number(argument);
    return numeric(operator === '-' ? () => -operand() : operand);
  }

  #match(left: AwkExpression, right: AwkExpression, shouldMatch: boolean): TypedClosure {
    const subject = this.text(left);
    const regex = this.regex(right, true);
    return logical(() => {
      const searched = subject();
      return regex().test(searched) === shouldMatch;
    });
  }

  #global(name: string): Assignable {
    if (this.#functions.has(name)) {
      this.refuse(`function \`${name}' called with space between name and \`(',\nor used as a variable or an array`);
    }
    if (name === 'SYMTAB' || name === 'FUNCTAB') this.refuse(`${name} is not supported`);
    return this.state.global(name);
  }

  #asText(compiled: TypedClosure): () => string {
    if (compiled.type === 'string') return compiled.run;
    const { state } = this;
    const value = asScalar(compiled);
    return () => state.text(value());
  }

  #read(expression: AwkExpression): TypedClosure {
    const { state } = this;
    const { kind, text: name } = expression;
    const place = this.place(expression, false);
    if (kind === 'element') return dynamic(() => scalarOf(place().value, name));
    const slot = this.scope.get(name);
    if (slot !== undefined) return dynamic(() => scalarOf(state.locals[slot].value, name));
    if (name === 'NF') return numeric(() => state.record.count);
    const global = place();
    return dynamic(() => scalarOf(global.value, name));
  }

  #assign(target: AwkExpression, source: AwkExpression): TypedClosure {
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

  #update(operator: string, target: AwkExpression, operand: () => number): TypedClosure {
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

  #increment(target: AwkExpression, step: number, givesNew: boolean): TypedClosure {
    const place = this.place(target);
    return numeric(() => {
      const found = place();
      const old = toNumber(scalarOf(found.value, target.text));
      found.value = old + step;
      return givesNew ? old + step : old;
    });
  }

  #compare(operator: string, left: TypedClosure, right: TypedClosure): TypedClosure {
    const { state } = this;
    const holds = COMPARISONS[operator];
    if (left.type === 'string' || right.type === 'string') {
      const [a, b] = [this.#asText(left), this.#asText(right)];
      return logical(() => holds(state.compareTexts(a(), b()), 0));
    }
    const [a, b] = [asScalar(left), asScalar(right)];
    return logical(() => {
      const x = a();
      const y = b();
      return typeof x === 'number' && typeof y === 'number' ? holds(x, y) : holds(state.compare(x, y), 0);
    });
  }

  #concat([first, ...rest]: (() => string)[]): TypedClosure {
    const { memory } = this.state;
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
