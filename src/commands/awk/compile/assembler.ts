import type { Step } from '../../../kernel/index.ts';
import { andThen, isTask } from '../../../kernel/task.ts';
import type { Instruction, Machine } from '../runtime/machine.ts';
import { AwkError, Cell, InputText, OpenParameter } from '../runtime/values.ts';
import { type Expression, isAssignable, node } from '../syntax/tree.ts';
import type { ExpressionCompiler } from './expressions.ts';
import { WAITING_BUILTINS } from './waiting-builtins.ts';

export interface Label {
  address: number;
}

export const createLabel = (): Label => ({ address: -1 });

const CONSTANTS = ['number', 'string', 'typedRegex'];

/** The arguments of built-in functions that name an array or a target, rather than give a value. */
const PLACE_ARGUMENTS = new Map(
  Object.entries({
    split: [1, 3],
    patsplit: [1, 3],
    match: [2],
    sub: [2],
    gsub: [2],
    asort: [0, 1],
    asorti: [0, 1],
    delete: [0],
  }),
);

const waits = ({ kind, text, args }: Expression): boolean =>
  kind === 'call' ||
  kind === 'indirectCall' ||
  kind === 'getline' ||
  (kind === 'builtin' && WAITING_BUILTINS[text] !== undefined) ||
  args.some(waits);

/** Emits instructions, and takes the calls and waits out of expressions so that what is left is a plain closure. */
export class Assembler {
  protected readonly machine: Machine;
  protected readonly compiler: ExpressionCompiler;

  constructor(machine: Machine, compiler: ExpressionCompiler) {
    this.machine = machine;
    this.compiler = compiler;
  }

  /** `create` gets the address that follows. */
  protected emit(create: (next: number) => Instruction): void {
    const { code, places } = this.machine;
    code.push(create(code.length + 1));
    places.push(this.compiler.sourcePlace);
  }

  protected perform(action: () => unknown): void {
    this.emit((next) => () => {
      action();
      return next;
    });
  }

  protected mark(label = createLabel()): Label {
    label.address = this.machine.code.length;
    return label;
  }

  protected jump(label: Label): void {
    this.emit(() => () => label.address);
  }

  protected jumpIf(condition: Expression, outcome: boolean, label: Label): void {
    const test = this.compiler.test(this.hoist(condition));
    this.emit((next) => () => (test() === outcome ? label.address : next));
  }

  protected evaluate(expression: Expression): void {
    const rest = this.hoist(expression);
    if (rest.kind !== 'variable' || rest === expression) this.perform(this.compiler.compile(rest).run);
  }

  /** Emits a step that may wait. `use` takes its result, and may give a label to jump to. */
  protected await<Result>(start: () => Step<Result>, use: (result: Result) => Label | undefined): void {
    const { machine } = this;
    this.emit((next) => {
      const finish = (result: Result): number => use(result)?.address ?? next;
      return () => {
        const step = andThen(start(), finish);
        return isTask(step) ? machine.waitFor(step) : step;
      };
    });
  }

  protected temporary(): Expression {
    const { scope } = this.compiler;
    const name = `#${scope.size}`;
    scope.set(name, scope.size);
    return node('variable', name);
  }

  /** Evaluates now, into a temporary. */
  protected store(expression: Expression, target = this.temporary()): Expression {
    const value = this.compiler.value(this.hoist(expression));
    const place = this.compiler.place(target);
    this.perform(() => {
      place().value = value();
    });
    return target;
  }

