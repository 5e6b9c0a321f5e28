import { CommandError, type Task } from '../../../kernel/index.ts';
import { loadRegexEngine } from '../../../text/regex/index.ts';
import { numberToText } from '../execution/format.ts';
import { type AwkInterpreter, type CompiledFunction, HALT } from '../execution/interpreter.ts';
import { KeyLoop } from '../execution/key-loop.ts';
import { AwkError, scalarOf, ValueCell } from '../execution/values.ts';
import {
  type AwkExpression,
  type AwkProgram,
  type AwkRule,
  type AwkStatement,
  node,
  type PrintRedirection,
  type SwitchCase,
  WHOLE_RECORD,
} from '../syntax/tree.ts';
import { Assembler, createLabel, type Label } from './assembler.ts';
import { BUILTINS } from './builtins.ts';
import { ExpressionCompiler } from './expressions.ts';

/** Splitting a record this long at one go would hold up other processes. */
const HUGE_RECORD = 2 ** 20;

/** Fills the interpreter with a program's instructions, and prepares its regexes. */
export function* compileProgram(interpreter: AwkInterpreter, program: AwkProgram): Task {
  const { state } = interpreter;
  const compiler = new ExpressionCompiler(state, program.functions, BUILTINS);
  new ProgramCompiler(interpreter, compiler).program(program);
  if (compiler.hasUnknownPatterns) yield* state.proc.await(loadRegexEngine());
  for (const { source, testOnly, literalAt } of compiler.knownPatterns) {
    const fault = yield* state.patterns.prepare(source, testOnly);
    if (fault && literalAt) throw new CommandError(`${literalAt}: error: ${fault}: /${source}/`, 1);
    if (state.proc.due(8)) yield;
  }
}

class ProgramCompiler extends Assembler {
  readonly #nextRecord = createLabel();
  readonly #endOfFile = createLabel();
  readonly #end = createLabel();
  readonly #halt = createLabel();
  #targets: { break?: Label; continue?: Label } = {};
  /** How many `for (key in array)` loops are open. */
  #keyLoops = 0;
  /** BEGIN or END, where `next` has no meaning. */
  #phaseWithoutInput: string | undefined;

