import { encode } from '../../text/codec.ts';

export type ArrayKey = number | string;

/** What a value costs beyond its characters. */
export const ENTRY_BYTES = 96;

const lengthOf = (key: ArrayKey, value: string | undefined): number =>
  value === undefined ? 0 : value.length + (typeof key === 'string' ? key.length : 0);

/** What indexed and associative arrays share. Listings are cached, and must not be changed by their readers. */
abstract class Table<K extends ArrayKey> {
  #keys: K[] | undefined;
  #values: string[] | undefined;
  /** The characters in its keys and values; unknown until it is first weighed. */
  #characters: number | undefined;

  abstract get size(): number;
  abstract get(key: K): string | undefined;
  /** Without a value, removes the key. */
  protected abstract put(key: K, value: string | undefined): void;
  protected abstract orderKeys(): K[];
  protected abstract countCharacters(): number;

  set(key: K, value: string | undefined): void {
    const previous = this.get(key);
    this.put(key, value);
    this.#values = undefined;
    if (previous === undefined || value === undefined) this.#keys = undefined;
    if (this.#characters !== undefined) this.#characters += lengthOf(key, value) - lengthOf(key, previous);
  }

  delete(key: K): void {
    this.set(key, undefined);
  }

  keys(): readonly K[] {
    this.#keys ??= this.orderKeys();
    return this.#keys;
  }

  values(): readonly string[] {
    this.#values ??= this.listValues();
    return this.#values;
  }

  /** A rough count of the bytes that it holds. */
  weigh(): number {
    this.#characters ??= this.countCharacters();
    return this.#characters + this.size * ENTRY_BYTES;
  }

  protected listValues(): string[] {
    return this.keys().map((key) => this.get(key) as string);
  }
}

function charactersIn(entries: Iterable<readonly [ArrayKey, string]>): number {
  let count = 0;
  for (const [key, value] of entries) count += lengthOf(key, value);
  return count;
}

export class IndexedArray extends Table<number> {
  /** One more than the highest index. */
  end = 0;
  /** An array while the indices have no gap, and a map from the first gap on. */
  #items: string[] | Map<number, string> = [];

  static of(values: readonly string[]): IndexedArray {
    const array = new IndexedArray();
    array.#items = values.slice();
    array.end = values.length;
    return array;
  }

  get size(): number {
    return Array.isArray(this.#items) ? this.#items.length : this.#items.size;
  }

  get(index: number): string | undefined {
    return Array.isArray(this.#items) ? this.#items[index] : this.#items.get(index);
  }

  copy(): IndexedArray {
    const array = new IndexedArray();
    array.#items = Array.isArray(this.#items) ? this.#items.slice() : new Map(this.#items);
    array.end = this.end;
    return array;
  }

  protected put(index: number, value: string | undefined): void {
    if (value === undefined && this.get(index) === undefined) return;
    const leavesGap = value === undefined ? index < this.end - 1 : index > this.end || index < 0;
    if (leavesGap && Array.isArray(this.#items)) this.#items = new Map(this.#items.entries());
    const items = this.#items;
    if (Array.isArray(items)) {
      if (value === undefined) items.pop();
      else items[index] = value;
      this.end = items.length;
    } else if (value !== undefined) {
      items.set(index, value);
      this.end = Math.max(this.end, index + 1);
    } else {
      items.delete(index);
      if (index === this.end - 1) this.end = items.has(index - 1) ? index : (this.orderKeys().at(-1) ?? -1) + 1;
    }
  }

  protected orderKeys(): number[] {
    const keys = [...this.#items.keys()];
    return Array.isArray(this.#items) ? keys : keys.sort((a, b) => a - b);
  }

  protected override listValues(): string[] {
    return Array.isArray(this.#items) ? this.#items.slice() : super.listValues();
  }

  protected countCharacters(): number {
    return charactersIn(this.#items.entries());
  }
}

/** FNV-1 over signed bytes, which is bash's hash. */
function hashKey(key: string): number {
  let hash = 0x811c9dc5;
  for (const byte of encode(key)) hash = Math.imul(hash, 0x01000193) ^ ((byte << 24) >> 24);
  return hash >>> 0;
}

export class AssociativeArray extends Table<string> {
  readonly #items: Map<string, string>;

  constructor(items?: Iterable<readonly [string, string]>) {
    super();
    this.#items = new Map(items);
  }

  get size(): number {
    return this.#items.size;
  }

  get(key: string): string | undefined {
    return this.#items.get(key);
  }

  copy(): AssociativeArray {
    return new AssociativeArray(this.#items);
  }

  protected put(key: string, value: string | undefined): void {
    if (value === undefined) this.#items.delete(key);
    else this.#items.set(key, value);
  }

  protected countCharacters(): number {
    return charactersIn(this.#items);
  }

  /**
   * Gives the keys in bash's order, by replaying the insertions into a table like bash's: each new key goes to the
   * front of its bucket, and growing the table re-inserts every key.
   */
  protected orderKeys(): string[] {
    let buckets = 1024;
    let entries: { key: string; hash: number }[] = [];
    const inTableOrder = (): typeof entries =>
      entries.reverse().sort((a, b) => (a.hash % buckets) - (b.hash % buckets));
    for (const key of this.#items.keys()) {
      if (entries.length >= buckets * 2) {
        entries = inTableOrder();
        buckets *= 4;
      }
      entries.push({ key, hash: hashKey(key) });
    }
    return inTableOrder().map(({ key }) => key);
  }
}

export type ShellArray = IndexedArray | AssociativeArray;
