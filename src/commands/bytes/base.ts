import {
  type DefinedCommand,
  defineCommand,
  forEachInput,
  type OptionValues,
  type Process,
  type Task,
  UsageError,
  wholeNumber,
} from '../../kernel/index.ts';
import { ALPHABETS, type Alphabet, decodeStream, encodeStream } from '../shared/base-encoding.ts';

type Encoding = keyof typeof ALPHABETS;

const options = {
  decode: { short: 'd', help: 'turn text back into bytes' },
  ignoreGarbage: { short: 'i', help: 'with -d, skip what is not in the alphabet' },
  wrap: {
    short: 'w',
    value: 'NUM',
    parse: wholeNumber('invalid wrap size'),
    default: 76,
    help: 'end a line after NUM characters; 0 means never',
  },
} as const;

function* convert(
  proc: Process,
  { decode, ignoreGarbage, wrap }: OptionValues<typeof options>,
  operands: string[],
  alphabet: Alphabet,
): Task {
  yield* forEachInput(proc, operands, (input) =>
    decode ? decodeStream(proc, input, alphabet, ignoreGarbage) : encodeStream(proc, input, alphabet, wrap),
  );
}

const defineBase = (name: Encoding): DefinedCommand =>
  defineCommand({
    name,
    summary: `Turn bytes into ${name} text, or back.`,
    usage: '[OPTION]... [FILE]',
    operands: [0, 1],
    options,
    run: (proc, flags, operands) => convert(proc, flags, operands, ALPHABETS[name]),
  });

export const base64 = defineBase('base64');
export const base32 = defineBase('base32');

export const basenc = defineCommand({
  name: 'basenc',
  summary: 'Turn bytes into text in a chosen encoding, or back.',
  usage: 'ENCODING [OPTION]... [FILE]',
  operands: [0, 1],
  options: {
    base64: { group: 'encoding', help: 'as base64 does' },
    base64url: { group: 'encoding', help: 'base64 with - and _, for URLs' },
    base32: { group: 'encoding', help: 'as base32 does' },
    base32hex: { group: 'encoding', help: 'base32 with 0 to 9 and A to V' },
    base16: { group: 'encoding', help: 'hexadecimal' },
    base2msbf: { group: 'encoding', help: 'bits, the highest first' },
    ...options,
  },
  missing: ['--base2lsbf', '--z85'],
  *run(proc, flags, operands) {
    const encoding = (Object.keys(ALPHABETS) as Encoding[]).find((name) => flags[name]);
    if (!encoding) throw new UsageError('missing encoding type');
    yield* convert(proc, flags, operands, ALPHABETS[encoding]);
  },
});