  program({ phases, rules, functions }: AwkProgram): void {
    const { interpreter, compiler } = this;
    for (const [name, { parameters }] of functions) {
      interpreter.routines.set(name, { parameterCount: parameters.length, address: HALT, localCount: 0 });
    }
    this.#phase('BEGIN', phases.BEGIN);
    if (rules.length + phases.END.length + phases.BEGINFILE.length + phases.ENDFILE.length > 0) {
      this.#phase('main', []);
      this.#readFiles(phases, rules);
    }
    this.mark(this.#end);
    this.perform(() => interpreter.input.close());
    this.#phase('END', phases.END);
    this.mark(this.#halt);
    this.emit(() => () => HALT);
    interpreter.state.locals = Array.from(compiler.scope, () => new ValueCell());

    for (const [name, { parameters, body }] of functions) {
      const routine = interpreter.routines.get(name) as CompiledFunction;
      compiler.scope = new Map(parameters.map((parameter, slot) => [parameter, slot]));
      routine.address = this.mark().address;
      this.#statement(body);
      this.emit(() => () => interpreter.leave(undefined));
      routine.localCount = compiler.scope.size;
    }
  }

  #phase(phase: AwkInterpreter['phase'], body: readonly AwkStatement[]): void {
    this.perform(() => {
      this.interpreter.phase = phase;
    });
    this.#phaseWithoutInput = phase;
    for (const statement of body) this.#statement(statement);
    this.#phaseWithoutInput = undefined;
  }

  #readFiles({ BEGINFILE, ENDFILE }: AwkProgram['phases'], rules: readonly AwkRule[]): void {
    const { interpreter, compiler } = this;
    const { input } = interpreter;
    const { record } = interpreter.state;
    const endOfFile = this.#endOfFile;
    const nextFile = this.mark();
    this.await(
      () => input.open(),
      (opened) => (opened ? undefined : this.#end),
    );
    for (const statement of BEGINFILE) this.#statement(statement);
    function* waitForRecord(next: number): Task<number> {
      const text = yield* input.read();
      if (text === undefined) return endOfFile.address;
      record.text = text;
      if (text.length > HUGE_RECORD && compiler.countsFields) yield* record.splitAhead();
      return next;
    }
    this.mark(this.#nextRecord);
    this.emit((next) => () => {
      const text = input.take();
      if (text === undefined) return interpreter.waitFor(waitForRecord(next));
      record.text = text;
      return next;
    });
    for (const rule of rules) this.#rule(rule);
    this.jump(this.#nextRecord);
    this.mark(endOfFile);
    for (const statement of ENDFILE) this.#statement(statement);
    this.perform(() => input.close());
    this.jump(nextFile);
  }

  #rule({ place, patterns: [first, last], body }: AwkRule): void {
    const skip = createLabel();
    this.compiler.sourcePlace = place;
    if (last) {
      const active = this.temporary();
      this.jumpIf(node('logical', '||', active, first), false, skip);
      this.store(node('unary', '!', last), active);
    } else if (first) this.jumpIf(first, false, skip);
    this.#statement(body);
    this.mark(skip);
  }

  #statement(statement: AwkStatement | undefined): void {
    if (!statement) return;
    const { interpreter, compiler } = this;
    compiler.sourcePlace = statement.place;
    switch (statement.kind) {
      case 'block':
        for (const inner of statement.body) this.#statement(inner);
        break;
      case 'evaluate':
        this.evaluate(statement.value);
        break;
      case 'print':
      case 'printf':
        this.#print(statement.kind === 'printf', statement.args, statement.redirection);
        break;
      case 'if': {
        const [otherwise, end] = [createLabel(), createLabel()];
        this.jumpIf(statement.test, false, otherwise);
        this.#statement(statement.body);
        if (statement.otherwise) this.jump(end);
        this.mark(otherwise);
        this.#statement(statement.otherwise);
        this.mark(end);
        break;
      }
      case 'loop':
        this.#loop(statement);
        break;
      case 'each':
        this.#each(statement.key, statement.array, statement.body);
        break;
      case 'switch':
        this.#switch(statement.value, statement.cases);
        break;
      case 'break':
      case 'continue':
        this.jump(
          this.#targets[statement.kind] ?? compiler.refuse(`\`${statement.kind}' is not allowed outside a loop`),
        );
        break;
      case 'return': {
        const value = statement.value && compiler.scalar(this.hoist(statement.value));
        this.emit(() => () => interpreter.leave(value?.()));
        break;
      }
      case 'exit': {
        const status = statement.value && compiler.integer(this.hoist(statement.value));
        this.emit(() => () => {
          if (status) interpreter.status = status() & 255;
          interpreter.unwind();
          return (interpreter.phase === 'END' ? this.#halt : this.#end).address;
        });
        break;
      }
      default:
        this.#skipInput(statement.kind);
    }
  }

  #skipInput(word: string): void {
    const { interpreter } = this;
    if (this.#phaseWithoutInput) this.compiler.refuse(`\`${word}' used in ${this.#phaseWithoutInput} action`);
    const target = word === 'next' ? this.#nextRecord : this.#endOfFile;
    this.emit(() => () => {
      if (interpreter.phase !== 'main')
        throw new AwkError(`\`${word}' cannot be called from a \`${interpreter.phase}' rule`);
      interpreter.unwind();
      return target.address;
    });
  }

  #within(targets: { break: Label; continue?: Label }, body: AwkStatement): void {
    const outer = this.#targets;
    this.#targets = { ...outer, ...targets };
    this.#statement(body);
    this.#targets = outer;
  }

  #loop({ start, test = node('number', '1'), step, body, testsLast, place }: AwkStatement & { kind: 'loop' }): void {
    const [advance, check, end] = [createLabel(), createLabel(), createLabel()];
    this.#statement(start);
    if (!testsLast) this.jump(check);
    const top = this.mark();
    this.#within({ break: end, continue: advance }, body);
    this.mark(advance);
    this.#statement(step);
    this.mark(check);
    this.compiler.sourcePlace = place;
    this.jumpIf(test, true, top);
    this.mark(end);
  }

