import type { Process } from './process.ts';

/**
 * Live processes, oldest first. A Map or Set would do, but one that is always gaining and losing entries
 * leaves a chain of old tables behind, and those keep ended processes from being collected young.
 */
export class ProcessList {
  readonly #members: Process[] = [];

  get size(): number {
    return this.#members.length;
  }

  add(proc: Process): void {
    this.#members.push(proc);
  }

  delete(proc: Process): void {
    const members = this.#members;
    const index = members.lastIndexOf(proc);
    if (index < 0) return;
    for (let at = index + 1; at < members.length; at++) members[at - 1] = members[at];
    members.pop();
  }

  has(pid: number): boolean {
    return this.#members.some((proc) => proc.pid === pid);
  }

  /** A copy, so that the caller may end processes as it goes. */
  values(): Process[] {
    return this.#members.slice();
  }
}
