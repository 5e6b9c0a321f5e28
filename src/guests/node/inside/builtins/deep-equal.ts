// Node 20's deep equality. The polyfill of `assert` has Node 12's, which ignores the `cause` of an error.

const isObject = (value: unknown): value is object => typeof value === 'object' && value !== null;
const tagOf = (value: object): string => Object.prototype.toString.call(value);
const isEnumerable = (value: object, key: PropertyKey): boolean =>
  Object.prototype.propertyIsEnumerable.call(value, key);

const BOXES = [Number, String, Boolean, BigInt, Symbol, Date];

/** What an object holds beside its enumerable properties, as values to compare in turn. */
function hiddenParts(value: object, strict: boolean): ArrayLike<unknown> {
  if (tagOf(value) === '[object Object]') return [];
  if (Array.isArray(value)) return [value.length];
  if (value instanceof RegExp) return [value.source, value.flags, value.lastIndex];
  if (value instanceof Error) return [value.message, value.name, value.cause, (value as AggregateError).errors];
  if (value instanceof URL) return [value.href];
  if (value instanceof ArrayBuffer) return new Uint8Array(value);
  if (!strict && (value instanceof Float32Array || value instanceof Float64Array)) return value;
  if (ArrayBuffer.isView(value)) return new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
  return BOXES.some((box) => value instanceof box) ? [value.valueOf()] : [];
}

function keysOf(value: object, strict: boolean): PropertyKey[] {
  const names = Object.keys(value).slice(ArrayBuffer.isView(value) ? (value as Uint8Array).length : 0);
  return strict ? [...names, ...Object.getOwnPropertySymbols(value).filter((key) => isEnumerable(value, key))] : names;
}

class Comparison {
  readonly #strict: boolean;
  /** The objects that are being compared further up, each with its depth, so that a cycle ends. */
  readonly #open = [new Map<object, number>(), new Map<object, number>()];

  constructor(strict: boolean) {
    this.#strict = strict;
  }

  equal(a: unknown, b: unknown): boolean {
    if (Object.is(a, b)) return true;
    // biome-ignore lint/suspicious/noDoubleEquals: this is what loose equality means
    if (!isObject(a) || !isObject(b)) return !this.#strict && !isObject(a) && !isObject(b) && a == b;
    if (tagOf(a) !== tagOf(b) || (this.#strict && Object.getPrototypeOf(a) !== Object.getPrototypeOf(b))) return false;
    const [left, right] = this.#open;
    if (left.has(a) && right.has(b)) return left.get(a) === right.get(b);
    const [firstOfA, firstOfB] = [!left.has(a), !right.has(b)];
    if (firstOfA) left.set(a, left.size);
    if (firstOfB) right.set(b, right.size);
    const same = this.#sameParts(a, b) && this.#sameProperties(a, b) && this.#sameEntries(a, b);
    if (firstOfA) left.delete(a);
    if (firstOfB) right.delete(b);
    return same;
  }

  #sameParts(a: object, b: object): boolean {
    const [first, second] = [hiddenParts(a, this.#strict), hiddenParts(b, this.#strict)];
    if (first.length !== second.length) return false;
    for (let at = 0; at < first.length; at++) if (!this.equal(first[at], second[at])) return false;
    return true;
  }

  #sameProperties(a: object, b: object): boolean {
    const keys = keysOf(a, this.#strict);
    if (keys.length !== keysOf(b, this.#strict).length) return false;
    for (const key of keys) {
      if (!isEnumerable(b, key) || !this.equal(Reflect.get(a, key), Reflect.get(b, key))) return false;
    }
    return true;
  }

  /** Sets and maps have no order: each entry needs a partner of its own. */
  #sameEntries(a: object, b: object): boolean {
    if (!(a instanceof Set || a instanceof Map)) return true;
    const other = b as typeof a;
    if (a.size !== other.size) return false;
    const isShared = (key: unknown): boolean =>
      other.has(key) && (a instanceof Set || this.equal(a.get(key), (other as typeof a).get(key)));
    const shared = new Set([...a.keys()].filter(isShared));
    const [wanted, free] = [a, other].map((side) => [...side.entries()].filter(([key]) => !shared.has(key)));
    return wanted.every(([key, value]) => {
      const at = free.findIndex(
        (entry) => this.equal(key, entry[0]) && (a instanceof Set || this.equal(value, entry[1])),
      );
      if (at >= 0) free.splice(at, 1);
      return at >= 0;
    });
  }
}

export const isDeepEqual = (a: unknown, b: unknown): boolean => new Comparison(false).equal(a, b);
export const isDeepStrictEqual = (a: unknown, b: unknown): boolean => new Comparison(true).equal(a, b);
