// The web's containers of data, which `fetch` works with.
import { concatBytes } from '../../../../text/bytes.ts';
import { bytesOf } from '../builtins/buffer.ts';
import { showHeaders } from '../builtins/inspectors.ts';

type Part = string | ArrayBufferView | ArrayBuffer | Blob;

export class Blob {
  readonly type: string;
  readonly #bytes: Uint8Array;

  constructor(parts: Iterable<Part> = [], { type = '' } = {}) {
    const bytesIn = (part: Part): Uint8Array =>
      part instanceof Blob
        ? part.#bytes
        : bytesOf(ArrayBuffer.isView(part) || part instanceof ArrayBuffer ? part : String(part));
    this.type = type.toLowerCase();
    this.#bytes = new Uint8Array(concatBytes(Array.from(parts, bytesIn)));
  }

  get [Symbol.toStringTag](): string {
    return this instanceof File ? 'File' : 'Blob';
  }

  get size(): number {
    return this.#bytes.length;
  }

  slice(start?: number, end?: number, type?: string): Blob {
    return new Blob([this.#bytes.subarray(start, end)], { type });
  }

  async bytes(): Promise<Uint8Array> {
    return this.#bytes.slice();
  }

  async arrayBuffer(): Promise<ArrayBuffer> {
    return this.#bytes.slice().buffer;
  }

  async text(): Promise<string> {
    return new TextDecoder().decode(this.#bytes);
  }

  stream(): ReadableStream<Uint8Array> {
    return new ReadableStream({
      start: (controller) => {
        if (this.size > 0) controller.enqueue(this.#bytes.slice());
        controller.close();
      },
    });
  }
}

export class File extends Blob {
  readonly name: string;
  readonly lastModified: number;

  constructor(parts: Iterable<Part>, name: string, { type = '', lastModified = Date.now() } = {}) {
    super(parts, { type });
    this.name = String(name);
    this.lastModified = lastModified;
  }
}

/** Named values in order, where a name may repeat. */
abstract class Pairs<Value> {
  protected pairs: [string, Value][] = [];

  protected abstract pairOf(name: string, ...value: unknown[]): [string, Value];

  append(name: string, ...value: unknown[]): void {
    this.pairs.push(this.pairOf(name, ...value));
  }

  set(name: string, ...value: unknown[]): void {
    const pair = this.pairOf(name, ...value);
    const place = this.pairs.findIndex(([other]) => other === pair[0]);
    this.delete(name);
    this.pairs.splice(place < 0 ? Infinity : place, 0, pair);
  }

  delete(name: string): void {
    const [key] = this.pairOf(name, '');
    this.pairs = this.pairs.filter(([other]) => other !== key);
  }

  has(name: string): boolean {
    return this.valuesOf(name).length > 0;
  }

  entries(): IterableIterator<[string, Value]> {
    return this.pairs.map((pair): [string, Value] => [...pair]).values();
  }

  keys(): IterableIterator<string> {
    return Array.from(this, ([name]) => name).values();
  }

  values(): IterableIterator<Value> {
    return Array.from(this, ([, value]) => value).values();
  }

  forEach(visit: (value: Value, name: string, all: this) => void, self?: unknown): void {
    for (const [name, value] of this) visit.call(self, value, name, this);
  }

  [Symbol.iterator](): IterableIterator<[string, Value]> {
    return this.entries();
  }

  protected valuesOf(name: string): Value[] {
    const [key] = this.pairOf(name, '');
    return this.pairs.flatMap(([other, value]) => (other === key ? [value] : []));
  }
}

export class FormData extends Pairs<string | File> {
  get [Symbol.toStringTag](): string {
    return 'FormData';
  }

  get(name: string): string | File | null {
    return this.valuesOf(name)[0] ?? null;
  }

  getAll(name: string): (string | File)[] {
    return this.valuesOf(name);
  }

  protected pairOf(name: string, value: unknown, fileName?: unknown): [string, string | File] {
    if (!(value instanceof Blob)) return [String(name), String(value)];
    const isNamed = value instanceof File && fileName === undefined;
    return [String(name), isNamed ? value : new File([value], String(fileName ?? 'blob'), value)];
  }
}

export class Headers extends Pairs<string> {
  constructor(init: Iterable<readonly [string, string]> | Record<string, string> = []) {
    super();
    for (const [name, value] of Symbol.iterator in init ? init : Object.entries(init)) this.append(name, value);
  }

  get [Symbol.toStringTag](): string {
    return 'Headers';
  }

  get(name: string): string | null {
    return this.has(name) ? this.valuesOf(name).join(', ') : null;
  }

  getSetCookie(): string[] {
    return this.valuesOf('set-cookie');
  }

  override entries(): IterableIterator<[string, string]> {
    const names = [...new Set(this.pairs.map(([name]) => name))].sort();
    const joined = (name: string): string[] =>
      name === 'set-cookie' ? this.getSetCookie() : [this.get(name) as string];
    return names.flatMap((name) => joined(name).map((value): [string, string] => [name, value])).values();
  }

  protected pairOf(name: string, value: unknown): [string, string] {
    const text = String(value).trim();
    if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name)) throw new TypeError(`"${name}" is an invalid header name.`);
    if (/[\0\r\n]|[^\0-\xff]/.test(text)) throw new TypeError(`"${text}" is an invalid header value.`);
    return [String(name).toLowerCase(), text];
  }
}

showHeaders(Headers.prototype);

export class TextEncoderStream extends TransformStream<string, Uint8Array> {
  constructor() {
    let held = '';
    const encoder = new TextEncoder();
    super({
      transform(piece, controller) {
        const [, whole, half] = /^(.*?)([\ud800-\udbff]?)$/s.exec(held + piece) as string[];
        held = half;
        if (whole) controller.enqueue(encoder.encode(whole));
      },
      flush: (controller) => void (held && controller.enqueue(encoder.encode(held))),
    });
  }
}

export class TextDecoderStream extends TransformStream<Uint8Array, string> {
  constructor(encoding?: string, options?: TextDecoderOptions) {
    const decoder = new TextDecoder(encoding, options);
    const pass = (text: string, controller: TransformStreamDefaultController): void =>
      void (text && controller.enqueue(text));
    super({
      transform: (bytes, controller) => pass(decoder.decode(bytes, { stream: true }), controller),
      flush: (controller) => pass(decoder.decode(), controller),
    });
  }
}
