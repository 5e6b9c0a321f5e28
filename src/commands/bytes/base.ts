import {
  CommandError,
  type DefinedCommand,
  defineCommand,
  forEachInput,
  type Input,
  type Process,
  type Task,
  wholeNumber,
} from '../../kernel/index.ts';
import { ByteBuffer } from '../../text/byte-buffer.ts';
import { NEWLINE } from '../../text/bytes.ts';
import { encode } from '../../text/codec.ts';

interface Alphabet {
  readonly digits: Uint8Array;
  /** The bits in a digit. */
  readonly bits: number;
  /** Padding fills up to a multiple of so many digits. */
  readonly group: number;
}

const PADDING = 61;
const CAPITALS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ';

const defineBase = (name: string, alphabet: Alphabet): DefinedCommand =>
  defineCommand({
    name,
    summary: `Turn bytes into ${name} text, or back.`,
    usage: '[OPTION]... [FILE]',
    operands: [0, 1],
    options: {
      decode: { short: 'd', help: 'turn text back into bytes' },
      ignoreGarbage: { short: 'i', help: 'with -d, skip what is not in the alphabet' },
      wrap: {
        short: 'w',
        value: 'NUM',
        parse: wholeNumber('invalid wrap size'),
        default: 76,
        help: 'end a line after NUM characters; 0 means never',
      },
    },
    *run(proc, { decode, ignoreGarbage, wrap }, operands) {
      yield* forEachInput(proc, operands, (input) =>
        decode ? decodeStream(proc, input, alphabet, ignoreGarbage) : encodeStream(proc, input, alphabet, wrap),
      );
    },
  });

export const base64 = defineBase('base64', {
  digits: encode(`${CAPITALS}${CAPITALS.toLowerCase()}0123456789+/`),
  bits: 6,
  group: 4,
});
export const base32 = defineBase('base32', { digits: encode(`${CAPITALS}234567`), bits: 5, group: 8 });

function* encodeStream(proc: Process, input: Input, { digits, bits, group }: Alphabet, wrap: number): Task {
  const text = new ByteBuffer();
  const mask = digits.length - 1;
  let [held, heldBits, count, column] = [0, 0, 0, 0];
  const put = (digit: number): void => {
    text.push(digit);
    count++;
    if (++column !== wrap) return;
    text.push(NEWLINE);
    column = 0;
  };
  const take = (block: Uint8Array): void => {
    for (let i = 0; i < block.length; i++) {
      held = ((held & 0xff) << 8) | block[i];
      for (heldBits += 8; heldBits >= bits; heldBits -= bits) put(digits[(held >> (heldBits - bits)) & mask]);
    }
  };
  for (let block = yield* input.read(); block; block = yield* input.read()) {
    take(block);
    yield* proc.stdout.write(text.take());
  }
  if (heldBits > 0) put(digits[(held << (bits - heldBits)) & mask]);
  while (count % group > 0) put(PADDING);
  if (wrap > 0 && column > 0) text.push(NEWLINE);
  yield* proc.stdout.write(text.take());
}

function* decodeStream(proc: Process, input: Input, { digits, bits, group }: Alphabet, ignoreGarbage: boolean): Task {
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
