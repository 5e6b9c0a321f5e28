import { BLOCK_SIZE, call, LimitError, type Process, type Task } from '../../../kernel/index.ts';
import { comparisonHolds } from '../comparison.ts';
import {
  add,
  type Decimal,
  digitCount,
  divide,
  formatDecimal,
  integer,
  isLong,
  MathError,
  multiply,
  negate,
  ONE,
  parseDecimal,
  raise,
  remainder,
  sizeOf,
  squareRoot,
  subtract,
  unitsAt,
  ZERO,
} from './decimal.ts';
import type { BcExpression, BcFunction, BcStatement, BcVariable } from './tree.ts';

/** The elements of an array. A plain variable is kept as an array with only element 0. */
type Store = Map<number, Decimal>;

/** How a statement ended: by `break`, by `continue`, by returning a number, or normally. */
type StatementEnd = 'break' | 'continue' | Decimal | undefined;

export class Halt extends Error {}

const OPERATIONS: Readonly<Record<string, (a: Decimal, b: Decimal, scale: number) => Task<Decimal>>> = {
  '+': add,
  '-': subtract,
  '*': multiply,
  '/': divide,
  '%': remainder,
};

const SETTINGS = new Map([
  ['scale', { least: 0, most: 2 ** 31 - 1 }],
  ['ibase', { least: 2, most: 36 }],
  ['obase', { least: 2, most: 2 ** 31 - 1 }],
]);

const MAX_INDEX = 2 ** 24 - 1;
const ELEMENT_SIZE = 128;

const weightOf = (number: Decimal | undefined): number =>
  number ? ELEMENT_SIZE + Math.ceil(sizeOf(number.units) / 2) : 0;
const weightOfAll = (store: Store): number => [...store.values()].reduce((sum, number) => sum + weightOf(number), 0);

export class BcInterpreter {
  readonly #proc: Process;
  readonly #lineLength: number;
  readonly #functions = new Map<string, BcFunction>();
  /** Scope is dynamic: a call replaces the stores of its names, and puts the old ones back. */
  readonly #stores = new Map<string, Store>();
  readonly #settings = new Map(Object.entries({ scale: 0, ibase: 10, obase: 10 }));
  readonly #calls: string[] = [];
  #column = 0;

  constructor(proc: Process) {
    const length = Number.parseInt(proc.env.get('BC_LINE_LENGTH') ?? '', 10);
    this.#proc = proc;
    if (length === 0) this.#lineLength = Infinity;
    else this.#lineLength = length >= 3 ? length : 70;
  }

  /** A fault ends these statements, but not bc. */
  *run(body: readonly BcStatement[]): Task {
    try {
      yield* this.#execute({ kind: 'block', body });
    } catch (error) {
      if (!(error instanceof MathError)) throw error;
      this.#complain('error', error.message);
      this.#calls.length = 0;
    }
  }

