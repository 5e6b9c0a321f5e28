// An answer as plain bytes, for a program that gets it through a mailbox and not as a message.
import { viewOf } from '../../text/bytes.ts';

/** Stands for what JSON cannot hold. */
type Marked = { $bytes: [start: number, end: number] } | { $number: string } | { $absent: true };

const HEADER_BYTES = 4;

export function packParcel(value: unknown): Blob {
  const blocks: Uint8Array[] = [];
  let size = 0;
  const json = JSON.stringify(value, function (this: unknown, _key, item: unknown): Marked | unknown {
    if (item === undefined && Array.isArray(this)) return { $absent: true };
    if (typeof item === 'number' && !Number.isFinite(item)) return { $number: String(item) };
    if (!(item instanceof Uint8Array)) return item;
    blocks.push(item);
    size += item.length;
    return { $bytes: [size - item.length, size] };
  });
  const header = new Uint8Array(HEADER_BYTES);
  viewOf(header).setUint32(0, size);
  return new Blob([header, ...blocks, json] as BlobPart[]);
}

export function unpackParcel(parcel: Uint8Array): unknown {
  const bytes = parcel.subarray(HEADER_BYTES);
  const json = new TextDecoder().decode(bytes.subarray(viewOf(parcel).getUint32(0)));
  return JSON.parse(json, (_key, item: Marked | null) => {
    if (typeof item !== 'object' || !item) return item;
    if ('$bytes' in item) return bytes.slice(...item.$bytes);
    if ('$number' in item) return Number(item.$number);
    return '$absent' in item ? undefined : item;
  });
}
