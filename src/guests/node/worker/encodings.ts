// Buffer's encodings for long data. They are as lenient as Node's.
import { fromBase64, toBase64 } from '@exodus/bytes/base64.js';
import { fromHex, toHex } from '@exodus/bytes/hex.js';
import { decodeLatin1, encodeLatin1 } from '../../../text/byte-strings.ts';
import { compactBytes } from '../../../text/bytes.ts';

const utf8Decoder = new TextDecoder('utf-8', { ignoreBOM: true });
const utf8Encoder = new TextEncoder();
const UNITS_AT_ONCE = 4096;
const URL_SAFE: Readonly<Record<string, string>> = { '-': '+', _: '/' };

/** Node stops at the first `=`, skips foreign characters, takes the URL-safe ones too, and drops bits left over. */
function parseBase64(text: string): Uint8Array {
  const digits = text.split('=', 1)[0].replace(/[^A-Za-z\d+/]/g, (character) => URL_SAFE[character] ?? '');
  const bytes = fromBase64(digits.padEnd(Math.ceil(digits.length / 4) * 4, 'A'));
  return bytes.subarray(0, Math.floor((digits.length * 3) / 4));
}

/** Node stops before the first pair that is not two digits. */
function parseHex(text: string): Uint8Array {
  const foreign = text.search(/[^\da-f]/i);
  return fromHex(text.slice(0, (foreign < 0 ? text.length : foreign) & ~1));
}

/** Node keeps the low byte of each character. */
const parseLatin1 = (text: string): Uint8Array =>
  encodeLatin1(text.replace(/[^\0-\xff]/g, (character) => String.fromCharCode(character.charCodeAt(0) & 0xff)));

function parseUtf16(text: string): Uint8Array {
  const units = new Uint16Array(text.length);
  for (let at = 0; at < text.length; at++) units[at] = text.charCodeAt(at);
  return new Uint8Array(units.buffer);
}

/** Unlike a TextDecoder, Node keeps lone surrogates. */
function writeUtf16(bytes: Uint8Array): string {
  const units = new Uint16Array(bytes.slice(0, bytes.length & ~1).buffer);
  let text = '';
  for (let at = 0; at < units.length; at += UNITS_AT_ONCE)
    text += Reflect.apply(String.fromCharCode, undefined, units.subarray(at, at + UNITS_AT_ONCE));
  return text;
}

const ENCODINGS = {
  utf8: {
    toText: (bytes: Uint8Array) => utf8Decoder.decode(bytes),
    toBytes: (text: string) => utf8Encoder.encode(text),
  },
  base64: { toText: toBase64, toBytes: parseBase64 },
  utf16le: { toText: writeUtf16, toBytes: parseUtf16 },
  hex: { toText: toHex, toBytes: parseHex },
  latin1: { toText: decodeLatin1, toBytes: parseLatin1 },
  ascii: { toText: (bytes: Uint8Array) => decodeLatin1(bytes.map((byte) => byte & 0x7f)), toBytes: parseLatin1 },
};

export type WorkerEncoding = keyof typeof ENCODINGS;

/** Decoders refuse shared memory, and a program's subclass of Uint8Array could change what methods do. */
const plainBytes = (bytes: Uint8Array): Uint8Array =>
  bytes.buffer instanceof ArrayBuffer
    ? new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.length)
    : new Uint8Array(bytes);

export const ENCODING_CALLS = {
  bytesToText: (encoding: WorkerEncoding, bytes: Uint8Array): string => ENCODINGS[encoding].toText(plainBytes(bytes)),
  textToBytes: (encoding: WorkerEncoding, text: string): Uint8Array => compactBytes(ENCODINGS[encoding].toBytes(text)),
  /** Gives -1, 0 or 1, as `Buffer.compare` does. */
  compareBytes(first: Uint8Array, second: Uint8Array): number {
    const shared = Math.min(first.length, second.length);
    for (let at = 0; at < shared; at++) if (first[at] !== second[at]) return Math.sign(first[at] - second[at]);
    return Math.sign(first.length - second.length);
  },
};
