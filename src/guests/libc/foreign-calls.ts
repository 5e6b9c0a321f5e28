// The part of libffi that Emscripten leaves to JavaScript: calls and callbacks whose types are known only at run time.

import { type Steps, settled } from '../system/steps.ts';
import { asWasmFunction } from './glue.ts';
import type { ProgramMemory } from './memory.ts';
import type { CProgram, Imports } from './program.ts';

export interface ForeignExports {
  readonly __indirect_function_table: WebAssembly.Table;
  readonly __stack_pointer: WebAssembly.Global;
  malloc(size: number): number;
  free(address: number): void;
}

type Scalar = number | bigint;
type Access = 'Int8' | 'Uint8' | 'Int16' | 'Uint16' | 'Int32' | 'Float32' | 'Float64' | 'BigInt64';

interface ForeignType {
  readonly id: number;
  readonly size: number;
  readonly alignment: number;
}

/** A prepared call. Parameters from `fixed` on are variadic, and travel together in memory. */
interface CallShape {
  readonly parameters: readonly ForeignType[];
  readonly fixed: number;
  readonly result: ForeignType;
}

const [VOID, LONG_DOUBLE, STRUCT, COMPLEX] = [0, 4, 13, 15];
/** By libffi's number of a type. All other scalars are 32-bit integers. */
const ACCESS: Readonly<Record<number, Access>> = {
  2: 'Float32',
  3: 'Float64',
  5: 'Uint8',
  6: 'Int8',
  7: 'Uint16',
  8: 'Int16',
  11: 'BigInt64',
  12: 'BigInt64',
};
const LETTERS: Partial<Record<Access, string>> = { Float32: 'f', Float64: 'd', BigInt64: 'j' };
const INT64: ForeignType = { id: 12, size: 8, alignment: 8 };
const INT32: ForeignType = { id: 1, size: 4, alignment: 4 };

const isByAddress = ({ id }: ForeignType): boolean => id === STRUCT || id === COMPLEX;
const isReturnedInMemory = (type: ForeignType): boolean => isByAddress(type) || type.id === LONG_DOUBLE;
const lettersOf = ({ id }: ForeignType): string => (id === LONG_DOUBLE ? 'jj' : (LETTERS[ACCESS[id]] ?? 'i'));
const alignUp = (address: number, alignment: number): number => Math.ceil(address / alignment) * alignment;

/** Where each variadic argument lies, and where they end. */
function layOut(types: readonly ForeignType[]): { offsets: number[]; size: number } {
  let size = 0;
  const offsets = types.map((type) => {
    const slot = isByAddress(type) || type.size < 4 ? INT32 : type;
    const offset = alignUp(size, slot.alignment);
    size = offset + slot.size;
    return offset;
  });
  return { offsets, size };
}

/** Functions that read and write C values, and read libffi's descriptions of types and calls. */
function valueAccess(memory: ProgramMemory) {
  const word = (address: number, index = 0): number => memory.words[(address >> 2) + index];
  const view = (): DataView => new DataView(memory.bytes.buffer);
  const load = ({ id }: ForeignType, address: number): Scalar => view()[`get${ACCESS[id] ?? 'Int32'}`](address, true);
  const store = ({ id }: ForeignType, address: number, value: Scalar): void =>
    view()[`set${ACCESS[id] ?? 'Int32'}`](address, value as never, true);

  /** A structure with a single member travels as that member. */
  function typeAt(address: number): ForeignType {
    const type = { size: word(address), alignment: word(address, 1) & 0xffff, id: word(address, 1) >> 16 };
    if (type.id !== STRUCT) return type;
    const members = word(address, 2);
    return word(members) && !word(members, 1) && word(word(members)) === type.size ? typeAt(word(members)) : type;
  }

  const shapeAt = (cif: number): CallShape => ({
    parameters: Array.from({ length: word(cif, 1) }, (_, index) => typeAt(word(word(cif, 2), index))),
    fixed: word(cif, 6),
    result: typeAt(word(cif, 3)),
  });

  return { word, load, store, shapeAt };
}

/** Functions that keep temporary values on the C stack. */
function stackAccess(memory: ProgramMemory, exports: () => ForeignExports) {
  /** Takes room on the C stack. The caller puts the stack pointer back. */
  function reserve(size: number): number {
    const pointer = exports().__stack_pointer;
    pointer.value = (pointer.value - size) & ~15;
    return pointer.value;
  }

  function copyOf({ size }: ForeignType, address: number): number {
    const copy = reserve(size);
    memory.bytes.copyWithin(copy, address, address + size);
    return copy;
  }

  function* onOwnStack<Result>(steps: Steps<Result>): Steps<Result> {
    const before = exports().__stack_pointer.value;
    const result = yield* steps;
    exports().__stack_pointer.value = before;
    return result;
  }

  return { reserve, copyOf, onOwnStack };
}

