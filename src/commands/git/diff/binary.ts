// Git's binary patches, of the kind that holds a whole file: deflated, in base 85.
import { unzlibSync, zlibSync } from 'fflate';
import { concatBytes, viewOf } from '../../../text/bytes.ts';

const LETTERS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz';
const DIGITS = `0123456789${LETTERS}!#$%&()*+-;<=>?@^_\`{|}~`;
const POWERS = [4, 3, 2, 1, 0].map((exponent) => 85 ** exponent);

export function encodeLiteral(bytes: Uint8Array): string {
  const packed = zlibSync(bytes);
  const view = viewOf(concatBytes([packed, new Uint8Array(3)]));
  let text = `literal ${bytes.length}`;
  for (let at = 0; at < packed.length; at += 4) {
    if (at % LETTERS.length === 0) text += `\n${LETTERS[Math.min(packed.length - at, LETTERS.length) - 1]}`;
    for (const power of POWERS) text += DIGITS[Math.floor(view.getUint32(at) / power) % 85];
  }
  return `${text}\n\n`;
}

/** The old and the new content, where the text holds them whole. */
export function decodeLiterals(text: string): (Uint8Array | undefined)[] {
  return Array.from(text.matchAll(/^(literal|delta) (\d+)\n((?:.+\n)+)/gm), ([, kind, size, rows]) => {
    const blocks = rows
      .trimEnd()
      .split('\n')
      .map((row) => {
        const bytes = new Uint8Array(row.length + 4);
        for (let at = 1; at < row.length; at += 5)
          viewOf(bytes).setUint32(
            ((at - 1) / 5) * 4,
            POWERS.reduce((sum, power, i) => sum + power * DIGITS.indexOf(row[at + i]), 0),
          );
        return bytes.subarray(0, LETTERS.indexOf(row[0]) + 1);
      });
    try {
      const content = kind === 'literal' ? unzlibSync(concatBytes(blocks)) : undefined;
      return content?.length === Number(size) ? content : undefined;
    } catch {
      return undefined;
    }
  }).reverse();
}
