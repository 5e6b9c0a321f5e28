// The form in which lines are compared where options make diff ignore case or white space.
import { ByteBuffer } from '../../../text/byte-buffer.ts';
import { NEWLINE } from '../../../text/bytes.ts';
import { ByteLines } from '../../../text/diff/index.ts';
import type { DiffFlags } from './options.ts';

const [TAB, RETURN, SPACE] = [9, 13, 32];
const LINES_BETWEEN_PAUSES = 4096;

const isWhiteSpace = (byte: number): boolean => byte <= SPACE && (byte === SPACE || (byte >= TAB && byte <= RETURN));

export const ignoresTrailingSpace = (flags: DiffFlags): boolean =>
  flags.ignoreTrailingSpace || flags.ignoreSpaceChange || flags.ignoreAllSpace;

export const normalizesLines = (flags: DiffFlags): boolean =>
  flags.ignoreCase || flags.ignoreTabExpansion || ignoresTrailingSpace(flags);

/** Gives as many lines as it is given. `reserve` is told of the memory that they take. */
export function* normalizeLines(
  lines: ByteLines,
  flags: DiffFlags,
  reserve: (bytes: number) => void,
): Generator<undefined, ByteLines> {
  const { bytes, starts } = lines;
  const { ignoreCase, ignoreAllSpace, ignoreSpaceChange, ignoreTabExpansion, tabsize } = flags;
  const trimsEnd = ignoresTrailingSpace(flags);
  const out = new ByteBuffer(bytes.length + 1, reserve);

  function addLine(start: number, next: number): void {
    let end = next;
    while (trimsEnd && end > start && isWhiteSpace(bytes[end - 1])) end--;
    const lineStart = out.length;
    for (let at = start; at < end; at++) {
      const byte = bytes[at];
      if (!isWhiteSpace(byte)) out.push(ignoreCase && byte >= 65 && byte <= 90 ? byte + 32 : byte);
      else if (ignoreAllSpace) continue;
      else if (ignoreSpaceChange) {
        if (!isWhiteSpace(bytes[at + 1])) out.push(SPACE);
      } else if (byte === TAB && ignoreTabExpansion) {
        const width = tabsize - ((out.length - lineStart) % tabsize);

        for (let i = 0; i < width; i++) out.push(SPACE);
      } else out.push(byte);
    }
    if (trimsEnd) out.push(NEWLINE);
  }

  for (let line = 0; line < lines.length; line++) {
    addLine(starts[line], starts[line + 1]);
    if (line % LINES_BETWEEN_PAUSES === LINES_BETWEEN_PAUSES - 1) yield;
  }
  return yield* ByteLines.of(out.view());
}
