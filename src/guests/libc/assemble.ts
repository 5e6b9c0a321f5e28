// Enough of WebAssembly's binary format to build small modules.
import { concatBytes } from '../../text/bytes.ts';
import { encode } from '../../text/codec.ts';

export const SECTION = {
  custom: 0,
  type: 1,
  import: 2,
  function: 3,
  table: 4,
  memory: 5,
  global: 6,
  export: 7,
  code: 10,
};
export const KIND = { function: 0, table: 1, memory: 2, global: 3, tag: 4 };
/** The letters of a signature: 32-bit and 64-bit integers, floats and doubles. */
export const VALUE_TYPES: Readonly<Record<string, number>> = { i: 0x7f, j: 0x7e, f: 0x7d, d: 0x7c };
export const [FUNCREF, NO_RESULT] = [0x70, 0x40];
export const OP = {
  loop: 0x03,
  if: 0x04,
  else: 0x05,
  end: 0x0b,
  branchIf: 0x0d,
  return: 0x0f,
  call: 0x10,
  callIndirect: 0x11,
  local: 0x20,
  setLocal: 0x21,
  teeLocal: 0x22,
  global: 0x23,
  setGlobal: 0x24,
  tableGet: 0x25,
  loadLong: 0x29,
  loadByte: 0x2d,
  store: 0x36,
  storeLong: 0x37,
  constant: 0x41,
  longConstant: 0x42,
  isEqual: 0x46,
  isBelow: 0x49,
  isZeroLong: 0x50,
  add: 0x6a,
  subtract: 0x6b,
  multiply: 0x6c,
  addLong: 0x7c,
  subtractLong: 0x7d,
  isNull: 0xd1,
};
export const MAGIC = [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0];

/**
 * Encodes a number that is not negative as LEB128. The result is also valid where the format expects a signed number.
 */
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

/** The signature of a function that takes `count` 32-bit integers. */
export const integers = (count: number, returns = true): string => `${'i'.repeat(count)}:${returns ? 'i' : ''}`;

/** Pushes a function's parameters. */
export const passOn = (count: number): number[] =>
  Array.from({ length: count }, (_, index) => [OP.local, ...number(index)]).flat();

type Sections = readonly (readonly [id: number, items: number[][]])[];

export function assemble(sections: Sections): WebAssembly.Module {
  const body = sections.map(([id, items]) => Uint8Array.from([id].concat(sized(list(items)))));
  return new WebAssembly.Module(concatBytes([Uint8Array.from(MAGIC), ...body]) as Uint8Array<ArrayBuffer>);
}

const assembled = new Map<string, WebAssembly.Module>();

/** As `assemble`, but the module is kept under `key` for later calls. */
export function assembleOnce(key: string, sections: () => Sections): WebAssembly.Module {
  const module = assembled.get(key) ?? assemble(sections());
  assembled.set(key, module);
  return module;
}
