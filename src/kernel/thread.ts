import type { Descriptors } from './descriptors.ts';
import { Termination } from './errors.ts';
import { LimitError, type Limits } from './limits.ts';
import type { OpenFile } from './open-file.ts';
import type { Runnable, Scheduler } from './scheduler.ts';
import { PARK, type Task } from './task.ts';

/** How much work goes by between looks at the clock, in the units of `due`. */
const CLOCK_STRIDE = 32;
const MAX_TIMER_MS = 2 ** 31 - 1;

/** What all threads of a sandbox share. */
export interface SharedResources {
  readonly scheduler: Scheduler;
  readonly limits: Limits;
  usedMemory: number;
}

/** The running half of a process: its stack of tasks, its waits, and what it holds until it ends. */
export abstract class Thread implements Runnable {
  readonly limits: Limits;
  readonly fds: Descriptors;
  state: 'ready' | 'running' | 'parked' | 'ended' = 'parked';
  /** Held by a stop signal. */
  stopped = false;
  cpuMs = 0;
  readonly #shared: SharedResources;
  readonly #stack: Task<unknown>[] = [];
  #result: unknown;
  #thrown: { error: unknown } | undefined;
  #wokenWhileRunning = false;
  #untilClock = CLOCK_STRIDE;
  #blockedOn: OpenFile | undefined;
  #unflushed: { flushListed(): void }[] = [];
  #owned: Set<OpenFile> | undefined;
  #reserved = 0;

  constructor(shared: SharedResources, fds: Descriptors) {
    this.#shared = shared;
    this.limits = shared.limits;
    this.fds = fds;
  }

  /** Sends a signal to this thread from within; throws where that ends it. */
  abstract raise(signal: number): void;

  /** Called once when the thread ends, with the main task's status or with what it threw. */
  protected abstract finish(outcome: { status: number } | { error: unknown }): void;

