import { IntegerKey, type Scalar, type Subscript } from './values.ts';

/** The keys that are left for one `for (key in array)`. */
export class KeyLoop {
  readonly #keys: readonly Subscript[];
  readonly #keepsIntegers: boolean;
  #at = 0;

  constructor(keys: readonly Subscript[], keepsIntegers: boolean) {
    this.#keys = keys;
    this.#keepsIntegers = keepsIntegers;
  }

  /** The memory that the list of keys takes. */
  get bytes(): number {
    return this.#keys.length * 8;
  }

  /** The next key, or `undefined` after the last. */
  next(): Scalar {
    if (this.#at === this.#keys.length) return undefined;
    const key = this.#keys[this.#at++];
    return typeof key === 'number' && this.#keepsIntegers ? new IntegerKey(key) : String(key);
  }
}
