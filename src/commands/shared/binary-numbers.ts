// Reads integers and floats of a given size and byte order.
import { viewOf } from '../../text/bytes.ts';

/** The `size` bytes at `at`, filled up with zeros, with the least significant first. */
function wordAt(row: Uint8Array, at: number, size: number, bigEndian: boolean): DataView {
  const word = new Uint8Array(size);
  word.set(row.subarray(at, at + size));
  return viewOf(bigEndian ? word.reverse() : word);
}

export function integerAt(
  row: Uint8Array,
  at: number,
  size: number,
  signed: boolean,
  bigEndian = false,
): number | bigint {
  if (size === 8) return wordAt(row, at, size, bigEndian)[signed ? 'getBigInt64' : 'getBigUint64'](0, true);
  let value = 0;
  for (let i = 0; i < size; i++) value = value * 256 + (row[at + (bigEndian ? i : size - 1 - i)] ?? 0);
  return signed && value >= 2 ** (size * 8 - 1) ? value - 2 ** (size * 8) : value;
}

export const floatAt = (row: Uint8Array, at: number, size: number, bigEndian = false): number =>
  wordAt(row, at, size, bigEndian)[size === 4 ? 'getFloat32' : 'getFloat64'](0, true);
