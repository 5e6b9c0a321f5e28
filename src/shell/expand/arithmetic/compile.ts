import { ArithmeticError } from '../../state/errors.ts';
import type { ShellState } from '../../state/shell.ts';
import { parseReference } from '../../syntax/fragments.ts';
import {
  add,
  BINARY_OPERATORS,
  type BinaryOperator,
  type Int,
  parseConstant,
  truthValue,
  UNARY_OPERATORS,
} from './operators.ts';

export type Calculation = (sh: ShellState) => Int;

/** A variable or element. Its subscript is evaluated once, by `locate`, even where it is both read and written. */
export interface ArithmeticOperand<Location = unknown> {
  locate(sh: ShellState): Location;
  read(sh: ShellState, location: Location): Int;
  write(sh: ShellState, location: Location, value: Int): void;
}

/** In a template, this character stands for a number that is filled in before each evaluation. */
export const SLOT = '\x01';

const TOKEN = /\d[\w#@]*|[A-Za-z_]\w*|<<=|>>=|\*\*|\+\+|--|&&|\|\||<<|>>|[-+*/%&|^<>=!]=|./suy;
const ASSIGNMENT = /^(?:[-+*/%&|^]|<<|>>)?=$/;
const MAX_NESTING = 600;

interface Link {
  readonly apply: BinaryOperator['apply'];
  readonly right: Calculation;
  /** For `&&` and `||`: the right side is skipped where the left has this truth value. */
  readonly decidedBy: boolean | undefined;
}

/** Parses an expression straight into closures. */
export class ArithmeticCompiler {
  readonly #source: string;
  readonly #operandFor: (name: string, subscript: string | undefined) => ArithmeticOperand;
  readonly #slots: readonly number[];
  #slotCount = 0;
  #token = '';
  #start = 0;
  #previousStart = 0;
  #end = 0;
  #nesting = 0;
  /** The variable that was parsed last, kept in case an assignment operator follows it. */
  #variable: { operand: ArithmeticOperand; calculation: Calculation } | undefined;

  constructor(
    source: string,
    operandFor: (name: string, subscript: string | undefined) => ArithmeticOperand,
    slots: readonly number[] = [],
  ) {
    this.#source = source;
    this.#operandFor = operandFor;
    this.#slots = slots;
  }

  compile(): Calculation {
    this.#advance();
    if (this.#token === '') return () => 0;
    const calculation = this.#sequence();
    if (this.#token === '') return calculation;
    throw this.#error(
      /^[\w()!~?:]/.test(this.#token) ? 'syntax error in expression' : 'syntax error: invalid arithmetic operator',
    );
  }

  #advance(from = this.#end): void {
    this.#previousStart = this.#start;
    for (this.#start = from; ' \t\n'.includes(this.#source[this.#start] ?? '.'); ) this.#start++;
    TOKEN.lastIndex = this.#start;
    this.#token = TOKEN.exec(this.#source)?.[0] ?? '';
    this.#end = this.#start + this.#token.length;
  }

  #eat(token: string): boolean {
    if (this.#token !== token) return false;
    this.#advance();
    return true;
  }

  #error(reason: string, at = this.#token === '' ? this.#previousStart : this.#start): ArithmeticError {
    return new ArithmeticError(`${this.#source.trimStart()}: ${reason} (error token is "${this.#source.slice(at)}")`);
  }

  #nested(parse: () => Calculation): Calculation {
    if (++this.#nesting > MAX_NESTING) throw new ArithmeticError('arithmetic expression nested too deeply');
    const calculation = parse();
    this.#nesting--;
    return calculation;
  }

  #sequence(): Calculation {
    const first = this.#assignment();
    const links: Link[] = [];
    while (this.#eat(',')) links.push({ apply: (_a, b) => b, right: this.#assignment(), decidedBy: undefined });
    return chain(first, links);
  }

  #assignment(): Calculation {
    const left = this.#conditional();
    const token = this.#token;
    if (!ASSIGNMENT.test(token)) return left;
    if (this.#variable?.calculation !== left) throw this.#error('attempted assignment to non-variable');
    const { operand } = this.#variable;
    this.#advance();
    const apply = token === '=' ? undefined : this.#guarded(token.slice(0, -1));
    const right = this.#nested(() => this.#assignment());
    if (apply) return update(operand, apply, right, false);
    return (sh) => {
      const value = right(sh);
      operand.write(sh, operand.locate(sh), value);
      return value;
    };
  }

  #conditional(): Calculation {
    const test = this.#binary(0);
    if (!this.#eat('?')) return test;
    const ifTrue = this.#nested(() => this.#sequence());
    if (!this.#eat(':')) throw this.#error("`:' expected for conditional expression");
    const ifFalse = this.#nested(() => this.#conditional());
    return (sh) => (test(sh) !== 0 ? ifTrue(sh) : ifFalse(sh));
  }

  #binary(lowest: number): Calculation {
    const first = this.#unary();
    const links: Link[] = [];
    for (;;) {
      this.#splitDoubledSign();
      const name = this.#token;
      const operator = BINARY_OPERATORS.get(name);
      if (!operator || operator.precedence < lowest) return chain(first, links);
      this.#advance();
      const apply = this.#guarded(name);
      const right = this.#nested(() => this.#binary(operator.precedence + (name === '**' ? 0 : 1)));
      links.push({ apply, right, decidedBy: name === '||' ? true : name === '&&' ? false : undefined });
    }
  }

  /** Treats a `++` or `--` that stands beside no variable as two signs, as in `1--2`. */
  #splitDoubledSign(): void {
    if (this.#token !== '++' && this.#token !== '--') return;
    this.#token = this.#token[0];
    this.#end--;
  }

  #guarded(name: string): BinaryOperator['apply'] {
    const { apply } = BINARY_OPERATORS.get(name) as BinaryOperator;
    const at = this.#start;
    if (name !== '/' && name !== '%' && name !== '**') return apply;
    return (a, b) => {
      if (name === '**' ? b < 0 : b === 0)
        throw this.#error(name === '**' ? 'exponent less than 0' : 'division by 0', at);
      return apply(a, b);
    };
  }

  #unary(): Calculation {
    const step = this.#token === '++' ? 1 : this.#token === '--' ? -1 : 0;
    if (step !== 0 && /^\s*[A-Za-z_]/.test(this.#source.slice(this.#end))) {
      this.#advance();
      return update(this.#operand(), add, () => step, false);
    }
    this.#splitDoubledSign();
    const apply = UNARY_OPERATORS.get(this.#token);
    if (!apply) return this.#primary();
    this.#advance();
    const operand = this.#nested(() => this.#unary());
    return (sh) => apply(operand(sh));
  }

  #primary(): Calculation {
    if (this.#eat('(')) {
      const inner = this.#nested(() => this.#sequence());
      if (!this.#eat(')')) throw this.#error("missing `)'");
      this.#variable = undefined;
      return inner;
    }
    if (this.#slotCount < this.#slots.length && this.#eat(SLOT)) {
      const slots = this.#slots;
      const index = this.#slotCount++;
      return () => slots[index];
    }
    if (/^\d/.test(this.#token)) {
      const value = parseConstant(this.#token);
      if (typeof value === 'string') {
        throw new ArithmeticError(
          `${this.#source.slice(0, this.#end).trimStart()}: ${value} (error token is "${this.#token}")`,
        );
      }
      this.#advance();
      return () => value;
    }
    if (!/^[A-Za-z_]/.test(this.#token)) throw this.#error('syntax error: operand expected');
    const operand = this.#operand();
    const step = this.#eat('++') ? 1 : this.#eat('--') ? -1 : 0;
    if (step !== 0) return update(operand, add, () => step, true);
    const calculation: Calculation = (sh) => operand.read(sh, operand.locate(sh));
    this.#variable = { operand, calculation };
    return calculation;
  }

  #operand(): ArithmeticOperand {
    const name = this.#token;
    if (this.#source[this.#end] !== '[') {
      this.#advance();
      return this.#operandFor(name, undefined);
    }
    const reference = parseReference(this.#source.slice(this.#start));
    if (!reference) throw this.#error('bad array subscript');
    this.#advance(this.#source.length - reference.rest.length);
    return this.#operandFor(name, reference.subscript);
  }
}

function update(
  operand: ArithmeticOperand,
  apply: BinaryOperator['apply'],
  right: Calculation,
  givesOld: boolean,
): Calculation {
  return (sh) => {
    const location = operand.locate(sh);
    const old = operand.read(sh, location);
    const value = apply(old, right(sh));
    operand.write(sh, location, value);
    return givesOld ? old : value;
  };
}

/** A loop rather than nested closures, so that a sum of any length needs no stack. */
function chain(first: Calculation, links: readonly Link[]): Calculation {
  if (links.length === 0) return first;
  const [{ apply, right, decidedBy }] = links;
  if (links.length === 1 && decidedBy === undefined) return (sh) => apply(first(sh), right(sh));
  return (sh) => {
    let value = first(sh);
    for (const link of links) {
      const isTrue = value !== 0;
      value = link.decidedBy === isTrue ? truthValue(isTrue) : link.apply(value, link.right(sh));
    }
    return value;
  };
}
