const SLICE_MS = 8;
/** A guest's system call gets in only between slices, so they are this short for a while after each. */
const SHORT_SLICE_MS = 0.3;
const SHORT_SLICES_FOR_MS = 5;

export interface Runnable {
  /** Runs until it must wait, ends, or finds the slice spent. */
  resume(): void;
}

/** Runs processes in turn, and lets the event loop in after each slice so that messages and timers arrive. */
export class Scheduler {
  #ready: (Runnable | undefined)[] = [];
  #next = 0;
  #deadline = 0;
  #lapStart = 0;
  #shortSlicesUntil = 0;
  #scheduled = false;
  #channel: MessageChannel | undefined;

  get sliceSpent(): boolean {
    return performance.now() >= this.#deadline;
  }

  /**
   * Gives the time since the last call, which is the CPU time of the turn that just ended. The scheduler reuses this
   * reading of the clock.
   */
  lap(): number {
    const started = this.#lapStart;
    this.#lapStart = performance.now();
    return this.#lapStart - started;
  }

  /** Says that a guest waits for the kernel often, and should not wait behind a busy process each time. */
  expectMessages(): void {
    this.#shortSlicesUntil = this.#lapStart + SHORT_SLICES_FOR_MS;
    if (this.#next < this.#ready.length) this.#deadline = Math.min(this.#deadline, this.#lapStart + SHORT_SLICE_MS);
  }

  enqueue(runnable: Runnable): void {
    this.#ready.push(runnable);
    if (this.#scheduled) return;
    this.#scheduled = true;
    if (this.sliceSpent) this.#requestSlice();
    else queueMicrotask(this.#run);
  }

  dispose(): void {
    this.#ready = [];
    this.#channel?.port1.close();
  }

  /** `setTimeout` would add 4 ms a slice. Node's ports would starve its timers, so there `setImmediate` serves. */
  #requestSlice(): void {
    if (typeof setImmediate === 'function') {
      setImmediate(this.#startSlice);
      return;
    }
    if (!this.#channel) {
      this.#channel = new MessageChannel();
      this.#channel.port1.onmessage = this.#startSlice;
    }
    this.#channel.port2.postMessage(null);
  }

  readonly #startSlice = (): void => {
    const now = performance.now();
    this.#deadline = now + (now < this.#shortSlicesUntil ? SHORT_SLICE_MS : SLICE_MS);
    this.#run();
  };

  readonly #run = (): void => {
    this.lap();
    try {
      while (this.#next < this.#ready.length) {
        const runnable = this.#ready[this.#next];
        // Clear the entry, so that a process which ends in this slice can be garbage-collected at once.
        this.#ready[this.#next++] = undefined;
        runnable?.resume();
        if (this.#lapStart >= this.#deadline) break;
      }
    } finally {
      this.#ready = this.#ready.slice(this.#next);
      this.#next = 0;
      this.#scheduled = this.#ready.length > 0;
      if (this.#scheduled) this.#requestSlice();
    }
  };
}
