// Turns a stack overflow into RecursionError.
//
// C code uses two stacks: the C stack in the program's memory, and the JavaScript engine's own, whose overflow ends the
// program. CPython watches only the C stack, so config/python/binary.ts pads frames until both grow at about the same
// rate. CPython is then allowed only a "stretch" of the C stack that the engine's stack can match.
//
// With JSPI, Python code that has used part of a stretch moves to a fresh engine stack, and gets a new stretch.

import type { ProgramMemory } from '../libc/memory.ts';
import type { GuestConnection } from '../system/connection.ts';
import { type Steps, settled } from '../system/steps.ts';
import type { PythonExports } from './api.ts';
import { THREAD_STATE } from './binary-layout.ts';

/**
 * For each way of waiting: the size of a stretch, and the padding that each entry into Python code adds to the C stack.
 * `blocking` is a worker under Node, with a 4 MiB stack and large frames. `view` is a browser's worker without JSPI.
 */
const FITS = {
  suspending: { stretch: 512 * 1024, padding: 320 },
  blocking: { stretch: 2560 * 1024, padding: 2720 },
  view: { stretch: 768 * 1024, padding: 320 },
};
/** With JSPI, Python code moves to a fresh engine stack once this much of a stretch is used. */
const MOVE_AFTER = 64 * 1024;
/** What is left at the end of a C stack for raising the error. */
const MARGIN = 64 * 1024;

/** A value of `stackMark` that makes the thread set up its limits when it next runs Python code. */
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
    const withoutJspi = kernel.view ? FITS.view : FITS.blocking;
    const { stretch, padding } = kernel.suspends ? FITS.suspending : withoutJspi;
    this.#stretch = stretch;
    c.evaluationPadding.value = padding;
    c.stackMark.value = NO_LIMITS_YET;
  }

  *evaluate(state: number, frame: number, throws: number): Steps<number> {
    const c = this.#c;
    const evaluate = this.#kernel.entryOf(c._PyEval_EvalFrameDefault);
    if (c.stackMark.value === NO_LIMITS_YET) this.#startStretch(state);
    const before = [c.stackMark.value, this.#memory.words[(state + THREAD_STATE.c_stack_soft_limit) >> 2]];
    this.#startStretch(state);
    // Starting from a promise keeps our own frames from piling up on the worker's stack.
    if (this.#kernel.suspends) yield Promise.resolve();
    const result = yield* settled(evaluate(state, frame, throws));
    [c.stackMark.value, this.#memory.words[(state + THREAD_STATE.c_stack_soft_limit) >> 2]] = before;
    return result;
  }

  #startStretch(state: number): void {
    const c = this.#c;
    const [top, end] = [c.__stack_pointer.value, c.emscripten_stack_get_end()];
    this.#memory.words[(state + THREAD_STATE.c_stack_soft_limit) >> 2] = Math.max(top - this.#stretch, end + MARGIN);
    this.#memory.words[(state + THREAD_STATE.c_stack_hard_limit) >> 2] = end;
    c.stackMark.value = this.#kernel.suspends ? Math.max(top - MOVE_AFTER, 0) : 0;
  }
}
