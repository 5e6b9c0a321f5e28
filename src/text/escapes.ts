import { byteToText, joinRawBytes } from './codec.ts';

/** Where backslash escapes appear. They differ in octal numbers, quotes and `\c`. */
export type EscapeStyle = 'ansi-c' | 'format' | 'echo' | 'printf-b';

const COMMON = String.raw`x[\da-fA-F]{1,2}|u[\da-fA-F]{1,4}|U[\da-fA-F]{1,8}|[abeEfnrtv\\]`;
const PATTERNS: Record<EscapeStyle, RegExp> = {
  'ansi-c': new RegExp(String.raw`\\(${COMMON}|[0-7]{1,3}|['"?]|c(?:\\\\|[^]))`, 'g'),
  format: new RegExp(String.raw`\\(${COMMON}|[0-7]{1,3}|['"?])`, 'g'),
  echo: new RegExp(String.raw`\\(${COMMON}|0[0-7]{0,3}|c[^]*)`, 'g'),
  'printf-b': new RegExp(String.raw`\\(${COMMON}|0?[0-7]{1,3}|c[^]*)`, 'g'),
};

/** Bytes in the pattern of UTF-8 for a number that is no character. */
function rawSequence(point: number): string {
  if (point > 0x7fffffff) return '';
  const following = 2 + [0x10000, 0x200000, 0x4000000].filter((least) => point >= least).length;
  let text = byteToText(((0xff80 >> following) & 0xff) | (point >> (6 * following)));
  for (let i = following - 1; i >= 0; i--) text += byteToText(0x80 | ((point >> (6 * i)) & 0x3f));
  return text;
}

/** Resolves backslash escapes. `stopped` says that a `\c` cut the text short and asks for no more output. */
export function resolveEscapes(source: string, style: EscapeStyle): { text: string; stopped: boolean } {
  let stopped = false;
  if (!source.includes('\\')) return { text: source, stopped };
  const text = source.replace(PATTERNS[style], (_all, body: string) => {
    const kind = body[0];
    if (kind >= '0' && kind <= '7') return byteToText(Number.parseInt(body, 8) & 0xff);
    if (kind === 'x') return byteToText(Number.parseInt(body.slice(1), 16));
    if (kind === 'u' || kind === 'U') {
      const point = Number.parseInt(body.slice(1), 16);
      return point > 0x10ffff || (point >= 0xd800 && point <= 0xdfff)
        ? rawSequence(point)
        : String.fromCodePoint(point);
    }
    if (kind !== 'c') return '\x07\b\x1b\x1b\f\n\r\t\v'['abeEfnrtv'.indexOf(kind)] ?? kind;
    if (style === 'ansi-c') return body[1] === '?' ? '\x7f' : String.fromCharCode(body.charCodeAt(1) & 0x1f);
    stopped = true;
    return '';
  });
  return { text: joinRawBytes(text), stopped };
}
