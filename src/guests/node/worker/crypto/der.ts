// As much of ASN.1's DER as keys need.
import { bytesToHex, bytesToNumberBE, hexToBytes, numberToVarBytesBE } from '@noble/curves/utils.js';
import { concatBytes } from '../../../../text/bytes.ts';

export const TAGS = { integer: 2, bits: 3, octets: 4, null: 5, id: 6, sequence: 0x30, first: 0xa0, second: 0xa1 };

export interface DerElement {
  readonly tag: number;
  readonly content: Uint8Array;
}

/** The elements that follow one another in these bytes. */
export function readElements(bytes: Uint8Array): DerElement[] {
  const elements: DerElement[] = [];
  for (let at = 0; at < bytes.length; ) {
    const [tag, first] = [bytes[at], bytes[at + 1]];
    const start = at + 2 + (first & 0x80 ? first & 0x7f : 0);
    at = start + (first & 0x80 ? Number(bytesToNumberBE(bytes.subarray(at + 2, start))) : first);
    if (!(at <= bytes.length)) throw new Error('The key is cut short.');
    elements.push({ tag, content: bytes.subarray(start, at) });
  }
  return elements;
}

/** The elements inside the first one. */
export const readSequence = (bytes: Uint8Array): DerElement[] => readElements(readElements(bytes)[0].content);

export const idOf = ({ content }: DerElement): string => bytesToHex(content);

export function element(tag: number, ...parts: Uint8Array[]): Uint8Array {
  const content = concatBytes(parts);
  const size = numberToVarBytesBE(BigInt(content.length));
  const length = content.length < 0x80 ? [content.length] : [0x80 | size.length, ...size];
  return concatBytes([Uint8Array.of(tag, ...length), content]);
}

export const sequence = (...parts: Uint8Array[]): Uint8Array => element(TAGS.sequence, ...parts);
export const identifier = (hex: string): Uint8Array => element(TAGS.id, hexToBytes(hex));
export const bitString = (bytes: Uint8Array): Uint8Array => element(TAGS.bits, Uint8Array.of(0), bytes);

export function integer(value: bigint): Uint8Array {
  const bytes = numberToVarBytesBE(value);
  return element(TAGS.integer, bytes[0] & 0x80 ? Uint8Array.of(0) : new Uint8Array(), bytes);
}
