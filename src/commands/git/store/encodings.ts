import { ByteBuffer } from '../../../text/byte-buffer.ts';
import { decode, encode } from '../../../text/codec.ts';
import { findCharset } from '../../shared/charsets.ts';

export const isUtf8 = (encoding: string): boolean => /^utf-?8$/i.test(encoding);

/** Gives nothing where a charset is unknown, or the text does not fit it. */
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

/** A text whose bytes are in another encoding. It stays as it is where that cannot be done. */
export function spellIn(encoding: string | undefined, text: string): string {
  const bytes = encoding && !isUtf8(encoding) && recode(encode(text), 'UTF-8', encoding);
  return bytes ? decode(bytes) : text;
}