  #each(key: AwkExpression, subject: AwkExpression, body: AwkStatement): void {
    const { interpreter, compiler } = this;
    const { state } = interpreter;
    const array = compiler.array(this.hoist(subject));
    const variable = compiler.place(key);
    const order = () => state.text(scalarOf(state.globalArray('PROCINFO').get('sorted_in')?.value, 'sorted_in'));
    const depth = this.#keyLoops++;
    const end = createLabel();
    function* start(): Task {
      const [table, name] = [array(), order()];
      const keepsIntegers = table.isOfIntegers && !name.startsWith('@ind_str');
      interpreter.loops[depth] = new KeyLoop(yield* interpreter.sortKeys(table, name), keepsIntegers);
      state.memory.add(interpreter.loops[depth].bytes);
    }
    this.await(start, () => undefined);
    const top = this.mark();
    this.emit((next) => () => {
      const value = interpreter.loops[depth].next();
      if (value === undefined) return end.address;
      variable().value = value;
      return next;
    });
    this.#within({ break: end, continue: top }, body);
    this.jump(top);
    this.mark(end);
    this.#keyLoops--;
  }

  #switch(subject: AwkExpression, cases: readonly SwitchCase[]): void {
    const value = this.store(subject);
    const end = createLabel();
    const entries = cases.map(createLabel);
    for (const [i, { label }] of cases.entries()) {
      if (!label) continue;
      this.jumpIf(
        label.kind === 'regex' ? node('match', '~', value, label) : node('compare', '==', value, label),
        true,
        entries[i],
      );
    }
    this.jump(entries[cases.findIndex(({ label }) => !label)] ?? end);
    for (const [i, { body }] of cases.entries()) {
      this.mark(entries[i]);
      this.#within({ break: end }, body);
    }
    this.mark(end);
  }

  #print(formats: boolean, given: readonly AwkExpression[], redirection: PrintRedirection | undefined): void {
    const { interpreter, compiler } = this;
    const { streams } = interpreter;
    if (formats && given.length === 0) compiler.refuse('printf: no arguments');
    const args = this.hoistAll(redirection ? [redirection.target, ...given] : given);
    const name = redirection && compiler.text(args.shift() as AwkExpression);
    const output = formats ? compiler.text(node('builtin', 'sprintf', ...args)) : this.#line(args);
    if (!name) {
      this.emit((next) => () => {
        streams.print(output());
        return next;
      });
      return;
    }
    const { mode } = redirection;
    function* openAndPrint(stream: string, text: string, next: number): Task<number> {
      yield* streams.openOutput(mode, stream);
      streams.printTo(stream, text);
      return next;
    }
    this.emit((next) => () => {
      const stream = name();
      const text = output();
      return streams.printTo(stream, text) ? next : interpreter.waitFor(openAndPrint(stream, text, next));
    });
  }

  /** Compiles the text that `print` writes: its arguments joined by OFS, and then ORS. */
  #line(args: readonly AwkExpression[]): () => string {
    const { compiler } = this;
    const { state } = compiler;
    const [first, ...rest] = (args.length > 0 ? args : [WHOLE_RECORD]).map((arg) => {
      if (arg.kind === 'field' || arg.kind === 'string' || arg.kind === 'concat') return compiler.text(arg);
      const value = compiler.scalar(arg);
      return () => {
        const printed = value();
        return typeof printed === 'number' ? numberToText(state, printed, state.outputFormat) : state.text(printed);
      };
    });
    return () => {
      let line = first();
      for (const item of rest) {
        line += state.outputSeparator + item();
        state.memory.addText(line.length, 0);
      }
      return line + state.outputTerminator;
    };
  }
}
