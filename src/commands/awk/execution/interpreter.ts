import { CommandError, call, LimitError, type Task } from '../../../kernel/index.ts';
import { loadRegexEngine } from '../../../text/regex/index.ts';
import type { KeyLoop } from './key-loop.ts';
import { MainInput } from './main-input.ts';
import { inNamedOrder, inNaturalOrder, sortByTask } from './order.ts';
import type { ProgramState } from './program-state.ts';
import { AwkStreams } from './streams.ts';
import { type AwkArray, AwkError, type Scalar, type Subscript, toNumber, ValueCell } from './values.ts';

/** Does one step of the program and gives the address of the next. */
export type Instruction = () => number;

export const HALT = -1;
const WAIT = -2;
/** How many instructions run between checks of the time slice. */
const BATCH = 32;
/** An instruction may read a whole text. A batch is shortened so that it reads at most this many characters. */
const BATCH_TEXT = 2 ** 23;

export interface CompiledFunction {
  readonly parameterCount: number;
  address: number;
  /** The number of parameters and temporaries. */
  localCount: number;
}

/** A caller's state, which is restored when the called function returns. */
interface CallFrame {
  readonly locals: ValueCell[];
  readonly loops: KeyLoop[];
  readonly address: number;
  readonly result: ValueCell;
}

/**
 * Runs a program as a flat list of closures. Loops are jumps and calls go on a stack of its own, so the program can
 * pause between any two instructions, while the expressions within them stay plain and synchronous.
 */
export class AwkInterpreter {
  readonly state: ProgramState;
  readonly streams: AwkStreams;
  readonly input: MainInput;
  readonly code: Instruction[] = [];
  /** The source line of each instruction. */
  readonly places: string[] = [];
  readonly routines = new Map<string, CompiledFunction>();
  /** The open `for (key in array)` loops of the running function, outermost first. */
  loops: KeyLoop[] = [];
  phase: 'BEGIN' | 'main' | 'END' = 'BEGIN';
  status = 0;
  readonly #callers: CallFrame[] = [];
  #address = 0;
  #waiting: Task<number> | undefined;

  constructor(state: ProgramState, { sandbox, inPlace }: { sandbox: boolean; inPlace: boolean }) {
    this.state = state;
    this.streams = new AwkStreams(state, sandbox);
    this.input = new MainInput(state, inPlace ? this.streams : undefined);
  }

  /** An instruction that must wait returns this call's result. The task gives the address to go on from. */
  waitFor(task: Task<number>): number {
    this.#waiting = task;
    return WAIT;
  }

  /** Calls a function with the arguments in `locals`. On return, its value is in `result` and `address` runs next. */
  enter(routine: CompiledFunction, locals: ValueCell[], result: ValueCell, address: number): number {
    const { state } = this;
    if (this.#callers.length >= state.proc.limits.callDepth) throw new LimitError(state.proc.limits, 'callDepth');
    if (locals.length > routine.parameterCount) locals.length = routine.parameterCount;
    while (locals.length < routine.localCount) locals.push(new ValueCell());
    this.#callers.push({ locals: state.locals, loops: this.loops, address, result });
    state.locals = locals;
    this.loops = [];
    return routine.address;
  }

  leave(value: Scalar): number {
    const caller = this.#callers.pop() as CallFrame;
    this.state.locals = caller.locals;
    this.loops = caller.loops;
    caller.result.value = value;
    return caller.address;
  }

  /** Leaves every function at once, for `next` and `exit`. */
  unwind(): void {
    while (this.#callers.length > 0) {
      if (this.leave(undefined) === HALT) throw new AwkError('a comparison function must return');
    }
  }

  *run(): Task<number> {
    try {
      yield* this.#execute(0);
      yield* this.streams.closeAll();
      return this.status;
    } catch (error) {
      if (error instanceof Error) this.streams.release();
      if (!(error instanceof AwkError)) throw error;
      const { state } = this;
      const count = state.globalText('FNR');
      const record = count === '0' ? '' : `(FILENAME=${state.globalText('FILENAME')} FNR=${count}) `;
      throw new CommandError(`${this.places[this.#address]}: ${record}fatal: ${error.message}`);
    }
  }

  /** The keys in an order such as `@ind_num_asc`, or by the program's function of that name. */
  *sortKeys(array: AwkArray, order: string): Task<Subscript[]> {
    const named = yield* inNamedOrder(this.state, array, order || '@unsorted');
    if (named) return named;
    const routine = this.routines.get(order);
    if (!routine) throw new AwkError(`sort comparison function \`${order}' is not defined`);
    const compare = (a: Subscript, b: Subscript): Task<number> =>
      this.#callBack(
        routine,
        [a, b].flatMap((key) => [new ValueCell(String(key)), new ValueCell(array.get(key)?.value)]),
      );
    return yield* sortByTask(yield* inNaturalOrder(array.keys()), compare);
  }

  /** Call after making data. It may pause, but runs none of the program. */
  *checkMemory(): Task {
    const { memory, globals, locals, record } = this.state;
    if (!memory.needsMeasuring) return;
    const frames = [...this.#callers, { locals, loops: this.loops }];
    // Reading NF would split the record.
    const variables = [...globals].flatMap(([name, place]) => (name === 'NF' ? [] : place));
    const loopBytes = frames.flatMap(({ loops }) => loops).reduce((sum, { bytes }) => sum + bytes, 0);
    yield* memory.measure(
      [...variables, ...frames.flatMap((frame) => frame.locals)],
      loopBytes + record.assignedLength,
    );
  }

  /** Runs one of the program's functions to its end. */
  *#callBack(routine: CompiledFunction, args: ValueCell[]): Task<number> {
    const result = new ValueCell();
    yield* call(this.#execute(this.enter(routine, args, result, HALT)));
    return toNumber(result.value as Scalar);
  }

  *#execute(start: number): Task {
    const { proc, memory, patterns } = this.state;
    for (let address = start; address !== HALT; ) {
      const size = patterns.mayBeSlow ? 1 : Math.min(BATCH, Math.ceil(BATCH_TEXT / (memory.longestText + 1)));
      if (size < BATCH && patterns.needsEngine) yield* proc.await(loadRegexEngine());
      address = this.#runBatch(address, size);
      if (address === WAIT) address = yield* this.#waiting as Task<number>;
      if (memory.needsMeasuring) yield* this.checkMemory();
      if (proc.due(size < BATCH ? Infinity : 8)) yield;
    }
  }

  /**
   * Runs up to `size` instructions. Stops early if the longest text doubles, since `size` was chosen from its length.
   */
  #runBatch(start: number, size: number): number {
    const { code } = this;
    const { memory } = this.state;
    const outgrown = memory.longestText * 2;
    let address = start;
    for (let i = 0; i < size && address >= 0 && memory.longestText <= outgrown; i++) {
      this.#address = address;
      address = code[address]();
    }
    return address;
  }
}
