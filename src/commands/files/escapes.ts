// Backslash escapes in the formats of stat and find, and in xargs's delimiter.
import { byteToText } from '../../text/codec.ts';

/** The source of a RegExp for one escape. */
export const ESCAPE = String.raw`\\(?:[0-7]{1,3}|x[\dA-Fa-f]{1,2}|.)`;

/** An escape that means nothing stays as it is. */
export function decodeEscape(sequence: string): string {
  const rest = sequence.slice(1);
  if (/^[0-7]|^x./.test(rest))
    return byteToText((rest[0] === 'x' ? Number.parseInt(rest.slice(1), 16) : Number.parseInt(rest, 8)) & 0xff);
  return '\x07\b\x1b\f\n\r\t\v\\"'['abefnrtv\\"'.indexOf(rest)] ?? sequence;
}
