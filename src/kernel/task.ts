/** Yielded to sleep until something calls `wake` on the process. A wake may be spurious: always wait in a loop. */
export const PARK = 'park';

/**
 * Work that can pause. What it yields tells the scheduler what to do:
 * - nothing: let others run if the time slice is spent;
 * - `PARK`: sleep;
 * - another task: run that on the scheduler's stack and send back its result (see `call`).
 */
export interface Task<Result = void> extends Generator<undefined | typeof PARK | Task<unknown>, Result, unknown> {}

/** A result that is either ready or needs a task to finish. Hot paths return these to avoid making generators. */
export type Step<Result> = Result | Task<Result>;

export const isTask = <Result>(step: Step<Result>): step is Task<Result> =>
  typeof step === 'object' && step !== null && typeof (step as Task<Result>).next === 'function';

export function* settle<Result>(step: Step<Result>): Task<Result> {
  return isTask(step) ? yield* step : step;
}

/**
 * Runs a task on the scheduler's stack instead of JavaScript's, which a deep recursion would overflow. Use it wherever
 * a script controls the depth.
 */
export function* call<Result>(task: Task<Result>): Task<Result> {
  return (yield task) as Result;
}

/** Passes a step's result to `next`, at once where it is ready. */
export function andThen<From, To>(step: Step<From>, next: (value: From) => Step<To>): Step<To> {
  return isTask(step) ? thenLater(step, next) : next(step);
}

function* thenLater<From, To>(task: Task<From>, next: (value: From) => Step<To>): Task<To> {
  const step = next(yield* task);
  return isTask(step) ? yield* step : step;
}

export interface Sleeper {
  wake(): void;
}

/** The processes that wait for one thing to change. */
export class WaitQueue {
  #sleepers: Sleeper[] = [];

  add(sleeper: Sleeper): void {
    if (!this.#sleepers.includes(sleeper)) this.#sleepers.push(sleeper);
  }

  wakeAll(): void {
    const sleepers = this.#sleepers;
    if (sleepers.length === 0) return;
    this.#sleepers = [];
    for (let i = 0; i < sleepers.length; i++) sleepers[i].wake();
  }
}
