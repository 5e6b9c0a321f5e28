// A byte string has one character for each byte, with that byte's code: what Latin-1 decoding gives. Converting one is
// little more than a copy, and its lengths and order are those of its bytes. So it suits HTTP headers, and commands that
// pass text on without looking at its characters.
import { latin1fromString, latin1toString } from '@exodus/bytes/single-byte.js';
import { decode, encode, type TextCodec } from './codec.ts';

export const decodeLatin1: (bytes: Uint8Array) => string = latin1toString;
export const encodeLatin1: (byteString: string) => Uint8Array = latin1fromString;

/** For `Input.codec` and `Output.useCodec`. Put any other text that you print through `toByteString`. */
export const BYTE_STRINGS: TextCodec = { decode: decodeLatin1, encode: encodeLatin1 };

export const toByteString = (text: string): string => (/[^\0-\x7f]/.test(text) ? decodeLatin1(encode(text)) : text);
export const fromByteString = (byteString: string): string => decode(encodeLatin1(byteString));

/** The repeat is bounded because the engine keeps a note of each turn. */
const VALID_UTF8 =
  /[\0-\x7f]*(?:(?:[\xc2-\xdf]|\xe0[\xa0-\xbf]|\xed[\x80-\x9f]|(?:[\xe1-\xec\xee\xef]|\xf0[\x90-\xbf]|[\xf1-\xf3][\x80-\xbf]|\xf4[\x80-\x8f])[\x80-\xbf])[\x80-\xbf][\0-\x7f]*){0,4096}/y;

export function isValidUtf8(byteString: string): boolean {
  for (let at = 0; at < byteString.length; at = VALID_UTF8.lastIndex) {
    VALID_UTF8.lastIndex = at;
    VALID_UTF8.test(byteString);
    if (VALID_UTF8.lastIndex === at) return false;
  }
  return true;
}