/** `call` makes a call from arguments in memory. `callBack` does the reverse, for a closure that C has called. */
function marshalling({ memory, proc: { kernel } }: CProgram, exports: () => ForeignExports) {
  const { word, load, store, shapeAt } = valueAccess(memory);
  const { reserve, copyOf } = stackAccess(memory, exports);
  const entryAt = (pointer: number): ((...args: Scalar[]) => Scalar | Promise<Scalar>) =>
    kernel.entryOf(exports().__indirect_function_table.get(pointer));

  function* call(cif: number, pointer: number, resultAt: number, argumentsAt: number): Steps {
    const { parameters, fixed, result } = shapeAt(cif);
    const args = parameters.slice(0, fixed).flatMap((type, index) => {
      const address = word(argumentsAt, index);
      if (type.id === LONG_DOUBLE) return [load(INT64, address), load(INT64, address + 8)];
      return [isByAddress(type) ? copyOf(type, address) : load(type, address)];
    });
    if (fixed < parameters.length) {
      const { offsets, size } = layOut(parameters.slice(fixed));
      const block = reserve(size);
      for (const [index, offset] of offsets.entries()) {
        const [type, address] = [parameters[fixed + index], word(argumentsAt, fixed + index)];
        if (isByAddress(type)) store(INT32, block + offset, copyOf(type, address));
        else if (type.size < 4) store(INT32, block + offset, load(type, address));
        else memory.bytes.copyWithin(block + offset, address, address + type.size);
      }
      args.push(block);
    }
    if (isReturnedInMemory(result)) args.unshift(resultAt);
    const value = yield* settled(entryAt(pointer)(...args));
    if (result.id !== VOID && !isReturnedInMemory(result)) store(result, resultAt, value ?? 0);
  }

  function* callBack(
    closure: number,
    { parameters, fixed, result }: CallShape,
    args: Scalar[],
  ): Steps<Scalar | undefined> {
    const next = (): Scalar => args.shift() as Scalar;
    const resultAt = isReturnedInMemory(result) ? Number(next()) : reserve(8);
    const addresses = parameters.slice(0, fixed).map((type) => {
      if (isByAddress(type)) return Number(next());
      const address = reserve(16);
      if (type.id !== LONG_DOUBLE) store(type, address, next());
      else for (const half of [0, 8]) store(INT64, address + half, next());
      return address;
    });
    for (const [index, offset] of layOut(parameters.slice(fixed)).offsets.entries()) {
      const address = Number(args[0]) + offset;
      addresses.push(isByAddress(parameters[fixed + index]) ? word(address) : address);
    }
    const argumentsAt = reserve(addresses.length * 4);
    memory.words.set(addresses, argumentsAt >> 2);
    yield* settled(entryAt(word(closure, 2))(word(closure, 1), resultAt, argumentsAt, word(closure, 3)));
    return result.id === VOID || isReturnedInMemory(result) ? undefined : load(result, resultAt);
  }

  return { call, callBack };
}

/** `onSlotChanged` is called with each slot of the function table that gets a new callback. */
export function foreignCallImports(
  program: CProgram,
  exports: () => ForeignExports,
  onSlotChanged: (slot: number) => void,
): Imports {
  const { memory } = program;
  const { kernel } = program.proc;
  const { word, shapeAt } = valueAccess(memory);
  const { onOwnStack } = stackAccess(memory, exports);
  const { call, callBack } = marshalling(program, exports);
  const freeSlots: number[] = [];

  return {
    ffi_call_js: kernel.importOf((...args: Parameters<typeof call>) => onOwnStack(call(...args))),
    ffi_closure_alloc_js(size: number, slotAt: number) {
      const closure = exports().malloc(size);
      const slot = freeSlots.pop() ?? exports().__indirect_function_table.grow(1);
      for (const address of [closure, slotAt]) memory.words[address >> 2] = slot;
      return closure;
    },
    ffi_closure_free_js(closure: number) {
      freeSlots.push(word(closure));
      exports().free(closure);
    },
    ffi_prep_closure_loc_js(closure: number, cif: number, handler: number, data: number, slot: number) {
      const shape = shapeAt(cif);
      const { parameters, fixed, result } = shape;
      const takes = parameters.slice(0, fixed).map(lettersOf).join('') + (fixed < parameters.length ? 'i' : '');
      const gives = result.id === VOID ? '' : lettersOf(result);
      const run = kernel.importOf((...args: Scalar[]) => onOwnStack(callBack(closure, shape, args)));
      const letters = isReturnedInMemory(result) ? `i${takes}:` : `${takes}:${gives}`;
      memory.words.set([cif, handler, data], (closure >> 2) + 1);
      exports().__indirect_function_table.set(slot, asWasmFunction(run, letters));
      onSlotChanged(slot);
      return 0;
    },
  };
}
