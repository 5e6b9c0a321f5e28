// Attributes that processes inherit and that only commands read: niceness and session.
import type { Process } from '../../kernel/index.ts';

/** A number that holds for a process and for all that descends from it. */
class InheritedNumber {
  readonly #values = new WeakMap<Process, number>();

  set(proc: Process, value: number): void {
    this.#values.set(proc, value);
  }

  get(proc: Process): number | undefined {
    let holder: Process | undefined = proc;
    while (holder && !this.#values.has(holder)) holder = holder.parent;
    return holder && this.#values.get(holder);
  }
}

export const niceness = new InheritedNumber();
export const sessions = new InheritedNumber();

export function sessionOf(proc: Process): number {
  let first = proc;
  while (first.parent) first = first.parent;
  return sessions.get(proc) ?? first.pid;
}
