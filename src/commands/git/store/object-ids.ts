// Converts object ids between their 20 bytes and their 40 hexadecimal digits. Large trees make these the hottest loops.

export const OID_BYTES = 20;

const DIGIT_CODES = Array.from('0123456789abcdef', (digit) => digit.charCodeAt(0));
const codes = new Array<number>(2 * OID_BYTES).fill(0);

export function readOid(bytes: Uint8Array, at: number): string {
  for (let i = 0; i < OID_BYTES; i++) {
    const byte = bytes[at + i];
    codes[2 * i] = DIGIT_CODES[byte >> 4];
    codes[2 * i + 1] = DIGIT_CODES[byte & 15];
  }
  return String.fromCharCode.apply(null, codes);
}

/** The value of a hexadecimal digit. A letter has bit 6 set, and its low bits count from 1 for `a`. */
const valueOfDigit = (code: number): number => (code & 15) + 9 * (code >> 6);

export function writeOid(bytes: Uint8Array, at: number, oid: string): void {
  for (let i = 0; i < OID_BYTES; i++)
    bytes[at + i] = (valueOfDigit(oid.charCodeAt(2 * i)) << 4) | valueOfDigit(oid.charCodeAt(2 * i + 1));
}
