// A change set as a few arrays. A message copies those several times faster than it does an object for each inode.
import { concatBytes } from '../text/bytes.ts';
import type { InodeRecord } from './change-set.ts';
import type { InodeType } from './inode.ts';
import type { PackedChanges } from './wire.ts';

export interface FlatChanges {
  /** The numeric fields of all records, in order. A list is written as its length and then its items. */
  readonly numbers: Float64Array;
  readonly texts: readonly string[];
  /** All small chunks joined, and then each large one. They are copies, so their buffers can be handed over. */
  readonly bytes: readonly Uint8Array<ArrayBuffer>[];
}

const TYPES: readonly InodeType[] = ['file', 'directory', 'symlink', 'fifo', 'device'];
const LARGE_CHUNK = 16 * 1024;

export function flattenChanges({ changed, removed, newChunks }: PackedChanges): FlatChanges {
  const numbers = [changed.length];
  const texts: string[] = [];
  for (const record of changed) {
    const { ino, type, mode, atimeMs, mtimeMs, ctimeMs, birthtimeMs, links, target = '', chunks = [] } = record;
    numbers.push(ino, TYPES.indexOf(type), mode, atimeMs, mtimeMs, ctimeMs, birthtimeMs, links.length);
    for (const [parent, name] of links) {
      numbers.push(parent);
      texts.push(name);
    }
    if (type === 'symlink') texts.push(target);
    if (type === 'file') numbers.push(chunks.length);
    for (const id of chunks) numbers.push(id);
    numbers.push(record.unreadSize ?? 0);
  }
  numbers.push(removed.length);
  for (const ino of removed) numbers.push(ino);
  numbers.push(newChunks.length);
  const small: Uint8Array[] = [];
  const large: Uint8Array[] = [];
  for (const [id, bytes] of newChunks) {
    numbers.push(id, bytes.length);
    (bytes.length < LARGE_CHUNK ? small : large).push(bytes);
  }
  return {
    numbers: Float64Array.from(numbers),
    texts,
    bytes: [concatBytes(small), ...large].map((one) => new Uint8Array(one)),
  };
}

export function unflattenChanges({ numbers, texts, bytes }: FlatChanges): PackedChanges {
  const read = { numbers: 0, texts: 0, small: 0, large: 1 };
  const number = (): number => numbers[read.numbers++];
  const text = (): string => texts[read.texts++];
  function list<Item>(item: () => Item): Item[] {
    const items = new Array<Item>(number());
    for (let i = 0; i < items.length; i++) items[i] = item();
    return items;
  }
  const link = (): [number, string] => [number(), text()];
  function record(): InodeRecord<number> {
    const ino = number();
    const type = TYPES[number()];
    const fields: InodeRecord<number> = {
      ino,
      type,
      mode: number(),
      atimeMs: number(),
      mtimeMs: number(),
      ctimeMs: number(),
      birthtimeMs: number(),
      links: list(link),
      target: type === 'symlink' ? text() : undefined,
      chunks: type === 'file' ? list(number) : undefined,
    };
    const unreadSize = number();
    return unreadSize ? { ...fields, unreadSize } : fields;
  }
  function chunk(): [number, Uint8Array] {
    const id = number();
    const length = number();
    if (length >= LARGE_CHUNK) return [id, bytes[read.large++]];
    read.small += length;
    return [id, bytes[0].slice(read.small - length, read.small)];
  }
  return { changed: list(record), removed: list(number), newChunks: list(chunk) };
}