  get #scale(): number {
    return this.#settings.get('scale') as number;
  }

  #complain(kind: string, message: string): void {
    this.#proc.printError(`Runtime ${kind} (func=${this.#calls.at(-1) ?? '(main)'}): ${message}\n`);
  }

  #print(text: string): void {
    let shown = '';
    for (const char of text) {
      if (char === '\n') this.#column = 0;
      else if (++this.#column === this.#lineLength - 1) {
        shown += '\\\n';
        this.#column = 1;
      }
      shown += char;
    }
    this.#proc.stdout.print(shown);
  }

  *#printNumber(number: Decimal): Task {
    const text = yield* formatDecimal(number, this.#settings.get('obase') as number);
    for (let at = 0; at < text.length; at += BLOCK_SIZE) {
      if (at > 0) yield;
      this.#print(text.slice(at, at + BLOCK_SIZE));
    }
    this.#write('last', 0, number);
  }

  *#holds(test: BcExpression | undefined): Task<boolean> {
    return !test || (yield* this.#evaluate(test)).units !== 0n;
  }

  *#execute(statement: BcStatement): Task<StatementEnd> {
    if (this.#proc.due()) yield;
    switch (statement.kind) {
      case 'define':
        this.#functions.set(statement.name, statement);
        return undefined;
      case 'block':
        for (const inner of statement.body) {
          const outcome = yield* this.#execute(inner);
          if (outcome) return outcome;
        }
        return undefined;
      case 'evaluate': {
        const { value } = statement;
        const result = yield* this.#evaluate(value);
        if (value.kind === 'assign' || (value.kind === 'call' && this.#functions.get(value.name)?.isVoid))
          return undefined;
        yield* this.#printNumber(result);
        this.#print('\n');
        return undefined;
      }
      case 'print':
        for (const item of statement.items) {
          if (typeof item === 'string') this.#print(item);
          else yield* this.#printNumber(yield* this.#evaluate(item));
        }
        return undefined;
      case 'if': {
        const branch = (yield* this.#holds(statement.test)) ? statement.body : statement.otherwise;
        return branch && (yield* this.#execute(branch));
      }
      case 'loop':
        for (
          yield* this.#holds(statement.start);
          yield* this.#holds(statement.test);
          yield* this.#holds(statement.step)
        ) {
          const outcome = yield* this.#execute(statement.body);
          if (outcome === 'break') break;
          if (typeof outcome === 'object') return outcome;
        }
        return undefined;
      case 'return':
        return statement.value ? yield* this.#evaluate(statement.value) : ZERO;
      case 'halt':
        throw new Halt();
      default:
        return statement.kind;
    }
  }

  *#evaluate(expression: BcExpression): Task<Decimal> {
    switch (expression.kind) {
      case 'number':
        return yield* parseDecimal(expression.text, this.#settings.get('ibase') as number);
      case 'variable':
        return this.#read(...(yield* this.#locate(expression)));
      case 'array':
        throw new MathError(`Parameter type mismatch, parameter ${expression.name}.`);
      case 'call':
        return yield* call(this.#call(expression.name, expression.args));
      case 'unary': {
        const operand = yield* this.#evaluate(expression.operand);
        if (expression.operator === '!') return integer(operand.units === 0n);
        return expression.operator === '-' ? negate(operand) : operand;
      }
      case 'binary':
        return yield* this.#evaluateChain(expression);
      case 'assign':
      case 'step': {
        const { operator } = expression;
        const [name, index] = yield* this.#locate(expression.target);
        const old = this.#read(name, index);
        const operand = expression.kind === 'step' ? ONE : yield* this.#evaluate(expression.value);
        const value = operator ? yield* this.#operate(operator, old, operand) : operand;
        if (SETTINGS.has(name)) this.#configure(name, Number(yield* unitsAt(value, 0)));
        else this.#write(name, index, value);
        return expression.kind === 'step' && !expression.givesNew ? old : value;
      }
    }
  }

  /** A long sum is a tree that is deep on its left, so this goes down that side in a loop. */
  *#evaluateChain(last: BcExpression & { kind: 'binary' }): Task<Decimal> {
    const links = [last];
    let first = last.left;
    for (; first.kind === 'binary'; first = first.left) links.push(first);
    let value = yield* call(this.#evaluate(first));
    for (let link = links.pop(); link; link = links.pop()) {
      const { operator, right } = link;
      if (operator === '&&') value = integer(value.units !== 0n && (yield* this.#holds(right)));
      else if (operator === '||') value = integer(value.units !== 0n || (yield* this.#holds(right)));
      else value = yield* this.#operate(operator, value, yield* this.#evaluate(right));
      if (this.#proc.due()) yield;
    }
    return value;
  }

  *#operate(operator: string, a: Decimal, b: Decimal): Task<Decimal> {
    if ((isLong(a) || isLong(b)) && this.#proc.due(Infinity)) yield;
    if (operator === '^' && b.scale > 0) this.#complain('warning', 'non-zero scale in exponent');
    if (operator === '^') return yield* raise(a, b, this.#scale);
    if (operator in OPERATIONS) return yield* OPERATIONS[operator](a, b, this.#scale);
    const { units } = yield* subtract(a, b);
    return integer(comparisonHolds(operator, units));
  }

  *#locate({ name, index }: BcVariable): Task<[name: string, index: number]> {
    if (!index) return [name, 0];
    const position = Number(yield* unitsAt(yield* this.#evaluate(index), 0));
    if (position < 0 || position > MAX_INDEX) throw new MathError(`Array ${name} subscript out of bounds.`);
    return [`${name}[]`, position];
  }

  #store(name: string): Store {
    const store = this.#stores.get(name) ?? new Map();
    this.#stores.set(name, store);
    return store;
  }

  #read(name: string, index: number): Decimal {
    const setting = this.#settings.get(name);
    return setting === undefined ? (this.#store(name).get(index) ?? ZERO) : integer(setting);
  }

  #configure(name: string, wanted: number): void {
    const { least, most } = SETTINGS.get(name) as { least: number; most: number };
    const allowed = Math.min(Math.max(wanted, least), most);
    if (allowed !== wanted)
      this.#complain('warning', `${name} too ${wanted < allowed ? 'small' : 'large'}, set to ${allowed}`);
    this.#settings.set(name, allowed);
  }

  #write(name: string, index: number, value: Decimal): void {
    const store = this.#store(name);
    this.#proc.reserve(weightOf(value) - weightOf(store.get(index)));
    store.set(index, value);
  }

  *#builtin(name: string, args: readonly BcExpression[]): Task<Decimal | undefined> {
    if (name === 'read' && args.length === 0) {
      const [, sign, digits = '0'] = /(-?)([\dA-Z]*\.?[\dA-Z]+)/.exec((yield* this.#proc.stdin.readLine()) ?? '') ?? [];
      const number = yield* parseDecimal(digits, this.#settings.get('ibase') as number);
      return sign ? negate(number) : number;
    }
    if (!['sqrt', 'length', 'scale'].includes(name) || args.length !== 1) return undefined;
    const number = yield* this.#evaluate(args[0]);
    return name === 'sqrt'
      ? yield* squareRoot(number, this.#scale)
      : integer(name === 'scale' ? number.scale : yield* digitCount(number));
  }

  *#bind(parameter: string, argument: BcExpression): Task<Store> {
    if (!parameter.endsWith('[]')) return new Map([[0, yield* this.#evaluate(argument)]]);
    if (argument.kind !== 'array') throw new MathError(`Parameter type mismatch, parameter ${parameter}.`);
    const store = this.#store(`${argument.name}[]`);
    return parameter[0] === '*' ? store : new Map(store);
  }

  *#call(name: string, args: readonly BcExpression[]): Task<Decimal> {
    const proc = this.#proc;
    const result = yield* this.#builtin(name, args);
    if (result) return result;
    const definition = this.#functions.get(name);
    if (!definition) throw new MathError(`Function ${name} not defined.`);
    const { parameters, locals, body } = definition;
    if (args.length !== parameters.length) throw new MathError('Parameter number mismatch');
    if (this.#calls.length >= proc.limits.callDepth) throw new LimitError(proc.limits, 'callDepth');
    const frame: { key: string; own: Store; isShared: boolean }[] = [];
    for (const [i, declared] of [...parameters, ...locals].entries()) {
      const own = i < args.length ? yield* this.#bind(declared, args[i]) : new Map();
      frame.push({ key: declared.replace('*', ''), own, isShared: declared[0] === '*' });
    }
    const weigh = (): number => frame.reduce((sum, { own, isShared }) => sum + (isShared ? 0 : weightOfAll(own)), 0);
    const hidden = frame.map(({ key }) => this.#store(key));
    proc.reserve(weigh());
    for (const { key, own } of frame) this.#stores.set(key, own);
    this.#calls.push(name);
    try {
      const outcome = yield* this.#execute(body);
      this.#calls.pop();
      return typeof outcome === 'object' ? outcome : ZERO;
    } finally {
      proc.reserve(-weigh());
      for (const [i, { key }] of frame.entries()) this.#stores.set(key, hidden[i]);
    }
  }
}
