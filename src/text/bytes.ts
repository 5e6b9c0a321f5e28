export const NO_BYTES: Uint8Array = new Uint8Array(0);
export const NEWLINE = 10;

/** Joins blocks. A single block comes back as it is: bytes are never changed once handed on. */
export function concatBytes(blocks: readonly Uint8Array[]): Uint8Array {
  if (blocks.length === 1) return blocks[0];
  let size = 0;
  for (const block of blocks) size += block.length;
  const joined = new Uint8Array(size);
  let offset = 0;
  for (const block of blocks) {
    joined.set(block, offset);
    offset += block.length;
  }
  return joined;
}

export function equalBytes(a: Uint8Array, b: Uint8Array): boolean {
  if (a.length !== b.length) return false;
  if (a.buffer === b.buffer && a.byteOffset === b.byteOffset) return true;
  return firstDifference(a, b, 0) === a.length;
}

/** Where two blocks first differ, from `start` on. Gives the shorter one's length where they do not. */
export function firstDifference(a: Uint8Array, b: Uint8Array, start: number): number {
  const end = Math.min(a.length, b.length);
  let at = start;
  if (end - at > 256) {
    const viewA = viewOf(a);
    const viewB = viewOf(b);
    while (at + 4 <= end && viewA.getInt32(at, true) === viewB.getInt32(at, true)) at += 4;
  }
  while (at < end && a[at] === b[at]) at++;
  return at;
}

export const viewOf = (bytes: Uint8Array): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

export function countByte(bytes: Uint8Array, byte: number): number {
  const skipped = -bytes.byteOffset & 3;
  const wordCount = bytes.length < 64 ? 0 : (bytes.length - skipped) >> 2;
  let count =
    wordCount > 0 ? countInWords(new Int32Array(bytes.buffer, bytes.byteOffset + skipped, wordCount), byte) : 0;
  for (let at = 0; at < bytes.length; at++) {
    if (at === skipped) at += wordCount * 4;
    if (at < bytes.length && bytes[at] === byte) count++;
  }
  return count;
}

/** Four bytes at a time, with a counter for each of them in one number. */
function countInWords(words: Int32Array, byte: number): number {
  const pattern = Math.imul(byte, 0x01010101);
  let others = 0;
  for (let at = 0; at < words.length; ) {
    let counters = 0;
    for (const end = Math.min(words.length, at + 63); at < end; at++) {
      const word = words[at] ^ pattern;
      // The top bit of each byte is now set unless that byte is 0.
      counters = (counters + (((((word & 0x7f7f7f7f) + 0x7f7f7f7f) | word) >>> 7) & 0x01010101)) | 0;
    }
    others += Math.imul(counters, 0x01010101) >>> 24;
  }
  return words.length * 4 - others;
}

/** A view that owns its whole buffer. Posting any other view to a worker copies all that lies behind it. */
export function compactBytes(bytes: Uint8Array): Uint8Array {
  return bytes.length === bytes.buffer.byteLength ? bytes : new Uint8Array(bytes);
}

/** How many bytes at the end belong to a UTF-8 character that is not complete yet. */
export function partialCharacterLength(bytes: Uint8Array): number {
  for (let back = 1; back <= 3 && back <= bytes.length; back++) {
    const byte = bytes[bytes.length - back];
    if (byte < 0x80) return 0;
    if (byte >= 0xc0) return back < (byte >= 0xf0 ? 4 : byte >= 0xe0 ? 3 : 2) ? back : 0;
  }
  return 0;
}
