import { ByteBuffer } from '../../../text/byte-buffer.ts';
import { decode, encode } from '../../../text/codec.ts';
import { findCharset } from '../../shared/charsets.ts';

export const isUtf8 = (encoding: string): boolean => /^utf-?8$/i.test(encoding);

/** Converts between two encodings. Returns nothing where one is unknown, or cannot hold the text. */
export function recode(bytes: Uint8Array, from: string, to: string): Uint8Array | undefined {
  const [source, target] = [findCharset(from), findCharset(to)];
  if (!source || !target) return undefined;
  const out = new ByteBuffer();
  for (let at = 0; at < bytes.length; ) {
    const found = source.read(bytes, at);
    if (typeof found === 'string' || (found.point !== undefined && !target.write(out, found.point))) return undefined;
    at += found.length;
  }
  return out.take();
}

/** Returns a text that is written as the bytes of another encoding. Where that fails, it returns the text unchanged. */
export function spellIn(encoding: string | undefined, text: string): string {
  const bytes = encoding && !isUtf8(encoding) && recode(encode(text), 'UTF-8', encoding);
  return bytes ? decode(bytes) : text;
}
