// URL and URLSearchParams. The worker's own engine does the parsing.
import type { UrlParts } from '../../worker/standard-calls.ts';
import { codedError } from '../errors.ts';
import { sys } from '../natives.ts';

type Pair = [string, string];

/** The key of an object's state. A private field would hide the state from `assert.deepStrictEqual`. */
const STATE = Symbol('state');
/** Ties search parameters to the URL that they belong to. */
const owners = new WeakMap<URLSearchParams, URL>();

export class URLSearchParams {
  [STATE]: Pair[];

  constructor(init: string | Iterable<readonly unknown[]> | Record<string, unknown> = '') {
    if (typeof init !== 'object') this[STATE] = sys('parseQuery', String(init));
    else {
      const pairs = Symbol.iterator in init ? [...(init as Iterable<readonly unknown[]>)] : Object.entries(init);
      this[STATE] = pairs.map(([name, value]) => [String(name), String(value)]);
    }
  }

  get #pairs(): Pair[] {
    const owner = owners.get(this);
    return owner ? sys('parseQuery', owner.search) : this[STATE];
  }

  set #pairs(pairs: Pair[]) {
    const owner = owners.get(this);
    if (owner) owner.search = sys('writeQuery', pairs);
    else this[STATE] = pairs;
  }

  get size(): number {
    return this.#pairs.length;
  }

  get(name: string): string | null {
    return this.getAll(name)[0] ?? null;
  }

  getAll(name: string): string[] {
    return this.#pairs.filter(([key]) => key === String(name)).map(([, value]) => value);
  }

  has(name: string, value?: string): boolean {
    return this.getAll(name).some((held) => value === undefined || held === String(value));
  }

  append(name: string, value: unknown): void {
    this.#pairs = [...this.#pairs, [String(name), String(value)]];
  }

  delete(name: string, value?: string): void {
    this.#pairs = this.#pairs.filter(
      ([key, held]) => key !== String(name) || (value !== undefined && held !== String(value)),
    );
  }

  set(name: string, value: unknown): void {
    const first = this.#pairs.findIndex(([key]) => key === String(name));
    this.delete(name);
    this.#pairs = this.#pairs.toSpliced(first < 0 ? Infinity : first, 0, [String(name), String(value)]);
  }

  sort(): void {
    this.#pairs = this.#pairs.toSorted(([a], [b]) => {
      if (a === b) return 0;
      return a < b ? -1 : 1;
    });
  }

  forEach(visit: (value: string, name: string, parameters: this) => void): void {
    for (const [name, value] of this) visit(value, name, this);
  }

  keys(): Iterator<string> {
    return this.#pairs.map(([name]) => name).values();
  }

  values(): Iterator<string> {
    return this.#pairs.map(([, value]) => value).values();
  }

  entries(): Iterator<Pair> {
    return this.#pairs.values();
  }

  [Symbol.iterator](): Iterator<Pair> {
    return this.entries();
  }

  toString(): string {
    return sys('writeQuery', this.#pairs);
  }
}

const parse = (text: unknown, base: unknown): UrlParts | null =>
  sys('parseUrl', String(text), base === undefined ? null : String(base));

export class URL {
  declare href: string;
  declare protocol: string;
  declare pathname: string;
  declare search: string;
  readonly #searchParams = new URLSearchParams();
  [STATE]: UrlParts;

  static {
    for (const part of 'href origin protocol username password host hostname port pathname search hash'.split(
      ' ',
    ) as (keyof UrlParts)[]) {
      Object.defineProperty(URL.prototype, part, {
        enumerable: true,
        get(this: URL) {
          return this[STATE][part];
        },
        set(this: URL, value: unknown) {
          this[STATE] = sys('changeUrl', this.href, part, String(value));
        },
      });
    }
  }

  constructor(text: unknown, base?: unknown) {
    const parts = parse(text, base);
    if (!parts) throw Object.assign(codedError('ERR_INVALID_URL', 'Invalid URL', TypeError), { input: String(text) });
    this[STATE] = parts;
    owners.set(this.#searchParams, this);
  }

  static canParse(text: unknown, base?: unknown): boolean {
    return parse(text, base) !== null;
  }

  get searchParams(): URLSearchParams {
    return this.#searchParams;
  }

  toString(): string {
    return this.href;
  }

  toJSON(): string {
    return this.href;
  }
}

for (const type of [URL, URLSearchParams])
  Object.defineProperty(type.prototype, Symbol.toStringTag, { value: type.name });
