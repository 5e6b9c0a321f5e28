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
/**
 * CPython checks for signals whenever its signal clock has counted down this many calls and loop turns. The second
 * value applies while there are several threads.
 */
const TICK_STRIDE = 20_000;
const THREADED_STRIDE = 1000;
/** The value to which CPython resets its signal clock just before a check between two instructions. */
const RESET_CLOCK = 50;
/** Running code asks the kernel for signals this often. */
const ASK_EVERY_MS = 40;
/** C code checks for signals far more often, so only one in this many of its checks reads the time. */
const CHECKS_PER_TIME_READ = 32;

export class PythonSignals {
  readonly #proc: GuestProcess;
  readonly #memory: ProgramMemory;
  #c!: PythonExports;
  #threads!: PythonThreads;
  #endsTurn = false;
  #clockAddress = 0;
  #checks = 0;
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

  /** Runs the C handlers, which only record the signal. The interpreter runs the Python handlers at its next chance. */
  *handle(): Steps {
    const { kernel } = this.#proc;
    // Signals stay pending until the main thread runs, and being pending is what wakes it.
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

  /**
   * Whether a check for signals must run `#tick`. CPython also checks on each `str` and `print`, so this must be cheap.
   */
  #isTickDue(): boolean {
    const { words } = this.#memory;
    const threads = this.#threads;
    // Another thread may take over only between two instructions, which is when the clock has just been reset.
    const isBetweenInstructions = words[this.#clockAddress >> 2] === RESET_CLOCK;
    if (isBetweenInstructions) words[this.#clockAddress >> 2] = threads.hasOthers ? THREADED_STRIDE : TICK_STRIDE;
    this.#endsTurn = isBetweenInstructions && threads.isTurnOver;
    if (this.#endsTurn || (this.#proc.kernel.hasSignals && threads.isMain)) return true;
    this.#checks = (this.#checks + 1) % CHECKS_PER_TIME_READ;
    return (isBetweenInstructions || this.#checks === 0) && performance.now() - this.#askedAt > ASK_EVERY_MS;
  }

  /**
   * Asks the kernel for signals. That also sends gathered output, and lets in the answers that other threads wait for.
   */
  *#tick(): Steps<number> {
    yield* this.#proc.kernel.call('catchUp');
    this.#askedAt = performance.now();
    if (this.#endsTurn) yield* this.#threads.endTurn();
    yield* this.handle();
    return 0;
  }
}
