import { checkStringLength, defineCommand, forEachInput, wholeNumber } from '../../kernel/index.ts';
import { concatBytes, NO_BYTES } from '../../text/bytes.ts';
import { byteToText } from '../../text/codec.ts';
import { integerAt } from '../shared/binary-numbers.ts';
import { isPrintable } from './rows.ts';

const SIZES = { s: 1, S: 1, b: 2, l: 2, B: 4, L: 4 };
const RADIXES = { o: 8, d: 10, x: 16 };

export const strings = defineCommand({
  name: 'strings',
  summary: 'Print the runs of printable characters in files.',
  options: {
    all: { short: 'a', help: 'whole files are always searched, so this changes nothing' },
    printFileName: { short: 'f', help: "start each line with the file's name" },
    bytes: {
      short: 'n',
      value: 'NUM',
      parse: wholeNumber('invalid minimum string length', 1),
      default: 4,
      help: 'print runs of at least NUM characters',
    },
    radix: { short: 't', value: 'RADIX', choices: ['o', 'd', 'x'], help: 'start each line with its offset' },
    octal: { short: 'o', long: false, help: 'the same as -t o' },
    includeAllWhitespace: { short: 'w', help: 'count line ends as printable' },
    encoding: {
      short: 'e',
      value: 'KIND',
      choices: ['s', 'S', 'b', 'l', 'B', 'L'],
      default: 's',
      help: 'characters have 7, 8, 16 or 32 bits, big- or little-endian',
    },
    outputSeparator: { short: 's', value: 'STRING', default: '\n', help: 'end each run with STRING' },
  },
  missing: ['-d', '-T', '-U'],
  numberOption: 'bytes',
  *run(proc, flags, operands) {
    const { encoding, radix = flags.octal ? 'o' : undefined } = flags;
    const size = SIZES[encoding];
    const isText = (code: number): boolean =>
      isPrintable(code) ||
      code === 9 ||
      (flags.includeAllWhitespace && code >= 9 && code <= 13) ||
      (encoding === 'S' && code > 127);
    yield* forEachInput(
      proc,
      operands,
      function* (input) {
        const name = flags.printFileName ? `${input.name === '-' ? '{standard input}' : input.name}: ` : '';
        let [run, offset, rest] = ['', 0, NO_BYTES];
        const endRun = (): void => {
          if (run.length >= flags.bytes) {
            const place = radix ? `${(offset - run.length * size).toString(RADIXES[radix]).padStart(7)} ` : '';
            proc.stdout.print(name + place + run + flags.outputSeparator);
          }
          run = '';
        };
        for (let block = yield* input.read(); block; block = yield* input.read()) {
          const bytes = concatBytes([rest, block]);
          let at = 0;
          while (at + size <= bytes.length) {
            const code = Number(integerAt(bytes, at, size, false, encoding === 'b' || encoding === 'B'));
            if (isText(code)) run += byteToText(code);
            else endRun();
            at += run ? size : 1;
            offset += run ? size : 1;
          }
          rest = bytes.subarray(at);
          checkStringLength(proc.limits, run.length * 8);
        }
        endRun();
      },
      (name) => `'${name}'`,
    );
  },
});
