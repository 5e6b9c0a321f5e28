// How many terminal columns text takes, as the C library's `wcwidth` counts them.

const UNPRINTABLE = /[\p{Cc}\p{Cs}\p{Cn}\u2028\u2029]/u;
const ZERO_WIDTH = /(?![\xad\u0600-\u0605])[\p{Mn}\p{Me}\p{Cf}\u1160-\u11ff\ud7b0-\ud7ff]/u;
const WIDE_EMOJI = /(?!\p{Regional_Indicator})\p{Emoji_Presentation}/u;
const WIDE_RANGES = [
  [0x1100, 0x115f],
  [0x2329, 0x232a],
  [0x2e80, 0x303e],
  [0x3041, 0xa4cf],
  [0xa960, 0xa97f],
  [0xac00, 0xd7a3],
  [0xf900, 0xfaff],
  [0xfe10, 0xfe19],
  [0xfe30, 0xfe6f],
  [0xff01, 0xff60],
  [0xffe0, 0xffe6],
  [0x16fe0, 0x1b2ff],
  [0x1f200, 0x1f2ff],
  [0x20000, 0x3fffd],
];

const NOT_KNOWN = -2;
let knownWidths: Int8Array | undefined;

/** 0, 1 or 2; and -1 for what cannot be printed. */
export function characterWidth(codePoint: number): number {
  if (codePoint >= 0x20 && codePoint < 0x7f) return 1;
  if (codePoint > 0xffff) return lookUpWidth(codePoint);
  knownWidths ??= new Int8Array(0x10000).fill(NOT_KNOWN);
  if (knownWidths[codePoint] === NOT_KNOWN) knownWidths[codePoint] = lookUpWidth(codePoint);
  return knownWidths[codePoint];
}

function lookUpWidth(codePoint: number): number {
  const char = String.fromCodePoint(codePoint);
  if (UNPRINTABLE.test(char)) return -1;
  if (ZERO_WIDTH.test(char)) return 0;
  if (codePoint < 0x1100) return 1;
  return WIDE_EMOJI.test(char) || WIDE_RANGES.some(([low, high]) => codePoint >= low && codePoint <= high) ? 2 : 1;
}

/** What cannot be printed takes no room. */
export function displayWidth(text: string): number {
  if (!/[^ -~]/.test(text)) return text.length;
  let width = 0;
  for (const char of text) width += Math.max(0, characterWidth(char.codePointAt(0) ?? 0));
  return width;
}
