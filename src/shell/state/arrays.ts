import { encode } from '../../text/codec.ts';

export type Key = number | string;

/** What a value costs beyond its characters. */
export const ENTRY_BYTES = 96;

/** What indexed and associative arrays share. Listings are cached, and must not be changed by their readers. */
abstract class Table<K extends Key> {
  protected readonly items: Map<K, string>;
  #keys: K[] | undefined;
  #values: string[] | undefined;

  constructor(items?: Iterable<readonly [K, string]>) {
    this.items = new Map(items);
  }

  protected abstract orderKeys(): K[];

  get size(): number {
    return this.items.size;
  }

  get(key: K): string | undefined {
    return this.items.get(key);
  }

  set(key: K, value: string): void {
    const { size } = this.items;
    this.items.set(key, value);
    this.#values = undefined;
    if (size !== this.items.size) this.#keys = undefined;
  }

  delete(key: K): void {
    this.items.delete(key);
    this.#keys = undefined;
    this.#values = undefined;
  }

  keys(): readonly K[] {
    this.#keys ??= this.orderKeys();
    return this.#keys;
  }

  values(): readonly string[] {
    this.#values ??= this.keys().map((key) => this.items.get(key) as string);
    return this.#values;
  }

  /** A rough count of the bytes that it holds. */
  weigh(): number {
    let bytes = 0;
    for (const [key, value] of this.items)
      bytes += value.length + (typeof key === 'string' ? key.length : 0) + ENTRY_BYTES;
    return bytes;
  }
}

export class IndexedArray extends Table<number> {
  /** One more than the highest index. */
  end = 0;

  static of(values: readonly string[]): IndexedArray {
    const array = new IndexedArray(values.entries());
    array.end = values.length;
    return array;
  }

  override set(index: number, value: string): void {
    super.set(index, value);
    if (index >= this.end) this.end = index + 1;
  }

  override delete(index: number): void {
    super.delete(index);
    if (index === this.end - 1) this.end = this.items.has(index - 1) ? index : (this.keys().at(-1) ?? -1) + 1;
  }

  copy(): IndexedArray {
    const array = new IndexedArray(this.items);
    array.end = this.end;
    return array;
  }

  protected orderKeys(): number[] {
    return [...this.items.keys()].sort((a, b) => a - b);
  }
}

/** FNV-1 over signed bytes, which is bash's hash. */
function hashKey(key: string): number {
  let hash = 0x811c9dc5;
  for (const byte of encode(key)) hash = Math.imul(hash, 0x01000193) ^ ((byte << 24) >> 24);
  return hash >>> 0;
}

export class AssociativeArray extends Table<string> {
  copy(): AssociativeArray {
    return new AssociativeArray(this.items);
  }

  /** Replays the insertions into bash's hash table, where a bucket's newest key comes first and growth relinks all. */
  protected orderKeys(): string[] {
    let buckets = 1024;
    let entries: { key: string; hash: number }[] = [];
    const inTableOrder = (): typeof entries =>
      entries.reverse().sort((a, b) => (a.hash % buckets) - (b.hash % buckets));
    for (const key of this.items.keys()) {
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
