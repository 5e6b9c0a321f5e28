// CRC-32, in the form of gzip and zip and in that of `cksum`. One loop serves both, sixteen bytes at a time.

const ROWS = 16;

/** Row n of the table holds the effect of a byte that has n more after it. `effectOfByte` gives row 0. */
function makeTable(effectOfByte: (byte: number) => number): Int32Array {
  const table = new Int32Array(ROWS * 256);
  for (let i = 0; i < table.length; i++)
    table[i] = i < 256 ? effectOfByte(i) : table[table[i - 256] & 0xff] ^ (table[i - 256] >>> 8);
  return table;
}

const effectOfWord = (table: Int32Array, word: number, row: number): number =>
  table[(row + 3) * 256 + (word & 0xff)] ^
  table[(row + 2) * 256 + ((word >>> 8) & 0xff)] ^
  table[(row + 1) * 256 + ((word >>> 16) & 0xff)] ^
  table[row * 256 + (word >>> 24)];

function extend(table: Int32Array, before: number, bytes: Uint8Array): number {
  const { length } = bytes;
  const view = new DataView(bytes.buffer, bytes.byteOffset, length);
  let crc = before | 0;
  let at = 0;
  for (; at + ROWS <= length; at += ROWS) {
    crc =
      effectOfWord(table, view.getInt32(at + 12, true), 0) ^
      effectOfWord(table, view.getInt32(at + 8, true), 4) ^
      effectOfWord(table, view.getInt32(at + 4, true), 8) ^
      effectOfWord(table, crc ^ view.getInt32(at, true), 12);
  }
  for (; at < length; at++) crc = table[(crc ^ bytes[at]) & 0xff] ^ (crc >>> 8);
  return crc;
}

const swapBytes = (word: number): number =>
  (word << 24) | ((word & 0xff00) << 8) | ((word >>> 8) & 0xff00) | (word >>> 24);

let gzipTable: Int32Array | undefined;
let posixTable: Int32Array | undefined;

/** The checksum of gzip and zip. `before` is that of the bytes that came first. */
export function crc32(bytes: Uint8Array, before = 0): number {
  gzipTable ??= makeTable((byte) => {
    let crc = byte;
    for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? 0xedb88320 ^ (crc >>> 1) : crc >>> 1;
    return crc;
  });
  return ~extend(gzipTable, ~before, bytes) >>> 0;
}

/**
 * The remainder that POSIX's `cksum` computes, which takes the highest bit first. With the bytes of the table and of
 * the remainder swapped, that is the same loop. `before` is the remainder of the bytes that came first.
 */
export function posixCrc(bytes: Uint8Array, before = 0): number {
  posixTable ??= makeTable((byte) => {
    let crc = byte << 24;
    for (let bit = 0; bit < 8; bit++) crc = crc < 0 ? 0x04c11db7 ^ (crc << 1) : crc << 1;
    return swapBytes(crc);
  });
  return swapBytes(extend(posixTable, swapBytes(before), bytes));
}
