// Enough of WebAssembly's binary format to build a few bytes of glue.

const I32 = 0x7f;
export const SECTION = { type: 1, import: 2, function: 3, export: 7, code: 10 };

/** Counts stay below 128, so each takes one byte. */
export const sized = (bytes: readonly number[]): number[] => [bytes.length, ...bytes];
export const list = (items: readonly (readonly number[])[]): number[] => [items.length, ...items.flat()];
export const name = (text: string): number[] => sized([...text].map((letter) => letter.charCodeAt(0)));

/** A function of so many 32-bit numbers. */
export const signature = (parameters: number, returns = true): number[] => [
  0x60,
  ...sized(Array(parameters).fill(I32)),
  ...sized(returns ? [I32] : []),
];

export function assemble(sections: readonly (readonly [id: number, items: number[][]])[]): WebAssembly.Module {
  const body = sections.flatMap(([id, items]) => [id, ...sized(list(items))]);
  return new WebAssembly.Module(new Uint8Array([0, 0x61, 0x73, 0x6d, 1, 0, 0, 0, ...body]));
}

export function addToTable(table: WebAssembly.Table, exported: unknown): number {
  table.set(table.grow(1), exported);
  return table.length - 1;
}

/** Only such a function can go into a table. `call` is anything that can be an import, and takes 32-bit numbers. */
export function asWasmFunction(call: unknown, parameters: number, returns = true): unknown {
  const module = assemble([
    [SECTION.type, [signature(parameters, returns)]],
    [SECTION.import, [[...name('js'), ...name('call'), 0, 0]]],
    [SECTION.export, [[...name('call'), 0, 0]]],
  ]);
  return new WebAssembly.Instance(module, { js: { call: call as WebAssembly.ImportValue } }).exports.call;
}

/** An import without parameters that gives 0 unless `test` holds. It spares most calls the cost of suspending. */
export function onlyWhen(test: () => boolean, call: unknown): unknown {
  const [CALL, IF, ELSE, CONSTANT, END] = [0x10, 0x04, 0x05, 0x41, 0x0b];
  const module = assemble([
    [SECTION.type, [signature(0)]],
    [SECTION.import, ['test', 'call'].map((field) => [...name('js'), ...name(field), 0, 0])],
    [SECTION.function, [[0]]],
    [SECTION.export, [[...name('run'), 0, 2]]],
    [SECTION.code, [sized([0, CALL, 0, IF, I32, CALL, 1, ELSE, CONSTANT, 0, END, END])]],
  ]);
  return new WebAssembly.Instance(module, { js: { test, call: call as WebAssembly.ImportValue } }).exports.run;
}
