/** Subscripts that are 32-bit integers are kept as numbers, however they were written. */
export type Subscript = string | number;

/** The list's items move to the map once it has this many holes, plus three for each item. */
const SPARE_HOLES = 1024;

/** A map that keeps keys which count up from 0 or 1 in a plain list, which is several times smaller and faster. */
export class SubscriptMap<Item extends object> {
  #list: (Item | undefined)[] = [];
  #listed = 0;
  #map: Map<Subscript, Item> | undefined;

  get size(): number {
    return this.#listed + (this.#map?.size ?? 0);
  }

  /** How many items are in the map. */
  get hashed(): number {
    return this.#map?.size ?? 0;
  }

  get(key: Subscript): Item | undefined {
    return (typeof key === 'number' && key >= 0 && key < this.#list.length && this.#list[key]) || this.#map?.get(key);
  }

  /** The key must be new. */
  add(key: Subscript, item: Item): void {
    const list = this.#list;
    if (key === 1 && list.length === 0 && !this.#map?.size) list.push(undefined);
    if (typeof key === 'number' && key >= 0 && key <= list.length && (list.length > 0 || !this.#map?.size)) {
      list[key] = item;
      this.#listed++;
    } else {
      this.#map ??= new Map();
      this.#map.set(key, item);
    }
  }

  delete(key: Subscript): void {
    if (typeof key !== 'number' || !this.#list[key]) {
      this.#map?.delete(key);
      return;
    }
    this.#list[key] = undefined;
    if (--this.#listed > 0 && this.#list.length < this.#listed * 4 + SPARE_HOLES) return;
    if (this.#listed > 0) this.#map = new Map(this);
    this.#list = [];
    this.#listed = 0;
  }

  clear(): void {
    this.#list = [];
    this.#listed = 0;
    this.#map = undefined;
  }

  /** Replaces each string key with `copy(key)`, which must equal it. Nothing else may use the table meanwhile. */
  *renewKeys(copy: (key: string) => string): Generator<undefined> {
    if (!this.#map) return;
    const map = new Map<Subscript, Item>();
    for (const [key, item] of this.#map) {
      map.set(typeof key === 'string' ? copy(key) : key, item);
      if (map.size % 1024 === 0) yield;
    }
    this.#map = map;
  }

  /** The list's keys in numeric order, then the map's keys in the order they were added. */
  keys(): Subscript[] {
    const keys: Subscript[] = [];
    for (let key = 0; key < this.#list.length; key++) if (this.#list[key]) keys.push(key);
    for (const key of this.#map?.keys() ?? []) keys.push(key);
    return keys;
  }

  *[Symbol.iterator](): Generator<[Subscript, Item]> {
    for (let key = 0; key < this.#list.length; key++) {
      const item = this.#list[key];
      if (item) yield [key, item];
    }
    yield* this.#map ?? [];
  }
}
