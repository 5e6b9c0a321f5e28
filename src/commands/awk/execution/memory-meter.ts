import { checkStringLength, type Process, type Task } from '../../../kernel/index.ts';
import { detach } from '../../../text/joiner.ts';
import { type Assignable, AwkArray, type AwkValue, InputText, type Subscript, TypedRegex } from './values.ts';

// Sizes in V8, in bytes. An element has a cell, a boxed number and a slot; a map's slots double as it grows.
const LISTED_SIZE = 64;
const HASHED_SIZE = 128;
const ARRAY_SIZE = 256;
const OBJECT_SIZE = 32;

const LEAST_ALLOWANCE = 8 * 2 ** 20;
/** How many elements are measured between pauses. */
const MEASURED_AT_ONCE = 8192;

/** The bytes that a value takes, not counting the elements of an array. */
function sizeOf(value: AwkValue): number {
  if (typeof value === 'string') return OBJECT_SIZE + value.length;
  if (value instanceof AwkArray) return ARRAY_SIZE;
  return value instanceof InputText ? 2 * OBJECT_SIZE + value.text.length : 0;
}

/**
 * Counts a program's data against the memory limit. Counting at each assignment would slow every loop, so it only
 * adds up what is made, and measures what is still held once that has grown by half, or may have reached the limit.
 */
export class MemoryMeter {
  /** The length of the longest text so far. */
  longestText = 0;
  readonly #proc: Process;
  /** Bytes that may be made before the next measurement. */
  #allowance = LEAST_ALLOWANCE;
  #granted = LEAST_ALLOWANCE;
  /**
   * Bytes made since the arrays' texts were last copied. A slice keeps its whole source string alive, so any of these
   * bytes may still be held without being measured.
   */
  #hidden = 0;
  #reserved = 0;

  constructor(proc: Process) {
    this.#proc = proc;
  }

  get needsMeasuring(): boolean {
    return this.#allowance < 0;
  }

  /** Call before making a text. `added` is how much of it is not shared with an older one. */
  addText(length: number, added = length): void {
    this.#allowance -= added;
    if (length <= this.longestText) return;
    checkStringLength(this.#proc.limits, length);
    this.longestText = length;
  }

  add(bytes: number): void {
    this.#allowance -= bytes;
  }

  addElement(key: Subscript, value?: AwkValue): void {
    this.#allowance -= HASHED_SIZE + sizeOf(key) + sizeOf(value);
  }

  /** Call before making many fields at once. */
  checkRoomForFields(count: number): void {
    this.#proc.checkRoom(count * 2 * OBJECT_SIZE);
  }

  /** Measures all that `roots` hold, adds `otherBytes`, and reserves the sum against the memory limit. */
  *measure(roots: Iterable<Assignable>, otherBytes: number): Task {
    const arrays = new Set<AwkArray>();
    let size = otherBytes;
    let count = 0;
    const add = ({ value }: Assignable): void => {
      size += sizeOf(value);
      if (value instanceof AwkArray) arrays.add(value);
    };
    for (const root of roots) add(root);
    for (const array of arrays) {
      size += array.hashed * HASHED_SIZE + (array.size - array.hashed) * LISTED_SIZE;
      for (const [key, cell] of array) {
        size += sizeOf(key);
        add(cell);
        if (++count % MEASURED_AT_ONCE === 0) yield;
      }
    }
    this.#proc.reserve(size - this.#reserved);
    this.#reserved = size;
    const { memoryBytes } = this.#proc.limits;
    this.#hidden += this.#granted - this.#allowance;
    if (this.#hidden > memoryBytes / 2 + size) {
      for (const array of arrays) yield* this.#detachTexts(array);
      this.#hidden = 0;
    }
    const room = memoryBytes - size;
    this.#allowance = Math.max(LEAST_ALLOWANCE, size / 32, Math.min(size / 2, room));
    this.#granted = this.#allowance;
  }

  *#detachTexts(array: AwkArray): Task {
    yield* array.renewKeys(detach);
    for (const [, cell] of array) {
      const { value } = cell;
      if (typeof value === 'string') cell.value = detach(value);
      else if (value instanceof InputText && !(value instanceof TypedRegex))
        cell.value = new InputText(detach(value.text));
      if (this.#proc.due()) yield;
    }
  }
}
