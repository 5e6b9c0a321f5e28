// Enough of WebAssembly's binary format to build glue, and to read what a module declares.
import { concatBytes } from '../../text/bytes.ts';
import { decode, encode } from '../../text/codec.ts';

export const SECTION = { custom: 0, type: 1, import: 2, function: 3, table: 4, global: 6, export: 7, code: 10 };
export const KIND = { function: 0, table: 1, memory: 2, global: 3, tag: 4 };
/** The letters of a signature: 32-bit and 64-bit integers, floats and doubles. */
export const VALUE_TYPES: Readonly<Record<string, number>> = { i: 0x7f, j: 0x7e, f: 0x7d, d: 0x7c };
export const [FUNCREF, NO_RESULT] = [0x70, 0x40];
export const OP = {
  if: 0x04,
  else: 0x05,
  end: 0x0b,
  return: 0x0f,
  call: 0x10,
  callIndirect: 0x11,
  local: 0x20,
  global: 0x23,
  setGlobal: 0x24,
  tableGet: 0x25,
  loadByte: 0x2d,
  store: 0x36,
  constant: 0x41,
  isBelow: 0x49,
  add: 0x6a,
  subtract: 0x6b,
  isNull: 0xd1,
};
export const MAGIC = [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0];

/** A number that is not negative. The result is valid where the format wants a signed number too. */
export const number = (value: number): number[] =>
  value < 64 ? [value] : [(value & 127) | 128, ...number(value >>> 7)];
export const sized = (bytes: ArrayLike<number>): number[] => [...number(bytes.length), ...Array.from(bytes)];
export const list = (items: readonly (readonly number[])[]): number[] => [...number(items.length), ...items.flat()];
export const name = (text: string): number[] => sized(encode(text));

/** `'ij:d'` takes a 32-bit and a 64-bit integer, and gives a double. */
export const signature = (letters: string): number[] => [
  0x60,
  ...letters.split(':').flatMap((part) => sized([...part].map((letter) => VALUE_TYPES[letter]))),
];

/** The signature of a function of so many 32-bit integers. */
export const integers = (count: number, returns = true): string => `${'i'.repeat(count)}:${returns ? 'i' : ''}`;

/** Pushes a function's parameters. */
export const passOn = (count: number): number[] =>
  Array.from({ length: count }, (_, index) => [OP.local, ...number(index)]).flat();

export function assemble(sections: readonly (readonly [id: number, items: number[][]])[]): WebAssembly.Module {
  const body = sections.map(([id, items]) => Uint8Array.from([id].concat(sized(list(items)))));
  return new WebAssembly.Module(concatBytes([Uint8Array.from(MAGIC), ...body]) as Uint8Array<ArrayBuffer>);
}

export function addToTable(table: WebAssembly.Table, exported: unknown): number {
  table.set(table.grow(1), exported);
  return table.length - 1;
}

const wrappers = new Map<string, WebAssembly.Module>();

/** Only such a function can go into a table. `call` is anything that can be an import. */
export function asWasmFunction(call: unknown, letters: string): unknown {
  const module =
    wrappers.get(letters) ??
    assemble([
      [SECTION.type, [signature(letters)]],
      [SECTION.import, [[...name('js'), ...name('call'), KIND.function, 0]]],
      [SECTION.export, [[...name('call'), KIND.function, 0]]],
    ]);
  wrappers.set(letters, module);
  return new WebAssembly.Instance(module, { js: { call: call as WebAssembly.ImportValue } }).exports.call;
}

/** An import without parameters that gives 0 unless `test` holds. It spares most calls the cost of suspending. */
export function onlyWhen(test: () => boolean, call: unknown): unknown {
  const body = [0, OP.call, 0, OP.if, VALUE_TYPES.i, OP.call, 1, OP.else, OP.constant, 0, OP.end, OP.end];
  const module = assemble([
    [SECTION.type, [signature(':i')]],
    [SECTION.import, ['test', 'call'].map((field) => [...name('js'), ...name(field), KIND.function, 0])],
    [SECTION.function, [[0]]],
    [SECTION.export, [[...name('run'), KIND.function, 2]]],
    [SECTION.code, [sized(body)]],
  ]);
  return new WebAssembly.Instance(module, { js: { test, call: call as WebAssembly.ImportValue } }).exports.run;
}

/** Reads the format's basic values in turn. Give it only modules that the engine has accepted. */
export class Reader {
  rest: Uint8Array;

  constructor(bytes: Uint8Array) {
    this.rest = bytes;
  }

  take(count: number): Uint8Array {
    if (count > this.rest.length) throw new RangeError('a section ends too early');
    const bytes = this.rest.subarray(0, count);
    this.rest = this.rest.subarray(count);
    return bytes;
  }

  number(): number {
    const [byte] = this.take(1);
    return byte < 128 ? byte : byte - 128 + 128 * this.number();
  }

  sized(): Uint8Array {
    return this.take(this.number());
  }

  name(): string {
    return decode(this.sized());
  }

  list<Item>(read: () => Item): Item[] {
    const items: Item[] = [];
    for (let count = this.number(); count > 0; count--) items.push(read());
    return items;
  }

  /** All that is left, as numbered sections. */
  sections(): Map<number, Uint8Array> {
    const sections = new Map<number, Uint8Array>();
    while (this.rest.length > 0) sections.set(this.number(), this.sized());
    return sections;
  }
}

export interface DeclaredImport {
  readonly space: string;
  readonly name: string;
  readonly kind: number;
  /** For a function, the number of its type. */
  readonly type: number;
}

export function readImports(section: Uint8Array | undefined): DeclaredImport[] {
  if (!section) return [];
  const reader = new Reader(section);
  return reader.list(() => {
    const [space, field, kind, type] = [reader.name(), reader.name(), reader.number(), reader.number()];
    if (kind === KIND.global || kind === KIND.tag) reader.number();
    if (kind === KIND.table || kind === KIND.memory) {
      const hasMaximum = (kind === KIND.table ? reader.number() : type) & 1;
      for (let limits = 1 + hasMaximum; limits > 0; limits--) reader.number();
    }
    return { space, name: field, kind, type };
  });
}
