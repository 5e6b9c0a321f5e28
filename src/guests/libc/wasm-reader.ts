// Reads what a WebAssembly module declares, and changes single sections of one.
import { concatBytes } from '../../text/bytes.ts';
import { decode } from '../../text/codec.ts';
import { KIND, MAGIC, number } from './assemble.ts';

/** Reads the format's basic values in turn. It validates little, so give it only modules that have compiled. */
export class WasmReader {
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
  const reader = new WasmReader(section);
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

/** Gives a copy of a module in which `change` has rewritten one section. It throws if there is no such section. */
export function changeSection(
  module: Uint8Array,
  id: number,
  change: (content: WasmReader) => Uint8Array,
): Uint8Array<ArrayBuffer> {
  const reader = new WasmReader(module.subarray(MAGIC.length));
  while (reader.number() !== id) reader.sized();
  const before = module.subarray(0, module.length - reader.rest.length);
  const content = change(new WasmReader(reader.sized()));
  return concatBytes([
    before,
    Uint8Array.from(number(content.length)),
    content,
    reader.rest,
  ]) as Uint8Array<ArrayBuffer>;
}
