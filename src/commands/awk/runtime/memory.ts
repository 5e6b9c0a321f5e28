import type { Process } from '../../../kernel/index.ts';
import { AwkArray, type Place } from './values.ts';

/** What an array element or a field takes, apart from its text. */
export const ELEMENT_SIZE = 80;
const LEAST_ALLOWANCE = 8 * 2 ** 20;

/**
 * Counts a program's data against the memory limit. Counting at each assignment would slow every loop, so it only
 * adds up what is made, and measures what is still held once that has grown by half, or
 * may have reached the limit.
 */
export class Memory {
  /** Bytes that may be made before the next measurement. Subtract from it. */
  allowance = LEAST_ALLOWANCE;
  readonly #proc: Process;
  #reserved = 0;

  constructor(proc: Process) {
    this.#proc = proc;
  }

  /** Call before making many elements at once. */
  checkRoomFor(elements: number): void {
    this.#proc.reserve(elements * ELEMENT_SIZE);
    this.#proc.reserve(-elements * ELEMENT_SIZE);
  }

  measure(roots: Iterable<Place>): void {
    const arrays = new Set<AwkArray>();
    let size = 0;
    const add = ({ value }: Place): void => {
      if (typeof value === 'string') size += value.length;
      else if (value instanceof AwkArray) arrays.add(value);
      else if (typeof value === 'object') size += value.text.length;
    };
    for (const root of roots) add(root);
    for (const array of arrays) {
      array.forEach((cell, key) => {
        size += ELEMENT_SIZE + (typeof key === 'string' ? key.length : 0);
        add(cell);
      });
    }
    this.#proc.reserve(size - this.#reserved);
    this.#reserved = size;
    const room = this.#proc.limits.memoryBytes - size;
    this.allowance = Math.max(LEAST_ALLOWANCE, size / 8, Math.min(size / 2, room));
  }
}