  /** Emits the calls and waits within an expression, and gives the rest of it. */
  protected hoist(expression: Expression): Expression {
    if (!waits(expression)) return expression;
    const { kind, text, args } = expression;
    if (kind === 'getline') return this.#getline(text, args[0], args[1]);
    if (kind === 'call' || kind === 'indirectCall') return this.#call(expression);
    if (kind === 'assign') return node(kind, text, ...this.hoistAll(args.toReversed()).reverse());
    if (kind === 'conditional') return this.#choose(args[0], args[1], args[2]);
    if (kind === 'logical') {
      const right = node('unary', '!', node('unary', '!', args[1]));
      return text === '&&'
        ? this.#choose(args[0], right, node('number', '0'))
        : this.#choose(args[0], node('number', '1'), right);
    }
    const places = kind === 'element' || kind === 'in' ? [0] : kind === 'builtin' ? PLACE_ARGUMENTS.get(text) : [];
    // Elsewhere, a regex stands for whether it matches the record now.
    const patterns = kind === 'builtin' ? [...args.keys()].filter((i) => args[i].kind === 'regex') : [];
    const plain = this.hoistAll(args, [...(places ?? []), ...patterns]);
    const builtin = kind === 'builtin' ? WAITING_BUILTINS[text] : undefined;
    if (!builtin) return node(kind, text, ...plain);
    const result = this.temporary();
    const place = this.compiler.place(result);
    this.await(builtin(this.compiler, this.machine, plain), (value) => {
      place().value = value;
    });
    return result;
  }

  /** Keeps the order of evaluation: whatever comes before a call is evaluated before it. */
  protected hoistAll(args: readonly Expression[], places: readonly number[] = []): Expression[] {
    const lastWait = args.findLastIndex(waits);
    return args.map((arg, i) => {
      const rest = this.hoist(arg);
      const isSettled = CONSTANTS.includes(rest.kind) || (rest.kind === 'variable' && rest !== arg);
      return i < lastWait && !isSettled && !places.includes(i) ? this.store(rest) : rest;
    });
  }

  #choose(condition: Expression, chosen: Expression, other: Expression): Expression {
    const result = this.temporary();
    const [otherwise, end] = [createLabel(), createLabel()];
    this.jumpIf(condition, false, otherwise);
    this.store(chosen, result);
    this.jump(end);
    this.mark(otherwise);
    this.store(other, result);
    this.mark(end);
    return result;
  }

  #call({ kind, text, args }: Expression): Expression {
    const { machine, compiler } = this;
    const { runtime } = machine;
    const lastWait = args.findLastIndex(waits);
    const given = args.map((arg, i) => (i < lastWait ? this.#passEarly(arg) : this.#pass(arg)));
    const indirect = kind === 'indirectCall' ? given.shift() : undefined;
    const known = machine.routines.get(text);
    const result = this.temporary();
    const slot = compiler.scope.get(result.text) as number;
    this.emit((next) => () => {
      const name = indirect ? runtime.text(indirect().value as string) : text;
      const routine = known ?? machine.routines.get(name);
      if (!routine) throw new AwkError(`function \`${name}' not defined`);
      const locals: Cell[] = [];
      for (const argument of given) locals.push(argument());
      return machine.enter(routine, locals, runtime.locals[slot], next);
    });
    return result;
  }

  /** Makes the parameter for an argument. */
  #pass(argument: Expression): () => Cell {
    const rest = this.hoist(argument);
    if (!isAssignable(rest)) {
      const value = this.compiler.scalar(rest);
      return () => new Cell(value());
    }
    const place = this.compiler.place(rest, false);
    return () => {
      const found = place();
      return found.value === undefined ? new OpenParameter(found) : new Cell(found.value);
    };
  }

  /** As `#pass`, for an argument that a later one's call must not change. */
  #passEarly(argument: Expression): () => Cell {
    const { runtime } = this.machine;
    const parameter = this.#pass(argument);
    const slot = this.compiler.scope.get(this.temporary().text) as number;
    this.perform(() => {
      runtime.locals[slot] = parameter();
    });
    return () => runtime.locals[slot];
  }

  #getline(mode: string, source: Expression, target: Expression): Expression {
    const { input, streams } = this.machine;
    const [from, to] = this.hoistAll([source, target]);
    const name = this.compiler.text(from);
    const place = this.compiler.place(to);
    const result = this.temporary();
    const status = this.compiler.place(result);
    const read = (): Step<string | number | undefined> => {
      if (mode === '') return input.take() ?? input.readOn();
      const stream = name();
      return streams.take(stream) ?? streams.read(mode, stream);
    };
    this.await(read, (record) => {
      if (typeof record === 'string') place().value = new InputText(record);
      status().value = typeof record === 'string' ? 1 : (record ?? 0);
    });
    return result;
  }
}
