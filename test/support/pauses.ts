import { expect } from 'vitest';

/** Runs work that must pause on its way, as a time-out needs it to. */
export function withPauses<Result>(work: Generator<undefined, Result>): Result {
  for (let pauses = 0; ; pauses++) {
    const step = work.next();
    if (!step.done) continue;
    expect(pauses).toBeGreaterThan(2);
    return step.value;
  }
}
