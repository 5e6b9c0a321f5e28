// C code uses two stacks: one in the program's memory, and the engine's own, which ends the program when it overflows.
// CPython watches only the first, which config/python/binary.ts makes grow about as fast as the second.
// So it gets a short stretch of that at a time, and raises RecursionError at its end.
// Where WebAssembly can suspend, Python code that has used up part of a stretch goes on with a new engine stack.
import type { ProgramMemory } from '../libc/memory.ts';
import type { GuestConnection } from '../system/connection.ts';
import { type Steps, settled } from '../system/steps.ts';
import type { PythonExports } from './api.ts';

/**
 * For each kind of engine stack: how much of the C stack fits it, and how much more each entry into Python code must
 * take of that. The kinds are JSPI's, the 4 MiB of a worker under Node, whose frames are large, and a browser worker's.
 */
const FITS = {
  suspending: { stretch: 512 * 1024, padding: 320 },
  blocking: { stretch: 2560 * 1024, padding: 2720 },
  view: { stretch: 768 * 1024, padding: 320 },
};
/** Python code moves on once this much of a stretch is used. */
const MOVE_AFTER = 64 * 1024;
/** What is left at the end of a C stack for raising the error. */
const MARGIN = 64 * 1024;
/** Where `c_stack_soft_limit` and `c_stack_hard_limit` are in a thread's state. */
const [SOFT_LIMIT, HARD_LIMIT] = [712, 716];
/** As a mark, this has the thread's next Python code set up its limits. */
export const NO_LIMITS_YET = -1;

export class PythonStacks {
  readonly #kernel: GuestConnection;
  readonly #memory: ProgramMemory;
  readonly #c: PythonExports;
  readonly #stretch: number;

  constructor(kernel: GuestConnection, memory: ProgramMemory, c: PythonExports) {
    this.#kernel = kernel;
    this.#memory = memory;
    this.#c = c;
    const { stretch, padding } = FITS[kernel.suspends ? 'suspending' : kernel.view ? 'view' : 'blocking'];
    this.#stretch = stretch;
    c.evaluationPadding.value = padding;
    c.stackMark.value = NO_LIMITS_YET;
  }

  *evaluate(state: number, frame: number, throws: number): Steps<number> {
    const c = this.#c;
    const evaluate = this.#kernel.entryOf(c._PyEval_EvalFrameDefault);
    if (c.stackMark.value === NO_LIMITS_YET) this.#startStretch(state);
    const before = [c.stackMark.value, this.#memory.words[(state + SOFT_LIMIT) >> 2]];
    this.#startStretch(state);
    // Starting from a promise keeps our own frames from piling up on the worker's stack.
    if (this.#kernel.suspends) yield Promise.resolve();
    const result = yield* settled(evaluate(state, frame, throws));
    [c.stackMark.value, this.#memory.words[(state + SOFT_LIMIT) >> 2]] = before;
    return result;
  }

  #startStretch(state: number): void {
    const c = this.#c;
    const [top, end] = [c.__stack_pointer.value, c.emscripten_stack_get_end()];
    this.#memory.words[(state + SOFT_LIMIT) >> 2] = Math.max(top - this.#stretch, end + MARGIN);
    this.#memory.words[(state + HARD_LIMIT) >> 2] = end;
    c.stackMark.value = this.#kernel.suspends ? Math.max(top - MOVE_AFTER, 0) : 0;
  }
}