  /**
   * Whether to `yield` now, because the slice is spent or a reader is behind. Every loop whose length the user
   * controls asks this. `cost` is 1 for a cheap turn, such as a line; 32 looks at the clock every time.
   */
  due(cost = 1): boolean {
    this.#untilClock -= cost;
    if (this.#untilClock > 0) return false;
    if (this.#blockedOn || this.#thrown || this.stopped || this.#shared.scheduler.sliceSpent) return true;
    this.#untilClock = CLOCK_STRIDE;
    return false;
  }

  *sleep(ms: number): Task {
    const deadline = performance.now() + ms;
    do yield* this.parkUntil(deadline);
    while (performance.now() < deadline);
  }

  /** Parks until woken, but no later than `deadline` on the clock of `performance.now`. */
  *parkUntil(deadline: number): Task {
    const timer = setTimeout(() => this.wake(), Math.min(Math.ceil(deadline - performance.now()), MAX_TIMER_MS));
    try {
      yield PARK;
    } finally {
      clearTimeout(timer);
    }
  }

  /** Waits for a promise. A kill does not cancel the work behind it: do that in a `finally`. */
  *await<Value>(promise: PromiseLike<Value>): Task<Value> {
    let outcome = undefined as { value: Value } | { error: unknown } | undefined;
    const settle = (settled: typeof outcome): void => {
      outcome = settled;
      this.wake();
    };
    promise.then(
      (value) => settle({ value }),
      (error) => settle({ error }),
    );
    while (!outcome) yield PARK;
    if ('error' in outcome) throw outcome.error;
    return outcome.value;
  }

  /** Counts memory that is about to be taken, or with a negative number given back. Exit gives back the rest. */
  reserve(bytes: number): void {
    if (bytes === 0 || this.state === 'ended') return;
    if (bytes > 0) this.checkRoom(bytes);
    this.#shared.usedMemory += bytes;
    this.#reserved += bytes;
  }

  /** Throws unless the limit leaves room for memory that will be taken only for a moment. */
  checkRoom(bytes: number): void {
    if (this.#shared.usedMemory + bytes > this.limits.memoryBytes) throw new LimitError(this.limits, 'memoryBytes');
  }

  /** Holds a file open, without a descriptor, until `disown` or exit. */
  adopt<File extends OpenFile>(file: File): File {
    this.#owned ??= new Set();
    if (!this.#owned.has(file)) this.#owned.add(file.retain());
    return file;
  }

  disown(file: OpenFile): void {
    if (this.#owned?.delete(file)) file.release();
  }

  flushLater(output: { flushListed(): void }): void {
    this.#unflushed.push(output);
  }

  flush(): void {
    while (this.#unflushed.length > 0) this.#unflushed.shift()?.flushListed();
  }

  /** Makes the next pause last until the file has room. */
  blockOn(file: OpenFile): void {
    this.#blockedOn = file;
    this.#untilClock = 0;
  }

  wake(): void {
    if (this.state === 'running') this.#wokenWhileRunning = true;
    else if (this.state === 'parked') {
      this.state = 'ready';
      this.#shared.scheduler.enqueue(this);
    }
  }

  /** Throws `error` from the `yield` at which the thread pauses, or next pauses. */
  interrupt(error: unknown): void {
    if (!(this.#thrown?.error instanceof Termination)) this.#thrown = { error };
    this.#blockedOn = undefined;
    this.#untilClock = 0;
    this.wake();
  }

  start(main: Task<number>): void {
    this.#stack.push(main);
    this.wake();
  }

  resume(): void {
    if (this.state !== 'ready') return;
    if (this.stopped || this.#waitsForRoom()) {
      this.state = 'parked';
      return;
    }
    this.state = 'running';
    const pause = this.#advance();
    this.cpuMs += this.#shared.scheduler.lap();
    if (pause === 'ended') {
      this.finish(this.#thrown ?? { status: this.#result as number });
      return;
    }
    this.state = 'parked';
    if (pause === 'slice' || this.#wokenWhileRunning) this.wake();
    this.#wokenWhileRunning = false;
  }

  /** Ends the thread where it stands: `finally` blocks run, but nothing that they wait for happens. */
  protected unwind(): void {
    for (let task = this.#stack.pop(); task; task = this.#stack.pop()) {
      try {
        while (!task.return(undefined).done);
      } catch {
        // A failed clean-up must not keep the process alive.
      }
    }
  }

  protected releaseAll(): void {
    this.reserve(-this.#reserved);
    this.state = 'ended';
    this.#unflushed = [];
    this.fds.closeAll();
    if (this.#owned) for (const file of this.#owned) file.release();
    this.#owned = undefined;
  }

  #waitsForRoom(): boolean {
    const file = this.#blockedOn;
    if (file?.congested) file.changed.add(this);
    else this.#blockedOn = undefined;
    return this.#blockedOn !== undefined;
  }

  #advance(): 'ended' | 'parked' | 'slice' {
    const stack = this.#stack;
    for (;;) {
      const thrown = this.#thrown;
      const task = stack[stack.length - 1];
      if (!task || thrown?.error instanceof Termination) return 'ended';
      this.#thrown = undefined;
      let step: ReturnType<typeof task.next>;
      try {
        step = thrown ? task.throw(thrown.error) : task.next(this.#result);
      } catch (error) {
        stack.pop();
        this.#thrown = { error };
        continue;
      }
      this.#result = step.done ? step.value : undefined;
      if (step.done) stack.pop();
      else if (typeof step.value === 'object') stack.push(step.value);
      else if (!this.#thrown) {
        const mustPause = step.value === PARK || this.#blockedOn || this.stopped || this.#shared.scheduler.sliceSpent;
        // After a pause, look at the clock on the very next turn: a single turn may be slow enough to fill a slice.
        this.#untilClock = mustPause ? 1 : CLOCK_STRIDE;
        if (mustPause && this.#flushForPause()) return step.value === PARK ? 'parked' : 'slice';
      }
    }
  }

  #flushForPause(): boolean {
    try {
      this.flush();
    } catch (error) {
      this.#thrown = { error };
    }
    return !this.#thrown;
  }
}
