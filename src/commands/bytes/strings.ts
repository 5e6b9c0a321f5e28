import { checkStringLength, defineCommand, forEachInput, wholeNumber } from '../../kernel/index.ts';
import type { Input } from '../../kernel/input.ts';
import type { Process } from '../../kernel/process.ts';
import type { Task } from '../../kernel/task.ts';
import { BYTE_STRINGS, decodeLatin1, toByteString } from '../../text/byte-strings.ts';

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
    proc.stdout.useCodec(BYTE_STRINGS);
    const { encoding, radix = flags.octal ? 'o' : undefined } = flags;
    const printable = `[ -~\\t${flags.includeAllWhitespace ? '\\n-\\r' : ''}${encoding === 'S' ? '\\x80-\\xff' : ''}]`;
    const zeros = '\\0'.repeat(SIZES[encoding] - 1);
    const character = /[bB]/.test(encoding) ? `(?:${zeros}${printable})` : `(?:${printable}${zeros})`;
    const search: RunSearch = {
      size: SIZES[encoding],
      least: flags.bytes,
      start: new RegExp(`${character}{${flags.bytes},}`, 'g'),
      rest: new RegExp(`${character}*`, 'y'),
      end: toByteString(flags.outputSeparator),
    };
    yield* forEachInput(
      proc,
      operands,
      (input) => {
        const name = flags.printFileName
          ? `${toByteString(input.name === '-' ? '{standard input}' : input.name)}: `
          : '';
        return printRuns(proc, input, search, (offset) =>
          radix ? `${name}${offset.toString(RADIXES[radix]).padStart(7)} ` : name,
        );
      },
      (name) => `'${name}'`,
    );
  },
});

interface RunSearch {
  /** The bytes in a character. */
  readonly size: number;
  /** The characters in the shortest run that is printed. */
  readonly least: number;
  /** Finds a run that is long enough. */
  readonly start: RegExp;
  /** Takes the rest of a run that began in an earlier block. */
  readonly rest: RegExp;
  readonly end: string;
}

function* printRuns(proc: Process, input: Input, search: RunSearch, prefixAt: (offset: number) => string): Task {
  const { size, least, start, rest, end } = search;
  /** The end of the last block, which may hold the start of a run. */
  let held = '';
  let offset = 0;
  let isInRun = false;
  const printBlock = (text: string): void => {
    let shown = '';
    let at = 0;
    while (at + size <= text.length) {
      const pattern = isInRun ? rest : start;
      pattern.lastIndex = at;
      const run = pattern.exec(text);
      if (!run) break;
      shown += (isInRun ? '' : prefixAt(offset + run.index)) + (size > 1 ? run[0].replaceAll('\0', '') : run[0]);
      at = pattern.lastIndex;
      isInRun = at + size > text.length;
      if (!isInRun) shown += end;
    }
    proc.stdout.print(shown);
    held = text.slice(Math.max(at, text.length - least * size));
    offset += text.length - held.length;
  };
  for (let block = yield* input.read(); block; block = yield* input.read()) {
    checkStringLength(proc.limits, held.length * 8);
    printBlock(held + decodeLatin1(block));
  }
  if (isInRun) proc.stdout.print(end);
}
