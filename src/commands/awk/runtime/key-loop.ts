import { IntegerKey, type Key, type Scalar } from './values.ts';

/** The keys that are left for one `for (key in array)`. */
export class KeyLoop {
  readonly #keys: readonly Key[];
  readonly #keepsIntegers: boolean;
  #at = 0;

  constructor(keys: readonly Key[], keepsIntegers: boolean) {
    this.#keys = keys;
    this.#keepsIntegers = keepsIntegers;
  }

  /** What its list takes. */
  get bytes(): number {
    return this.#keys.length * 8;
  }

  /** Nothing after the last. */
  next(): Scalar {
    if (this.#at === this.#keys.length) return undefined;
    const key = this.#keys[this.#at++];
    return typeof key === 'number' && this.#keepsIntegers ? new IntegerKey(key) : String(key);
  }
}
