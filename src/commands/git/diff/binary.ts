// Git's binary patches, of the kind that holds a whole file: deflated, in base 85.

import type { Process, Task } from '../../../kernel/index.ts';
import { checkStringLength } from '../../../kernel/index.ts';
import { concatBytes, viewOf } from '../../../text/bytes.ts';
import { compress, expand } from '../store/zlib.ts';

const LETTERS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz';
const DIGITS = `0123456789${LETTERS}!#$%&()*+-;<=>?@^_\`{|}~`;
const POWERS = [4, 3, 2, 1, 0].map((exponent) => 85 ** exponent);

export function* encodeLiteral(proc: Process, bytes: Uint8Array): Task<string> {
  const packed = yield* compress(proc, [bytes]);
  checkStringLength(proc.limits, packed.length * 1.3);
  const rows = [`literal ${bytes.length}`];
  for (let start = 0; start < packed.length; start += LETTERS.length) {
    const piece = packed.subarray(start, start + LETTERS.length);
    const codes = [LETTERS.charCodeAt(piece.length - 1)];
    for (let at = 0; at < piece.length; at += 4) {
      const word = ((piece[at] << 24) | (piece[at + 1] << 16) | (piece[at + 2] << 8) | piece[at + 3]) >>> 0;
      for (const power of POWERS) codes.push(DIGITS.charCodeAt(Math.floor(word / power) % 85));
    }
    rows.push(String.fromCharCode(...codes));
    if (proc.due()) yield;
  }
  return `${rows.join('\n')}\n\n`;
}

function decodeRow(row: string): Uint8Array {
  const bytes = new Uint8Array(row.length + 4);
  for (let at = 1; at < row.length; at += 5) {
    const word = POWERS.reduce((sum, power, i) => sum + power * DIGITS.indexOf(row[at + i]), 0);
    viewOf(bytes).setUint32(((at - 1) / 5) * 4, word);
  }
  return bytes.subarray(0, LETTERS.indexOf(row[0]) + 1);
}

/** The new content, or the old one, where a patch's lines hold it whole. */
export function* decodeLiteral(proc: Process, patch: readonly string[], old: boolean): Task<Uint8Array | undefined> {
  const start = patch.flatMap((line, at) => (/^(literal|delta) \d+\n/.test(line) ? at : []))[old ? 1 : 0];
  const size = /^literal (\d+)/.exec(patch[start] ?? '')?.[1];
  if (!size) return undefined;
  const rows: Uint8Array[] = [];
  for (let at = start + 1; patch[at]?.length > 1; at++) {
    rows.push(decodeRow(patch[at].trimEnd()));
    if (proc.due()) yield;
  }
  return yield* expand(proc, concatBytes(rows), Number(size));
}
