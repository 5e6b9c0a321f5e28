// Python's threads. Each is a JSPI stack with a C stack of its own. One runs at a time, until it waits without holding
// the GIL or its turn is over. CPython's own locks, queues and thread states work unchanged on top of this.
import { asSystemError } from '../../fs/errors.ts';
import type { ProgramMemory } from '../libc/memory.ts';
import type { GuestProcess } from '../system/process.ts';
import type { CallRequest, Steps } from '../system/steps.ts';
import type { PythonExports } from './api.ts';
import { NO_LIMITS_YET } from './stacks.ts';

const DEFAULT_STACK_BYTES = 2 ** 20;
const MAX_STACK_BYTES = 64 * 2 ** 20;
const TURN_MS = 5;
const MAX_TIMER_MS = 2 ** 30;
/** Every key that `pthread_getspecific` can have. */
const KEYS = Array.from({ length: 128 }, (_, key) => key);
/** An `open` that takes longer may be waiting for the other end of a FIFO. */
const SLOW_OPEN_MS = 20;

/** The global variables of the binary that belong to the running thread, and are swapped when another thread runs. */
interface Registers {
  readonly stackBase: number;
  readonly stackEnd: number;
  readonly stackPointer: number;
  readonly stackMark: number;
  readonly specifics: readonly number[];
}

interface Waiter {
  readonly id: number;
  readonly registers: Registers;
  readonly deadline: number;
  isReady(): boolean;
  resume(): void;
}

const MAIN_THREAD = 0x10000;

export class PythonThreads {
  /** The thread that runs, or that ran last. */
  id = MAIN_THREAD;
  /** Rejects when another thread than the main one ends the program. */
  readonly ended: Promise<never>;
  readonly #proc: GuestProcess;
  readonly #memory: ProgramMemory;
  readonly #c: PythonExports;
  /** Every thread but the running one, in the order of their next turns. */
  #waiters: Waiter[] = [];
  #lastId = MAIN_THREAD;
  #isRunning = true;
  #turnEnd = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #isListening = false;
  #end: (error: unknown) => void = () => {};

  constructor(proc: GuestProcess, memory: ProgramMemory, c: PythonExports) {
    this.#proc = proc;
    this.#memory = memory;
    this.#c = c;
    this.ended = new Promise((_, reject) => {
      this.#end = reject;
    });
    proc.kernel.whileWaiting = (request, answer) => this.#duringCall(request, answer);
    proc.kernel.onSignals = () => this.#runNext();
  }

  get isMain(): boolean {
    return this.id === MAIN_THREAD;
  }

  get hasOthers(): boolean {
    return this.#waiters.length > 0;
  }

  get isTurnOver(): boolean {
    return this.hasOthers && performance.now() > this.#turnEnd;
  }

  /** Runs a C function in a new thread, and gives the thread's id, or 0 where there can be none. */
  start(pointer: number, argument: number, prepare?: (memory: ProgramMemory) => void): number {
    const c = this.#c;
    const { kernel } = this.#proc;
    const size = Math.min(Math.max(c.PyThread_get_stacksize(), DEFAULT_STACK_BYTES), MAX_STACK_BYTES) & ~15;
    const stackEnd = kernel.suspends ? c.emscripten_builtin_memalign(16, size) : 0;
    if (!stackEnd) return 0;
    const stackBase = stackEnd + size;
    const run = async (): Promise<void> => {
      await undefined;
      prepare?.(this.#memory);
      await kernel.entryOf(c.__indirect_function_table.get(pointer))(argument);
      c.free(stackEnd);
      this.#isRunning = false;
      this.#runNext();
    };
    this.#lastId += 16;
    if (!this.hasOthers) this.#turnEnd = performance.now() + TURN_MS;
    this.#waiters.push({
      id: this.#lastId,
      registers: { stackBase, stackEnd, stackPointer: stackBase, stackMark: NO_LIMITS_YET, specifics: [] },
      deadline: Infinity,
      isReady: () => true,
      resume: () => void run().catch(this.#end),
    });
    return this.#lastId;
  }

