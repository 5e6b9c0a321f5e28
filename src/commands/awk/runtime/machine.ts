import { CommandError, call, LimitError, type Task } from '../../../kernel/index.ts';
import { loadRegexEngine } from '../../../text/regex/index.ts';
import type { KeyLoop } from './key-loop.ts';
import { MainInput } from './main-input.ts';
import { inNamedOrder, inNaturalOrder, sortByTask } from './order.ts';
import type { Runtime } from './runtime.ts';
import { Streams } from './streams.ts';
import { type AwkArray, AwkError, Cell, type Key, type Scalar, toNumber } from './values.ts';

/** Does one step of the program and gives the address of the next. */
export type Instruction = () => number;

export const HALT = -1;
const WAIT = -2;
/** How many instructions run between questions about the time slice. */
const BATCH = 32;
/** An instruction may read all of a text, so a batch is shorter where it could read more characters than this. */
const BATCH_TEXT = 2 ** 23;

export interface Routine {
  readonly parameterCount: number;
  address: number;
  /** Parameters and temporaries. */
  localCount: number;
}

/** What a call leaves to come back to. */
interface Caller {
  readonly locals: Cell[];
  readonly loops: KeyLoop[];
  readonly address: number;
  readonly result: Cell;
}

/**
 * Runs a program as a flat list of closures. Loops are jumps and calls go on a stack of its own, so the program can
 * pause between any two instructions, while the expressions within them stay plain and synchronous.
 */
export class Machine {
  readonly runtime: Runtime;
  readonly streams: Streams;
  readonly input: MainInput;
  readonly code: Instruction[] = [];
  /** The source line of each instruction. */
  readonly places: string[] = [];
  readonly routines = new Map<string, Routine>();
  /** Of the running function, outermost first. */
  loops: KeyLoop[] = [];
  phase: 'BEGIN' | 'main' | 'END' = 'BEGIN';
  status = 0;
  readonly #callers: Caller[] = [];
  #address = 0;
  #waiting: Task<number> | undefined;

  constructor(runtime: Runtime, { sandbox, inPlace }: { sandbox: boolean; inPlace: boolean }) {
    this.runtime = runtime;
    this.streams = new Streams(runtime, sandbox);
    this.input = new MainInput(runtime, inPlace ? this.streams : undefined);
  }

  /** For an instruction to return. The task gives the address to go on from. */
  waitFor(task: Task<number>): number {
    this.#waiting = task;
    return WAIT;
  }

  /** `locals` starts out as the arguments. The caller goes on at `address`, with the value in `result`. */
  enter(routine: Routine, locals: Cell[], result: Cell, address: number): number {
    const { runtime } = this;
    if (this.#callers.length >= runtime.proc.limits.callDepth) throw new LimitError(runtime.proc.limits, 'callDepth');
    if (locals.length > routine.parameterCount) locals.length = routine.parameterCount;
    while (locals.length < routine.localCount) locals.push(new Cell());
    this.#callers.push({ locals: runtime.locals, loops: this.loops, address, result });
    runtime.locals = locals;
    this.loops = [];
    return routine.address;
  }

  leave(value: Scalar): number {
    const caller = this.#callers.pop() as Caller;
    this.runtime.locals = caller.locals;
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
      const { runtime } = this;
      const count = runtime.globalText('FNR');
      const record = count === '0' ? '' : `(FILENAME=${runtime.globalText('FILENAME')} FNR=${count}) `;
      throw new CommandError(`${this.places[this.#address]}: ${record}fatal: ${error.message}`);
    }
  }

  /** The keys in an order such as `@ind_num_asc`, or by the program's function of that name. */
  *sortKeys(array: AwkArray, order: string): Task<Key[]> {
    const named = yield* inNamedOrder(this.runtime, array, order || '@unsorted');
    if (named) return named;
    const routine = this.routines.get(order);
    if (!routine) throw new AwkError(`sort comparison function \`${order}' is not defined`);
    const compare = (a: Key, b: Key): Task<number> =>
      this.#callBack(
        routine,
        [a, b].flatMap((key) => [new Cell(String(key)), new Cell(array.get(key)?.value)]),
      );
    return yield* sortByTask(yield* inNaturalOrder(array.keys()), compare);
  }

  /** Call after making data. It may pause, but runs none of the program. */
  *checkMemory(): Task {
    const { memory, globals, locals, record } = this.runtime;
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
  *#callBack(routine: Routine, args: Cell[]): Task<number> {
    const result = new Cell();
    yield* call(this.#execute(this.enter(routine, args, result, HALT)));
    return toNumber(result.value as Scalar);
  }

  *#execute(start: number): Task {
    const { proc, memory, patterns } = this.runtime;
    for (let address = start; address !== HALT; ) {
      const size = patterns.mayBeSlow ? 1 : Math.min(BATCH, Math.ceil(BATCH_TEXT / (memory.longestText + 1)));
      if (size < BATCH && patterns.needsEngine) yield* proc.await(loadRegexEngine());
      address = this.#runBatch(address, size);
      if (address === WAIT) address = yield* this.#waiting as Task<number>;
      if (memory.needsMeasuring) yield* this.checkMemory();
      if (proc.due(size < BATCH ? Infinity : 8)) yield;
    }
  }

  /** It ends early once the longest text has doubled, since that may change what is slow. */
  #runBatch(start: number, size: number): number {
    const { code } = this;
    const { memory } = this.runtime;
    const outgrown = memory.longestText * 2;
    let address = start;
    for (let i = 0; i < size && address >= 0 && memory.longestText <= outgrown; i++) {
      this.#address = address;
      address = code[address]();
    }
    return address;
  }
}
