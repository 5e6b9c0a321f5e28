import { TextDecoder } from '@exodus/bytes/encoding-browser.js';
import type { ByteBuffer } from '../../text/byte-buffer.ts';
import { partialCharacterLength } from '../../text/bytes.ts';
import { codePointAt, encode, sequenceLength } from '../../text/codec.ts';
import { integerAt } from './binary-numbers.ts';

export interface Charset {
  /** Each ASCII character is the one byte with its code. */
  readonly keepsAscii: boolean;
  /** The character at `at` and its length. A byte order mark that only sets the order has no code point. */
  read(bytes: Uint8Array, at: number): { point?: number; length: number } | 'invalid' | 'incomplete';
  /** Gives `false` where the charset lacks the character. */
  write(out: ByteBuffer, point: number): boolean;
}

const BOM = 0xfeff;
/** The web's decoders give a control character for a byte that a Windows code page lacks. GNU iconv refuses it. */
const UNASSIGNED_IN_WINDOWS = /[\x80-\x9f\ufffd]/;
/** The names that `TextDecoder` knows only by another label. */
const WEB_LABELS = new Map(Object.entries({ CP932: 'sjis', CP936: 'gbk', LATIN9: 'l9' }));
const DOUBLE_BYTE = ['shift_jis', 'gbk', 'big5', 'euc-kr', 'euc-jp'];

const isSurrogate = (point: number): boolean => point >= 0xd800 && point <= 0xdfff;

/** The charset of that name, if it is known. Some keep state, so call this again for each stream. */
export function findCharset(name: string): Charset | undefined {
  const key = name.toUpperCase().replace(/[-_]/g, '');
  const unicode = /^(UTF16|UCS2|UTF32|UCS4)(LE|BE)?$/.exec(key);
  if (unicode)
    return wideUnicode(/16|S2/.test(key) ? 2 : 4, unicode[2] === 'BE' || key === 'UCS4', /^UTF\d+$/.test(key));
  if (key === 'UTF8' || key === '') return UTF8;
  if (/^(US)?ASCII$|^ANSIX3\.41968$/.test(key)) return tabled(() => 0);
  if (/^(LATIN1|L1|ISO88591)$/.test(key)) return tabled((byte) => byte);
  if (/^(CP|WINDOWS)125\d$/.test(key)) return fromDecoder(`windows-${key.slice(-4)}`, UNASSIGNED_IN_WINDOWS);
  return fromDecoder(WEB_LABELS.get(key) ?? name);
}

const UTF8: Charset = {
  keepsAscii: true,
  read(bytes, at) {
    const length = sequenceLength(bytes, at);
    if (length === 0) return partialCharacterLength(bytes) === bytes.length - at ? 'incomplete' : 'invalid';
    return { point: codePointAt(bytes, at, length), length };
  },
  write(out, point) {
    if (point < 128) out.push(point);
    else out.append(encode(String.fromCodePoint(point)));
    return true;
  },
};

function wideUnicode(size: 2 | 4, bigEndian: boolean, marked: boolean): Charset {
  let atStart = marked;
  const unitAt = (bytes: Uint8Array, at: number): number => Number(integerAt(bytes, at, size, false, bigEndian));
  const put = (out: ByteBuffer, unit: number): void => {
    for (let i = 0; i < size; i++) out.push(unit >> (8 * (bigEndian ? size - 1 - i : i)));
  };
  return {
    keepsAscii: false,
    read(bytes, at) {
      if (at + size > bytes.length) return 'incomplete';
      if (atStart) {
        atStart = false;
        bigEndian = integerAt(bytes, at, size, false, true) === BOM;
        if (unitAt(bytes, at) === BOM) return { length: size };
      }
      const unit = unitAt(bytes, at);
      if (size === 4 || !isSurrogate(unit))
        return unit > 0x10ffff || isSurrogate(unit) ? 'invalid' : { point: unit, length: size };
      if (at + 4 > bytes.length) return 'incomplete';
      const point = String.fromCharCode(unit, unitAt(bytes, at + 2)).codePointAt(0) ?? unit;
      return isSurrogate(point) ? 'invalid' : { point, length: 4 };
    },
    write(out, point) {
      if (atStart) put(out, BOM);
      atStart = false;
      if (size === 4 || point <= 0xffff) put(out, point);
      else for (const i of [0, 1]) put(out, String.fromCodePoint(point).charCodeAt(i));
      return true;
    },
  };
}

/**
 * A charset that extends ASCII. `pointOf` gives the code point for a byte or a pair of bytes, or 0 if there is none.
 */
function tabled(pointOf: (code: number) => number, hasPairs = false): Charset {
  const points = new Map<number, number>();
  const codes = new Map<number, number>();
  for (let code = 0; code < (hasPairs ? 0x10000 : 0x100); code = code === 0xff ? 0x8100 : code + 1) {
    const point = code < 128 ? code : pointOf(code);
    if (point === 0 && code > 0) continue;
    points.set(code, point);
    if (!codes.has(point)) codes.set(point, code);
  }
  return {
    keepsAscii: true,
    read(bytes, at) {
      const length = hasPairs && !points.has(bytes[at]) ? 2 : 1;
      if (at + length > bytes.length) return 'incomplete';
      const point = points.get(length === 2 ? bytes[at] * 256 + bytes[at + 1] : bytes[at]);
      return point === undefined ? 'invalid' : { point, length };
    },
    write(out, point) {
      const code = codes.get(point);
      if (code === undefined) return false;
      if (code > 255) out.push(code >> 8);
      out.push(code);
      return true;
    },
  };
}

function fromDecoder(label: string, unassigned = /\ufffd/): Charset | undefined {
  let decoder: InstanceType<typeof TextDecoder>;
  try {
    decoder = new TextDecoder(label);
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
  if (/^(utf|gb18030|iso-2022)/.test(decoder.encoding)) return undefined;
  return tabled((code) => {
    const text = decoder.decode(code > 255 ? Uint8Array.of(code >> 8, code) : Uint8Array.of(code));
    return text.length === 1 && !unassigned.test(text) ? text.charCodeAt(0) : 0;
  }, DOUBLE_BYTE.includes(decoder.encoding));
}
