// Streams bytes to and from base64 and its relatives.

import { fromBase64, toBase64 } from '@exodus/bytes/base64.js';
import { BLOCK_SIZE, CommandError, type Input, type Process, type Task } from '../../kernel/index.ts';
import { ByteBuffer } from '../../text/byte-buffer.ts';
import { decodeLatin1, encodeLatin1 } from '../../text/byte-strings.ts';
import { concatBytes, NEWLINE, NO_BYTES } from '../../text/bytes.ts';
import { encode } from '../../text/codec.ts';

export interface Alphabet {
  readonly digits: Uint8Array;
  /** The bits in a digit. */
  readonly bits: number;
  /** Padding fills up to a multiple of so many digits. */
  readonly group: number;
}

const PADDING = 61;
const CAPITALS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ';
const LETTERS_AND_DIGITS = `${CAPITALS}${CAPITALS.toLowerCase()}0123456789`;

export const ALPHABETS = {
  base64: { digits: encode(`${LETTERS_AND_DIGITS}+/`), bits: 6, group: 4 },
  base64url: { digits: encode(`${LETTERS_AND_DIGITS}-_`), bits: 6, group: 4 },
  base32: { digits: encode(`${CAPITALS}234567`), bits: 5, group: 8 },
  base32hex: { digits: encode(`0123456789${CAPITALS.slice(0, 22)}`), bits: 5, group: 8 },
  base16: { digits: encode('0123456789ABCDEF'), bits: 4, group: 2 },
  base2msbf: { digits: encode('01'), bits: 1, group: 8 },
} satisfies Record<string, Alphabet>;

export function* encodeStream(proc: Process, input: Input, alphabet: Alphabet, wrap: number): Task {
  const groupBytes = (alphabet.group * alphabet.bits) / 8;
  // A block of whole groups leaves no rest that would have to be joined to the next.
  const blockSize = BLOCK_SIZE - (BLOCK_SIZE % groupBytes);
  let [rest, column] = [NO_BYTES, 0];
  for (let ended = false; !ended; ) {
    const block = yield* input.read(blockSize);
    ended = block === null;
    const bytes = block && rest.length > 0 ? concatBytes([rest, block]) : (block ?? rest);
    rest = bytes.subarray(bytes.length - (ended ? 0 : bytes.length % groupBytes));
    const text = toDigits(bytes.subarray(0, bytes.length - rest.length), alphabet);
    yield* proc.stdout.write(wrap > 0 ? breakLines(text, wrap, column) : text);
    if (wrap > 0) column = (column + text.length) % wrap;
    if (ended && column > 0) proc.stdout.print('\n');
  }
}

/** Puts a newline after each `width` digits. The first line has `column` of them already. */
function breakLines(text: Uint8Array, width: number, column: number): Uint8Array {
  const count = Math.floor((column + text.length) / width);
  const lines = new Uint8Array(text.length + count);
  // The digits start at the far end, and each line moves forward to make room for its newline.
  lines.set(text, count);
  for (let line = 0, start = 0; line < count; line++) {
    const end = (line + 1) * width - column;
    lines.copyWithin(start + line, start + count, end + count);
    lines[end + line] = NEWLINE;
    start = end;
  }
  return lines;
}

function toDigits(bytes: Uint8Array, alphabet: Alphabet): Uint8Array {
  if (alphabet === ALPHABETS.base64) return encodeLatin1(toBase64(bytes));
  const { digits, bits, group } = alphabet;
  const text = new Uint8Array(Math.ceil((bytes.length * 8) / bits / group) * group);
  const mask = digits.length - 1;
  let held = 0;
  let heldBits = 0;
  let length = 0;
  for (let i = 0; i < bytes.length; i++) {
    held = (held << 8) | bytes[i];
    for (heldBits += 8; heldBits >= bits; heldBits -= bits) text[length++] = digits[(held >> (heldBits - bits)) & mask];
  }
  if (heldBits > 0) text[length++] = digits[(held << (bits - heldBits)) & mask];
  return text.fill(PADDING, length);
}

export function* decodeStream(proc: Process, input: Input, alphabet: Alphabet, ignoreGarbage: boolean): Task {
  const { digits, bits, group } = alphabet;
  const values = Int8Array.from({ length: 256 }, (_, byte) => digits.indexOf(byte));
  const bytes = new ByteBuffer();
  let [held, heldBits, place, padded] = [0, 0, 0, false];
  const take = (block: Uint8Array): boolean => {
    for (let i = 0; i < block.length; i++) {
      const value = values[block[i]];
      if (value >= 0 && !padded) {
        held = ((held & 0xff) << bits) | value;
        heldBits += bits;
        if (heldBits >= 8) bytes.push(held >> (heldBits - 8));
        heldBits %= 8;
      } else if (block[i] === PADDING && place > 0 && heldBits < bits) padded = true;
      else if (value < 0 && block[i] !== PADDING && (ignoreGarbage || block[i] === NEWLINE)) continue;
      else return false;
      if (++place < group) continue;
      place = 0;
      heldBits = 0;
      padded = false;
    }
    return true;
  };
  /** The whole groups in the middle go to the platform's decoder. Where it refuses them, `take` finds the fault. */
  const takeBase64 = (block: Uint8Array): boolean => {
    const text = decodeLatin1(block).replaceAll('\n', '');
    const start = Math.min(text.length, (group - place) % group);
    const end = text.length - ((text.length - start) % group);
    if (!take(encodeLatin1(text.slice(0, start)))) return false;
    const decoded = place === 0 ? tryBase64(text.slice(start, end)) : undefined;
    if (decoded) bytes.append(decoded);
    return take(encodeLatin1(text.slice(decoded ? end : start)));
  };
  for (let block = yield* input.read(); block; block = yield* input.read()) {
    const isValid = alphabet === ALPHABETS.base64 ? takeBase64(block) : take(block);
    yield* proc.stdout.write(bytes.take());
    if (!isValid) throw new CommandError('invalid input');
  }
  if (place > 0) throw new CommandError('invalid input');
}

function tryBase64(text: string): Uint8Array | undefined {
  try {
    return fromBase64(text);
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}
