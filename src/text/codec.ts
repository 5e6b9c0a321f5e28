// The one bridge between bytes and text. A byte that is not valid UTF-8 becomes the lone surrogate
// U+DC00 + byte and turns back into that byte, so any bytes survive a trip through a string.

const RAW_BYTE_BASE = 0xdc00;
/** Below this length a plain loop beats the call into the native codec. */
const SHORT = 24;
const LONG = 4096;
const POOL_SIZE = 8192;

const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
const encoder = new TextEncoder();

let pool = new Uint8Array(POOL_SIZE);
let poolUsed = 0;

/** How text is read from bytes and written to them. */
export interface TextCodec {
  decode(bytes: Uint8Array): string;
  encode(text: string): Uint8Array;
}

export const UTF8: TextCodec = { decode, encode };

export function decode(bytes: Uint8Array): string {
  if (bytes.length < SHORT) {
    let text = '';
    let i = 0;
    while (i < bytes.length && bytes[i] < 0x80) text += String.fromCharCode(bytes[i++]);
    if (i === bytes.length) return text;
  }
  const text = decoder.decode(bytes);
  return text.includes('\ufffd') ? decodeWithRawBytes(bytes) : text;
}

export function encode(text: string): Uint8Array {
  if (text.length > 256) return text.isWellFormed() ? encoder.encode(text) : encodeLong(text);
  // Short texts share a buffer, since allocating one costs more than filling it.
  if (poolUsed + text.length * 3 > POOL_SIZE) {
    pool = new Uint8Array(POOL_SIZE);
    poolUsed = 0;
  }
  const start = poolUsed;
  poolUsed = encodeInto(text, pool, start);
  return pool.subarray(start, poolUsed);
}

export const toBytes = (data: string | Uint8Array): Uint8Array => (typeof data === 'string' ? encode(data) : data);

/** The character that stands for one byte, as `\xff` in an escape does. */
export const byteToText = (byte: number): string => String.fromCharCode(byte < 0x80 ? byte : RAW_BYTE_BASE + byte);

export const isRawByte = (codePoint: number): boolean => codePoint >= 0xdc80 && codePoint <= 0xdcff;

/** Turns raw bytes that together spell a character into that character. */
export const joinRawBytes = (text: string): string => (text.isWellFormed() ? text : decode(encode(text)));

/** Well-formed text for people and models: invalid bytes show as U+FFFD. */
export const decodeForDisplay = (bytes: Uint8Array): string => decoder.decode(bytes);

export const byteLength = (text: string): number => (/[^\0-\x7f]/.test(text) ? encode(text).length : text.length);

function encodeLong(text: string): Uint8Array {
  const bytes = new Uint8Array(text.length * 3);
  return bytes.slice(0, encodeInto(text, bytes, 0));
}

function encodeInto(text: string, bytes: Uint8Array, start: number): number {
  let at = start;
  for (let i = 0; i < text.length; i++) {
    const unit = text.charCodeAt(i);
    if (unit < 0x80) {
      bytes[at++] = unit;
      continue;
    }
    let point = text.codePointAt(i) ?? unit;
    if (isRawByte(point)) {
      bytes[at++] = point - RAW_BYTE_BASE;
      continue;
    }
    if (point >= 0xd800 && point <= 0xdfff) point = 0xfffd;
    if (point < 0x800) bytes[at++] = 0xc0 | (point >> 6);
    else {
      if (point < 0x10000) bytes[at++] = 0xe0 | (point >> 12);
      else {
        bytes[at++] = 0xf0 | (point >> 18);
        bytes[at++] = 0x80 | ((point >> 12) & 0x3f);
        i++;
      }
      bytes[at++] = 0x80 | ((point >> 6) & 0x3f);
    }
    bytes[at++] = 0x80 | (point & 0x3f);
  }
  return at;
}

/** The length of the valid UTF-8 sequence at `at`, or 0 where there is none. */
export function sequenceLength(bytes: Uint8Array, at: number): number {
  const lead = bytes[at];
  if (lead < 0x80) return 1;
  if (lead < 0xc2 || lead > 0xf4) return 0;
  const length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  if (at + length > bytes.length) return 0;
  const lowest = lead === 0xe0 ? 0xa0 : lead === 0xf0 ? 0x90 : 0x80;
  const highest = lead === 0xed ? 0x9f : lead === 0xf4 ? 0x8f : 0xbf;
  if (bytes[at + 1] < lowest || bytes[at + 1] > highest) return 0;
  for (let i = 2; i < length; i++) if ((bytes[at + i] & 0xc0) !== 0x80) return 0;
  return length;
}

/** The character of a valid sequence, whose length `sequenceLength` gave. */
export function codePointAt(bytes: Uint8Array, at: number, length: number): number {
  let point = length === 1 ? bytes[at] : bytes[at] & (0x7f >> length);
  for (let i = 1; i < length; i++) point = (point << 6) | (bytes[at + i] & 0x3f);
  return point;
}

function decodeWithRawBytes(bytes: Uint8Array): string {
  const pieces: string[] = [];
  let units: number[] = [];
  for (let at = 0; at < bytes.length; ) {
    const length = sequenceLength(bytes, at);
    const point = length === 0 ? RAW_BYTE_BASE + bytes[at] : codePointAt(bytes, at, length);
    if (point > 0xffff) units.push(0xd7c0 + (point >> 10), 0xdc00 + (point & 0x3ff));
    else units.push(point);
    at += length || 1;
    if (units.length >= 4096) {
      pieces.push(String.fromCharCode(...units));
      units = [];
    }
  }
  return pieces.join('') + String.fromCharCode(...units);
}

/** Makes each byte a character of its own, as the C locale sees text. `encode` gives the same bytes as before. */
export function splitIntoBytes(text: string): string {
  if (!/[^\0-\x7f]/.test(text)) return text;
  const bytes = encode(text);
  let split = '';
  for (let start = 0; start < bytes.length; start += LONG) {
    const units: number[] = [];
    for (let at = start; at < Math.min(start + LONG, bytes.length); at++)
      units.push(bytes[at] < 0x80 ? bytes[at] : RAW_BYTE_BASE + bytes[at]);
    split += String.fromCharCode(...units);
  }
  return split;
}
