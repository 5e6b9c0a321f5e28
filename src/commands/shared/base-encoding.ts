// Streams bytes to and from base64 and its relatives.
import { CommandError, type Input, type Process, type Task } from '../../kernel/index.ts';
import { ByteBuffer } from '../../text/byte-buffer.ts';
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
  const lines = new ByteBuffer();
  let [rest, column] = [NO_BYTES, 0];
  for (let ended = false; !ended; ) {
    const block = yield* input.read();
    ended = block === null;
    const bytes = block ? concatBytes([rest, block]) : rest;
    rest = bytes.subarray(bytes.length - (ended ? 0 : bytes.length % groupBytes));
    const text = toDigits(bytes.subarray(0, bytes.length - rest.length), alphabet);
    for (let at = 0; at < text.length; ) {
      const end = Math.min(text.length, at + (wrap || Infinity) - column);
      lines.append(text, at, end);
      column = wrap && (column + end - at) % wrap;
      if (wrap > 0 && column === 0) lines.push(NEWLINE);
      at = end;
    }
    if (ended && column > 0) lines.push(NEWLINE);
    yield* proc.stdout.write(lines.take());
  }
}

function toDigits(bytes: Uint8Array, { digits, bits, group }: Alphabet): Uint8Array {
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

export function* decodeStream(
  proc: Process,
  input: Input,
  { digits, bits, group }: Alphabet,
  ignoreGarbage: boolean,
): Task {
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
  for (let block = yield* input.read(); block; block = yield* input.read()) {
    const isValid = take(block);
    yield* proc.stdout.write(bytes.take());
    if (!isValid) throw new CommandError('invalid input');
  }
  if (place > 0) throw new CommandError('invalid input');
}
