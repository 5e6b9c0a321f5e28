import type { Step } from '../../../kernel/index.ts';
import { andThen, isTask } from '../../../kernel/task.ts';
import type { AwkInterpreter, Instruction } from '../execution/interpreter.ts';
import { AwkError, InputText, OpenParameter, ValueCell } from '../execution/values.ts';
import { type AwkExpression, isAssignable, node } from '../syntax/tree.ts';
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

const waits = ({ kind, text, args }: AwkExpression): boolean =>
  kind === 'call' ||
  kind === 'indirectCall' ||
  kind === 'getline' ||
  (kind === 'builtin' && WAITING_BUILTINS[text] !== undefined) ||
  args.some(waits);

/** The indexes of the arguments that stand for an array, a target or a pattern, and not for a value. */
function unevaluatedArguments({ kind, text, args }: AwkExpression): number[] {
  if (kind === 'element' || kind === 'in') return [0];
  if (kind !== 'builtin') return [];
  // Only in a built-in's arguments is a regex a pattern. Elsewhere its value is whether it matches the record.
  const patterns = [...args.keys()].filter((i) => args[i].kind === 'regex');
  return [...(PLACE_ARGUMENTS.get(text) ?? []), ...patterns];
}

/** Emits instructions, and takes the calls and waits out of expressions so that what is left is a plain closure. */
export class Assembler {
  protected readonly interpreter: AwkInterpreter;
  protected readonly compiler: ExpressionCompiler;

  constructor(interpreter: AwkInterpreter, compiler: ExpressionCompiler) {
    this.interpreter = interpreter;
    this.compiler = compiler;
  }

  /** Appends an instruction. `create` is given the address of the instruction after it. */
  protected emit(create: (next: number) => Instruction): void {
    const { code, places } = this.interpreter;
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
    label.address = this.interpreter.code.length;
    return label;
  }

  protected jump(label: Label): void {
    this.emit(() => () => label.address);
  }

  protected jumpIf(condition: AwkExpression, outcome: boolean, label: Label): void {
    const test = this.compiler.test(this.hoist(condition));
    this.emit((next) => () => (test() === outcome ? label.address : next));
  }

  protected evaluate(expression: AwkExpression): void {
    const rest = this.hoist(expression);
    if (rest.kind !== 'variable' || rest === expression) this.perform(this.compiler.compile(rest).run);
  }

  /** Emits a step that may wait. `use` takes its result, and may give a label to jump to. */
  protected await<Result>(start: () => Step<Result>, use: (result: Result) => Label | undefined): void {
    const { interpreter } = this;
    this.emit((next) => {
      const finish = (result: Result): number => use(result)?.address ?? next;
      return () => {
        const step = andThen(start(), finish);
        return isTask(step) ? interpreter.waitFor(step) : step;
      };
    });
  }

  protected temporary(): AwkExpression {
    const { scope } = this.compiler;
    const name = `#${scope.size}`;
    scope.set(name, scope.size);
    return node('variable', name);
  }

  /** Emits an instruction that stores the expression's value in `target`, and returns `target`. */
  protected store(expression: AwkExpression, target = this.temporary()): AwkExpression {
    const value = this.compiler.value(this.hoist(expression));
    const place = this.compiler.place(target);
    this.perform(() => {
      place().value = value();
    });
    return target;
  }

  /** Emits the calls and waits within an expression. Returns the expression with temporaries in their place. */
  protected hoist(expression: AwkExpression): AwkExpression {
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
    const plain = this.hoistAll(args, unevaluatedArguments(expression));
    const builtin = kind === 'builtin' ? WAITING_BUILTINS[text] : undefined;
    if (!builtin) return node(kind, text, ...plain);
    const result = this.temporary();
    const place = this.compiler.place(result);
    this.await(builtin(this.compiler, this.interpreter, plain), (value) => {
      place().value = value;
    });
    return result;
  }

  /**
   * Hoists a list of arguments in order. An argument that comes before a call is stored first, so that the call cannot
   * change it. `places` lists the indexes of arguments that must not be turned into values.
   */
  protected hoistAll(args: readonly AwkExpression[], places: readonly number[] = []): AwkExpression[] {
    const lastWait = args.findLastIndex(waits);
    return args.map((arg, i) => {
      const rest = this.hoist(arg);
      const isSettled = CONSTANTS.includes(rest.kind) || (rest.kind === 'variable' && rest !== arg);
      return i < lastWait && !isSettled && !places.includes(i) ? this.store(rest) : rest;
    });
  }

  #choose(condition: AwkExpression, chosen: AwkExpression, other: AwkExpression): AwkExpression {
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

  #call({ kind, text, args }: AwkExpression): AwkExpression {
    const { interpreter, compiler } = this;
    const { state } = interpreter;
    const lastWait = args.findLastIndex(waits);
    const given = args.map((arg, i) => (i < lastWait ? this.#passEarly(arg) : this.#pass(arg)));
    const indirect = kind === 'indirectCall' ? given.shift() : undefined;
    const known = interpreter.routines.get(text);
    const result = this.temporary();
    const slot = compiler.scope.get(result.text) as number;
    this.emit((next) => () => {
      const name = indirect ? state.text(indirect().value as string) : text;
      const routine = known ?? interpreter.routines.get(name);
      if (!routine) throw new AwkError(`function \`${name}' not defined`);
      const locals: ValueCell[] = [];
      for (const argument of given) locals.push(argument());
      return interpreter.enter(routine, locals, state.locals[slot], next);
    });
    return result;
  }

  /** Compiles an argument into a closure that makes the callee's parameter. */
  #pass(argument: AwkExpression): () => ValueCell {
    const rest = this.hoist(argument);
    if (!isAssignable(rest)) {
      const value = this.compiler.scalar(rest);
      return () => new ValueCell(value());
    }
    const place = this.compiler.place(rest, false);
    return () => {
      const found = place();
      return found.value === undefined ? new OpenParameter(found) : new ValueCell(found.value);
    };
  }

  /** Like `#pass`, but makes the parameter at once, before a call in a later argument can change its value. */
  #passEarly(argument: AwkExpression): () => ValueCell {
    const { state } = this.interpreter;
    const parameter = this.#pass(argument);
    const slot = this.compiler.scope.get(this.temporary().text) as number;
    this.perform(() => {
      state.locals[slot] = parameter();
    });
    return () => state.locals[slot];
  }

  #getline(mode: string, source: AwkExpression, target: AwkExpression): AwkExpression {
    const { input, streams } = this.interpreter;
    const [from, to] = this.hoistAll([source, target]);
    const name = this.compiler.text(from);
    const place = this.compiler.place(to);
    const result = this.temporary();
    const status = this.compiler.place(result);
    const read = (): Step<string | number | undefined> => {
      if (mode === '') return input.take() ?? input.readAcrossFiles();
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