  /** Lets the others run until `isReady` holds or the deadline has passed. A signal wakes the main thread early. */
  *waitUntil(isReady: () => boolean, deadline: number, isInterruptible: boolean): Steps {
    const { kernel } = this.#proc;
    const wakes = isInterruptible && this.isMain;
    const isOver = (): boolean => isReady() || (wakes && kernel.hasSignals);
    if (kernel.suspends) return yield* this.withoutGil(this.#giveWayAsStep(isOver, deadline));
    while (!isOver() && performance.now() < deadline) {
      try {
        yield* this.#proc.sleep(deadline - performance.now());
      } catch (error) {
        if (asSystemError(error).code !== 'EINTR') throw error;
      }
    }
  }

  /** Lets every other thread that is ready have a turn. */
  *endTurn(): Steps {
    yield* this.waitUntil(() => true, Infinity, false);
  }

  /** Lets other threads run Python code whenever `steps` wait. */
  *withoutGil<Result>(steps: Steps<Result>): Steps<Result> {
    const c = this.#c;
    if (!this.hasOthers || !c.PyThreadState_GetUnchecked()) return yield* steps;
    const state = c.PyEval_SaveThread();
    try {
      return yield* steps;
    } finally {
      c.PyEval_RestoreThread(state);
    }
  }

  /** Call this when the program has ended. The remaining threads never run again. */
  stop(): void {
    clearTimeout(this.#timer);
    this.#waiters = [];
    this.#isRunning = true;
  }

  *#giveWayAsStep(isReady: () => boolean, deadline: number): Steps {
    yield this.#giveWay(isReady, deadline);
  }

  /**
   * Whether other threads may run during a call. Short calls keep the turn, because C code such as SQLite's has no
   * locks here.
   */
  #mayTakeLong({ name, args }: CallRequest): boolean {
    if (name === 'read' || name === 'write') return this.#proc.fds.find(args[0] as number)?.type !== 'file';
    if (name === 'lockFile' || name === 'lockRange') return args[2] === true;
    return name === 'poll' || name === 'accept' || name === 'wait';
  }

  #duringCall(request: CallRequest, answer: Promise<unknown>): Promise<unknown> {
    if (!this.hasOthers || this.#c.PyThreadState_GetUnchecked()) return answer;
    const isLong = this.#mayTakeLong(request);
    if (!isLong && request.name !== 'open') return answer;
    let isAnswered = false;
    const settle = (): void => {
      isAnswered = true;
      this.#runNext();
    };
    const arrival = answer.then(settle, settle);
    const giveWay = (): Promise<unknown> => this.#giveWay(() => isAnswered).then(() => answer);
    if (isLong) return giveWay();
    const { kernel, paths } = this.#proc;
    return Promise.race([arrival, new Promise((resolve) => setTimeout(resolve, SLOW_OPEN_MS))]).then(async () => {
      const isFifo = !isAnswered && (await kernel.later(paths.find(request.args[1] as string)))?.type === 'fifo';
      return isFifo ? giveWay() : answer;
    });
  }

  #giveWay(isReady: () => boolean, deadline = Infinity): Promise<void> {
    const c = this.#c;
    const registers = {
      stackBase: c.emscripten_stack_get_base(),
      stackEnd: c.emscripten_stack_get_end(),
      stackPointer: c.__stack_pointer.value,
      stackMark: c.stackMark.value,
      specifics: KEYS.map((key) => c.pthread_getspecific(key)),
    };
    this.#proc.kernel.flush();
    return new Promise((resume) => {
      this.#waiters.push({ id: this.id, registers, deadline, isReady, resume });
      this.#isRunning = false;
      this.#runNext();
    });
  }

  #runNext(): void {
    if (this.#isRunning) return;
    const c = this.#c;
    const now = performance.now();
    // Once the interpreter is shutting down, CPython would hang any other thread that asks for the GIL.
    const alive = c.Py_IsFinalizing() ? this.#waiters.filter(({ id }) => id === MAIN_THREAD) : this.#waiters;
    const next = alive.find((waiter) => waiter.deadline <= now || waiter.isReady());
    clearTimeout(this.#timer);
    if (!next) {
      this.#idle(Math.min(...alive.map(({ deadline }) => deadline)) - now);
      return;
    }
    const { stackBase, stackEnd, stackPointer, stackMark, specifics } = next.registers;
    c.emscripten_stack_set_limits(stackBase, stackEnd);
    c.__stack_pointer.value = stackPointer;
    c.stackMark.value = stackMark;
    for (const key of KEYS) c.pthread_setspecific(key, specifics[key] ?? 0);
    this.#waiters.splice(this.#waiters.indexOf(next), 1);
    this.id = next.id;
    this.#isRunning = true;
    this.#turnEnd = now + TURN_MS;
    next.resume();
  }

  #idle(ms: number): void {
    if (ms < Infinity) this.#timer = setTimeout(() => this.#runNext(), Math.min(Math.ceil(ms), MAX_TIMER_MS));
    if (this.#isListening) return;
    // Signals come only with answers, so keep an endless sleep pending. The first signal interrupts it.
    this.#isListening = true;
    this.#proc.kernel.later(this.#proc.sleep(Infinity)).catch(() => {
      this.#isListening = false;
      this.#runNext();
    });
  }
}
