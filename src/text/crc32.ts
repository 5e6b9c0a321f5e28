/** Row n holds the effect of a byte that has n more after it, so that eight bytes can be taken at one go. */
const TABLE = new Int32Array(8 * 256);
for (let i = 0; i < TABLE.length; i++) {
  let crc = i < 256 ? i : TABLE[i - 256];
  for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? 0xedb88320 ^ (crc >>> 1) : crc >>> 1;
  TABLE[i] = crc;
}

const effectOf = (word: number, row: number): number =>
  TABLE[(row + 3) * 256 + (word & 0xff)] ^
  TABLE[(row + 2) * 256 + ((word >>> 8) & 0xff)] ^
  TABLE[(row + 1) * 256 + ((word >>> 16) & 0xff)] ^
  TABLE[row * 256 + (word >>> 24)];

/** The checksum of gzip and zip. `before` is that of the bytes that came first. */
export function crc32(bytes: Uint8Array, before = 0): number {
  const { length } = bytes;
  const view = new DataView(bytes.buffer, bytes.byteOffset, length);
  let crc = ~before;
  let at = 0;
  for (; at + 8 <= length; at += 8) {
    crc = effectOf(crc ^ view.getInt32(at, true), 4) ^ effectOf(view.getInt32(at + 4, true), 0);
  }
  for (; at < length; at++) crc = TABLE[(crc ^ bytes[at]) & 0xff] ^ (crc >>> 8);
  return ~crc >>> 0;
}
