// What the dump tools share.
import {
  BLOCK_SIZE,
  CommandError,
  checkStringLength,
  forEachInput,
  type Process,
  RegularFile,
  type Task,
} from '../../kernel/index.ts';
import { concatBytes, equalBytes, NO_BYTES } from '../../text/bytes.ts';

import { parseOffset } from '../../text/sizes.ts';

export interface Extent {
  readonly skip: number;
  readonly limit: number;
  /** The bytes in a row. */
  readonly width: number;
}

/**
 * Prints the files as one stream, a row at a time. Returns the offset reached, which is below `skip` if the input is
 * shorter.
 */
export function* printRows(
  proc: Process,
  operands: string[],
  { skip, limit, width }: Extent,
  formatRow: (row: Uint8Array, offset: number) => string,
): Task<number> {
  checkStringLength(proc.limits, width * 64);
  let offset = 0;
  let partial = NO_BYTES;
  yield* forEachInput(proc, operands, function* (input) {
    const { file } = input;
    if (file instanceof RegularFile && offset < skip) {
      const jump = Math.max(0, Math.min(skip - offset, file.node.size - file.position));
      file.position += jump;
      offset += jump;
    }
    while (offset < skip + limit) {
      const block = yield* input.read(Math.min(BLOCK_SIZE, (offset < skip ? skip : skip + limit) - offset));
      if (!block) return;
      offset += block.length;
      if (offset <= skip) continue;
      const bytes = concatBytes([partial, block]);
      let at = 0;
      for (; at + width <= bytes.length; at += width) {
        proc.stdout.print(formatRow(bytes.subarray(at, at + width), offset - bytes.length + at));
        if (proc.due()) yield;
      }
      partial = bytes.subarray(at);
    }
  });
  if (partial.length > 0) proc.stdout.print(formatRow(partial, offset - partial.length));
  return offset;
}

/** Makes a row formatter print one `*` for rows that repeat the one before. */
export function starRepeats(formatRow: (row: Uint8Array, offset: number) => string): typeof formatRow {
  let previous = NO_BYTES;
  let starred = false;
  return (row, offset) => {
    const repeats = equalBytes(row, previous);
    const star = starred ? '' : '*\n';
    const text = repeats ? star : formatRow(row, offset);
    previous = row;
    starred = repeats;
    return text;
  };
}

const CONTROL_NAMES =
  'nul soh stx etx eot enq ack bel bs ht nl vt ff cr so si dle dc1 dc2 dc3 dc4 nak syn etb can em sub esc fs gs rs us sp'.split(
    ' ',
  );

export const isPrintable = (byte: number): boolean => byte >= 32 && byte < 127;
export const characterOrDot = (byte: number): string => (isPrintable(byte) ? String.fromCharCode(byte) : '.');
export const asciiName = (byte: number): string =>
  CONTROL_NAMES[byte] ?? (byte === 127 ? 'del' : String.fromCharCode(byte));

export function charactersOrDots(row: Uint8Array): string {
  let text = '';
  for (const byte of row) text += characterOrDot(byte);
  return text;
}

export function characterOrEscape(byte: number): string {
  if (isPrintable(byte)) return String.fromCharCode(byte);
  if (byte === 0) return '\\0';
  return byte >= 7 && byte <= 13 ? `\\${'abtnvfr'[byte - 7]}` : byte.toString(8).padStart(3, '0');
}

/** A `parse` for a number of bytes. */
export const offsetFor =
  (option: string) =>
  (text: string): number => {
    const offset = parseOffset(text);
    if (offset === undefined) throw new CommandError(`invalid ${option} argument '${text}'`);
    return offset;
  };
