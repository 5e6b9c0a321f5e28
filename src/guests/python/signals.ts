// Brings the kernel's signals into the interpreter, and Python's own fatal ones back out.
import { SIGINT, SIGPIPE } from '../../kernel/signals.ts';
import { onlyWhen } from '../libc/glue.ts';
import type { ProgramMemory } from '../libc/memory.ts';
import type { Imports } from '../libc/program.ts';
import type { GuestProcess } from '../system/process.ts';
import { type Steps, settled } from '../system/steps.ts';
import type { PythonExports } from './api.ts';
import type { PythonThreads } from './threads.ts';

/** The binary's value of SIG_IGN. */
const IGNORE = -2;
/** Running Python code looks up after so many calls and loop turns, and asks the kernel for signals this often. */
const TICK_STRIDE = 20_000;
const THREADED_STRIDE = 1000;
/** What the binary sets its clock to before it looks up. */
const WOUND_CLOCK = 50;
const ASK_EVERY_MS = 40;
/** C code looks up far more often, and reads the time only once in this many looks. */
const LOOKS_PER_CLOCK = 32;

export class PythonSignals {
  readonly #proc: GuestProcess;
  readonly #memory: ProgramMemory;
  #c!: PythonExports;
  #threads!: PythonThreads;
  #endsTurn = false;
  #clockAddress = 0;
  #looks = 0;
  #askedAt = performance.now();
  /** The C library is ending the program because of a signal that has no handler. */
  #isDying = false;

  constructor(proc: GuestProcess, memory: ProgramMemory) {
    this.#proc = proc;
    this.#memory = memory;
  }

  get imports(): Imports {
    const { kernel } = this.#proc;
    const handlerAt = (pointer: number): ((signal: number) => void) => this.#c.__indirect_function_table.get(pointer);
    return {
      _Py_CheckEmscriptenSignals_Helper: onlyWhen(
        () => this.#isTickDue(),
        kernel.importOf(() => this.#tick()),
      ),
      // A handler may write, as asyncio's does, so it must be able to wait.
      __call_sighandler: kernel.importOf((pointer: number, signal: number) =>
        settled(kernel.entryOf(handlerAt(pointer))(signal)),
      ),
      _emscripten_runtime_keepalive_clear: () => {
        this.#isDying = true;
      },
    };
  }

  /** Tells the kernel what the interpreter is about to set up, and the interpreter what the process has inherited. */
  start(c: PythonExports, threads: PythonThreads): void {
    this.#c = c;
    this.#threads = threads;
    const { kernel, ignoredSignals } = this.#proc;
    this.#clockAddress = c._Py_emscripten_signal_clock.value;
    for (const signal of ignoredSignals) c.signal(signal, IGNORE);
    kernel.post('setSignal', SIGPIPE, 'ignore');
    // With a view, no signal can reach running code, and Ctrl-C should not have to wait to find that out.
    if (!ignoredSignals.includes(SIGINT) && !kernel.view) kernel.post('setSignal', SIGINT, 'catch');
    this.#memory.words[c.Py_EMSCRIPTEN_SIGNAL_HANDLING.value >> 2] = 1;
  }

  /** Runs the C handlers. They only take note, and the interpreter runs Python's at its next chance. */
  *handle(): Steps {
    const { kernel } = this.#proc;
    // Leaving the signals to the main thread is what wakes it.
    if (!this.#threads.isMain) return;
    for (const signal of kernel.takeSignals()) yield* settled(kernel.entryOf(this.#c.raise)(signal));
  }

  /** After a KeyboardInterrupt, Python ends by the signal itself, so that the shell stops its loop too. */
  async finish(status: number): Promise<number> {
    const { kernel, pid, fds } = this.#proc;
    if (!this.#isDying) return status;
    fds.giveBackInput();
    kernel.post('setSignal', status - 128, undefined);
    await kernel.later(kernel.call('kill', pid, status - 128));
    return status;
  }

  /** The interpreter also looks up on each `str` and `print`, so this must be cheap. */
  #isTickDue(): boolean {
    const { words } = this.#memory;
    const threads = this.#threads;
    // Only between two instructions, where the clock has just been wound up, may another thread take over.
    const isBetweenInstructions = words[this.#clockAddress >> 2] === WOUND_CLOCK;
    if (isBetweenInstructions) words[this.#clockAddress >> 2] = threads.hasOthers ? THREADED_STRIDE : TICK_STRIDE;
    this.#endsTurn = isBetweenInstructions && threads.isTurnOver;
    if (this.#endsTurn || (this.#proc.kernel.hasSignals && threads.isMain)) return true;
    this.#looks = (this.#looks + 1) % LOOKS_PER_CLOCK;
    return (isBetweenInstructions || this.#looks === 0) && performance.now() - this.#askedAt > ASK_EVERY_MS;
  }

  /** Asking also sends the output that was gathered, and lets in the answers that other threads wait for. */
  *#tick(): Steps<number> {
    yield* this.#proc.kernel.call('catchUp');
    this.#askedAt = performance.now();
    if (this.#endsTurn) yield* this.#threads.endTurn();
    yield* this.handle();
    return 0;
  }
}
